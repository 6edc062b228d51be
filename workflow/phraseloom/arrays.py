"""Names for array types, helpers for ragged arrays, and arrays stored for memory mapping."""

import os
import tempfile
from collections.abc import Callable, Iterable, Mapping
from contextlib import AbstractContextManager
from pathlib import Path
from tokenize import TokenError
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from phraseloom.checksums import LARGE
from phraseloom.files import damaged

# The element types are left open: inside a kernel, NumPy's scalars and Python's are the same thing.
Ints = NDArray[Any]
Floats = NDArray[Any]
Bools = NDArray[Any]
Bytes = NDArray[Any]
Records = NDArray[Any]
Record = Any
Allocate = Callable[[int, DTypeLike], NDArray[Any]]  # as `np.zeros`
Finding = tuple[str, Any]  # a stored array's name, and whether it passed a check
SAMPLED_ROWS = 1024


def offsets_of(lengths: Ints) -> Ints:
    """Where each of several consecutive runs starts, followed by where the last one ends."""
    offsets = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, out=offsets[1:])
    return offsets


def starts_of(lengths: Ints) -> Ints:
    return offsets_of(lengths)[:-1]


def ranges(starts: Ints, lengths: Ints) -> Ints:
    """The concatenation of `arange(start, start + length)` over the given runs."""
    offsets = offsets_of(lengths)
    return np.repeat(starts - offsets[:-1], lengths) + np.arange(offsets[-1])


def owners(offsets: Ints) -> Ints:
    """For each element of a ragged array, the number of its run."""
    return np.repeat(np.arange(len(offsets) - 1), np.diff(offsets))


def run_sums(values: NDArray[Any], offsets: Ints) -> NDArray[Any]:
    """The sum of each run of integers, empty runs included."""
    totals = np.concatenate([np.zeros(1, values.dtype), np.cumsum(values)])
    return totals[offsets[1:]] - totals[offsets[:-1]]


def float_sums(values: NDArray[Any], lengths: Ints) -> Floats:
    """The sum of each run, rounded as if it stood alone, which a running total would not be."""
    return np.bincount(owners(offsets_of(lengths)), values, len(lengths)).astype(float)


def best_of(scores: Floats, lists: Ints) -> Ints:
    """The first place with the highest score in each run. No run is empty."""
    at_top = np.flatnonzero(scores == np.repeat(np.maximum.reduceat(scores, lists[:-1]), np.diff(lists)))
    return at_top[np.searchsorted(at_top, lists[:-1])]


def table_size(entries: int) -> int:
    """A power of two at which an open-addressed table of `entries` is at most two thirds full."""
    return 1 << (entries * 3 // 2 + 1).bit_length()


def _map_array(path: Path) -> NDArray[Any]:
    """Map a `.npy` file. Copy-on-write, because Numba compiles again for read-only arrays."""
    try:
        return np.asarray(np.load(path, mmap_mode="c", allow_pickle=False))
    except (ValueError, EOFError, FileNotFoundError, SyntaxError, TokenError):
        raise damaged(path) from None


def load_arrays(folder: Path, names: Iterable[str]) -> list[NDArray[Any]]:
    return [_map_array(folder / f"{name}.npy") for name in names]


def require(folder: Path, findings: Iterable[Finding]) -> None:
    """Refuse the first of a folder's arrays that is unsound. Later findings may rely on earlier ones."""
    for name, sound in findings:
        if not sound:
            raise damaged(folder / f"{name}.npy")


def is_array(array: NDArray[Any], kind: str, *shape: int | None) -> bool:
    """Whether it has NumPy's `kind` of element and this shape, in which None stands for any length."""
    fits = array.ndim == len(shape) and all(n in (None, m) for n, m in zip(shape, array.shape, strict=True))
    return fits and array.dtype.kind == kind and array.dtype.isnative


def sampling_step(array: NDArray[Any], thorough: bool) -> int:
    return 1 if thorough or array.nbytes <= LARGE else len(array) // SAMPLED_ROWS


def sample(array: NDArray[Any], thorough: bool) -> NDArray[Any]:
    """The rows that a check reads: all, or a few evenly spread ones if the array is large."""
    return array[:: sampling_step(array, thorough)]


def within(values: Ints, end: int, lowest: int = 0) -> bool:
    return not len(values) or bool(lowest <= values.min() and values.max() < end)


def has_blank_stretch(array: NDArray[Any]) -> bool:
    """Whether at least an eighth of the array is all zeros, although rows of zeros are rare in the rest."""
    if len(array) < 256:
        return False
    pieces = np.array_split(array, 16)
    filled = [piece for piece in pieces if piece.any()]
    if not 0 < len(filled) <= 14:
        return False
    return bool(np.median([piece.reshape(len(piece), -1).any(axis=1).mean() for piece in filled]) > 0.7)


def save_arrays(folder: Path, arrays: Mapping[str, NDArray[Any]]) -> None:
    folder.mkdir(exist_ok=True)
    for name, array in arrays.items():
        # Through a Python stream: NumPy's own writer reports a full disk without its error number.
        with (folder / f"{name}.npy").open("wb") as stream:
            np.lib.format.write_array_header_1_0(stream, np.lib.format.header_data_from_array_1_0(array))
            stream.write(array.reshape(-1, order="A").view(np.uint8).data)


class ArrayFile(AbstractContextManager["ArrayFile"]):
    """A `.npy` file that is written a piece at a time. It is complete once the block ends."""

    def __init__(self, path: Path, kind: DTypeLike, row_shape: tuple[int, ...] = ()) -> None:
        self.path, self.kind, self.row_shape, self.rows = path, np.dtype(kind), row_shape, 0
        self._stream = path.open("wb")
        self._write_header()

    def _write_header(self) -> None:
        """NumPy pads a header so that its size does not depend on the number of rows."""
        header = {"descr": self.kind.str, "fortran_order": False, "shape": (self.rows, *self.row_shape)}
        np.lib.format.write_array_header_1_0(self._stream, header)

    def append(self, rows: NDArray[Any]) -> None:
        self._stream.write(rows.astype(self.kind, copy=False).tobytes())
        self.rows += len(rows)

    def __exit__(self, *_: object) -> None:
        with self._stream:
            self._stream.seek(0)
            self._write_header()

    def mapped(self) -> NDArray[Any]:
        return _map_array(self.path)


def on_disk(folder: Path) -> Allocate:
    """Like `np.zeros`, in nameless files of `folder`, which the system pages in and out as memory allows."""

    def zeros(size: int, kind: DTypeLike) -> NDArray[Any]:
        if not size:
            return np.zeros(0, kind)
        with tempfile.TemporaryFile(dir=folder) as file:
            if hasattr(os, "posix_fallocate"):  # or a full disk would kill the process, with no message
                os.posix_fallocate(file.fileno(), 0, size * np.dtype(kind).itemsize)
            return np.asarray(np.memmap(file, kind, "r+", shape=size))

    return zeros
