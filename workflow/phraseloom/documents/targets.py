"""One translated file: what it holds, what is still to be drafted, and what is to be saved."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from phraseloom.documents.jobs import FileJob, has_content
from phraseloom.files import is_stream
from phraseloom.formats.base import Request
from phraseloom.formats.document import Document, Entry
from phraseloom.formats.record import Fact, Record, digest, read_facts, record_path


class Finding(NamedTuple):
    """The state of one entry: finished, draft, stale, missing or broken."""

    state: str
    path: Path
    key: str  # or the source text, where a format has no keys
    reason: str = ""

    def __str__(self) -> str:
        return f"{self.path}: {self.key[:80]!r} is {self.state}" + (self.reason and f": {self.reason}")


class Outcome(NamedTuple):
    content: bytes | None  # None if the file stays as it is
    facts: set[Fact]


def bytes_of(path: Path) -> bytes | None:
    return path.read_bytes() if path.is_file() and not is_stream(path) else None


class Target(ABC):
    document: Document

    def __init__(self, job: FileJob, request: Request) -> None:
        self.job, self.request = job, request
        # These come first, so that any later change to the files is noticed.
        self.found = {path: bytes_of(path) for path in (job.output, record_path(job.output))}
        self.is_there = has_content(job.output) and not is_stream(job.output)
        self.is_copy = job.output.resolve() != job.home.resolve()  # as with `-o`
        self.facts = read_facts(job.output)

    def facts_about(self, path: Path, texts: Iterable[str | bytes]) -> set[Fact]:
        """The record of the output or of the input. The output's also knows the `texts` that are in both."""
        if path == self.job.output or not self.is_copy:
            return self.facts
        digests = set(map(digest, texts))
        return read_facts(path) | {fact for fact in self.facts if fact.text.hash in digests}

    def record(self, facts: set[Fact]) -> Record:
        return Record(facts, self.request.source, self.request.target)

    @abstractmethod
    def wanted(self, entry: Entry) -> list[int]:
        """The positions of the segments to translate."""

    @abstractmethod
    def is_translated(self, entry: Entry) -> bool: ...

    def give_up(self, entry: Entry) -> None:  # noqa: B027
        """No draft is good enough for the entry."""

    @abstractmethod
    def findings(self) -> Iterator[Finding]:
        """The state of each entry that has not been drafted just now."""

    @abstractmethod
    def accept(self, is_chosen: Callable[[set[str]], bool] | None) -> int:
        """Accept the entries chosen by their keys and sources, or else all that look right. How many?"""

    @abstractmethod
    def outcome(self) -> Outcome: ...
