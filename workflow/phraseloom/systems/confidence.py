"""How good a translation is likely to be: its expected chrF, from a regression on the dev set."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import exp, log

import numpy as np

from phraseloom.arrays import Floats
from phraseloom.decode.batch import COPIED, KEPT
from phraseloom.decode.features import COLUMNS_AT, DISTORTION_AT, LM_AT, PHRASES_AT
from phraseloom.decode.hypotheses import Hypothesis
from phraseloom.systems.tasks import Task
from phraseloom.text.marks import is_word

RIDGE = 30.0  # in dev sentences; a dev set may have only a hundred


def signs(task: Task, found: Hypothesis, features: Floats) -> list[float]:
    """What quality is judged by. `features` are the decoder's."""
    source, values = task.source, features.tolist()
    size, length = len(source.tokens) + 1, len(found.tokens) + 1
    words = [
        len(token)
        for at, token in enumerate(source.tokens)
        if is_word(token) and at not in source.parsed.slots
    ]
    slots = sum(len(slot.text) for slot in source.parsed.slots.values())
    letters = sum(words) + slots + 1
    copied = sum(
        len(source.tokens[s.start])
        for s in found.steps
        if s.row == COPIED and is_word(source.tokens[s.start])
    )
    return [
        task.similarity,
        slots / letters,
        copied / letters,
        float(copied > 0),
        log(size),
        float(not words),
        sum(step.length for step in found.steps if step.row == KEPT) / length,
        values[PHRASES_AT] / size,
        values[DISTORTION_AT] / size,
        values[LM_AT] / length,
        *(exp(value / (len(words) + 1)) for value in values[COLUMNS_AT : COLUMNS_AT + 4]),
    ]


@dataclass(frozen=True)
class Confidence:
    weights: Sequence[float]  # of the signs
    offset: float

    @classmethod
    def fit(cls, rows: Sequence[Sequence[float]], qualities: Sequence[float]) -> "Confidence":
        values, wanted = np.array(rows), np.array(qualities)
        mean, spread = values.mean(axis=0), np.maximum(values.std(axis=0), 1e-2)
        scaled = (values - mean) / spread
        squares = np.einsum("ni,nj->ij", scaled, scaled) + RIDGE * np.eye(len(mean))
        weights = np.linalg.solve(squares, np.einsum("ni,n->i", scaled, wanted - wanted.mean())) / spread
        return cls(weights.round(6).tolist(), round(float(wanted.mean() - (weights * mean).sum()), 6))

    def __call__(self, row: Sequence[float]) -> float:
        expected = self.offset + sum(weight * value for weight, value in zip(self.weights, row, strict=True))
        return round(min(max(expected, 0.01), 0.99), 3)
