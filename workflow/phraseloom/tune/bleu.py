"""BLEU on word ids, as statistics that add up over sentences."""

from collections.abc import Sequence

import numpy as np

from phraseloom.arrays import Floats, Ints, Records
from phraseloom.ids.vocabulary import Text
from phraseloom.kernels import inline, kernel
from phraseloom.tune.ngrams import add_reference, clear, count_matches, make_table

ORDER = 4
# A row of statistics: matching n-grams by order, all n-grams by order, and the reference's length.
MATCHES, TOTALS, REFERENCE_LENGTH = 0, ORDER, 2 * ORDER
WIDTH = 2 * ORDER + 1


@inline
def _closest_length(bounds: Ints, length: int) -> int:
    """That of the reference which is nearest in length, or the shorter of two. Empty ones do not count."""
    closest = bounds[1] - bounds[0]
    for reference in range(1, len(bounds) - 1):
        other = bounds[reference + 1] - bounds[reference]
        if other and (not closest or (abs(other - length), other) < (abs(closest - length), closest)):
            closest = other
    return closest


@kernel
def _statistics(
    words: Ints, offsets: Ints, lists: Ints, references: Ints, bounds: Ints, room: Records, out: Ints
) -> None:
    each = (len(bounds) - 1) // (len(lists) - 1)
    for sentence in range(len(lists) - 1):
        own = bounds[sentence * each : (sentence + 1) * each + 1]
        table = room[: clear(room, ORDER * (own[each] - own[0]))]
        for reference in range(each):
            add_reference(table, references[own[reference] : own[reference + 1]], ORDER, reference)
        for hypothesis in range(lists[sentence], lists[sentence + 1]):
            ours, row = words[offsets[hypothesis] : offsets[hypothesis + 1]], out[hypothesis]
            count_matches(table, ours, hypothesis, row[MATCHES : MATCHES + ORDER])
            for order in range(ORDER):
                row[TOTALS + order] = max(len(ours) - order, 0)
            row[REFERENCE_LENGTH] = _closest_length(own, len(ours))


class References:
    """The tokenised references of a set: a list of lines for each reference."""

    metric = "bleu"

    def __init__(self, references: Sequence[Sequence[str]]) -> None:
        self.count = len(references)
        self.text = Text.from_lines(line for lines in zip(*references, strict=True) for line in lines)
        self.numbers = {word: number for number, word in enumerate(self.text.vocabulary)}

    def __len__(self) -> int:
        return len(self.text) // self.count

    def statistics(self, hypotheses: Text, lists: Ints) -> Ints:
        """A row for each hypothesis, where sentence `n` has hypotheses `lists[n]:lists[n + 1]`."""
        numbers = np.array([self.numbers.get(word, -1) for word in hypotheses.vocabulary], np.int32)
        out, theirs = np.zeros((len(hypotheses), WIDTH), np.int32), self.text
        table = make_table(ORDER * self.count * int(theirs.lengths.max(initial=0)))
        words = numbers[hypotheses.words]
        _statistics(words, hypotheses.offsets, lists, theirs.words, theirs.offsets, table, out)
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
