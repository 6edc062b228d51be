"""chrF (Popović 2015) on tokens, as statistics that add up over sentences."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from phraseloom.arrays import Floats, Ints, offsets_of, table_size
from phraseloom.ids.vocabulary import Text
from phraseloom.kernels import inline, kernel, scramble
from phraseloom.text.marks import text_of

ORDER, BETA = 6, 2.0
# A row of statistics: the matching character n-grams by order, the hypothesis's, and the reference's.
MATCHES, TOTALS, REFERENCE_TOTALS = 0, ORDER, 2 * ORDER
WIDTH = 3 * ORDER

NGRAM = np.dtype([("hash", np.int64), ("count", np.int32), ("used", np.int32), ("user", np.int64)])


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
        return cls(text.words.astype(np.int64), text.offsets, letters, offsets_of(lengths))

    def longest(self) -> int:
        return int(np.diff(offsets_of(np.diff(self.letter_offsets)[self.words])[self.offsets]).max(initial=0))


@inline
def _spell(text: Spelt, sentence: int, out: Ints) -> int:
    size = 0
    for word in text.words[text.offsets[sentence] : text.offsets[sentence + 1]]:
        for letter in text.letters[text.letter_offsets[word] : text.letter_offsets[word + 1]]:
            out[size], size = letter, size + 1
    return size


@inline
def _slot(table: Ints, mask: int, digest: int) -> int:
    slot = scramble(digest, 0) & mask
    while table[slot].count and table[slot].hash != digest:
        slot = (slot + 1) & mask
    return slot


@inline
def _count_reference(letters: Ints, size: int, table: Ints, mask: int) -> None:
    for slot in range(mask + 1):
        table[slot].count, table[slot].user = 0, -1
    for start in range(size):
        digest = 0
        for end in range(start, min(start + ORDER, size)):
            digest = digest * 0x5851F42D4C957F2D + letters[end] + 1
            ngram = table[_slot(table, mask, digest)]
            ngram.hash, ngram.count = digest, ngram.count + 1


@inline
def _match(letters: Ints, size: int, table: Ints, mask: int, hypothesis: int, row: Ints) -> None:
    for start in range(size):
        digest = 0
        for order in range(min(ORDER, size - start)):
            digest = digest * 0x5851F42D4C957F2D + letters[start + order] + 1
            ngram = table[_slot(table, mask, digest)]
            if not ngram.count:  # nor can a longer one match
                break
            ngram.used, ngram.user = 1 + (ngram.used if ngram.user == hypothesis else 0), hypothesis
            row[MATCHES + order] += ngram.used <= ngram.count


@kernel
def _statistics(ours: Spelt, lists: Ints, theirs: Spelt, letters: Ints, table: Ints, out: Ints) -> None:
    for sentence in range(len(lists) - 1):
        wanted, mask = _spell(theirs, sentence, letters), 1
        while mask < ORDER * wanted * 3 // 2:
            mask = 2 * mask + 1
        _count_reference(letters, wanted, table, mask)
        for hypothesis in range(lists[sentence], lists[sentence + 1]):
            size, row = _spell(ours, hypothesis, letters), out[hypothesis]
            _match(letters, size, table, mask, hypothesis, row)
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
        _statistics(ours, lists, self.text, letters, np.empty(2 * table_size(ORDER * longest), NGRAM), out)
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
