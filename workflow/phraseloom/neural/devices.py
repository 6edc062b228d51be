"""Where a network runs, in what precision, and how its examples get there."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from phraseloom.arrays import Ints
from phraseloom.errors import UserError
from phraseloom.neural.data.dataset import Examples
from phraseloom.neural.sequences import PAD
from phraseloom.progress import log


@dataclass(frozen=True)
class Hardware:
    device: torch.device
    bfloat16: bool = False

    @property
    def is_gpu(self) -> bool:
        return self.device.type == "cuda"

    @property
    def name(self) -> str:
        return torch.cuda.get_device_name(self.device) if self.is_gpu else "cpu"

    def precision(self) -> torch.autocast:
        """The context for a forward pass. Cast weights are not cached, which a CUDA graph forbids."""
        dtype = torch.bfloat16 if self.bfloat16 else None
        return torch.autocast(self.device.type, dtype, enabled=self.bfloat16, cache_enabled=False)


def has_bfloat16(gpu: bool) -> bool:
    if gpu:
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return getattr(torch.cpu, "_is_avx512_bf16_supported", lambda: False)()


def choose_hardware(device: str = "auto", precision: str = "auto") -> Hardware:
    """What was asked for, or the nearest that this machine has, with a message if they differ."""
    gpu = device != "cpu" and torch.cuda.is_available()
    if device == "cuda" and not gpu:
        log.warning("CUDA was asked for, but torch finds no GPU: using the CPU.")
    wanted = precision == "bfloat16" or (precision == "auto" and gpu)
    bfloat16 = wanted and has_bfloat16(gpu)
    if precision == "bfloat16" and not bfloat16:
        log.warning("This processor has no bfloat16: using float32.")
    return Hardware(torch.device("cuda" if gpu else "cpu"), bfloat16)


@contextmanager
def torch_threads(threads: int | None) -> Iterator[None]:
    """Let each of torch's operations use `threads` threads within the block."""
    before = torch.get_num_threads()
    torch.set_num_threads(threads or before)
    try:
        yield
    finally:
        torch.set_num_threads(before)


def worker_pool(workers: int, threads_each: int = 1) -> ThreadPoolExecutor:
    """Threads for whole pieces of work.

    Threads within an operation wait for one another by spinning. With small matrices that gains little, and
    beside any other busy process it is many times slower than one thread.
    """
    return ThreadPoolExecutor(workers, initializer=torch.set_num_threads, initargs=(threads_each,))


def halved(batch: int) -> int:
    """The batch to try after the GPU ran out of memory on `batch` examples."""
    if batch <= 1:
        raise UserError("the network does not fit in the GPU's memory. Make it smaller, or use the CPU.")
    torch.cuda.empty_cache()
    log.warning("The GPU ran out of memory: going on with %d examples at a time.", (batch + 1) // 2)
    return (batch + 1) // 2


class DeviceExamples:
    """Examples that stay on the device, where batches are cut from them."""

    def __init__(self, examples: Examples, device: torch.device) -> None:
        self.device = device
        self._lengths = [column.lengths for column in examples]
        self._columns = [[torch.as_tensor(array, device=device) for array in column] for column in examples]

    def widths(self, rows: Ints) -> tuple[int, ...]:
        """Each column's longest sequence among `rows`, found without waiting for the device."""
        return tuple(int(lengths[rows].max()) for lengths in self._lengths)

    def cut(self, rows: Tensor, widths: tuple[int, ...]) -> tuple[Tensor, ...]:
        """Each column's `rows` [B] as a matrix [B, width]."""
        matrices = []
        for (ids, starts, lengths), width in zip(self._columns, widths, strict=True):
            offsets = torch.arange(width, device=self.device)
            places = (starts[rows, None] + offsets).clamp(max=len(ids) - 1)
            matrices.append(ids[places].long().masked_fill(offsets >= lengths[rows, None], PAD))
        return tuple(matrices)

    def batch(self, rows: Ints) -> tuple[Tensor, ...]:
        return self.cut(torch.from_numpy(rows.astype(np.int64)).to(self.device), self.widths(rows))
