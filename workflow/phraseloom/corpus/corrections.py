"""The file of a user's corrections: JSON Lines, only ever added to, and safe to edit by hand."""

import fcntl
import json
import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from phraseloom.corpus.folder import Written
from phraseloom.errors import UserError
from phraseloom.progress import log

LONGEST = 10_000  # characters of either side


def checked(source: object, target: object, context: object = "", form: object = "") -> Written:
    """A correction, if it is one that can be stored."""
    texts = [text for text in (source, target, context, form) if isinstance(text, str)]
    if len(texts) < 4 or not (texts[0].strip() and texts[1].strip()):
        raise UserError("a correction needs a source and a target, both as text. Give the missing one.")
    if max(map(len, texts)) > LONGEST:
        raise UserError(f"a correction can have {LONGEST:,} characters on a side. Split this one.")
    if any("\ud800" <= letter <= "\udfff" for text in texts if not text.isascii() for letter in text):
        raise UserError("a correction has half of a character, such as \\ud83d. Remove it.")
    return Written(texts[0], texts[1], texts[2], texts[3])


def append_corrections(path: Path, pairs: Iterable[Written]) -> None:
    """Add lines to the file. They are on the disk when this returns, whoever else is writing."""
    fields = (
        {name: text for name, text in pair._asdict().items() if text and isinstance(text, str)}
        for pair in pairs
    )
    lines = "".join(json.dumps(one, ensure_ascii=False) + "\n" for one in fields).encode()
    with path.open("a+b") as stream:
        fcntl.flock(stream, fcntl.LOCK_EX)
        size = stream.seek(0, os.SEEK_END)
        ended = (
            not size or os.pread(stream.fileno(), 1, size - 1) == b"\n"
        )  # a kill or an editor may leave it open
        stream.write(lines if ended else b"\n" + lines)
        stream.flush()
        os.fsync(stream.fileno())


def read_file(path: Path, start: int = 0) -> bytes:
    """The file from byte `start`, with no line half written; nothing if there is no file."""
    try:
        with path.open("rb") as stream:
            fcntl.flock(stream, fcntl.LOCK_SH)
            stream.seek(start)
            return stream.read()
    except FileNotFoundError:
        return b""


def parse_corrections(content: bytes, path: Path, first_line: int = 1) -> Iterator[tuple[int, Written]]:
    """Each correction after its line number. A line that a kill or an edit broke gets a warning."""
    for number, line in enumerate(content.splitlines(), first_line):
        if line.strip():
            try:
                fields = json.loads(line)
                yield number, checked(*(fields.get(name, "") for name in Written._fields[:4]))
            except (ValueError, AttributeError, RecursionError):
                example = '{"source": "...", "target": "..."}'
                log.warning(
                    "%s, line %d: passed over. Write it as %s in UTF-8, or delete it.", path, number, example
                )
