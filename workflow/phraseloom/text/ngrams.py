"""Numbering the n-grams of a text in sorted order, with one counting sort for each length."""

from typing import NamedTuple

import numpy as np

from phraseloom.arrays import Ints, offsets_of
from phraseloom.kernels import kernel


class NgramRanks(NamedTuple):
    """The text is read as a circle, so that an n-gram of every length starts at every position.

    An n-gram's rank is the index in `positions` at which its occurrences begin. Equal n-grams have
    equal ranks, and sorting by (rank, length) sorts n-grams of mixed lengths as a dictionary would.
    """

    positions: Ints  # every position, sorted by the longest n-gram that starts there
    ranks: Ints  # [length - 1, position]


@kernel
def _prepend_word(
    words: Ints, free: Ints, shorter: Ints, shorter_groups: Ints, positions: Ints, groups: Ints, ranks: Ints
) -> None:
    """From positions sorted by n words, sort them by n + 1.

    `free` holds the start of each word's bucket; `groups` are the ranks in sorted order.
    """
    for index in range(len(words)):
        position = shorter[index] - 1 if shorter[index] else len(words) - 1
        slot = free[words[position]]
        free[words[position]] += 1
        positions[slot] = position
        groups[slot] = shorter_groups[index]
    rank = word = 0
    previous = -1
    for index in range(len(words)):
        while index == free[word]:
            word, previous = word + 1, -1
        if groups[index] != previous:
            rank, previous = index, groups[index]
        groups[index] = ranks[positions[index]] = rank


def rank_ngrams(words: Ints, longest: int) -> NgramRanks:
    """Rank the n-grams of `words` for every length up to `longest`."""
    buckets = offsets_of(np.bincount(words))[:-1]
    ranks = np.empty((longest, len(words)), np.int32)
    positions, groups = np.arange(len(words), dtype=np.int32), np.zeros(len(words), np.int32)
    spare = np.empty_like(positions), np.empty_like(groups)
    for length in range(longest):
        _prepend_word(words, buckets.copy(), positions, groups, *spare, ranks[length])
        (positions, groups), spare = spare, (positions, groups)
    return NgramRanks(positions, ranks)
