"""Quality estimation: a translation's expected chrF, from a regression on the dev set."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import exp, log

import numpy as np
from rapidfuzz.distance import Indel

from phraseloom.decode.batch import Origin
from phraseloom.decode.dictionary import Dictionary
from phraseloom.decode.features import (
    DISTORTION,
    DRAFTED,
    LANGUAGE_MODEL,
    PHRASE_PENALTY,
    TRANSLATION,
    USUAL_SCORES,
    Weights,
)
from phraseloom.decode.hypotheses import Hypothesis
from phraseloom.pretrained.settings import PRETRAINED
from phraseloom.text.marks import is_word
from phraseloom.translate.read.tasks import Task

QualityFeatures = Mapping[str, float]

RIDGE = 30.0  # in dev sentences; a dev set may have only a hundred


def quality_features(
    task: Task, found: Hypothesis, features: Weights, dictionary: Dictionary
) -> QualityFeatures:
    """What the regression reads. `features` are those of the translation, by name."""
    source = task.source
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
        if s.origin == Origin.COPIED and is_word(source.tokens[s.start])
    )
    nearest = task.matches[0].pair.target if task.matches else None
    return {
        "match": task.similarity,
        "like_match": Indel.normalized_similarity(" ".join(found.tokens), nearest) if nearest else 0.3,
        "kept": sum(step.length for step in found.steps if step.origin == Origin.MEMORY) / length,
        "guessed": sum(step.length for step in found.steps if step.origin == Origin.GUESSED) / length,
        "background": sum(s.end - s.start for s in found.steps if s.origin == Origin.BACKGROUND) / size,
        "copied": copied / letters,
        "any_copied": float(copied > 0),
        "slots": slots / letters,
        "certainty": sum(len(word) * dictionary.certainty(word) for word in spelt) / letters,
        "size": log(size),
        "word_length": sum(words) / (len(words) + 1),
        "no_word": float(not words),
        "one_word": float(len(words) == 1),
        "phrases": features[PHRASE_PENALTY][0] / size,
        "distortion": features[DISTORTION][0] / size,
        "language_model": features[LANGUAGE_MODEL][0] / length,
        **{
            f"table_{n}": exp(min(value, 0) / (len(words) + 1))
            for n, (name, value) in enumerate(zip(dictionary.score_names, features[TRANSLATION], strict=True))
            if name in USUAL_SCORES
        },
        **(
            {"model": exp(features[PRETRAINED][0] / length), "drafted": min(features[DRAFTED][0], 1)}
            if DRAFTED in features
            else {}
        ),
    }


@dataclass(frozen=True)
class Confidence:
    weights: QualityFeatures
    offset: float

    @classmethod
    def fit(cls, rows: Sequence[QualityFeatures], qualities: Sequence[float]) -> "Confidence":
        values, wanted = np.array([list(row.values()) for row in rows]), np.array(qualities)
        mean, spread = values.mean(axis=0), np.maximum(values.std(axis=0), 1e-2)
        scaled = (values - mean) / spread
        squares = np.einsum("ni,nj->ij", scaled, scaled) + RIDGE * np.eye(len(mean))
        weights = np.linalg.solve(squares, np.einsum("ni,n->i", scaled, wanted - wanted.mean())) / spread
        offset = float(wanted.mean() - (weights * mean).sum())
        return cls(dict(zip(rows[0], weights.round(6).tolist(), strict=True)), round(offset, 6))

    def __call__(self, row: QualityFeatures) -> float:
        expected = self.offset + sum(weight * row.get(name, 0) for name, weight in self.weights.items())
        return round(min(max(expected, 0.01), 0.99), 3)
