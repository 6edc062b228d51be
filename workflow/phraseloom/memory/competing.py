"""Repaired matches as hypotheses, to compete with the decoder's own under tuned weights.

Each template is searched as a sentence of its own: its holes are source tokens, and each kept stretch is one
token whose translation is forced. So the language model chooses the words of a hole in their context.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from typing import NamedTuple

import numpy as np

from phraseloom.arrays import Floats, offsets_of, owners
from phraseloom.decode.batch import KEPT
from phraseloom.decode.features import UNKNOWN_AT, UNKNOWN_VALUE
from phraseloom.decode.hypotheses import Hypotheses, Step
from phraseloom.decode.zones import FROM_THE_START
from phraseloom.memory.repair import GAP, Hole, Kept, Template

FEATURES = "Repair0", "RepairKept0", "RepairClose0"
CLOSE = 6.0
KEPT_TOKEN = "￮kept"  # no text is tokenised to this
VARIANTS = 3  # hypotheses of each template


class Repair(NamedTuple):
    sentence: int  # whose list it joins
    template: Template
    similarity: float
    size: int  # of the input, in tokens
    same_words: bool  # whether the sources differ only in their markup

    @property
    def features(self) -> tuple[float, float, float]:
        """Scaled so that the weight with which every feature starts tuning is a sensible one."""
        kept = self.size - sum(part.end - part.start for part in self.template if isinstance(part, Hole))
        return 5.0, -4.0 * kept, CLOSE * kept * max(self.similarity - 0.8, 0) / 0.2


@dataclass(frozen=True)
class Outline:
    """A template as a sentence for the decoder."""

    places: list[int | Kept]  # for each token: the input token that it is, or the words that it stands for
    zones: list[tuple[int, int]]

    @classmethod
    def of(cls, template: Template) -> "Outline":
        places: list[int | Kept] = []
        ends = []
        for part in template:
            places += range(part.start, part.end) if isinstance(part, Hole) else [part]
            ends.append(len(places))
        return cls(places, [(FROM_THE_START, end) for end in ends[:-1]])

    def tokens(self, source: Sequence[str]) -> list[str]:
        return [KEPT_TOKEN if isinstance(place, Kept) else source[place] for place in self.places]

    def steps(self, step: Step) -> list[Step]:
        """A step through this sentence, as steps through the input."""
        place = self.places[step.start]
        if not isinstance(place, Kept):
            return [step._replace(start=place, end=place + step.end - step.start)]
        runs = ((origin, len(list(group))) for origin, group in groupby(place.origins))
        return [
            Step(0, 0, length, KEPT) if origin == GAP else Step(origin, origin + 1, length, KEPT)
            for origin, length in runs
        ]


def with_repairs(
    found: Hypotheses, repaired: Hypotheses, repairs: Sequence[Repair], outlines: Sequence[Outline]
) -> Hypotheses:
    """`found`, whose features are the decoder's and then `FEATURES`, with each outline's hypotheses."""
    own = owners(repaired.lists)
    steps = [
        [part for step in repaired[number].steps for part in outlines[repair].steps(step)]
        for number, repair in enumerate(own.tolist())
    ]
    features: Floats = np.array([repair.features for repair in repairs])[own]
    # Such a match is as good as an exact one. It wins through the one feature that is never tuned.
    repaired.features[np.array([repair.same_words for repair in repairs])[own], UNKNOWN_AT] -= UNKNOWN_VALUE
    others = found.features.shape[1] - repaired.features.shape[1] - len(FEATURES)
    repaired = replace(
        repaired,
        features=np.pad(np.hstack([repaired.features, features]), ((0, 0), (0, others))),
        steps=np.array([step for some in steps for step in some], np.int64).reshape(-1, len(Step._fields)),
        step_offsets=offsets_of(np.array(list(map(len, steps)))),
    )
    return found.merged(repaired, np.array([repair.sentence for repair in repairs])[own])
