"""Reading runs of rows from an array of the index, without keeping the rest in memory.

The rows that a batch needs are a small share of a table, but lie all over it. Linux maps 64 kB or more around
each byte that is touched, so through a lasting memory map the process would soon hold the whole table.
"""

import mmap
import os
import weakref
from itertools import repeat
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from phraseloom.arrays import Ints, ranges
from phraseloom.files import damaged

DENSE = 1024  # with a run to every so many bytes, it is quicker to map the file for a moment


class Rows:
    """The rows of an `array`, read from the `.npy` file at `path` if it has one."""

    def __init__(self, array: NDArray[Any], path: Path | None = None) -> None:
        self._array, self._path = array, path if array.flags.c_contiguous and array.size else None
        if self._path:
            self._file = os.open(self._path, os.O_RDONLY)
            weakref.finalize(self, os.close, self._file)
            self._header, self._width = np.load(self._path, mmap_mode="r").offset, array[0].nbytes

    def _as_rows(self, data: bytes | memoryview, count: int) -> NDArray[Any]:
        if self._path and len(data) < count * self._width:
            raise damaged(self._path)
        return np.ndarray((count, *self._array.shape[1:]), self._array.dtype, data)

    def _mapped(self) -> NDArray[Any]:
        """All rows, in a map that ends with the last reference to them."""
        whole = memoryview(mmap.mmap(self._file, 0, access=mmap.ACCESS_READ))
        return self._as_rows(whole[self._header :], len(self._array))

    def run(self, first: int, count: int) -> NDArray[Any]:
        if not self._path:
            return self._array[first : first + count]
        data = os.pread(self._file, count * self._width, self._header + first * self._width)
        return self._as_rows(data, count)

    def runs(self, firsts: Ints, counts: Ints) -> NDArray[Any]:
        """Several runs, one after the other."""
        if not self._path:
            return self._array[ranges(firsts, counts)]
        if len(firsts) * DENSE >= self._array.nbytes:
            return self._mapped()[ranges(firsts, counts)]
        sizes = counts.astype(np.int64) * self._width
        places = self._header + firsts.astype(np.int64) * self._width
        data = b"".join(map(os.pread, repeat(self._file), sizes.tolist(), places.tolist()))
        return self._as_rows(data, int(counts.sum()))

    def take(self, rows: Ints) -> NDArray[Any]:
        return self.runs(rows, np.ones_like(rows))
