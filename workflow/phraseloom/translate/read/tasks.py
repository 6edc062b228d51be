"""What is known about a segment before the search: its sentences, their terms, and their matches."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from phraseloom.memory.choice import Match
from phraseloom.memory.matches import Memory
from phraseloom.text.markup import icu
from phraseloom.text.markup.no_prose import date_fields, fixed_text
from phraseloom.text.markup.parse import Parsed
from phraseloom.text.pipeline import TextPipeline
from phraseloom.text.segment import Segment
from phraseloom.translate.read.paragraphs import Paragraph, around_corrections
from phraseloom.translate.read.sources import Piece, Source, pieces_of, read_source
from phraseloom.translate.read.terms import TermMatch, Terms, missing_terms

LEAST_SIMILARITY = 0.5  # of a match that is worth repairing


@dataclass
class Task:
    """One text to translate."""

    source: Source
    terms: list[TermMatch] = field(default_factory=list)  # of the glossary
    stored: Match | None = None  # the exact match that answers it
    pieces: list[Piece] = field(default_factory=list)  # to search; none if `stored` is all that is wanted
    similarity: float = 0.0  # of the memory's nearest source
    matches: list[Match] = field(default_factory=list)


class SegmentTasks(NamedTuple):
    """A segment's tasks: one, or one for each part of a `whole` that is translated in parts."""

    tasks: list[Task]
    whole: icu.Choice | Paragraph | None = None

    @property
    def is_one_search(self) -> bool:
        """Whether one n-best list stands for the whole translation, so that weights can be tuned on it."""
        return self.whole is None and len(self.tasks[0].pieces) == 1


@dataclass(frozen=True)
class Reader:
    pipeline: TextPipeline
    terms: Terms
    memory: Memory | None

    def __call__(self, segments: Iterable[Segment], alternatives: bool = False) -> list[SegmentTasks]:
        """With `alternatives`, a segment is searched even if the memory answers it."""
        read = list(map(self._segment, segments))
        searched = [task for task in all_tasks(read) if alternatives or not task.stored]
        if self.memory:
            found = self.memory.close([task.source.segment for task in searched], LEAST_SIMILARITY)
            for task, (similarity, matches) in zip(searched, found, strict=True):
                task.similarity, task.matches = similarity, matches
        for task in searched:
            pieces = pieces_of(task.source, self.pipeline)
            match = task.matches[0] if task.matches and len(pieces) == 1 else None
            task.pieces = [
                piece._replace(match=match, terms=task.terms, is_answered=bool(task.stored))
                for piece in pieces
            ]
        return read

    def _segment(self, segment: Segment) -> SegmentTasks:
        stored = self.memory.exact(segment) if self.memory else None
        if not self.pipeline.tokenized and (fixed := fixed_text(segment.text, self.pipeline.target)):
            if stored and _is_same_setting(segment, stored):
                return SegmentTasks([self._task(segment, stored)])
            return _passed_through(segment, fixed)
        try:
            is_whole = self.pipeline.tokenized or stored
            message = None if is_whole else icu.parse_message(segment, self.pipeline.target)
        except icu.Unparsed:  # translating its keywords would break it for certain
            return _passed_through(segment, segment.text, is_faulty=True)
        if message is not None:
            return SegmentTasks(self._tasks(icu.sentences(message)), message)
        if self.memory and not is_whole and (cut := around_corrections(segment, self.memory, self.pipeline)):
            return SegmentTasks(self._tasks(cut.parts), cut)
        return SegmentTasks([self._task(segment, stored)])

    def _tasks(self, parts: Iterable[Segment]) -> list[Task]:
        return [self._task(one, self.memory.exact(one) if self.memory else None) for one in parts]

    def _task(self, segment: Segment, stored: Match | None) -> Task:
        source = read_source(segment, self.pipeline)
        parsed = source.parsed
        terms = (
            list(self.terms.find(self.terms.words_of(parsed), parsed.tokens)) if self.terms.targets else []
        )
        if terms and stored and not stored.corrected:
            target = self.pipeline.encode(stored.pair.target, "target")
            if missing_terms(terms, target, self.pipeline):
                stored = None  # the glossary is newer than the corpus, so the match is repaired to follow it
        return Task(source, terms, stored)


def _is_same_setting(segment: Segment, stored: Match) -> bool:
    """Whether the memory's answer can be trusted for a text that is no prose.

    A hint for people, such as JJ/MM/AAAA, would make a date formatter throw, and one comma is not another.
    """
    is_known = len(segment.text.strip()) > 1 or stored.pair.context == segment.context
    return stored.corrected or (is_known and date_fields(stored.pair.target) == date_fields(segment.text))


def _passed_through(segment: Segment, text: str, is_faulty: bool = False) -> SegmentTasks:
    return SegmentTasks([Task(Source(segment, Parsed([], walls={0: text}, unpaired=is_faulty), []))])


def all_tasks(segments: Iterable[SegmentTasks]) -> list[Task]:
    return [task for segment in segments for task in segment.tasks]
