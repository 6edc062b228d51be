"""The decoder's table, asked for one phrase at a time."""

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from phraseloom.decode.index import PhraseIndex, hash_phrase

MOST_ENTRIES = 40  # of a phrase


class Entry(NamedTuple):
    target: tuple[str, ...]
    row: int
    forward: float  # p(target | source)
    score: float  # the mean of the table's log scores, which favours a target with no word to spare


class Dictionary:
    def __init__(self, index: PhraseIndex) -> None:
        self.index = index
        self._entries = lru_cache(maxsize=1 << 16)(self._look_up)

    def __call__(self, phrase: Sequence[str]) -> Sequence[Entry]:
        """The best translations of `phrase`, best first."""
        return self._entries(tuple(phrase)) if 0 < len(phrase) <= self.index.longest else ()

    def _look_up(self, phrase: tuple[str, ...]) -> list[Entry]:
        table, words, wanted = self.index.arrays, self.index.words, np.uint64(hash_phrase(phrase))
        number = table.source_hashes.searchsorted(wanted)
        if number == len(table.source_hashes) or table.source_hashes[number] != wanted:
            return []
        first = int(table.first_rows[number])
        scores = table.scores[first : first + table.row_counts[number]]
        bounds = table.target_offsets[first : first + len(scores) + 1].tolist()
        means = scores.sum(axis=1) / scores.shape[1]
        return [
            Entry(
                tuple(words[word] for word in table.target_words[bounds[n] : bounds[n + 1]].tolist()),
                first + n,
                math.exp(min(scores[n, scores.shape[1] // 2], 0)),
                float(means[n]),
            )
            for n in (-means).argsort(kind="stable")[:MOST_ENTRIES].tolist()
        ]
