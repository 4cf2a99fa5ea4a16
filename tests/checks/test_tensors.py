"""Tensors cross as tensors, and gradients flow as they would in one process."""

import pytest

from tests.helpers.checks import one_check, scores_of

pytestmark = pytest.mark.slow
IMPORTS = "import torch\nfrom torch import nn\nimport torch.nn.functional as F"


def torch_check(folder, solution, check):
    settings = "packages = ['torch']"
    return one_check(folder, solution, check, top=IMPORTS, setup=IMPORTS, settings=settings)


def test_a_loss_is_judged_by_its_value_and_its_gradient(tmp_path):
    check = """
        w, x, y = torch.randn(3, requires_grad=True), torch.randn(5, 3), torch.randn(5)
        loss, expected = student.mse(w, x, y), reference.mse(w, x, y)
        assert_close(loss, expected)
        assert_close(torch.autograd.grad(loss, w), torch.autograd.grad(expected, w))
        student.mse(2 * w, x, y).backward()
        assert_close(w.grad, torch.autograd.grad(F.mse_loss(x @ (2 * w), y), w)[0])
        assert torch.autograd.gradcheck(
            lambda w: student.mse(w, x.double(), y.double()), w.detach().double().requires_grad_()
        )
    """
    course = torch_check(tmp_path, "mse = lambda w, x, y: ((x @ w - y) ** 2).mean()", check)
    got = scores_of(
        course,
        IMPORTS,
        functional="mse = lambda w, x, y: F.mse_loss(x @ w, y)",
        detached="mse = lambda w, x, y: F.mse_loss(x @ w, y).detach()",
        a_float="mse = lambda w, x, y: F.mse_loss(x @ w, y).item()",
        half_gradient="mse = lambda w, x, y: ((x @ w - y) * (x @ w - y).detach()).mean()",
    )
    assert got == {"functional": 1, "detached": 0, "a_float": 0, "half_gradient": 0}
    assert "Is it detached?" in course.feedback("detached")


def test_every_dtype_and_shape_crosses_unchanged(tmp_path):
    check = """
        grid = torch.arange(6).reshape(2, 3)
        for dtype in (torch.bool, torch.int8, torch.bfloat16, torch.half, torch.complex64):
            for tensor in (grid.to(dtype), grid.to(dtype).T, grid.to(dtype)[0, 1], grid[:0]):
                back, its_dtype, shape = student.echo(tensor)
                assert torch.equal(back, tensor) and back.dtype == its_dtype == tensor.dtype
                assert type(shape) is torch.Size and not back.requires_grad
    """
    solution = "echo = lambda x: (x, x.dtype, x.shape)"
    assert scores_of(torch_check(tmp_path, solution, check), right=solution) == {"right": 1}


LAYER = """
class Layer(nn.Module):
    def __init__(self):
        super().__init__()
        self.weight = nn.Parameter(torch.randn(3, 2))
    def forward(self, x):
        return x @ self.weight
def step(parameters):
    with torch.no_grad():
        for p in parameters:
            p -= 0.1 * p.grad
def train(model, optimiser, x):
    optimiser.zero_grad()
    model(x).sum().backward()
    optimiser.step()
    return model
"""


def test_a_check_can_set_train_and_read_a_students_module(tmp_path):
    check = """
        layer, x = student.Layer(), torch.randn(4, 3)
        assert isinstance(layer, nn.Module)
        [weight] = layer.parameters()
        with torch.no_grad():
            layer.weight.fill_(1)
            assert not layer(x).requires_grad
        assert_close(layer(x), x @ torch.ones(3, 2))
        layer(x).sum().backward()
        slope = x.T @ torch.ones(4, 2)
        assert_close(weight.grad, slope)
        student.step([weight])
        assert_close(weight, 1 - 0.1 * slope)
        torch.optim.SGD(layer.parameters(), lr=0.1).step()
        assert_close(layer.state_dict(), {"weight": 1 - 0.2 * slope})
        layer.zero_grad()
        assert weight.grad is None
        layer.weight.data = torch.zeros(3, 2)
        assert_close(layer(x), torch.zeros(4, 2))
        layer.double()
        assert weight.dtype == torch.float64

        ours = nn.Linear(3, 1, bias=False)
        trained = student.train(ours, torch.optim.SGD(ours.parameters(), lr=1), x)
        assert_close(trained.weight, ours.weight - x.sum(0))
    """
    got = scores_of(
        torch_check(tmp_path, LAYER, check),
        IMPORTS,
        right=LAYER,
        uphill=LAYER.replace("p -=", "p +="),
        frozen=LAYER.replace("@ self.weight", "@ self.weight.detach()"),
    )
    assert got == {"right": 1, "uphill": 0, "frozen": 0}


def test_a_student_can_differentiate_a_function_of_the_checks(tmp_path):
    solution = """
        def slope(f, x):
            x = x.clone().requires_grad_()
            f(x * 1).backward()
            return x.grad
    """
    check = "assert_close(student.slope(lambda x: (x**3).sum(), torch.ones(2)), [3, 3])"
    assert scores_of(torch_check(tmp_path, solution, check), right=solution) == {"right": 1}
