"""chrF (Popović 2015) on tokens, as statistics that add up over sentences."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from phraseloom.arrays import Floats, Ints, Records, offsets_of, run_sums
from phraseloom.ids.vocabulary import Text
from phraseloom.kernels import inline, kernel
from phraseloom.text.marks import text_of
from phraseloom.tune.ngrams import add_reference, clear, count_matches, make_table

ORDER, BETA = 6, 2.0
# A row of statistics: the matching character n-grams by order, the hypothesis's, and the reference's.
MATCHES, TOTALS, REFERENCE_TOTALS = 0, ORDER, 2 * ORDER
WIDTH = 3 * ORDER


class Spelt(NamedTuple):
    """Sentences of word ids, and the characters of each word."""

    words: Ints
    offsets: Ints
    letters: Ints
    letter_offsets: Ints

    @classmethod
    def of(cls, text: Text) -> "Spelt":
        spellings = ["".join(text_of(word).split()) for word in text.vocabulary]
        letters = np.frombuffer("".join(spellings).encode("utf-32-le"), np.int32).copy()
        lengths = np.fromiter(map(len, spellings), np.int64, len(spellings))
        return cls(text.words.astype(np.int32, copy=False), text.offsets, letters, offsets_of(lengths))

    def longest(self) -> int:
        return int(run_sums(np.diff(self.letter_offsets)[self.words], self.offsets).max(initial=0))


@inline
def _spell(text: Spelt, sentence: int, out: Ints) -> int:
    size = 0
    for word in text.words[text.offsets[sentence] : text.offsets[sentence + 1]]:
        for letter in text.letters[text.letter_offsets[word] : text.letter_offsets[word + 1]]:
            out[size], size = letter, size + 1
    return size


@kernel
def _statistics(ours: Spelt, lists: Ints, theirs: Spelt, letters: Ints, room: Records, out: Ints) -> None:
    for sentence in range(len(lists) - 1):
        wanted = _spell(theirs, sentence, letters)
        table = room[: clear(room, ORDER * wanted)]
        add_reference(table, letters[:wanted], ORDER, 0)
        for hypothesis in range(lists[sentence], lists[sentence + 1]):
            size, row = _spell(ours, hypothesis, letters), out[hypothesis]
            count_matches(table, letters[:size], hypothesis, row[MATCHES : MATCHES + ORDER])
            for order in range(min(ORDER, wanted)):
                row[TOTALS + order], row[REFERENCE_TOTALS + order] = max(size - order, 0), wanted - order


class CharacterReferences:
    def __init__(self, lines: Sequence[str]) -> None:
        self.text = Spelt.of(Text.from_lines(lines))

    def statistics(self, hypotheses: Text, lists: Ints) -> Ints:
        """A row for each hypothesis, where sentence `n` has hypotheses `lists[n]:lists[n + 1]`."""
        ours, longest = Spelt.of(hypotheses), self.text.longest()
        letters = np.empty(max(ours.longest(), longest), np.int64)
        out = np.zeros((len(hypotheses), WIDTH), np.int32)
        _statistics(ours, lists, self.text, letters, make_table(ORDER * longest), out)
        return out


@inline
def chrf(totals: Floats) -> float:
    """chrF, from 0 to 100, of summed statistics."""
    precision = recall = orders = 0.0
    for order in range(ORDER):
        if totals[TOTALS + order] > 0 and totals[REFERENCE_TOTALS + order] > 0:
            precision += totals[MATCHES + order] / totals[TOTALS + order]
            recall += totals[MATCHES + order] / totals[REFERENCE_TOTALS + order]
            orders += 1
    if precision + recall <= 0:
        return 0.0
    return 100 * (1 + BETA**2) * precision * recall / (BETA**2 * precision + recall) / orders
