"""The gradient of a batch's mean loss: by threads on a CPU, and in one pass on a GPU."""

import sys
from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
import torch
from torch import Tensor

from phraseloom.neural.data.batches import on_device
from phraseloom.neural.data.dataset import Examples, take
from phraseloom.neural.devices import Hardware, halved, worker_pool
from phraseloom.neural.layers import dropout_seed
from phraseloom.neural.network import Network

# Sets the network's gradients for a batch, and returns its summed loss.
Gradients = Callable[[Examples], Tensor]


def threads_per_shard(threads: int, shards: int) -> int:
    return max(threads // shards, 1)


class ShardedGradients:
    """Threads take a shard of the batch each. Their gradients are summed in a fixed order."""

    def __init__(self, network: Network, hardware: Hardware, threads: int) -> None:
        self.network, self.hardware = network, hardware
        self.parameters = list(network.parameters())
        self.shards: int = network.settings.shards
        self.pool = worker_pool(min(threads, self.shards), threads_per_shard(threads, self.shards))

    def __call__(self, batch: Examples) -> Tensor:
        size = batch[0].size
        shards = [take(batch, rows) for rows in np.array_split(np.arange(size), min(self.shards, size))]
        seeds = torch.randint(1 << 62, (len(shards),)).tolist()
        losses, gradients = zip(*self.pool.map(partial(self._shard, size), shards, seeds), strict=True)
        list(self.pool.map(self._sum, self.parameters, zip(*gradients, strict=True)))
        return torch.stack(losses).sum()

    def _shard(self, batch: int, shard: Examples, seed: int) -> tuple[Tensor, Sequence[Tensor | None]]:
        with dropout_seed(seed), self.hardware.precision():
            loss = -self.network(on_device(shard, self.hardware.device)).sum()
        return loss.detach(), torch.autograd.grad(loss / batch, self.parameters, allow_unused=True)

    @staticmethod
    def _sum(parameter: Tensor, gradients: Sequence[Tensor | None]) -> None:
        first, *others = [one for one in gradients if one is not None] or [torch.zeros_like(parameter)]
        # A fused optimiser takes for granted that a gradient is dense and laid out as its parameter is.
        total = first.to_dense().contiguous()
        for gradient in others:
            total.add_(gradient)
        parameter.grad = total


class GpuGradients:
    """One eager pass. If memory runs out, batches go through in halves from then on, to the same update."""

    def __init__(self, network: Network, hardware: Hardware) -> None:
        self.network, self.hardware = network, hardware
        self.part = sys.maxsize  # the most examples in one pass
        self._gradients = [torch.zeros_like(parameter) for parameter in network.parameters()]
        for parameter, gradient in zip(network.parameters(), self._gradients, strict=True):
            parameter.grad = gradient

    def __call__(self, batch: Examples) -> Tensor:
        size = batch[0].size
        while True:
            try:
                torch._foreach_zero_(self._gradients)
                parts = (take(batch, slice(at, at + self.part)) for at in range(0, size, self.part))
                losses = [self._backward(on_device(part, self.hardware.device)) for part in parts]
                torch._foreach_div_(self._gradients, size)
                return torch.stack(losses).sum()
            except torch.OutOfMemoryError:
                pass  # leaving the handler frees the failed pass's tensors
            self.part = halved(min(self.part, size))

    def _backward(self, columns: tuple[Tensor, ...], fixed_shapes: bool = False) -> Tensor:
        with self.hardware.precision():
            loss = -self.network(columns, fixed_shapes).sum()
        loss.backward()
        return loss.detach()
