"""Running text, in which each passage is replaced by its translation."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from phraseloom.formats.codes import Coded
from phraseloom.formats.document import Document, Edit, Entry, TextFile
from phraseloom.text.segment import Segment


class Passage(NamedTuple):
    start: int
    end: int
    coded: Coded
    finish: Callable[[str], str] = str  # last touches, such as the quotes around an attribute
    kind: str = ""  # what it shares with its translation, such as being a heading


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
