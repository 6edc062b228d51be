"""What is known about a segment before the search: its sentences, their terms, and their matches."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from phraseloom.memory.matches import Match, Memory
from phraseloom.systems.sources import Piece, Source, pieces_of, read_source
from phraseloom.systems.terms import Terms, Use
from phraseloom.text.markup import icu
from phraseloom.text.markup.parse import Parsed
from phraseloom.text.pipeline import TextPipeline
from phraseloom.text.segment import Segment

LEAST_SIMILARITY = 0.5  # of a match that is worth repairing


@dataclass
class Task:
    source: Source
    uses: list[Use] = field(default_factory=list)  # of the glossary's terms
    stored: Match | None = None  # the exact match that answers it
    pieces: list[Piece] = field(default_factory=list)  # to search; none if `stored` is all that is wanted
    similarity: float = 0.0  # of the memory's nearest source
    matches: list[Match] = field(default_factory=list)


class Job(NamedTuple):
    """A segment's tasks: one, or one for each branch of its `message`."""

    tasks: list[Task]
    message: icu.Choice | None = None

    @property
    def is_one_search(self) -> bool:
        """Whether one n-best list stands for the whole translation, so that weights can be tuned on it."""
        return self.message is None and len(self.tasks[0].pieces) == 1


@dataclass(frozen=True)
class Reader:
    pipeline: TextPipeline
    terms: Terms
    memory: Memory | None

    def __call__(self, segments: Iterable[Segment], alternatives: bool = False) -> list[Job]:
        """With `alternatives`, a segment is searched even if the memory answers it."""
        jobs = list(map(self._job, segments))
        searched = [task for job in jobs for task in job.tasks if alternatives or not task.stored]
        for task in searched:
            task.pieces = pieces_of(task.source, self.pipeline)
        if self.memory:
            found = self.memory.close([task.source.segment for task in searched], LEAST_SIMILARITY)
            for task, (similarity, matches) in zip(searched, found, strict=True):
                task.similarity, task.matches = similarity, matches
        return jobs

    def _job(self, segment: Segment) -> Job:
        stored = self.memory.exact(segment) if self.memory else None
        try:
            message = (
                None
                if self.pipeline.tokenized or stored
                else icu.parse_message(segment, self.pipeline.target)
            )
        except icu.Unparsed:  # it comes through as it is: translating its keywords would break it for certain
            return Job([Task(Source(segment, Parsed([], walls={0: segment.text}, unpaired=True), []))])
        if message is None:
            return Job([self._task(segment, stored)])
        leaves = icu.sentences(message)
        return Job(
            [self._task(one, self.memory.exact(one) if self.memory else None) for one in leaves], message
        )

    def _task(self, segment: Segment, stored: Match | None) -> Task:
        source = read_source(segment, self.pipeline)
        uses = (
            list(self.terms.uses(self.terms.words_of(source.parsed), source.parsed.tokens))
            if self.terms.targets
            else []
        )
        if uses and stored and not stored.corrected and self.missing(uses, self.target_tokens(stored)):
            stored = None  # the glossary is newer than the corpus, so the match is repaired to follow it
        return Task(source, uses, stored)

    def target_tokens(self, match: Match) -> list[str]:
        return self.pipeline.encode(match.pair.target, "target")

    def missing(self, uses: Sequence[Use], tokens: Sequence[str]) -> list[Use]:
        """The terms of which `tokens` have no form."""

        def text(words: Sequence[str]) -> str:
            return f" {' '.join(map(self.pipeline.bare, words))} "

        written = text(tokens) if uses else ""
        return [use for use in uses if not any(text(form) in written for form in use.forms)]
