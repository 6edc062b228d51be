"""The gradient of a batch's mean loss: by threads on a CPU, and by replaying a CUDA graph on a GPU."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple
from weakref import WeakSet

import numpy as np
import torch
from torch import Tensor

from phraseloom.arrays import Ints
from phraseloom.neural.data.batches import longest, padded, sent
from phraseloom.neural.data.dataset import Examples, take
from phraseloom.neural.devices import Hardware, halved, worker_pool
from phraseloom.neural.layers import dropout_seed
from phraseloom.neural.network import Network
from phraseloom.progress import log

# Sets the network's gradients for a batch of rows, and returns their summed loss.
Gradients = Callable[[Ints], Tensor]
Work = Callable[[], Tensor]


def threads_per_shard(threads: int, shards: int) -> int:
    return max(threads // shards, 1)


class ShardedGradients:
    """Threads take a shard of the batch each. Their gradients are summed in a fixed order."""

    def __init__(self, network: Network, examples: Examples, hardware: Hardware, threads: int) -> None:
        self.network, self.examples, self.hardware = network, examples, hardware
        self.parameters = list(network.parameters())
        self.shards: int = network.settings.shards
        self.pool = worker_pool(min(threads, self.shards), threads_per_shard(threads, self.shards))

    def __call__(self, rows: Ints) -> Tensor:
        shards = np.array_split(rows, min(self.shards, len(rows)))
        seeds = torch.randint(1 << 62, (len(shards),)).tolist()
        losses, gradients = zip(
            *self.pool.map(self._shard, shards, seeds, [len(rows)] * len(shards)), strict=True
        )
        list(self.pool.map(self._sum, self.parameters, zip(*gradients, strict=True)))
        return torch.stack(losses).sum()

    def _shard(self, rows: Ints, seed: int, batch: int) -> tuple[Tensor, Sequence[Tensor | None]]:
        with dropout_seed(seed), self.hardware.precision():
            loss = -self.network(padded(take(self.examples, rows), self.hardware.device)).sum()
        return loss.detach(), torch.autograd.grad(loss / batch, self.parameters, allow_unused=True)

    @staticmethod
    def _sum(parameter: Tensor, gradients: Sequence[Tensor | None]) -> None:
        first, *others = [gradient for gradient in gradients if gradient is not None] or [
            torch.zeros_like(parameter)
        ]
        # A fused optimiser takes for granted that a gradient is dense and laid out as its parameter is.
        total = first.to_dense().contiguous()
        for gradient in others:
            total.add_(gradient)
        parameter.grad = total


@dataclass
class GraphFamily:
    """CUDA graphs that work in one pool of memory, which they can if they are recorded on one stream.

    They may replay in any order, if the result of each is copied before the next one runs.
    """

    stream: "torch.cuda.Stream | None" = None
    graphs: "WeakSet[torch.cuda.CUDAGraph]" = field(default_factory=WeakSet)  # a pool dies with its last


def record_cuda_graph(work: Work, family: GraphFamily | None = None) -> Work:
    """A function that repeats the kernels of `work` with one launch, on the same memory."""
    family = family or GraphFamily()
    side = family.stream = family.stream or torch.cuda.Stream()
    pool = next((graph.pool() for graph in family.graphs), None)
    side.wait_stream(torch.cuda.current_stream())
    try:
        # The outer context puts the stream back even when a failed capture does not.
        with torch.cuda.stream(side):
            for _ in range(1 if pool else 3):  # libraries set themselves up on first use, unrecordably
                work()
            graph = torch.cuda.CUDAGraph()
            with torch.cuda.graph(graph, pool, side):
                result = work()
    finally:
        torch.cuda.current_stream().wait_stream(side)
    family.graphs.add(graph)

    def replay() -> Tensor:
        graph.replay()
        return result

    return replay


def recorded_width(width: int) -> int:
    """Rounded up so that few shapes serve all batches: to 12, 16, ... 32, 40, ... 64, 80 and so on."""
    step = max(1 << (width - 1).bit_length() >> 3, 4)
    return width if width <= 8 else width + -width % step


class Recording(NamedTuple):
    rows: tuple[Tensor, ...]  # the recording reads each column of its batch from here
    replay: Work


class GraphedGradients:
    """Records the forward and backward pass once for each shape of batch, and then replays it.

    Recordings add into gradient tensors that never move, and outlive a change of `examples`. If one fails,
    all passes run eagerly. When memory runs out, batches go through in halves from then on, which gives the
    same update.
    """

    def __init__(
        self,
        network: Network,
        examples: Examples,
        hardware: Hardware,
        record: Callable[[Work], Work] | None = None,
    ) -> None:
        self.network, self.examples, self.hardware = network, examples, hardware
        self.part: int = network.settings.batch  # examples in one forward pass
        self.recordings: dict[tuple[int, ...], Recording] = {}
        self.eager = False
        self._record = record or partial(record_cuda_graph, family=GraphFamily())
        self._gradients = [torch.zeros_like(parameter) for parameter in network.parameters()]
        for parameter, gradient in zip(network.parameters(), self._gradients, strict=True):
            parameter.grad = gradient

    def __call__(self, rows: Ints) -> Tensor:
        while True:
            try:
                torch._foreach_zero_(self._gradients)
                losses = [self._add(rows[at : at + self.part]) for at in range(0, len(rows), self.part)]
                torch._foreach_div_(self._gradients, len(rows))
                return torch.stack(losses).sum()
            except torch.OutOfMemoryError:
                pass  # leaving the handler frees the failed pass's tensors
            self.recordings.clear()
            self.part = halved(min(self.part, len(rows)))

    def _backward(self, columns: tuple[Tensor, ...], fixed_shapes: bool) -> Tensor:
        with self.hardware.precision():
            loss = -self.network(columns, fixed_shapes).sum()
        loss.backward()
        return loss.detach()

    def _add(self, rows: Ints) -> Tensor:
        batch, device = take(self.examples, rows), self.hardware.device
        shape = (len(rows), *map(recorded_width, longest(batch)))
        columns = padded(batch, device, shape[1:])
        if shape not in self.recordings and not self.eager:
            self._try_recording(sent(columns, device), shape)
        if self.eager:
            return self._backward(sent(columns, device), fixed_shapes=False)
        recording = self.recordings[shape]
        for slot, column in zip(recording.rows, columns, strict=True):
            slot.copy_(column, non_blocking=True)
        return recording.replay().clone()  # a recording of another shape may write there

    def _try_recording(self, slots: tuple[Tensor, ...], shape: tuple[int, ...]) -> None:
        so_far = [gradient.clone() for gradient in self._gradients]
        try:
            self.recordings[shape] = Recording(
                slots, self._record(lambda: self._backward(slots, fixed_shapes=True))
            )
        except torch.OutOfMemoryError:
            raise
        except RuntimeError as error:
            log.warning("Could not record a CUDA graph (%s): training without.", str(error).split("\n")[0])
            self.eager = True
            self.recordings.clear()
        for gradient, kept in zip(self._gradients, so_far, strict=True):
            gradient.copy_(kept)  # warming up added to them


def gradients_for(
    network: Network, examples: Examples, hardware: Hardware, threads: int
) -> ShardedGradients | GraphedGradients:
    if hardware.is_gpu:
        return GraphedGradients(network, examples, hardware)
    return ShardedGradients(network, examples, hardware, threads)
