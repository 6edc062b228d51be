"""How good a translation is likely to be: its expected chrF, from a regression on the dev set."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import exp, log

import numpy as np
from rapidfuzz.distance import Indel

from phraseloom.arrays import Floats
from phraseloom.decode.batch import COPIED, GUESSED, KEPT
from phraseloom.decode.dictionary import Dictionary
from phraseloom.decode.features import COLUMNS_AT, DISTORTION_AT, LM_AT, PHRASES_AT
from phraseloom.decode.hypotheses import Hypothesis
from phraseloom.systems.tasks import Task
from phraseloom.text.marks import is_word

Signs = Mapping[str, float]

RIDGE = 30.0  # in dev sentences; a dev set may have only a hundred


def signs(task: Task, found: Hypothesis, features: Floats, dictionary: Dictionary) -> Signs:
    """What quality is judged by. `features` are the decoder's."""
    source, values = task.source, features.tolist()
    size, length = len(source.tokens) + 1, len(found.tokens) + 1
    spelt = [
        token for at, token in enumerate(source.tokens) if is_word(token) and at not in source.parsed.slots
    ]
    words = list(map(len, spelt))
    slots = sum(len(slot.text) for slot in source.parsed.slots.values())
    letters = sum(words) + slots + 1
    copied = sum(
        len(source.tokens[s.start])
        for s in found.steps
        if s.row == COPIED and is_word(source.tokens[s.start])
    )
    nearest = task.matches[0].pair.target if task.matches else None
    return {
        "match": task.similarity,
        "like_match": Indel.normalized_similarity(" ".join(found.tokens), nearest) if nearest else 0.3,
        "kept": sum(step.length for step in found.steps if step.row == KEPT) / length,
        "guessed": sum(step.length for step in found.steps if step.row == GUESSED) / length,
        "copied": copied / letters,
        "any_copied": float(copied > 0),
        "slots": slots / letters,
        "certainty": sum(len(word) * dictionary.certainty(word) for word in spelt) / letters,
        "size": log(size),
        "word_length": sum(words) / (len(words) + 1),
        "no_word": float(not words),
        "one_word": float(len(words) == 1),
        "phrases": values[PHRASES_AT] / size,
        "distortion": values[DISTORTION_AT] / size,
        "language_model": values[LM_AT] / length,
        **{
            f"table_{n}": exp(min(value, 0) / (len(words) + 1))
            for n, value in enumerate(values[COLUMNS_AT:][:4])
        },
    }


@dataclass(frozen=True)
class Confidence:
    weights: Signs
    offset: float

    @classmethod
    def fit(cls, rows: Sequence[Signs], qualities: Sequence[float]) -> "Confidence":
        values, wanted = np.array([list(row.values()) for row in rows]), np.array(qualities)
        mean, spread = values.mean(axis=0), np.maximum(values.std(axis=0), 1e-2)
        scaled = (values - mean) / spread
        squares = np.einsum("ni,nj->ij", scaled, scaled) + RIDGE * np.eye(len(mean))
        weights = np.linalg.solve(squares, np.einsum("ni,n->i", scaled, wanted - wanted.mean())) / spread
        offset = float(wanted.mean() - (weights * mean).sum())
        return cls(dict(zip(rows[0], weights.round(6).tolist(), strict=True)), round(offset, 6))

    def __call__(self, row: Signs) -> float:
        expected = self.offset + sum(weight * row.get(name, 0) for name, weight in self.weights.items())
        return round(min(max(expected, 0.01), 0.99), 3)
