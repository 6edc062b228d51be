"""Running text, in which each passage is replaced by its translation. Plain text has one on each line."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from phraseloom.formats.base import Request
from phraseloom.formats.codes import Coded
from phraseloom.formats.document import Document, Edit, Entry, TextFile
from phraseloom.text.segment import Segment


class Passage(NamedTuple):
    start: int
    end: int
    coded: Coded
    finish: Callable[[str], str] = str  # what the place asks of the whole translation


class Prose(Document):
    def __init__(self, file: TextFile, passages: Iterable[Passage]) -> None:
        self.file = file
        entries, line, position = [], 1, 0
        for passage in sorted(passages, key=lambda passage: passage.start):
            line, position = line + file.text.count("\n", position, passage.start), passage.start
            entries.append(Entry([Segment(passage.coded.text)], [""], line, "", passage, [passage.coded]))
        super().__init__(entries)

    def edits(self) -> Sequence[Edit]:
        return [
            Edit(entry.place.start, entry.place.end, entry.place.finish(draft.texts[0]))
            for entry, draft in self.drafts.items()
            if not draft.is_empty
        ]

    def content(self) -> bytes:
        return self.file.encoded(self.file.spliced(self.edits()))


def has_words(text: str) -> bool:
    return any(map(str.isalpha, text))


def on_one_line(text: str) -> str:
    return " ".join(text.strip().splitlines())


def _lines(text: str) -> Iterator[Passage]:
    for line in re.finditer(r"\S(?:[^\n]*\S)?", text):
        if has_words(line[0]):
            yield Passage(*line.span(), Coded([line[0]], str), on_one_line)


def load(path: Path, request: Request) -> Document:
    file = TextFile(path, request)
    return Prose(file, _lines(file.text))
