"""Sequences of symbol ids, stored without padding."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from phraseloom.arrays import Ints, ranges, starts_of

PAD = -1  # fills a batch's rows to one width; never read as a symbol
END = 0  # ends a sequence, and stands before its first symbol
UNKNOWN = 1
RESERVED = 2  # ids below this have no spelling, so no word can be taken for one


class Sequences(NamedTuple):
    """Sequence `i` is `ids[starts[i] : starts[i] + lengths[i]]`. Sequences may overlap, as n-grams do."""

    ids: Ints
    starts: Ints
    lengths: Ints

    @classmethod
    def packed(cls, ids: Ints, lengths: Ints) -> "Sequences":
        return cls(ids.astype(np.int32, copy=False), starts_of(lengths), lengths.astype(np.int32, copy=False))

    @classmethod
    def concatenate(cls, parts: Sequence["Sequences"]) -> "Sequences":
        nothing = np.zeros(0, np.int32)
        ids = np.concatenate([nothing, *(part.flat() for part in parts)])
        return cls.packed(ids, np.concatenate([nothing, *(part.lengths for part in parts)]))

    @property
    def size(self) -> int:
        return len(self.starts)

    def take(self, rows: Ints | slice) -> "Sequences":
        return Sequences(self.ids, self.starts[rows], self.lengths[rows])

    def flat(self) -> Ints:
        """Every sequence's ids, end to end."""
        return self.ids[ranges(self.starts, self.lengths)]
