"""Word translation probabilities in both directions, from one set of link counts.

A rare word's own counts say little. So it also borrows those of the words that begin as it does, and words
that begin alike in the two languages start with a count in their favour.
"""

import unicodedata
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from phraseloom.align.cells import Cells
from phraseloom.align.counts import Counted, CountedPairs, LinkCounts
from phraseloom.align.settings import AlignSettings
from phraseloom.arrays import Floats, Ints
from phraseloom.ids.vocabulary import Text
from phraseloom.kernels import kernel
from phraseloom.text.marks import JOIN

BORROWED = 3.0  # a word's stem weighs as much as this many links of its own
ALIKE = 1.0  # the head start of two words with the same stem, in links
SMOOTHING = 1.0  # links of each stem that are spread over all others
FLOOR = 1e-9


def stem(word: str, letters: int) -> str:
    """The word's first letters, without case or accents. Other tokens, and all at 0 letters, stay whole."""
    word = word.strip(JOIN).casefold()
    bare = "".join(c for c in unicodedata.normalize("NFD", word) if not "\u0300" <= c <= "\u036f")
    return bare[:letters] if letters and bare[:1].isalpha() else word


class _Side(NamedTuple):
    word: Ints  # of each word pair
    stem: Ints  # of each word
    share: Floats  # each word's share of its stem's occurrences


class _Counts(NamedTuple):
    pairs: Floats
    stem_pairs: Floats
    words: Floats  # summed by given word
    stems: Floats


@kernel
def _estimate(
    given: _Side, predicted: _Side, stem_pair: Ints, counts: _Counts, priors: Floats, out: Floats
) -> None:
    borrowed, smoothing, each = priors[0], priors[1], priors[2]
    for pair in range(len(out)):
        word = given.word[pair]
        by_stem = (counts.stem_pairs[stem_pair[pair]] + each) / (counts.stems[given.stem[word]] + smoothing)
        lent = borrowed * by_stem * predicted.share[predicted.word[pair]]
        out[pair] = max((counts.pairs[pair] + lent) / (counts.words[word] + borrowed), FLOOR)


class Lexicon:
    """`probabilities[pair]` holds t(target | source) and then t(source | target)."""

    def __init__(self, source: Text, target: Text, cells: Cells, settings: AlignSettings) -> None:
        numbers: dict[str, int] = {}
        self.sides = []
        for text, words in (source, cells.source), (target, cells.target):
            stems = np.array(
                [numbers.setdefault(stem(w, settings.stem), len(numbers)) for w in text.vocabulary]
            )
            seen = np.bincount(text.words, minlength=len(stems))
            self.sides.append(_Side(words, stems, seen / np.maximum(np.bincount(stems, seen)[stems], 1)))
        self.stems = len(numbers)
        codes = self.sides[0].stem[cells.source] * self.stems + self.sides[1].stem[cells.target]
        distinct = np.unique(codes)
        self.stem_pair = np.searchsorted(distinct, codes).astype(np.int32)
        source_stems, target_stems = (ends.astype(np.int32) for ends in np.divmod(distinct, self.stems))
        self.stem_ends = source_stems, target_stems
        self.pairs = {
            "words": CountedPairs((source.vocabulary, target.vocabulary), (cells.source, cells.target)),
            "stems": CountedPairs((list(numbers), list(numbers)), self.stem_ends),
        }
        self.alike = np.flatnonzero(self.stem_ends[0] == self.stem_ends[1])
        self.probabilities = np.ones((len(codes), 2), np.float32)

    def counted(self, counts: Floats) -> Counted:
        """The expected links of each word pair, and their sums by stem."""
        by_stem = np.bincount(self.stem_pair, counts)
        return {"words": (self.pairs["words"], counts), "stems": (self.pairs["stems"], by_stem)}

    def fit(self, counts: Floats, more: Mapping[str, LinkCounts] | None = None) -> None:
        """Set the probabilities from the expected links of each word pair, and `more` from other text."""
        stem_pairs = np.bincount(self.stem_pair, counts).astype(float, copy=False)
        stem_pairs[self.alike] += ALIKE
        for reverse, (given, predicted) in enumerate((self.sides, self.sides[::-1])):
            words = np.bincount(given.word, counts, len(given.stem))
            totals = _Counts(
                counts, stem_pairs, words, np.bincount(self.stem_ends[reverse], stem_pairs, self.stems)
            )
            if more:
                by_word, by_stem = more["words"], more["stems"]
                added = by_word.pairs, by_stem.pairs, by_word.totals[reverse], by_stem.totals[reverse]
                totals = _Counts(*map(np.add, totals, added))
            priors = np.array([BORROWED, SMOOTHING, SMOOTHING / len(np.unique(predicted.stem))])
            _estimate(given, predicted, self.stem_pair, totals, priors, self.probabilities[:, reverse])
