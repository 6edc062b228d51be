"""What tuning maximises: BLEU, chrF, or their mean.

A row of statistics holds BLEU's, chrF's, or both in that order, so its width tells the metric.
"""

from collections.abc import Sequence

import numpy as np

from phraseloom.arrays import Floats, Ints
from phraseloom.ids.vocabulary import Text
from phraseloom.kernels import inline
from phraseloom.tune.bleu import REFERENCE_LENGTH, WIDTH, References, bleu
from phraseloom.tune.chrf import REFERENCE_TOTALS, TOTALS, CharacterReferences, chrf
from phraseloom.tune.chrf import WIDTH as CHRF_WIDTH

LETTERS_PER_WORD = 10  # rather more than there are, which keeps MIRA's steps on chrF as small as on BLEU
FEW_WORDS = 5_000  # in a dev set, for BLEU's 4-grams to be more than noise
NAMES = {"bleu": "BLEU", "chrf": "chrF", "both": "mean of BLEU and chrF"}


class MixedReferences(References):
    """References for the `metric` "chrf" or "both". chrF reads the first reference only."""

    def __init__(self, references: Sequence[Sequence[str]], metric: str) -> None:
        super().__init__(references)
        self.metric, self.characters = metric, CharacterReferences(references[0])

    def statistics(self, hypotheses: Text, lists: Ints) -> Ints:
        rows = self.characters.statistics(hypotheses, lists)
        return rows if self.metric == "chrf" else np.hstack([super().statistics(hypotheses, lists), rows])


def references_for(references: Sequence[Sequence[str]], metric: str, tokenized: bool) -> References:
    """Under "auto", tokenised text is tuned for BLEU, as benchmarks are, and a small dev set for chrF."""
    if metric == "auto":
        words = sum(line.count(" ") + 1 for line in references[0])
        metric = "bleu" if tokenized else "chrf" if words < FEW_WORDS else "both"
    return References(references) if metric == "bleu" else MixedReferences(references, metric)


@inline
def character_quality(totals: Floats) -> float:
    """chrF, less the share by which the output is too long: it favours recall, so padding would pay."""
    return chrf(totals) * min(1.0, (totals[REFERENCE_TOTALS] + 1) / (totals[TOTALS] + 1))


@inline
def quality(totals: Floats) -> float:
    """From 0 to 100, of summed statistics."""
    if len(totals) == CHRF_WIDTH:
        return character_quality(totals)
    return bleu(totals) if len(totals) == WIDTH else (bleu(totals) + character_quality(totals[WIDTH:])) / 2


@inline
def reference_words(totals: Floats) -> float:
    return (
        totals[REFERENCE_TOTALS] / LETTERS_PER_WORD if len(totals) == CHRF_WIDTH else totals[REFERENCE_LENGTH]
    )
