"""Where a network runs, in what precision, and on how many threads."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass

import torch

from phraseloom.errors import UserError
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
