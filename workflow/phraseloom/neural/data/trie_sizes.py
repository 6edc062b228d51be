"""How many recurrent states a batch of pairs needs, counted on the host.

A GPU could count them too, but the host would then have to wait for the answer before it could go on.
"""

from typing import NamedTuple

import numpy as np

from phraseloom.arrays import Ints
from phraseloom.kernels import inline, kernel
from phraseloom.neural.sequences import PAD


class TrieSizes(NamedTuple):
    """The sizes of the tries of `adjacent_prefixes`, in which a row shares nodes with the row before it."""

    source_levels: list[int]  # nodes at each depth
    sources: int  # runs of rows with one source
    target_levels: list[int]


@inline
def _common(ids: Ints, row: int) -> int:
    """At how many places from the start a row equals the one before."""
    place = 0
    while row > 0 and place < ids.shape[1] and ids[row, place] == ids[row - 1, place]:
        place += 1
    return place


@inline
def _count_from(ids: Ints, row: int, first: int, levels: Ints) -> None:
    for place in range(first, ids.shape[1]):
        levels[place] += ids[row, place] != PAD


@kernel
def _count(source: Ints, target: Ints, source_levels: Ints, target_levels: Ints) -> int:
    sources = 0
    for row in range(len(source)):
        common = _common(source, row)
        _count_from(source, row, common, source_levels)
        new = common < source.shape[1]
        sources += new
        # The decoder's state at a place has read only the symbols before that place.
        _count_from(target, row, 0 if new else _common(target, row) + 1, target_levels)
    return sources


def trie_sizes_of(source: Ints, target: Ints) -> TrieSizes:
    """Both are padded matrices, [pairs, longest]."""
    levels = np.zeros(source.shape[1], np.int64), np.zeros(target.shape[1], np.int64)
    sources = _count(source, target, *levels)
    return TrieSizes(levels[0].tolist(), sources, levels[1].tolist())
