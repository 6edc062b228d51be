"""The gradient of a batch's mean loss: by threads on a CPU, and by replaying a CUDA graph on a GPU."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from phraseloom.arrays import Ints
from phraseloom.neural.data.dataset import Examples
from phraseloom.neural.devices import DeviceExamples, Hardware, halved, worker_pool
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
        self.network, self.hardware = network, hardware
        self.examples = DeviceExamples(examples, hardware.device)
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
            loss = -self.network(self.examples.batch(rows)).sum()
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


def record_cuda_graph(work: Work) -> Work:
    """A function that repeats the kernels of `work` with one launch, on the same memory."""
    side = torch.cuda.Stream()
    side.wait_stream(torch.cuda.current_stream())
    # The outer context puts the stream back even when a failed capture does not.
    with torch.cuda.stream(side):
        for _ in range(3):  # the libraries set themselves up on first use, which cannot be recorded
            work()
        graph = torch.cuda.CUDAGraph()
        with torch.cuda.graph(graph, stream=side):
            result = work()
    torch.cuda.current_stream().wait_stream(side)

    def replay() -> Tensor:
        graph.replay()
        return result

    return replay


class Recording(NamedTuple):
    rows: Tensor  # the recording reads its batch's rows from here
    replay: Work


class GraphedGradients:
    """Records the forward and backward pass once for each shape of batch, and then replays it.

    Recordings add into gradient tensors that never move. What cannot be recorded runs eagerly. When memory
    runs out, the batch goes through in halves, which gives the same update.
    """

    MAX_RECORDINGS = 16  # each keeps its activations' memory

    def __init__(
        self,
        network: Network,
        examples: Examples,
        hardware: Hardware,
        record: Callable[[Work], Work] = record_cuda_graph,
    ) -> None:
        self.network, self.hardware = network, hardware
        self.examples = DeviceExamples(examples, hardware.device)
        self.part: int = network.settings.batch  # examples in one forward pass
        self.recordings: dict[tuple[int, ...], Recording] = {}
        self._record, self._room = record, self.MAX_RECORDINGS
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
        # Long sequences are rounded up to a multiple of 4, so that a few shapes serve all batches.
        widths = tuple(width if width <= 8 else width + -width % 4 for width in self.examples.widths(rows))
        shape = (len(rows), *widths)
        if shape not in self.recordings and len(self.recordings) < self._room:
            self._try_recording(rows, shape)
        if shape not in self.recordings:
            return self._backward(self.examples.batch(rows), fixed_shapes=False)
        recording = self.recordings[shape]
        recording.rows.copy_(torch.from_numpy(rows), non_blocking=True)
        return recording.replay().clone()

    def _try_recording(self, rows: Ints, shape: tuple[int, ...]) -> None:
        slot = torch.tensor(rows, dtype=torch.int64, device=self.hardware.device)
        so_far = [gradient.clone() for gradient in self._gradients]
        try:
            replay = self._record(
                lambda: self._backward(self.examples.cut(slot, shape[1:]), fixed_shapes=True)
            )
            self.recordings[shape] = Recording(slot, replay)
        except torch.OutOfMemoryError:
            raise
        except RuntimeError as error:
            log.warning("Could not record a CUDA graph (%s): training without.", str(error).split("\n")[0])
            self._room = 0
            if self.hardware.is_gpu:
                torch.cuda.synchronize()  # the warm-up may still be running on its own stream
        for gradient, kept in zip(self._gradients, so_far, strict=True):
            gradient.copy_(kept)  # warming up added to them


def gradients_for(network: Network, examples: Examples, hardware: Hardware, threads: int) -> Gradients:
    if hardware.is_gpu:
        return GraphedGradients(network, examples, hardware)
    return ShardedGradients(network, examples, hardware, threads)
