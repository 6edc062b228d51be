"""From ranked hypotheses to finished translations, for `translate` and for the scored test sets alike."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice

import numpy as np

from phraseloom.arrays import Floats
from phraseloom.decode.batch import KEPT, NETWORK
from phraseloom.decode.hypotheses import Hypotheses, Hypothesis
from phraseloom.memory.matches import Match
from phraseloom.systems import flags
from phraseloom.systems.confidence import Confidence, Signs, signs
from phraseloom.systems.engine import Engine
from phraseloom.systems.explain import Phrase, explained
from phraseloom.systems.placing import mark_edges, place, place_exactly
from phraseloom.systems.sources import pieces_of
from phraseloom.systems.tasks import Job, Task
from phraseloom.systems.terms import Use
from phraseloom.systems.writing import shown, write
from phraseloom.text.marks import is_word
from phraseloom.text.markup import icu
from phraseloom.text.markup.compare import markup_difference
from phraseloom.text.markup.restore import Placement

SPARE = 10  # further hypotheses to try, when the best have no room for the markup
MOST_COPIED_WORDS = 3  # of a stored pair whose sides are the same, before it counts as untranslated


@dataclass(frozen=True)
class Translation:
    text: str
    tokens: list[str]
    score: float
    features: Floats  # in the order of `Translator.system.layout`
    phrases: list[Phrase]  # empty unless asked for
    flags: tuple[str, ...] = ()  # what a reviewer should look at, such as "unknown-word"
    origin: str = "table"  # or "memory", "repaired" or "network"
    match: int = 0  # how close the memory's nearest source is, from 0 to 100
    confidence: float | None = None  # from 0 to 1; None from a system that has none fitted
    matches: Sequence[Match] = ()  # the memory's closest pairs, if there are any from 50 up
    signs: Signs = field(default_factory=dict, repr=False)  # what `confidence` is judged by


@dataclass
class Finisher:
    """`weights` are the engine's, and `scores` are those that ranked `found`."""

    engine: Engine
    weights: Floats
    confidence: Confidence | None = None
    explain: bool = False

    def __post_init__(self) -> None:
        self._review = flags.Reviewer(self.engine.pipeline, self.engine.dictionary)

    def __call__(
        self, jobs: Sequence[Job], found: Hypotheses, scores: Floats, size: int = 1
    ) -> Iterator[list[Translation]]:
        """For each job, up to `size` distinct translations. `found` has a ranked list for each piece."""
        bounds, first = found.lists.tolist(), 0
        for job in jobs:
            results = []
            for task in job.tasks:
                lists = [range(bounds[n], bounds[n + 1]) for n in range(first, first + len(task.pieces))]
                first += len(lists)
                results.append(self._translations(task, lists, found, scores, 1 if job.message else size))
            yield [_as_message(job.message, [best for best, *_ in results])] if job.message else results[0]

    def _translations(
        self, task: Task, lists: Sequence[range], found: Hypotheses, scores: Floats, size: int
    ) -> list[Translation]:
        distinct: dict[str, Translation] = {}
        if task.stored:
            recalled = self._recalled(task, task.stored, found.features.shape[1])
            distinct[recalled.text] = recalled
        shifts = [piece.start for piece in task.pieces]
        for chosen in _combinations(lists, scores, size + SPARE) if lists else ():
            if len(distinct) == size:
                break
            hypothesis = Hypothesis.joined([found[number] for number in chosen], shifts)
            if placement := place(task.source, hypothesis, self.engine.dictionary):
                features = found.features[chosen].sum(0) if len(chosen) > 1 else found.features[chosen[0]]
                one = self._written(
                    task, hypothesis, placement, features, sum(scores[number] for number in chosen)
                )
                distinct.setdefault(one.text, one)
        return list(distinct.values()) or [self._piece_by_piece(task, found.features.shape[1])]

    def _piece_by_piece(self, task: Task, width: int) -> Translation:
        """The last resort, which always has room for the markup: no phrase and no word crosses a mark."""
        engine, source = self.engine, task.source
        copies = [Use(at, at + 1, [[source.tokens[at]]], False) for at in source.anchors]
        pieces = pieces_of(source, engine.pipeline, mark_edges(source))
        anchors = set(source.anchors)
        uses = sorted([*copies, *(use for use in task.uses if use.start not in anchors)])
        queries = [engine.query(piece, uses) for piece in pieces]
        weights = self.weights[: sum(engine.decoder.layout.sizes.values())]
        found = Hypotheses.of(engine.decoder.decode(engine.batch(queries), weights))
        hypothesis = Hypothesis.joined(
            [found[n] for n in range(len(pieces))], [piece.start for piece in pieces]
        )
        features = np.pad(found.features.sum(0), (0, width - len(weights)))
        return self._written(
            task, hypothesis, place_exactly(source, hypothesis), features, features[: len(weights)] @ weights
        )

    def _written(
        self, task: Task, found: Hypothesis, placement: Placement, features: Floats, score: float
    ) -> Translation:
        engine, source = self.engine, task.source
        origins = {step.row for step in found.steps}
        is_networks = NETWORK in origins or sum(step.end - step.start for step in found.steps) < len(
            source.tokens
        )
        tokens, row = (
            shown(found.tokens, placement.slots, source),
            signs(task, found, features, engine.dictionary),
        )
        words = shown(source.tokens, {at: at for at in source.parsed.slots}, source) if self.explain else []
        missing = [flags.TERM] if engine.read.missing(task.uses, found.tokens) else []
        return Translation(
            write(source, found, placement, engine.pipeline),
            tokens,
            float(score),
            features,
            explained(words, found._replace(tokens=tokens), engine.decoder) if self.explain else [],
            (*self._review(source, found), *missing),
            "repaired" if KEPT in origins else "network" if is_networks else "table",
            min(int(100 * task.similarity), 100),
            self.confidence(row) if self.confidence else None,
            task.matches,
            row,
        )

    def _recalled(self, task: Task, match: Match, width: int) -> Translation:
        """An exact match as stored. If its source had other white space around it, the segment's is kept.

        So it is if only one side starts or ends with a line break, which gettext refuses.
        """
        source, text, typed = task.source, match.pair.target, task.source.segment.text
        if typed != match.pair.source or _outer_breaks(typed) != _outer_breaks(text):
            text = typed[: len(typed) - len(typed.lstrip())] + text.strip() + typed[len(typed.rstrip()) :]
        parsed = self.engine.pipeline.parse(text, "target")
        tokens = shown(parsed.tokens, {at: at for at in parsed.slots}, replace(source, parsed=parsed))
        words = shown(source.tokens, {at: at for at in source.parsed.slots}, source)
        found = [flags.TERM] if self.engine.read.missing(task.uses, parsed.tokens) else []
        if (
            text == source.segment.text
            and sum(map(is_word, source.tokens)) > MOST_COPIED_WORDS
            and not match.corrected
        ):
            found.append(flags.UNTRANSLATED)
        form = source.segment.form
        if (flags.markup_of(source.parsed) != flags.markup_of(parsed) and form != "one") or (
            match.corrected and markup_difference(typed, text, form)  # the file can be edited by hand
        ):
            found.append(flags.MARKUP)
        phrases = (
            [Phrase(" ".join(words), " ".join(tokens), 0, len(words), "memory", {})] if self.explain else []
        )
        confidence = round((1 + match.agreement) / 2 / (1 + len(found)), 3)
        return Translation(
            text, tokens, 0.0, np.zeros(width), phrases, tuple(found), "memory", 100, confidence, [match]
        )


