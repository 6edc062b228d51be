"""Muon (Jordan et al. 2024): momentum made orthogonal for the hidden matrices, and Adam for the rest.

torch's own always works in bfloat16, which is many times slower on a CPU that lacks it.
"""

from collections.abc import Callable, Iterable
from typing import Any

import torch
from torch import Tensor, nn

from phraseloom.neural.devices import has_bfloat16

MOMENTUM = 0.9
SPREAD = 0.2  # of an update's entries, which is about Adam's (Liu et al. 2025)
QUINTIC, ITERATIONS = (3.4445, -4.7750, 2.0315), 5


def orthogonalised(matrix: Tensor) -> Tensor:
    """`matrix` with its singular values brought near one, by the Newton-Schulz iteration."""
    if matrix.shape[0] > matrix.shape[1]:
        return orthogonalised(matrix.T).T
    linear, cubic, quintic = QUINTIC
    x = (matrix / (matrix.norm() + 1e-7)).to(torch.bfloat16 if has_bfloat16(matrix.is_cuda) else matrix.dtype)
    for _ in range(ITERATIONS):
        gram = x @ x.T
        x = torch.addmm(x, torch.addmm(gram, gram, gram, beta=cubic, alpha=quintic), x, beta=linear)
    return x.to(matrix.dtype)


def hidden_matrices(network: nn.Module) -> dict[Tensor, None]:
    """The matrices that are not embeddings, in order."""
    modules = (module for module in network.modules() if not isinstance(module, nn.Embedding))
    return {p: None for module in modules for p in module.parameters(False) if p.dim() == 2 and p.numel()}


class Muon(torch.optim.AdamW):
    """AdamW, but for the first group of parameters. `each` maps a function over those."""

    def __init__(
        self, groups: list[dict[str, Any]], each: Callable[..., Iterable[None]], **adam: Any
    ) -> None:
        super().__init__(groups, **adam)
        self._each = each

    @torch.no_grad()
    def _update(self, matrix: Tensor, momentum: Tensor) -> None:
        group, gradient = self.param_groups[0], matrix.grad
        assert gradient is not None
        momentum.lerp_(gradient, 1 - MOMENTUM)
        direction = orthogonalised(gradient.lerp(momentum, MOMENTUM))
        matrix.mul_(1 - group["lr"] * group["weight_decay"])
        matrix.add_(direction, alpha=-group["lr"] * SPREAD * max(matrix.shape) ** 0.5)

    def step(self, closure: None = None) -> None:  # type: ignore[override]
        groups = self.param_groups
        matrices = groups[0]["params"]
        for matrix in matrices:
            if matrix not in self.state:  # AdamW expects a `step` in any state that it loads
                self.state[matrix] = {"step": torch.zeros(()), "momentum": torch.zeros_like(matrix)}
        list(self._each(self._update, matrices, [self.state[matrix]["momentum"] for matrix in matrices]))
        self.param_groups = groups[1:]
        try:
            super().step()
        finally:
            self.param_groups = groups
