"""Numbering the n-grams of a text in sorted order, with one counting sort for each length.

The text is read as a circle, so that an n-gram of every length starts at every position.
"""

from typing import NamedTuple

import numpy as np

from phraseloom.arrays import Ints, starts_of
from phraseloom.kernels import kernel


class Sorted(NamedTuple):
    """Every position, sorted by the n-gram that starts there, and a label that equal n-grams share."""

    positions: Ints
    labels: Ints

    @classmethod
    def start(cls, size: int) -> "Sorted":
        """For n = 0."""
        return cls(np.arange(size, dtype=np.int32), np.zeros(size, np.int32))


@kernel
def prepend_word(words: Ints, buckets: Ints, shorter: Sorted, longer: Sorted) -> None:
    """From positions sorted by n words, sort them by n + 1. Each keeps the label of its last n words.

    `buckets` comes with the start of each word's run, and is left with its end.
    """
    for index in range(len(words)):
        position = shorter.positions[index] - 1 if shorter.positions[index] else len(words) - 1
        slot = buckets[words[position]]
        buckets[words[position]] += 1
        longer.positions[slot], longer.labels[slot] = position, shorter.labels[index]


@kernel
def _rank(bucket_ends: Ints, longer: Sorted, ranks: Ints) -> None:
    """Label each n-gram with its rank."""
    rank = word = 0
    previous = -1
    for index in range(len(ranks)):
        while index == bucket_ends[word]:
            word, previous = word + 1, -1
        if longer.labels[index] != previous:
            rank, previous = index, longer.labels[index]
        longer.labels[index] = ranks[longer.positions[index]] = rank


def rank_ngrams(words: Ints, longest: int) -> Ints:
    """Rank the n-grams of `words` for every length up to `longest`: [length - 1, position].

    An n-gram's rank is the number of positions with a smaller one. So equal n-grams have equal ranks, and
    sorting by (rank, length) sorts n-grams of mixed lengths as a dictionary would.
    """
    starts = starts_of(np.bincount(words))
    ranks = np.empty((longest, len(words)), np.int32)
    shorter, longer = Sorted.start(len(words)), Sorted.start(len(words))
    for length in range(longest):
        prepend_word(words, buckets := starts.copy(), shorter, longer)
        _rank(buckets, longer, ranks[length])
        shorter, longer = longer, shorter
    return ranks
