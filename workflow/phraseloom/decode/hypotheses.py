"""N-best lists apart from the search that found them: words, features, and the phrases behind each."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from phraseloom.arrays import Floats, Ints, offsets_of, owners, ranges
from phraseloom.decode.batch import appended
from phraseloom.decode.chart import NONE
from phraseloom.decode.decoder import NBest
from phraseloom.decode.features import Layout, Weights, model_scores
from phraseloom.ids.vocabulary import Text


class Step(NamedTuple):
    """A phrase of a translation."""

    start: int  # of its source span, which is empty for a word that a network added
    end: int
    length: int  # of its target
    origin: int  # an `Origin`
    row: int = NONE  # in the table


class Hypothesis(NamedTuple):
    tokens: list[str]
    steps: list[Step]  # in target order

    @classmethod
    def joined(cls, parts: Sequence["Hypothesis"], shifts: Sequence[int]) -> "Hypothesis":
        """The translation of consecutive pieces of a source, which start at `shifts`."""
        if len(parts) == 1 and not shifts[0]:
            return parts[0]
        steps = [
            Step(step.start + shift, step.end + shift, step.length, step.origin, step.row)
            for part, shift in zip(parts, shifts, strict=True)
            for step in part.steps
        ]
        return cls([token for part in parts for token in part.tokens], steps)

    def spans(self) -> list[tuple[Step, int]]:
        """Each step, and where its target starts."""
        found, at = [], 0
        for step in self.steps:
            found.append((step, at))
            at += step.length
        return found


@dataclass(frozen=True)
class Hypotheses:
    source: Text
    lists: Ints  # sentence `n` has hypotheses lists[n]:lists[n + 1]
    features: Floats  # [hypothesis, feature]
    text: Text
    steps: Ints  # [step, field of `Step`]
    step_offsets: Ints
    layout: Layout

    @classmethod
    def of(cls, found: NBest) -> "Hypotheses":
        choices, batch = found.steps["option"], found.batch
        fields = (one.astype(np.int32)[choices] for one in (batch.targets.lengths, batch.origins, batch.rows))
        steps = np.column_stack([found.steps["start"], found.steps["end"], *fields])
        return cls(
            batch.source, found.lists, found.features, found.text, steps, found.step_offsets, batch.layout
        )

    def __getitem__(self, number: int) -> Hypothesis:
        steps = self.steps[self.step_offsets[number] : self.step_offsets[number + 1]].tolist()
        return Hypothesis(self.text.tokens(number), list(map(Step._make, steps)))

    def take(self, chosen: Ints, lists: Ints) -> "Hypotheses":
        lengths = np.diff(self.step_offsets)[chosen]
        steps = self.steps[ranges(self.step_offsets[chosen], lengths)]
        features, text = self.features[chosen], self.text.take(chosen)
        return Hypotheses(self.source, lists, features, text, steps, offsets_of(lengths), self.layout)

    def with_features(self, columns: Mapping[str, Floats]) -> "Hypotheses":
        """With more features, each of one value."""
        features = np.column_stack([self.features, *columns.values()])
        return replace(self, features=features, layout=self.layout.extended(list(columns)))

    def widened_to(self, layout: Layout) -> "Hypotheses":
        """With the features of `layout`, in its order. Those that are new are zero."""
        if list(layout.sizes) == list(self.layout.sizes):
            return self
        features = np.zeros((len(self.features), layout.width), self.features.dtype)
        features[:, layout.places(*self.layout.sizes)] = self.features
        return replace(self, features=features, layout=layout)

    def scores(self, weights: Weights) -> Floats:
        return model_scores(self.features, self.layout.vector(weights))

    def ranked(self, weights: Weights) -> "Hypotheses":
        """With each list in the order of its scores, highest first."""
        return self.take(np.lexsort((-self.scores(weights), owners(self.lists))), self.lists)

    def merged(self, other: "Hypotheses", sentences: Ints) -> "Hypotheses":
        """With each of the `other` hypotheses at the end of the list that `sentences` gives it."""
        words = appended(self.text, [other.text.vocabulary])
        numbers, kept = words.words[len(self.text.words) :], words.words[: len(self.text.words)]
        text = Text(
            words.vocabulary,
            np.concatenate([kept, numbers[other.text.words]]),
            offsets_of(np.concatenate([self.text.lengths, other.text.lengths])),
        )
        step_offsets = np.append(self.step_offsets[:-1], other.step_offsets + len(self.steps))
        features = np.vstack([self.features, other.widened_to(self.layout).features])
        steps = np.vstack([self.steps, other.steps])
        sentence = np.append(owners(self.lists), sentences)
        both = Hypotheses(self.source, self.lists, features, text, steps, step_offsets, self.layout)
        return both.take(np.argsort(sentence, kind="stable"), offsets_of(np.bincount(sentence)))
