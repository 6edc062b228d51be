"""Plain text, with a passage on each line."""

import re
from collections.abc import Iterator
from pathlib import Path

from phraseloom.formats.base import Request
from phraseloom.formats.codes import Coded
from phraseloom.formats.document import Document, TextFile
from phraseloom.formats.prose.document import Passage, Prose, has_words


def on_one_line(text: str) -> str:
    return " ".join(text.strip().splitlines())


def _lines(text: str) -> Iterator[Passage]:
    for line in re.finditer(r"\S(?:[^\n]*\S)?", text):
        if has_words(line[0]):
            yield Passage(*line.span(), Coded([line[0]], str), on_one_line)


def load(path: Path, request: Request) -> Document:
    file = TextFile(path, request)
    return Prose(file, _lines(file.text))
