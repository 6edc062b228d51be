"""Recurrent units: the paper's, and three to compare it with.

A unit holds only its recurrent matrices. Its caller computes `W x + b` for all steps at once, outside the
time loop, and passes one step's share as `inputs`: [N, blocks * H].
"""

from typing import ClassVar, NamedTuple

import torch
from torch import Tensor, nn

from phraseloom.neural.layers import tanh


class Gates(NamedTuple):
    reset: Tensor  # [N, H]; near 0, the candidate ignores the previous state
    update: Tensor  # [N, H]; near 1, the previous state is kept


class RecurrentUnit(nn.Module):
    """`forward(inputs, state)` gives the next state."""

    blocks: ClassVar[int]  # gates and candidates

    def __init__(self, size: int) -> None:
        super().__init__()
        self.size = size

    def _matrix(self, blocks: int) -> nn.Parameter:
        """[H, blocks * H], applied from the right, which is the quicker product for a few rows."""
        return nn.Parameter(torch.zeros(self.size, blocks * self.size))

    def initialise(self) -> None:
        """Make each recurrent matrix orthogonal."""
        for matrix in (parameter for parameter in self.parameters() if parameter.dim() == 2):
            for block in matrix.data.split(self.size, dim=1):
                block.copy_(nn.init.orthogonal_(torch.empty(self.size, self.size)))

    def start(self, h: Tensor) -> Tensor:
        """The state whose output is `h`: [N, H]."""
        return h

    def output(self, state: Tensor) -> Tensor:
        return state

    def gates(self, inputs: Tensor, state: Tensor) -> Gates | None:
        """The reset and update gates at this step, if the unit has them."""
        return None


class GatedUnit(RecurrentUnit):
    """The unit of Cho et al. (2014). Blocks: reset, update, candidate."""

    blocks = 3

    def __init__(self, size: int) -> None:
        super().__init__(size)
        self.u_gates = self._matrix(2)
        self.u_candidate = self._matrix(1)

    def _gates(self, wx_gates: Tensor, h: Tensor) -> Gates:
        return Gates(*torch.addmm(wx_gates, h, self.u_gates).sigmoid_().chunk(2, dim=1))

    def gates(self, inputs: Tensor, state: Tensor) -> Gates:
        return self._gates(inputs[:, : 2 * self.size], state)

    def forward(self, inputs: Tensor, h: Tensor) -> Tensor:
        wx_gates, wx = inputs.split(2 * self.size, dim=1)
        r, z = self._gates(wx_gates, h)
        candidate = tanh(torch.addmm(wx, r * h, self.u_candidate))
        return torch.addcmul(candidate, z, h - candidate)  # z * h + (1 - z) * candidate


class TorchGru(GatedUnit):
    """The function of `torch.nn.GRU`, whose reset acts after the matrix."""

    def __init__(self, size: int) -> None:
        super().__init__(size)
        self.bias = nn.Parameter(torch.zeros(size))

    def forward(self, inputs: Tensor, h: Tensor) -> Tensor:
        wx_gates, wx = inputs.split(2 * self.size, dim=1)
        r, z = self._gates(wx_gates, h)
        candidate = tanh(torch.addcmul(wx, r, torch.addmm(self.bias, h, self.u_candidate)))
        return torch.addcmul(candidate, z, h - candidate)


class TanhUnit(RecurrentUnit):
    """`h' = tanh(W x + U h)`."""

    blocks = 1

    def __init__(self, size: int) -> None:
        super().__init__(size)
        self.u = self._matrix(1)

    def forward(self, inputs: Tensor, h: Tensor) -> Tensor:
        return tanh(torch.addmm(inputs, h, self.u))


class Lstm(RecurrentUnit):
    """The state is the output and the cell side by side. Blocks: input, forget, candidate, output."""

    blocks = 4

    def __init__(self, size: int) -> None:
        super().__init__(size)
        self.u = self._matrix(4)

    def start(self, h: Tensor) -> Tensor:
        return torch.cat([h, torch.zeros_like(h)], dim=1)

    def output(self, state: Tensor) -> Tensor:
        return state[:, : self.size]

    def forward(self, inputs: Tensor, state: Tensor) -> Tensor:
        h, cell = state.chunk(2, dim=1)
        admit, keep, candidate, show = torch.addmm(inputs, h, self.u).chunk(4, dim=1)
        cell = keep.sigmoid() * cell + admit.sigmoid() * tanh(candidate)
        return torch.cat([show.sigmoid() * tanh(cell), cell], dim=1)


UNITS: dict[str, type[RecurrentUnit]] = {
    "gated": GatedUnit,
    "tanh": TanhUnit,
    "torch_gru": TorchGru,
    "lstm": Lstm,
}
