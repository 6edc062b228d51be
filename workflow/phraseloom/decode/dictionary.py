"""The decoder's table, asked for one phrase at a time."""

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from phraseloom.decode.features import FORWARD, score_names
from phraseloom.decode.index import PhraseIndex, hash_phrase
from phraseloom.phrases.settings import OUTSIDE

MOST_ENTRIES = 40  # of a phrase


class TableEntry(NamedTuple):
    target: tuple[str, ...]
    row: int
    forward: float  # p(target | source)
    score: float  # the mean of the table's log scores, which favours a target with no word to spare
    is_own: bool = True  # False if only the background has the pair


class Dictionary:
    def __init__(self, index: PhraseIndex) -> None:
        self.index, self.score_names = index, score_names(index.arrays.scores.shape[1])
        # A short table from Moses does not say which score is which. Its last stands in for p(t|s).
        self._forward = self.score_names.index(FORWARD) if FORWARD in self.score_names else -1
        self._entries = lru_cache(maxsize=1 << 12)(self._look_up)
        self.certainty = lru_cache(maxsize=1 << 16)(self._certainty)

    def __call__(self, phrase: Sequence[str]) -> Sequence[TableEntry]:
        """The best translations of `phrase`, best first."""
        return self._entries(tuple(phrase)) if 0 < len(phrase) <= self.index.longest else ()

    def _run(self, phrase: Sequence[str]) -> tuple[int, int]:
        """The phrase's first row, and how many it has."""
        table, wanted = self.index.arrays, np.uint64(hash_phrase(phrase))
        number = table.source_hashes.searchsorted(wanted)
        if number == len(table.source_hashes) or table.source_hashes[number] != wanted:
            return 0, 0
        return int(table.first_rows[number]), int(table.row_counts[number])

    def _certainty(self, word: str) -> float:
        """p(target | source) of the word's likeliest translation; 0 for an unknown word."""
        scores = self.index.rows("scores").run(*self._run([word]))
        return math.exp(min(max(scores[:, self._forward].tolist(), default=-math.inf), 0))

    def _look_up(self, phrase: tuple[str, ...]) -> list[TableEntry]:
        words, (first, count) = self.index.words, self._run(phrase)
        scores = self.index.rows("scores").run(first, count).tolist()
        bounds = self.index.rows("target_offsets").run(first, count + 1).tolist()
        targets, entries = self.index.rows("target_words").run(bounds[0], bounds[-1] - bounds[0]).tolist(), []
        has_column = OUTSIDE in self.index.columns
        outside = self.index.rows(f"column_{OUTSIDE}").run(first, count) if has_column else np.zeros(count)
        for n in sorted(range(len(scores)), key=lambda n: -sum(scores[n]))[:MOST_ENTRIES]:
            target = tuple(
                [words[word] for word in targets[bounds[n] - bounds[0] : bounds[n + 1] - bounds[0]]]
            )
            forward = math.exp(min(scores[n][self._forward], 0))
            entries.append(
                TableEntry(target, first + n, forward, sum(scores[n]) / len(scores[n]), not outside[n])
            )
        return entries
