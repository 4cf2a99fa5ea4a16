import torch
from torch import nn

from autograder import alternative, mistake, reference


@alternative("Dense", question="dense")
class WithInit(nn.Module):
    def __init__(self, inputs, outputs):
        super().__init__()
        self.bias = nn.Parameter(torch.zeros(outputs))
        self.weight = nn.Parameter(nn.init.normal_(torch.empty(inputs, outputs), std=inputs**-0.5))

    def forward(self, x):
        return torch.addmm(self.bias, x, self.weight)


@alternative("Dense", question="dense")
class WithEinsum(reference.Dense):
    def forward(self, x):
        return self.bias + torch.einsum("ni,io->no", x, self.weight)


@mistake("Dense", question="dense")
class DividesByInputs(reference.Dense):
    """A variance of 1 / inputs needs a standard deviation of 1 / √inputs."""

    def __init__(self, inputs, outputs):
        super().__init__(inputs, outputs)
        self.weight.data /= inputs**0.5


@mistake("Dense", question="dense")
class PlainTensors(nn.Module):
    """Wrap each tensor in `nn.Parameter`, or an optimiser will never hear of it."""

    def __init__(self, inputs, outputs):
        super().__init__()
        self.weight, self.bias = torch.randn(inputs, outputs) / inputs**0.5, torch.zeros(outputs)


@alternative("Dropout", question="dropout")
class WithBernoulli(reference.Dropout):
    def forward(self, x):
        kept = torch.bernoulli(torch.full_like(x, 1 - self.p)) / (1 - self.p)
        return x * kept if self.training else x


@alternative("Dropout", question="dropout")
class WithMask(reference.Dropout):
    def forward(self, x):
        p = self.p if self.training else 0
        return x.masked_fill(torch.rand(x.shape) < p, 0) / (1 - p)


@mistake("Dropout", question="dropout")
class NotScaled(reference.Dropout):
    """Divide what is kept by 1 − p, so that the expected output equals the input."""

    def forward(self, x):
        return x * (torch.rand_like(x) >= self.p) if self.training else x


@mistake("Dropout", question="dropout")
class KeepsP(reference.Dropout):
    """`p` is the chance that an entry is dropped, and not the chance that it is kept."""

    def forward(self, x):
        return x * (torch.rand_like(x) < self.p) / self.p if self.training else x


@mistake("Dropout", question="dropout")
class AlwaysOn(reference.Dropout):
    """Dropout is only for training. Look at `self.training`."""

    def forward(self, x):
        return x * (torch.rand_like(x) >= self.p) / (1 - self.p)
