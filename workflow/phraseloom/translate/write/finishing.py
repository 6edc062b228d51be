"""From ranked hypotheses to finished translations, for `translate` and for the scored test sets alike."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice

import numpy as np

from phraseloom.arrays import Floats
from phraseloom.decode.batch import Origin
from phraseloom.decode.features import DRAFTED, Layout
from phraseloom.decode.hypotheses import Hypotheses, Hypothesis
from phraseloom.memory.choice import Match
from phraseloom.text.marks import is_word
from phraseloom.text.markup import icu
from phraseloom.text.markup.compare import markup_difference
from phraseloom.text.markup.restore import Placement
from phraseloom.translate.models import Models
from phraseloom.translate.read.paragraphs import Paragraph
from phraseloom.translate.read.tasks import Task
from phraseloom.translate.read.terms import missing_terms
from phraseloom.translate.write import flags
from phraseloom.translate.write.confidence import Confidence, QualityFeatures, quality_features
from phraseloom.translate.write.explain import Phrase, explained
from phraseloom.translate.write.placing import place
from phraseloom.translate.write.writing import shown, write

SPARE = 10  # further hypotheses to try, when the best have no room for the markup
UNKNOWN_SYNTAX = 0.1  # the most confidence in a message whose syntax may have been broken
MOST_COPIED_WORDS = 3  # of a stored pair whose sides are the same, before it counts as untranslated


@dataclass(frozen=True)
class Translation:
    text: str
    tokens: list[str]
    score: float
    features: Floats  # in the order of `Translator.engine.layout`
    phrases: list[Phrase]  # empty unless asked for
    flags: tuple[str, ...] = ()  # what a reviewer should look at, such as "unknown-word"
    origin: str = "table"  # or "memory", "repaired" or "network"
    match: int = 0  # how close the memory's nearest source is, from 0 to 100
    confidence: float | None = None  # from 0 to 1; None from a system that has none fitted
    matches: Sequence[Match] = ()  # the memory's closest pairs, if there are any from 50 up
    quality_features: QualityFeatures = field(default_factory=dict, repr=False)  # behind `confidence`


@dataclass
class Finisher:
    models: Models
    layout: Layout  # of the hypotheses' features
    confidence: Confidence | None = None
    explain: bool = False

    def __post_init__(self) -> None:
        self._review = flags.Reviewer(self.models)

    def translations(
        self, task: Task, lists: Sequence[range], found: Hypotheses, scores: Floats, size: int
    ) -> list[Translation]:
        """Up to `size` distinct ones, from a ranked list in `found` for each of the task's pieces.

        There are none if no hypothesis has room for the markup.
        """
        distinct: dict[str, Translation] = {}
        if task.stored:
            recalled = self._recalled(task, task.stored)
            distinct[recalled.text] = recalled
        shifts = [piece.start for piece in task.pieces]
        for chosen in _combinations(lists, scores, size + SPARE) if lists else ():
            if len(distinct) == size:
                break
            hypothesis = Hypothesis.joined([found[number] for number in chosen], shifts)
            if placement := place(task.source, hypothesis, self.models.dictionary):
                features = found.features[chosen].sum(0) if len(chosen) > 1 else found.features[chosen[0]]
                one = self.written(task, hypothesis, placement, features, sum(scores[n] for n in chosen))
                distinct.setdefault(one.text, one)
        return list(distinct.values())

    def written(
        self, task: Task, found: Hypothesis, placement: Placement, features: Floats, score: float
    ) -> Translation:
        models, source = self.models, task.source
        origins = {step.origin for step in found.steps}
        skips_words = sum(step.end - step.start for step in found.steps) < len(source.tokens)
        is_repair = Origin.MEMORY in origins or (skips_words and not models.has_proposals)
        is_networks = not is_repair and (Origin.NETWORK in origins or skips_words)
        tokens = shown(found.tokens, placement.slots, source)
        named = self.layout.named(features)
        quality = quality_features(task, found, named, models.dictionary)
        words = shown(source.tokens, {at: at for at in source.parsed.slots}, source) if self.explain else []
        missing = [flags.TERM] if missing_terms(task.terms, found.tokens, models.pipeline) else []
        flagged = (*self._review(source, found), *missing)
        text = write(source, found, placement, models.pipeline, has_seams=not any(named.get(DRAFTED, ())))
        if models.pipeline.parses_markup and _has_words(source.segment.text) and not _has_words(text):
            text, flagged = source.segment.text, (flags.UNKNOWN_WORD,)  # `You` must not become a comma
        confidence = self.confidence(quality) if self.confidence else None
        if confidence and flags.SYNTAX in flagged:
            confidence = min(confidence, UNKNOWN_SYNTAX)
        elif confidence and not (source.tokens or flagged):  # no prose, so nothing can be wrong
            confidence = 1.0
        return Translation(
            text,
            tokens,
            float(score),
            features,
            explained(words, found._replace(tokens=tokens), models.decoder, is_networks)
            if self.explain
            else [],
            flagged,
            "network" if is_networks else "repaired" if is_repair else "table",
            min(int(100 * task.similarity), 100),
            confidence,
            task.matches,
            quality,
        )

    def _recalled(self, task: Task, match: Match) -> Translation:
        """An exact match as stored, but with the segment's own outer white space in two cases: where the
        stored source has other, and where only one side has an outer line break, which gettext refuses.
        """
        source, text, typed = task.source, match.pair.target, task.source.segment.text
        if typed != match.pair.source or _outer_breaks(typed) != _outer_breaks(text):
            text = typed[: len(typed) - len(typed.lstrip())] + text.strip() + typed[len(typed.rstrip()) :]
        parsed = self.models.pipeline.parse(text, "target")
        tokens = shown(parsed.tokens, {at: at for at in parsed.slots}, replace(source, parsed=parsed))
        words = shown(source.tokens, {at: at for at in source.parsed.slots}, source)
        found = [flags.TERM] if missing_terms(task.terms, parsed.tokens, self.models.pipeline) else []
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
        features = np.zeros(self.layout.width)
        return Translation(
            text, tokens, 0.0, features, phrases, tuple(found), "memory", 100, confidence, [match]
        )


def _has_words(text: str) -> bool:
    return any(map(str.isalnum, text))


def _outer_breaks(text: str) -> tuple[bool, bool]:
    return text.startswith("\n"), text.endswith("\n")


def as_whole(whole: icu.Choice | Paragraph, parts: Sequence[Translation]) -> Translation:
    """An ICU message is as good as its worst branch, and a paragraph as its worst part."""
    worst, texts = min(parts, key=lambda part: part.confidence or 0), [part.text for part in parts]
    return replace(
        worst,
        text=whole.joined(texts) if isinstance(whole, Paragraph) else icu.write_message(whole, iter(texts)),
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
