import pytest
import torch
from torch import nn

from autograder import as_array, assert_close


@pytest.mark.question("dense")
@pytest.mark.points(1)
def test_start(student, match_on):
    """Starts with weights of variance 1 / inputs, and no bias."""
    layer = student.Dense(400, 100)
    weight = as_array(layer.weight, (400, 100), name="`weight`")
    match_on(round(float(weight.std()), 2), as_array(layer.bias))
    assert_close(layer.bias, torch.zeros(100), name="`bias`")
    is_standard = abs(weight.mean() * 20) < 0.05 and abs(weight.std() * 20 - 1) < 0.05
    assert is_standard, "The weights should have mean 0 and variance 1 / inputs."


@pytest.mark.question("dense")
@pytest.mark.points(2)
def test_forward_and_back(student):
    """Computes xW + b, and passes gradients to both parameters."""
    layer, x = student.Dense(4, 3), torch.randn(5, 4)
    assert isinstance(layer, nn.Module), "`Dense` should be an `nn.Module`."
    assert set(dict(layer.named_parameters())) == {"weight", "bias"}, "Register both as parameters."
    weight, bias = torch.randn(4, 3), torch.randn(3)
    layer.load_state_dict({"weight": weight, "bias": bias})
    output = layer(x)
    assert_close(output, x @ weight + bias)
    output.sum().backward()
    assert_close(layer.weight.grad, x.T @ torch.ones(5, 3), name="The weight's gradient")
    assert_close(layer.bias.grad, torch.full((3,), 5.0), name="The bias's gradient")


@pytest.mark.question("dropout")
@pytest.mark.points(2)
@pytest.mark.parametrize("p", [0.2, 0.7])
def test_training(student, match_on, p):
    """Drops a share p of the entries, and scales up the rest."""
    x = torch.rand(200, 100) + 1
    scales = as_array(student.Dropout(p)(x), x.shape) / x.numpy()
    dropped, kept = scales == 0, scales[scales != 0]
    match_on(round(dropped.mean(), 1), round(kept.mean(), 2) if kept.size else 0)
    assert abs(dropped.mean() - p) < 0.02, "The share of entries that are dropped is not p."
    assert dropped.mean(0).std() < 0.1 > dropped.mean(1).std(), "Drop each entry on its own."
    assert_close(kept * (1 - p), [1] * kept.size, tolerance=1e-5, name="The scale of the rest")


@pytest.mark.question("dropout")
@pytest.mark.points(1)
def test_eval(student, match_on):
    """Changes nothing in eval mode."""
    layer, x = student.Dropout(0.5), torch.randn(50, 40)
    layer.eval()
    output = as_array(layer(x), x.shape)
    match_on(bool((output == 0).any()))
    assert_close(output, x)
