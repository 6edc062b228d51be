"""Repaired matches as hypotheses, to compete with the decoder's own under tuned weights.

Each template is searched as a sentence of its own: its holes are source tokens, and each kept stretch is one
token whose translation is forced. So the language model chooses the words of a hole in their context.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate, groupby

import numpy as np

from phraseloom.arrays import offsets_of, owners
from phraseloom.decode.batch import Batch, Origin
from phraseloom.decode.features import LM_AT, REPAIR, UNKNOWN_AT, UNKNOWN_VALUE
from phraseloom.decode.hypotheses import Hypotheses, Step
from phraseloom.decode.zones import FROM_THE_START
from phraseloom.lm.model import LanguageModel
from phraseloom.memory.repair import GAP, Hole, Kept, Template
from phraseloom.translate.read.terms import TermMatch
from phraseloom.translate.search.options.scoring import language_model_bonus
from phraseloom.translate.search.queries import Query

CLOSE = 6.0
KEPT_TOKEN = "￮kept"  # no text is tokenised to this
VARIANTS = 3  # hypotheses of each template


@dataclass(frozen=True)
class Repair:
    sentence: int  # whose list it joins
    template: Template
    similarity: float
    size: int  # of the input, in tokens
    same_words: bool  # whether the sources differ only in their markup

    @property
    def features(self) -> tuple[float, float, float]:
        """The values of REPAIR, scaled so that the weight from which tuning starts is a sensible one."""
        kept = self.size - sum(part.end - part.start for part in self.template if isinstance(part, Hole))
        return 5.0, -4.0 * kept, CLOSE * kept * max(self.similarity - 0.8, 0) / 0.2

    @cached_property
    def _places(self) -> list[int | Kept]:
        """For each token of its own sentence: the input token that it is, or the words that it stands for."""
        places: list[int | Kept] = []
        for part in self.template:
            places += range(part.start, part.end) if isinstance(part, Hole) else [part]
        return places

    def query(self, whole: Query) -> Query:
        """Its own sentence, made from the input's. The template's parts keep their order."""
        tokens, terms, moved = [], [], {}
        for at, place in enumerate(self._places):
            tokens.append(KEPT_TOKEN if isinstance(place, Kept) else whole.tokens[place])
            if isinstance(place, Kept):
                terms.append(TermMatch(at, at + 1, [list(place.tokens)], False))
            else:
                moved[place] = at
        for term in whole.terms:
            if (
                term.start in moved
                and moved.get(term.end - 1) == moved[term.start] + term.end - 1 - term.start
            ):
                terms.append(term._replace(start=moved[term.start], end=moved[term.end - 1] + 1))
        ordered = [moved[at] for at in whole.ordered if at in moved]
        ends = accumulate(one.end - one.start if isinstance(one, Hole) else 1 for one in self.template[:-1])
        return whole._replace(
            tokens=tokens, terms=terms, ordered=ordered, zones=[(FROM_THE_START, end) for end in ends]
        )

    def steps(self, step: Step) -> list[Step]:
        """A step through its own sentence, as steps through the input."""
        place = self._places[step.start]
        if not isinstance(place, Kept):
            return [step._replace(start=place, end=place + step.end - step.start)]
        runs = ((at, len(list(group))) for at, group in groupby(place.origins))
        return [Step(*((0, 0) if at == GAP else (at, at + 1)), length, Origin.MEMORY) for at, length in runs]


def trust_kept_words(batch: Batch, model: LanguageModel) -> None:
    """A kept stretch may be from a correction, whose words the language model has not read."""
    if KEPT_TOKEN in batch.source.vocabulary:
        is_kept = batch.source.words == batch.source.vocabulary.index(KEPT_TOKEN)
        kept = batch.lists[batch.spans[is_kept, 0]]
        batch.features[kept, LM_AT] = language_model_bonus(model, batch.targets.take(kept))


def with_repairs(found: Hypotheses, repaired: Hypotheses, repairs: Sequence[Repair]) -> Hypotheses:
    """`found` with the hypotheses of each repair, for which `repaired` has a list."""
    own = [repairs[number] for number in owners(repaired.lists).tolist()]
    steps = [
        [part for step in repaired[number].steps for part in repair.steps(step)]
        for number, repair in enumerate(own)
    ]
    # A match that differs only in markup must win whatever the tuned weights are. So it gets a large bonus
    # in the penalty for unknown words, whose weight is fixed.
    repaired.features[[repair.same_words for repair in own], UNKNOWN_AT] -= UNKNOWN_VALUE
    repaired = replace(
        repaired.with_features(dict(zip(REPAIR, np.array([one.features for one in own]).T, strict=True))),
        steps=np.array([step for some in steps for step in some], np.int32).reshape(-1, len(Step._fields)),
        step_offsets=offsets_of(np.array(list(map(len, steps)))),
    )
    return found.merged(repaired, np.array([repair.sentence for repair in own]))
