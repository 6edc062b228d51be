"""Training in several processes under `torchrun`: each takes a slice of every batch, on its own GPU."""

import logging
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, distributed, nn

from phraseloom.home import ENTER
from phraseloom.neural.data.dataset import Examples, take
from phraseloom.neural.train.gradients import Gradients
from phraseloom.progress import log

LAUNCHED = "TORCHELASTIC_RUN_ID"  # set by torchrun


class Workers(NamedTuple):
    """The processes that train one network. All hold the same weights; the first logs and saves."""

    rank: int = 0
    size: int = 1

    @classmethod
    def joined(cls) -> "Workers":
        if distributed.is_available() and distributed.is_initialized():
            return cls(distributed.get_rank(), distributed.get_world_size())
        return cls()

    @property
    def is_main(self) -> bool:
        return self.rank == 0

    def broadcast(self, value: float) -> float:
        """The first process's `value`, so that all take the same decisions."""
        if self.size == 1:
            return value
        shared = torch.tensor([value], dtype=torch.float64)
        distributed.broadcast(shared, 0)
        return shared.item()

    def gradients(self, own: Gradients, network: nn.Module, batch: Examples) -> Tensor:
        """Set the gradients of the whole batch in every process, and return its summed loss."""
        if self.size == 1:
            return own(batch)
        rows = np.arange(batch[0].size)
        part = np.array_split(rows, self.size)[self.rank]
        loss = own(take(batch, part if len(part) else rows[:1])) * bool(len(part))
        gradients = [p.grad for p in network.parameters() if p.grad is not None]
        flat = torch.cat([loss.float().view(1), *(gradient.flatten() for gradient in gradients)])
        flat[1:] *= len(part) / len(rows)
        distributed.all_reduce(flat)
        for gradient, summed in zip(gradients, flat[1:].split([g.numel() for g in gradients]), strict=True):
            gradient.copy_(summed.view_as(gradient))
        return flat[0]


@contextmanager
def launched_workers(device: str) -> Iterator[Workers]:
    """Join the processes that `torchrun` started, if it did."""
    if LAUNCHED not in os.environ or distributed.is_initialized():
        yield Workers.joined()
        return
    gpu = device != "cpu" and torch.cuda.is_available()
    if gpu:
        torch.cuda.set_device(int(os.environ["LOCAL_RANK"]))
    distributed.init_process_group("cpu:gloo,cuda:nccl" if gpu else "gloo")
    workers, level = Workers.joined(), log.level
    log.setLevel(level if workers.is_main else logging.WARNING)
    try:
        yield workers
    finally:
        log.setLevel(level)
        distributed.destroy_process_group()


def worker_count(wanted: int, device: str) -> int:
    """As many processes as are `wanted`, unless that would leave some with a GPU and others without."""
    gpus = torch.cuda.device_count() if device != "cpu" else 0
    if 0 < gpus < wanted and LAUNCHED not in os.environ:
        log.warning("%d GPUs were asked for, but torch finds %d: training on those.", wanted, gpus)
    return min(wanted, gpus or wanted)


def relaunch(processes: int) -> None:
    """Replace this process by `torchrun`, running the same command; unless that is what started it."""
    if LAUNCHED not in os.environ:
        launcher = ["-m", "torch.distributed.run", "--standalone", "--local-addr", "127.0.0.1"]
        command = [sys.executable, *launcher, "--nproc-per-node", str(processes), str(ENTER), *sys.argv[1:]]
        os.execve(sys.executable, command, {"OMP_NUM_THREADS": "1", **os.environ})
