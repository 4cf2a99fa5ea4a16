"""PyTorch's tensors. A gradient flows back across the channel, as it would within one process.

An argument arrives as a leaf of its own. A result that was computed from leaves arrives as the
output of `_Bridge`, whose inputs are those leaves and whose backward step asks the other end.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import torch
from torch.utils.weak import WeakIdKeyDictionary

from autograder.execution.protocol.crossing import Crossing
from autograder.execution.protocol.frames import size_of

_DTYPES = {
    str(dtype): dtype
    for dtype in (
        *(torch.bool, torch.uint8, torch.int8, torch.int16, torch.int32, torch.int64),
        *(torch.float16, torch.bfloat16, torch.float32, torch.float64),
        *(torch.complex64, torch.complex128),
    )
}
_originals = WeakIdKeyDictionary()


class State(NamedTuple):
    """All of a leaf that either end may change."""

    data: torch.Tensor
    grad: torch.Tensor | None
    requires_grad: bool


class Original:
    """Stays beside a tensor whose copy has crossed."""

    def __init__(self, tensor: torch.Tensor, leaves: list[torch.Tensor] | None = None) -> None:
        self.tensor, self._leaves = tensor, leaves

    def __call__(self, gradient: torch.Tensor) -> list[torch.Tensor | None]:
        """Return the gradient of each leaf, given the tensor's own."""
        leaves = self._leaves or []
        options: dict[str, Any] = {"retain_graph": True, "allow_unused": True}
        return list(torch.autograd.grad(self.tensor, leaves, gradient, **options))


def take_apart(value: Any, crossing: Crossing) -> list[Any] | None:
    match value:
        case torch.Size():
            return ["size", *value]
        case torch.dtype() if str(value) in _DTYPES:
            return ["dtype", str(value)]
        case torch.device(type="cpu"):
            return ["cpu"]
        case torch.Tensor(layout=torch.strided, is_cpu=True) if str(value.dtype) in _DTYPES:
            return _take_apart_tensor(value, crossing)
    return None


def _take_apart_tensor(tensor: torch.Tensor, crossing: Crossing) -> list[Any]:
    data, is_parameter = tensor.detach(), isinstance(tensor, torch.nn.Parameter)
    if not (tensor.requires_grad or is_parameter):
        flat = data.resolve_conj().resolve_neg().clone(memory_format=torch.contiguous_format)
        raw = flat.view(-1).view(torch.uint8) if flat.numel() else torch.empty(0, dtype=torch.uint8)
        return ["data", tensor.dtype, list(tensor.shape), raw.numpy()]
    tie = crossing.ties.of(tensor)
    if tie and tie.agreed is not None:
        return ["same", tie.original]
    is_handed_back = tie and tensor.requires_grad and tensor.grad is None
    if crossing.is_argument or (tensor.is_leaf and not is_handed_back):
        grad = tensor.grad if tensor.is_leaf else None
        original = Original(tensor)
        if crossing.is_from_student:  # The grader knows a parameter again by this.
            original = _originals.setdefault(tensor, original)
        return ["leaf", data, grad, tensor.requires_grad, is_parameter, original]
    # The student's own leaves go with the result. A check's own could be a secret.
    leaves = [x for x in _leaves_of(tensor) if crossing.is_from_student or crossing.ties.of(x)]
    inputs = [tie.original if (tie := crossing.ties.of(leaf)) else leaf for leaf in leaves]
    return ["computed", data, Original(tensor, leaves), *inputs]


def _leaves_of(tensor: torch.Tensor) -> list[torch.Tensor]:
    if tensor.is_leaf:
        return [tensor]
    nodes: dict[Any, None] = {}
    pending: list[Any] = [tensor.grad_fn]
    while pending:
        if (node := pending.pop()) is not None and node not in nodes:
            nodes[node] = None
            pending += (parent for parent, _ in node.next_functions)
    leaves = (node.variable for node in nodes if type(node).__name__ == "AccumulateGrad")
    return [leaf for leaf in leaves if leaf.requires_grad]


def put_together(parts: list[Any], crossing: Crossing) -> Any:
    match parts:
        case "size", *lengths if all(type(length) is int for length in lengths):
            return torch.Size(lengths)
        case "dtype", str(name):
            return _DTYPES[name]
        case ("cpu",):
            return torch.device("cpu")
        case "data", torch.dtype() as dtype, list(shape), np.ndarray(ndim=1) as raw:
            if raw.dtype != np.uint8 or size_of(shape) * dtype.itemsize != raw.size:
                raise ValueError("bytes do not fit the shape")
            tensor = torch.empty(shape, dtype=dtype)
            if raw.size:
                tensor.view(-1).view(torch.uint8).copy_(torch.from_numpy(raw))
            return tensor
        case "same", Original() as original:
            return original.tensor
        case "leaf", torch.Tensor() as data, grad, bool(requires_grad), bool(
            is_parameter
        ), original:
            return _leaf(State(data, grad, requires_grad), is_parameter, original, crossing)
        case "computed", torch.Tensor() as data, backward, *inputs:
            leaves = [part.tensor if type(part) is Original else part for part in inputs]
            if all(isinstance(leaf, torch.Tensor) for leaf in leaves):
                with torch.enable_grad():
                    return _Bridge.apply([data], backward, *leaves)
    raise ValueError("unknown value")


def _leaf(state: State, is_parameter: bool, original: object, crossing: Crossing) -> torch.Tensor:
    ties = crossing.ties
    leaf = next((copy for copy, tie in ties.in_step() if tie.original is original), None)
    is_kept_in_step = leaf is not None or (crossing.is_from_student and not crossing.is_argument)
    if leaf is None:
        leaf = torch.nn.Parameter(state.data, False) if is_parameter else state.data.detach()
    set_state(leaf, state)
    ties.add(leaf, original, state_of(leaf) if is_kept_in_step else None)
    ties.recent += [leaf] if is_kept_in_step else []
    return leaf


class _Bridge(torch.autograd.Function):  # type: ignore[misc]
    @staticmethod
    def forward(ctx: Any, data: list[torch.Tensor], backward: Callable[..., Any], *_: Any) -> Any:
        ctx.ask = backward
        return data[0]  # In a list, or PyTorch would take the result for a view of an input.

    @staticmethod
    @torch.autograd.function.once_differentiable  # type: ignore[untyped-decorator]
    def backward(ctx: Any, gradient: torch.Tensor) -> Any:
        return None, None, *ctx.ask(gradient)


def state_of(leaf: torch.Tensor) -> State:
    grad = None if leaf.grad is None else leaf.grad.detach().to_dense().clone()
    return State(leaf.detach().clone(), grad, leaf.requires_grad)


def set_state(leaf: torch.Tensor, state: State) -> None:
    """Through `.data`, which autograd does not count as a change to a saved input."""
    data, grad, requires_grad = state
    if (leaf.shape, leaf.dtype) == (data.shape, data.dtype):
        leaf.data.copy_(data)
    else:
        leaf.requires_grad, leaf.grad, leaf.data = False, None, data
    leaf.requires_grad, leaf.grad = requires_grad, grad


def has_state(leaf: torch.Tensor, state: State) -> bool:
    def same(a: torch.Tensor | None, b: torch.Tensor | None) -> bool:
        if a is None or b is None or (a.shape, a.dtype) != (b.shape, b.dtype):
            return a is b
        return bool(((a == b) | (a.isnan() & b.isnan())).all())

    unmoved = same(leaf.detach(), state.data) and same(leaf.grad, state.grad)
    return unmoved and leaf.requires_grad == state.requires_grad
