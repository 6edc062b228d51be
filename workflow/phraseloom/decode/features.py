"""The log-linear model's features, under Moses's names, and their places in a vector."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate

import numpy as np

from phraseloom.arrays import Floats

Weights = Mapping[str, Sequence[float]]

TRANSLATION = "TranslationModel0"
REORDERING = "LexicalReordering0"
LANGUAGE_MODEL = "LM0"
DISTORTION = "Distortion0"
WORD_PENALTY = "WordPenalty0"
PHRASE_PENALTY = "PhrasePenalty0"
UNKNOWN_PENALTY = "UnknownWordPenalty0"
UNEXPLAINED = "UnexplainedSource0", "UnexplainedTarget0"  # minus the words that no phrase pair covers
REPAIR = "Repair0", "RepairKept0", "RepairClose0"  # of a repaired memory match
DRAFTED, LETTERS = "Drafted0", "Letters0"  # whether it is a pretrained model's own sentence, and its length

# The values of TRANSLATION.
USUAL_SCORES = "p(s|t)", "lex(s|t)", "p(t|s)", "lex(t|s)"
FORWARD, LEXICAL = "p(t|s)", ("lex(s|t)", "lex(t|s)")

# Kernels cannot look up a name, so every layout starts with the features that they read, in these places.
UNKNOWN_AT, WORDS_AT, PHRASES_AT, DISTORTION_AT, LM_AT, PREVIOUS_AT = range(6)
NEXT_AT = PREVIOUS_AT + 3
COLUMNS_AT = NEXT_AT + 3
UNKNOWN_VALUE = -100.0

_FIRST_WEIGHTS = {
    UNKNOWN_PENALTY: 1.0,
    WORD_PENALTY: -1.0,
    PHRASE_PENALTY: 0.2,
    DISTORTION: 0.3,
    LANGUAGE_MODEL: 0.5,
    REORDERING: 0.3,
}
_OTHER_WEIGHT = 0.2


def score_names(count: int) -> list[str]:
    """What a table's scores are. One from Moses may have more than the usual four, or fewer."""
    usual = USUAL_SCORES if count >= len(USUAL_SCORES) else ()
    return [*usual, *(f"score {n}" for n in range(len(usual), count))]


@dataclass(frozen=True)
class Layout:
    """The features of one system, in order, with the number of values that each has."""

    sizes: Mapping[str, int]

    @classmethod
    def of(cls, translation_scores: int, extras: Sequence[str] = ()) -> "Layout":
        sizes = dict.fromkeys(_FIRST_WEIGHTS, 1) | {REORDERING: 6, TRANSLATION: translation_scores}
        return cls(sizes | dict.fromkeys(extras, 1))

    def extended(self, extras: Sequence[str]) -> "Layout":
        return Layout({**self.sizes, **dict.fromkeys(extras, 1)})

    @cached_property
    def width(self) -> int:
        return sum(self.sizes.values())

    @cached_property
    def starts(self) -> dict[str, int]:
        """The place of each feature's first value."""
        return dict(zip(self.sizes, accumulate(self.sizes.values(), initial=0), strict=False))

    def places(self, *names: str) -> list[int]:
        """The places of all the values of some features."""
        return [self.starts[name] + n for name in names for n in range(self.sizes[name])]

    def vector(self, weights: Weights) -> Floats:
        """The named weights as a vector. A feature without weights gets zeros."""
        return np.concatenate(
            [weights.get(name, [0] * size) for name, size in self.sizes.items()], dtype=float
        )

    def named(self, vector: Floats) -> dict[str, list[float]]:
        values = vector.tolist()
        return {name: values[start : start + self.sizes[name]] for name, start in self.starts.items()}

    def first_weights(self) -> Floats:
        """The weights with which Moses starts tuning."""
        return self.vector(
            {n: [_FIRST_WEIGHTS.get(n, _OTHER_WEIGHT)] * size for n, size in self.sizes.items()}
        )


def normalised(weights: Floats) -> Floats:
    """The weights scaled so that the tunable ones sum to one in absolute value."""
    return weights / (np.abs(np.delete(weights, UNKNOWN_AT)).sum() or 1.0)


def model_scores(features: Floats, weights: Floats) -> Floats:
    """The weighted sums, without BLAS, whose rounding depends on its threads."""
    return np.einsum("hf,f->h", features, weights)
