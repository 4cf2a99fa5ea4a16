import pytest
import torch
from torch import nn

from autograder import assert_close, observe


@pytest.mark.question("loss")
@pytest.mark.points(2)
@pytest.mark.parametrize(("count", "classes"), [(7, 3), (1, 2), (4, 10)])
def test_loss(student, count, classes):
    """Gives the mean cross-entropy, and its gradient."""
    logits, labels = (
        torch.randn(count, classes, requires_grad=True),
        torch.randint(classes, [count]),
    )
    loss, expected = student.cross_entropy(logits, labels), nn.CrossEntropyLoss()(logits, labels)
    assert_close(loss, expected)
    gradients = (torch.autograd.grad(value, logits)[0] for value in (loss, expected))
    assert_close(*gradients, name="The gradient")


@pytest.mark.question("loss")
@pytest.mark.points(1)
def test_large_logits(student):
    """Stays finite for large logits."""
    logits, labels = 3000 * torch.randn(20, 4), torch.randint(4, [20])
    assert_close(student.cross_entropy(logits, labels), nn.CrossEntropyLoss()(logits, labels))


@pytest.mark.question("gradients")
@pytest.mark.points(3)
@pytest.mark.parametrize("sizes", [(4, 4, 4), (5, 3, 2), (1, 2, 6)])
def test_gradients(student, sizes):
    """Agrees with autograd."""
    count, inputs, outputs = sizes
    shapes = {"x": (count, inputs), "weight": (inputs, outputs), "bias": (outputs,)}
    leaves = {name: torch.randn(shape, requires_grad=True) for name, shape in shapes.items()}
    x, weight, bias = leaves.values()
    upstream = torch.randn(count, outputs)
    (x @ weight + bias).backward(upstream)
    found = student.dense_gradients(x.detach(), weight.detach(), upstream)
    assert_close(found, {name: leaf.grad for name, leaf in leaves.items()})


@pytest.mark.question("decay")
@pytest.mark.points(2)
@pytest.mark.parametrize(("lr", "decay"), [(0.3, 0.2), (0.05, 0)])
def test_decay(student, lr, decay):
    """Steps downhill in place, and shrinks only the weights."""
    parameters = [nn.Parameter(torch.randn(shape)) for shape in [(3, 2), (2,), (2, 2, 2)]]
    for parameter in parameters:
        parameter.grad = torch.randn_like(parameter)
    stepped = observe(student.sgd_step, parameters, lr, decay).args[0]
    weight, bias, kernel = parameters
    groups = [{"params": [weight, kernel], "weight_decay": decay}, {"params": [bias]}]
    torch.optim.SGD(groups, lr=lr).step()
    assert_close(stepped, parameters, name="The list of parameters")


@pytest.fixture
def runs(student, reference):
    """Each side trains its own copy. Batch norm shows which mode the model was in."""
    model = nn.Sequential(nn.Linear(3, 4), nn.BatchNorm1d(4), nn.Tanh(), nn.Linear(4, 2)).eval()
    optimiser = torch.optim.SGD(model.parameters(), lr=0.3, momentum=0.5)
    batches = [(torch.randn(size, 3), torch.randint(2, [size])) for size in (8, 8, 5)]
    return [observe(side.train, model, optimiser, batches, 3) for side in (student, reference)]


@pytest.mark.question("training")
@pytest.mark.points(2)
def test_learns(runs, match_on):
    """Takes the right steps."""
    theirs, ours = (dict(run.args[0].named_parameters()) for run in runs)
    match_on(list(theirs.values()))
    assert_close(theirs, ours, name="The trained model")


@pytest.mark.question("training")
@pytest.mark.points(1)
def test_history(runs):
    """Returns each epoch's mean loss."""
    assert_close(*(run.value for run in runs), tolerance=1e-5)


@pytest.mark.question("training")
@pytest.mark.points(1)
def test_mode(runs):
    """Leaves the model in eval mode."""
    assert runs[0].args[0].training is False, "The model is still in training mode."
