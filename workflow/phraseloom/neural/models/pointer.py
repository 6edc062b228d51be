"""Copying from the source (after See et al. 2017): names and cognates need no examples of their own.

Shapes: S sources of at most L symbols, W decoder states for each, E the size of a state.
"""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from phraseloom.neural.models.prefixes import shifted

KEY_SIZE = 64
FLOOR = 1e-30  # keeps the logarithm of "not in the source", and its gradient, finite


class Pointed(NamedTuple):
    """How each decoder state divides its probability."""

    copied: Tensor  # [..., L]: the probability of copying each source position
    written: Tensor  # [..., 1]: the log-probability of leaving the choice to the softmax

    def of(self, written: Tensor, copied: Tensor) -> Tensor:
        """Log-probabilities from the softmax's own, and from what copying gives the same symbols."""
        return torch.logaddexp(written + self.written, (copied + FLOOR).log())


class Pointer(nn.Module):
    def __init__(self, size: int) -> None:
        super().__init__()
        self.keys = nn.Linear(size, KEY_SIZE, bias=False)
        self.query = nn.Linear(size, KEY_SIZE + 2)

    def forward(
        self, states: Tensor, previous: Tensor, keys: Tensor, source: Tensor, mask: Tensor
    ) -> Pointed:
        """From `states` [S, W, E], the symbols [S, W, 1] that they last read, and `keys` [S, L, KEY_SIZE].

        A position gets a bonus if it follows the symbol just read, which carries a copy through a word.
        """
        query, gate, bonus = self.query(states).split([KEY_SIZE, 1, 1], dim=2)
        follows = shifted(source)[:, None] == previous
        scores = (query @ keys.mT).float() * KEY_SIZE**-0.5 + follows * (bonus.float() + 2) + mask
        gate = gate.float() - 1
        return Pointed(scores.softmax(dim=2) * gate.sigmoid(), nn.functional.logsigmoid(-gate))
