"""BLEU on word ids, as statistics that add up over sentences."""

from collections.abc import Sequence

import numpy as np

from phraseloom.arrays import Floats, Ints
from phraseloom.ids.vocabulary import Text
from phraseloom.kernels import inline, kernel

ORDER = 4
# A row of statistics: matching n-grams by order, all n-grams by order, and the reference's length.
MATCHES, TOTALS, REFERENCE_LENGTH = 0, ORDER, 2 * ORDER
WIDTH = 2 * ORDER + 1


@inline
def _count_occurrences(words: Ints, start: int, within: Ints, before: int, counts: Ints) -> None:
    """How often the 1- to 4-grams at `start` begin in `within[:before]`."""
    counts[:] = 0
    for place in range(before):
        length = 0
        while (
            length < min(ORDER, len(words) - start, len(within) - place)
            and within[place + length] == words[start + length]
        ):
            counts[length] += 1
            length += 1


@inline
def _match(words: Ints, references: Ints, bounds: Ints, scratch: Ints, row: Ints) -> None:
    earlier, available, found = scratch[0], scratch[1], scratch[2]
    for start in range(len(words)):
        available[:] = 0
        for reference in range(len(bounds) - 1):
            within = references[bounds[reference] : bounds[reference + 1]]
            _count_occurrences(words, start, within, len(within), found)
            for order in range(ORDER):
                available[order] = max(available[order], found[order])
        _count_occurrences(words, start, words, start, earlier)
        for order in range(min(ORDER, len(words) - start)):
            row[MATCHES + order] += earlier[order] < available[order]
            row[TOTALS + order] += 1
    closest = bounds[1] - bounds[0]
    for reference in range(1, len(bounds) - 1):
        length = bounds[reference + 1] - bounds[reference]
        if length and (
            not closest or (abs(length - len(words)), length) < (abs(closest - len(words)), closest)
        ):
            closest = length
    row[REFERENCE_LENGTH] = closest


@kernel
def _statistics(
    words: Ints, offsets: Ints, lists: Ints, references: Ints, bounds: Ints, scratch: Ints, out: Ints
) -> None:
    each = (len(bounds) - 1) // (len(lists) - 1)
    for sentence in range(len(lists) - 1):
        own = bounds[sentence * each : (sentence + 1) * each + 1]
        for hypothesis in range(lists[sentence], lists[sentence + 1]):
            _match(
                words[offsets[hypothesis] : offsets[hypothesis + 1]],
                references,
                own,
                scratch,
                out[hypothesis],
            )


class References:
    """The tokenised references of a set: a list of lines for each reference."""

    metric = "bleu"

    def __init__(self, references: Sequence[Sequence[str]]) -> None:
        self.text = Text.from_lines(line for lines in zip(*references, strict=True) for line in lines)
        self.numbers = {word: number for number, word in enumerate(self.text.vocabulary)}

    def statistics(self, hypotheses: Text, lists: Ints) -> Ints:
        """A row for each hypothesis, where sentence `n` has hypotheses `lists[n]:lists[n + 1]`."""
        words = np.array([self.numbers.get(word, -1) for word in hypotheses.vocabulary], np.int32)
        out, scratch = np.zeros((len(hypotheses), WIDTH), np.int32), np.empty((3, ORDER), np.int64)
        _statistics(
            words[hypotheses.words],
            hypotheses.offsets,
            lists,
            self.text.words,
            self.text.offsets,
            scratch,
            out,
        )
        return out


@inline
def bleu(totals: Floats) -> float:
    """BLEU, from 0 to 100, of summed statistics. An order with no match is smoothed as sacrebleu does."""
    if totals[MATCHES] <= 0:
        return 0.0
    product, orders, smoothed = 1.0, 0, 1.0
    for order in range(ORDER):
        if totals[TOTALS + order] > 0:
            if totals[MATCHES + order] <= 0:
                smoothed /= 2
            product *= (totals[MATCHES + order] or smoothed) / totals[TOTALS + order]
            orders += 1
    return 100 * product ** (1 / orders) * np.exp(min(0.0, 1 - totals[REFERENCE_LENGTH] / totals[TOTALS]))
