"""Batches that are laid out on the host, from where they can be sent to a GPU without waiting for it."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from phraseloom.arrays import Ints
from phraseloom.kernels import kernel
from phraseloom.neural.data.dataset import Examples
from phraseloom.neural.sequences import PAD


@kernel
def _pad(ids: Ints, starts: Ints, lengths: Ints, matrix: Ints) -> None:
    for row in range(len(starts)):
        start, length = starts[row], lengths[row]
        for place in range(matrix.shape[1]):
            # Read at padding too, which spares a branch that cannot be predicted.
            symbol = ids[np.uint64(start + min(place, length - 1))] if length else PAD
            matrix[row, place] = symbol if place < length else PAD


def longest(examples: Examples) -> tuple[int, ...]:
    return tuple(int(column.lengths.max()) for column in examples)


def padded(examples: Examples, device: torch.device, widths: Sequence[int] = ()) -> tuple[Tensor, ...]:
    """Each column as a matrix [B, width] on the host, filled out with `PAD`; no width is below `longest`.

    For a GPU the memory is pinned, since only a copy from there can be queued like a kernel.
    """
    matrices = []
    for column, width in zip(examples, widths or longest(examples), strict=True):
        matrix = torch.empty(column.size, width, dtype=torch.int64, pin_memory=device.type == "cuda")
        _pad(*column, matrix.numpy())
        matrices.append(matrix)
    return tuple(matrices)


def sent(matrices: Sequence[Tensor], device: torch.device) -> tuple[Tensor, ...]:
    return tuple(matrix.to(device, non_blocking=True) for matrix in matrices)


def on_device(examples: Examples, device: torch.device) -> tuple[Tensor, ...]:
    return sent(padded(examples, device), device)
