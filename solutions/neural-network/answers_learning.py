import torch
from torch import nn

from autograder import alternative, mistake, reference


@alternative("cross_entropy")
def from_log_softmax(logits, labels):
    return -logits.log_softmax(1).gather(1, labels[:, None]).mean()


@alternative("cross_entropy")
def shifted(logits, labels):
    logits = logits - logits.max(1, keepdim=True).values
    chosen = (logits * nn.functional.one_hot(labels, logits.shape[1])).sum(1)
    return (logits.exp().sum(1).log() - chosen).mean()


@mistake("cross_entropy", keeps=0.5)
def summed(logits, labels):
    """That is the sum over the batch. Take the mean, so that the batch's size does not matter."""
    return reference.cross_entropy(logits, labels) * len(labels)


@mistake("cross_entropy")
def log_of_softmax(logits, labels):
    """A tiny probability rounds to 0, whose log is infinite. Use `logsumexp`."""
    return -logits.softmax(1)[range(len(labels)), labels].log().mean()


@alternative("dense_gradients")
def with_einsum(x, weight, upstream):
    return {
        "bias": torch.einsum("no->o", upstream),
        "weight": torch.einsum("ni,no->io", x, upstream),
        "x": torch.einsum("io,no->ni", weight, upstream),
    }


@alternative("dense_gradients")
def row_by_row(x, weight, upstream):
    rows = [weight @ row for row in upstream]
    return {
        "x": torch.stack(rows),
        "weight": sum(map(torch.outer, x, upstream)),
        "bias": sum(upstream),
    }


@mistake("dense_gradients", keeps=0.5)
def mean_for_the_bias(x, weight, upstream):
    """The bias is added to every row, so its gradient is their sum, and not their mean."""
    return reference.dense_gradients(x, weight, upstream) | {"bias": upstream.mean(0)}


@mistake("dense_gradients")
def transposed(x, weight, upstream):
    """The weight's gradient is transposed. It must have the shape of `weight`."""
    return reference.dense_gradients(x, weight, upstream) | {"weight": upstream.T @ x}


@alternative("sgd_step")
def shrinks_first(parameters, lr, decay):
    for w in parameters:
        w.data.mul_(1 - lr * decay * (w.dim() > 1)).sub_(w.grad, alpha=lr)


@alternative("sgd_step")
def replaces_data(parameters, lr, decay):
    for w in parameters:
        w.data = w.data - lr * w.grad - (0 if w.ndim == 1 else lr * decay * w.data)
    return parameters


@mistake("sgd_step", keeps=0.5)
def decays_biases(parameters, lr, decay):
    """The biases are decayed too. They only shift the output, so leave them out of it."""
    for w in parameters:
        w.data -= lr * (w.grad + decay * w.data)


@mistake("sgd_step")
def not_in_place(parameters, lr, decay):
    """`w = w - ...` makes a new tensor. Use `w -= ...`, under `torch.no_grad()`."""
    for w in parameters:
        w = w - lr * w.grad


def epoch(model, optimiser, batches, *, clears=True):
    for x, labels in batches:
        loss = nn.CrossEntropyLoss()(model(x), labels)
        loss.backward()
        optimiser.step()
        if clears:
            model.zero_grad()
        yield loss.detach()


@alternative("train")
def clears_afterwards(model, optimiser, batches, epochs):
    model.train()
    history = [sum(epoch(model, optimiser, batches)) / len(batches) for _ in range(epochs)]
    model.train(False)
    return history


@alternative("train")
def with_a_closure(model, optimiser, batches, epochs):
    def step(x, labels):
        def loss():
            optimiser.zero_grad()
            value = nn.functional.cross_entropy(model.train()(x), labels)
            value.backward()
            return value.item()

        return optimiser.step(loss)

    history = torch.tensor([[step(*batch) for batch in batches] for _ in range(epochs)])
    model.eval()
    return history.mean(1).tolist()


@mistake("train")
def never_clears(model, optimiser, batches, epochs):
    """Gradients add up from step to step, unless you call `optimiser.zero_grad()`."""
    model.train()
    losses = [sum(epoch(model, optimiser, batches, clears=False)).item() for _ in range(epochs)]
    model.eval()
    return [loss / len(batches) for loss in losses]


@mistake("train")
def stays_in_eval_mode(model, optimiser, batches, epochs):
    """The model may arrive in eval mode. Call `model.train()` first."""
    return [sum(epoch(model, optimiser, batches)).item() / len(batches) for _ in range(epochs)]
