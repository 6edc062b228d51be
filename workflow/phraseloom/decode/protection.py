"""Keeping placeholders, tags and numbers intact: a phrase pair must have the same ones on both sides."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from phraseloom.arrays import Bools, Ints, owners, run_sums
from phraseloom.decode.index import hash_words

# For a token that must come through: its text, and whether it must keep its order among such tokens.
Protection = Callable[[str], tuple[str, bool] | None]


class Marks(NamedTuple):
    hashes: Ints  # zero for an ordinary word
    ordered: Bools

    def take(self, words: Ints) -> "Marks":
        return Marks(self.hashes[words], self.ordered[words])


def mark_words(words: Sequence[str], protection: Protection) -> Marks:
    found = {index: mark for index, word in enumerate(words) if (mark := protection(word))}
    marks = Marks(np.zeros(len(words), np.uint64), np.zeros(len(words), bool))
    marks.hashes[list(found)] = hash_words([text for text, _ in found.values()])
    marks.ordered[list(found)] = [ordered for _, ordered in found.values()]
    return marks


def signatures(marks: Marks, offsets: Ints) -> Ints:
    """For each phrase, a hash of its protected tokens, and of the order of those that must keep it."""
    seen = np.concatenate([[0], np.cumsum(marks.ordered)])
    rank = (seen[1:] - seen[offsets[:-1]][owners(offsets)]) * marks.ordered
    factors = np.uint64(0x9E3779B97F4A7C15) ** rank.astype(np.uint64)
    return run_sums(marks.hashes * factors, offsets)


def last_ordered(ordered: Bools, offsets: Ints) -> Ints:
    """For each position, the last ordered token up to it in its sentence, or -1."""
    latest = np.maximum.accumulate(np.where(ordered, np.arange(len(ordered)), -1))
    return np.maximum(latest - offsets[owners(offsets)], -1)
