"""The file of a user's corrections: JSON Lines, safe to change from several programs and by hand."""

import fcntl
import json
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from hashlib import sha256
from pathlib import Path
from typing import IO

from phraseloom.corpus.folder import Written
from phraseloom.errors import UserError
from phraseloom.files import rewrite
from phraseloom.progress import log
from phraseloom.text.lines import encoding_of
from phraseloom.text.markup import icu
from phraseloom.text.markup.compare import markup_difference
from phraseloom.text.segment import Segment

LONGEST = 10_000  # characters of either side
_SPACE = " \t\r\n"  # not the no-break space, which French puts before a colon


def checked(source: object, target: object, context: object = "", form: object = "") -> Written:
    """A correction, if it is one that the file can hold."""
    texts = [text for text in (source, target, context, form) if isinstance(text, str)]
    if len(texts) < 4 or not (texts[0].strip() and texts[1].strip()):
        raise UserError("a correction needs a source and a target, both as text. Give the missing one.")
    if max(map(len, texts)) > LONGEST:
        raise UserError(f"a correction can have {LONGEST:,} characters on a side. Split this one.")
    if any("\ud800" <= letter <= "\udfff" for text in texts if not text.isascii() for letter in text):
        raise UserError("a correction has half of a character, such as \\ud83d. Remove it.")
    return Written(texts[0], texts[1], texts[2], texts[3])


def accepted(pair: Written, language: str) -> Written:
    """A new correction into `language`, with its source's outer white space, if it keeps the markup."""
    source, target, context, form, _ = checked(*pair[:4])
    if difference := markup_difference(source, target, form, language):
        raise UserError(
            f"{difference} in the translation of {source.strip()[:60]!r}. Make it as in the source."
        )
    before, after = source.removesuffix(source.lstrip(_SPACE)), source.removeprefix(source.rstrip(_SPACE))
    return checked(source, before + target.strip(_SPACE) + after, context, form)


def digest(pair: Written) -> str:
    """A hash by which a system records that it was trained on the correction."""
    return sha256(json.dumps([pair.source, pair.target, pair.form]).encode()).hexdigest()[:16]


def as_utf8(content: bytes) -> tuple[bytes, str]:
    """`content` as UTF-8, and the encoding that an editor saved it in."""
    encoding, mark = encoding_of(content)
    try:
        return content.removeprefix(mark).decode(encoding).encode(), encoding
    except UnicodeError:  # a kill cut a character in half, which must harm only its own line
        return content.removeprefix(mark), "utf-8"


@contextmanager
def _locked(path: Path) -> Iterator[IO[bytes]]:
    """The file, open for reading and adding. Whoever held the lock before may have replaced it."""
    while True:
        with path.open("a+b") as stream:
            fcntl.flock(stream, fcntl.LOCK_EX)
            if os.path.samestat(os.fstat(stream.fileno()), path.stat()):
                stream.seek(0)
                yield stream
                return


def append_corrections(path: Path, pairs: Iterable[Written]) -> None:
    """Add lines to the file. They are on the disk when this returns, whoever else is writing."""
    fields = (
        {name: text for name, text in pair._asdict().items() if text and isinstance(text, str)}
        for pair in pairs
    )
    with _locked(path) as stream:
        content, encoding = as_utf8(stream.read())
        lines = "".join(json.dumps(one, ensure_ascii=encoding != "utf-8") + "\n" for one in fields)
        ended = not content or content.endswith(b"\n")  # a kill or an editor may leave it open
        stream.write((lines if ended else "\n" + lines).encode(encoding))
        stream.flush()
        os.fsync(stream.fileno())


def remove_correction(path: Path, pair: Written) -> bool:
    """Delete the last line that has `pair`, if one has. The file is saved as UTF-8."""
    with _locked(path) as stream:
        content = as_utf8(stream.read())[0]
        numbers = [number for number, one in correction_lines(content, path) if one == pair]
        if numbers:
            lines = content.splitlines(keepends=True)
            del lines[numbers[-1] - 1]
            rewrite(path, b"".join(lines))
    return bool(numbers)


def read_file(path: Path) -> bytes:
    """The file as UTF-8, with no line half written; nothing if there is no file."""
    try:
        with path.open("rb") as stream:
            fcntl.flock(stream, fcntl.LOCK_SH)
            return as_utf8(stream.read())[0]
    except FileNotFoundError:
        return b""


def branches(pair: Written) -> Iterator[Written]:
    for source, target in icu.branch_pairs(Segment(pair.source, pair.context), pair.target):
        if source.text.strip() and target.strip():  # a branch such as "=0" has no category
            yield Written(source.text, target, source.context, source.form if source.form.isalpha() else "")


def parse_corrections(content: bytes, path: Path, first_line: int = 1) -> Iterator[tuple[int, Written]]:
    """As `correction_lines`, but an ICU message comes after its branches, which serve other messages too."""
    for number, pair in correction_lines(content, path, first_line):
        yield from ((number, one) for one in (*branches(pair), pair))


def correction_lines(content: bytes, path: Path, first_line: int = 1) -> Iterator[tuple[int, Written]]:
    """Each correction after its line number. A line that a kill or an edit broke gets a warning."""
    for number, line in enumerate(content.splitlines(), first_line):
        if line.strip():
            try:
                fields = json.loads(line)
                yield number, checked(*(fields.get(name) or "" for name in Written._fields[:4]))
            except (ValueError, AttributeError, RecursionError):
                example = '{"source": "...", "target": "..."}'
                log.warning(
                    "%s, line %d: passed over. Write it as %s in UTF-8, or delete it.", path, number, example
                )
