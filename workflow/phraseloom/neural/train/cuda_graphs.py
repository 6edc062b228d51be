"""Training by replaying CUDA graphs, which saves launching each kernel. It is off unless asked for."""

from collections.abc import Callable

import torch
from torch import Tensor

from phraseloom.errors import UserError
from phraseloom.neural.data.batches import longest, padded, sent
from phraseloom.neural.data.dataset import Examples
from phraseloom.neural.devices import Hardware
from phraseloom.neural.network import Network
from phraseloom.neural.train.gradients import GpuGradients

Work = Callable[[], Tensor]


def cuda_recorder() -> Callable[[Work], Work]:
    """A function from `work` to its replay. All replays share memory, so each overwrites the last result."""
    stream, pool = torch.cuda.Stream(), torch.cuda.graph_pool_handle()

    def record(work: Work) -> Work:
        stream.wait_stream(torch.cuda.current_stream())
        with torch.cuda.stream(stream):
            for _ in range(3):  # libraries set themselves up on first use, which cannot be recorded
                work()
        with torch.cuda.graph(graph := torch.cuda.CUDAGraph(), pool, stream):
            result = work()
        torch.cuda.current_stream().wait_stream(stream)

        def replay() -> Tensor:
            graph.replay()
            return result

        return replay

    return record


def recorded_width(width: int) -> int:
    """Rounded up so that few shapes serve all batches: to 12, 16, ... 32, 40, ... 64, 80 and so on."""
    step = max(1 << (width - 1).bit_length() >> 3, 4)
    return width if width <= 8 else width + -width % step


class GraphedGradients(GpuGradients):
    """Records the forward and backward pass once for each shape of batch, and then replays it.

    A failed recording can leave CUDA's random generator unusable, so it ends the training.
    """

    def __init__(self, network: Network, hardware: Hardware) -> None:
        super().__init__(network, hardware)
        self._record = cuda_recorder()
        # By shape: the tensors from which a recording reads its batch, and its replay.
        self.recordings: dict[tuple[int, ...], tuple[tuple[Tensor, ...], Work]] = {}

    def __call__(self, batch: Examples) -> Tensor:
        shape = (batch[0].size, *map(recorded_width, longest(batch)))
        columns = padded(batch, self.hardware.device, shape[1:])
        if shape not in self.recordings:
            inputs = sent(columns, self.hardware.device)
            try:
                self.recordings[shape] = inputs, self._record(lambda: self._backward(inputs, True))
            except RuntimeError as error:
                reason = str(error).partition("\n")[0]
                raise UserError(
                    f"could not record a CUDA graph ({reason}). Leave --cuda-graphs out."
                ) from error
        inputs, replay = self.recordings[shape]
        for slot, column in zip(inputs, columns, strict=True):
            slot.copy_(column, non_blocking=True)
        torch._foreach_zero_(self._gradients)
        loss = replay().clone()
        torch._foreach_div_(self._gradients, shape[0])
        return loss
