"""Your layers. The notebook says what each should do."""

import torch
from torch import nn


class Dense(nn.Module):
    def __init__(self, inputs, outputs):
        super().__init__()
        # BEGIN SOLUTION
        self.weight = nn.Parameter(torch.randn(inputs, outputs) / inputs**0.5)
        self.bias = nn.Parameter(torch.zeros(outputs))
        # END SOLUTION

    def forward(self, x):
        return x @ self.weight + self.bias  # SOLUTION


class Dropout(nn.Module):
    def __init__(self, p):
        super().__init__()
        self.p = p

    def forward(self, x):
        # BEGIN SOLUTION
        if not self.training:
            return x
        return x * (torch.rand_like(x) >= self.p) / (1 - self.p)
        # END SOLUTION