def _outer_breaks(text: str) -> tuple[bool, bool]:
    return text.startswith("\n"), text.endswith("\n")


def _as_message(message: icu.Choice, parts: Sequence[Translation]) -> Translation:
    """An ICU message is as good as its worst branch."""
    worst = min(parts, key=lambda part: part.confidence or 0)
    return replace(
        worst,
        text=icu.write_message(message, (part.text for part in parts)),
        tokens=[token for part in parts for token in part.tokens],
        score=sum(part.score for part in parts),
        features=np.sum([part.features for part in parts], axis=0),
        phrases=[phrase for part in parts for phrase in part.phrases],
        flags=tuple(dict.fromkeys(flag for part in parts for flag in part.flags)),
        match=min(part.match for part in parts),
    )


def _combinations(lists: Sequence[range], scores: Floats, size: int) -> Iterator[list[int]]:
    """The best ways to take a hypothesis from each list: at least `size`, if there are so many."""
    if len(lists) == 1:
        yield from ([hypothesis] for hypothesis in lists[0])
        return
    best: list[tuple[float, tuple]] = [(0.0, ())]  # each a score, and the choices as a linked list
    for hypotheses in lists:
        longer = [
            (score + scores[last], (last, chosen))
            for rank, (score, chosen) in enumerate(best, 1)
            for last in islice(hypotheses, size // rank)
        ]
        best = sorted(longer, key=lambda one: -one[0])[:size]
    for _, chosen in best:
        backwards = []
        while chosen:
            last, chosen = chosen
            backwards.append(last)
        yield backwards[::-1]
