"""A Moses phrase table as blocks of lines, to each of which a score can be added with no other change."""

import io
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple, NoReturn

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from phraseloom.arrays import Bytes, Floats, Ints
from phraseloom.errors import UserError
from phraseloom.ids.strings import NEWLINE, RETURN, SPACE, TAB, Strings
from phraseloom.kernels import inline, kernel
from phraseloom.text.lines import open_binary

BLOCK_BYTES = 8 << 20
DIGITS = 6  # significant ones, of an added score
BAR, PLUS, MINUS, POINT, ZERO, NINE, SMALL_E, CAPITAL_E = b"|+-.09eE"

_NUMBER = rb"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?"
_SCORES = re.compile(rb"(?:[ \t]*%s(?![^ \t\r\n]))*" % _NUMBER)


@inline
def _field_end(text: Bytes, at: int, end: int) -> int:
    """Where the next `|||` starts, or else `end`."""
    while at + 2 < end:
        if text[at] == BAR and text[at + 1] == BAR and text[at + 2] == BAR:
            return at
        at += 1
    return end


@inline
def _is_blank(text: Bytes, at: int, end: int) -> bool:
    while at < end and (text[at] == SPACE or TAB <= text[at] <= RETURN):
        at += 1
    return at == end


@inline
def _after_digits(text: Bytes, at: int, end: int) -> int:
    while at < end and ZERO <= text[np.uint64(at)] <= NINE:
        at += 1
    return at


@inline
def _after_sign(text: Bytes, at: int, end: int) -> int:
    return at + (at < end and (text[at] == PLUS or text[at] == MINUS))


@inline
def _after_number(text: Bytes, at: int, end: int) -> int:
    """Where the number that starts at `at` ends; -1 if something else stands there."""
    first = _after_sign(text, at, end)
    at = _after_digits(text, first, end)
    point = at < end and text[at] == POINT
    at = _after_digits(text, at + point, end)
    if at == first + point:
        return -1
    if at < end and (text[at] == SMALL_E or text[at] == CAPITAL_E):
        first = _after_sign(text, at + 1, end)
        at = _after_digits(text, first, end)
        if at == first:
            return -1
    ends = at == end or text[at] == SPACE or text[at] == TAB or text[at] == RETURN
    return at if ends else -1


@inline
def _read_scores(text: Bytes, at: int, end: int) -> tuple[int, int]:
    """How many numbers there are from `at` on, and where the last one ends."""
    count = 0
    while True:
        start = at
        while start < end and (text[start] == SPACE or text[start] == TAB):
            start += 1
        after = _after_number(text, start, end)
        if after < 0:
            return count, at
        count, at = count + 1, after


@inline
def _put_phrase(text: Bytes, start: int, end: int, phrases: Strings, row: int) -> None:
    at = phrases.offsets[row]
    for place in range(start, end):
        byte = text[np.uint64(place)]
        phrases.data[np.uint64(at + place - start)] = SPACE if byte == TAB else byte
    phrases.offsets[row + 1] = at + end - start


@kernel
def _parse(
    text: Bytes, ends: Ints, scores: int, sources: Strings, targets: Strings, cuts: Ints
) -> tuple[int, int]:
    """Read the phrases of lines that should have so many `scores`, and note where their last score ends.

    Returns how many pairs were read, and how many lines were sound. It stops at one that is not.
    """
    pairs = 0
    for line in range(len(ends)):
        start, end = ends[line - 1] + 1 if line else 0, ends[line]
        if _is_blank(text, start, end):
            continue
        first = _field_end(text, start, end)
        second = _field_end(text, first + 3, end)
        if second == end:
            return pairs, line
        count, cut = _read_scores(text, second + 3, _field_end(text, second + 3, end))
        if count != scores or not _is_blank(text, cut, _field_end(text, cut, end)):
            return pairs, line
        marked = text[start] == 0xEF and text[start + 1] == 0xBB and text[start + 2] == 0xBF  # a BOM
        _put_phrase(text, start + 3 * marked, first, sources, pairs)
        _put_phrase(text, first + 3, second, targets, pairs)
        cuts[pairs] = cut
        pairs += 1
    return pairs, len(ends)


def as_array(kind: pa.DataType, offsets: Ints, data: Bytes | bytes) -> pa.Array:
    return pa.Array.from_buffers(kind, len(offsets) - 1, [None, pa.py_buffer(offsets), pa.py_buffer(data)])


class MosesBlock(NamedTuple):
    """Whole lines of a table. Blank ones are in `text` alone."""

    text: bytes
    sources: pa.Array
    targets: pa.Array
    cuts: Ints  # where each pair's last score ends in `text`

    def with_scores(self, scores: Floats) -> bytes:
        """The text with one more score, a positive one, for each pair."""
        if not len(self.cuts):
            return self.text
        # A single-precision number of so few digits is written with just those.
        scale = 10 ** (DIGITS - 1 - np.floor(np.log10(scores)))
        numbers = pa.array((np.rint(scores * scale) / scale).astype(np.float32)).cast(pa.large_string())
        before = as_array(pa.large_binary(), np.append(0, self.cuts), self.text)
        space = pa.scalar(b" ", pa.large_binary())
        joined = pc.binary_join_element_wise(before, numbers.view(pa.large_binary()), space)
        return b"".join([joined.buffers()[2][: joined.total_values_length], self.text[self.cuts[-1] :]])


def _parse_block(text: bytes, ends: Ints, scores: int) -> MosesBlock | None:
    """None if a line is not sound."""
    sides = [Strings(np.empty(len(text), np.uint8), np.zeros(len(ends) + 1, np.int64)) for _ in range(2)]
    cuts = np.empty(len(ends), np.int64)
    pairs, sound = _parse(np.frombuffer(text, np.uint8), ends, scores, sides[0], sides[1], cuts)
    sources, targets = (as_array(pa.large_string(), side.offsets[: pairs + 1], side.data) for side in sides)
    try:
        sources.validate(full=True)
        targets.validate(full=True)
    except pa.ArrowInvalid:  # not UTF-8
        return None
    return MosesBlock(text, sources, targets, cuts[:pairs]) if sound == len(ends) else None


def _problem(line: bytes, scores: int) -> str | None:
    """What is wrong with a line that should have so many `scores`."""
    fields = line.split(b"|||", 3)
    if len(fields) < 3:
        return "expected `source ||| target ||| scores`. Mend the line, or check the path."
    if rest := _SCORES.sub(b"", fields[2], count=1).split():
        word = rest[0].decode(errors="replace")
        remedy = "Mend the line; a `|` in a phrase is written `&#124;`."
        return f"'{word}' stands among the scores, and is not a number. {remedy}"
    try:
        b" ".join(fields[:2]).decode()
    except UnicodeDecodeError:
        return "this is not UTF-8. Convert the table to UTF-8."
    found = len(fields[2].split())
    return (
        None if found == scores else f"earlier lines have {scores} scores, and this one has {found}. Mend it."
    )


def _blame(text: bytes, path: Path, first: int, scores: int) -> NoReturn:
    """Say what is wrong with a block that the kernel refused."""
    for number, line in enumerate(io.BytesIO(text), first):
        if not line.isspace() and (problem := _problem(line, scores)):
            raise UserError(problem, path, number)
    raise AssertionError("the kernel refused a sound block")


def moses_blocks(path: Path) -> Iterator[MosesBlock]:
    """The table's lines, all of which must have as many scores as the first."""
    scores, first = None, 1
    with open_binary(path) as stream:
        while text := stream.read(BLOCK_BYTES) + stream.readline():
            if scores is None and not text.isspace():
                fields = text.lstrip().partition(b"\n")[0].split(b"|||")
                scores = len(b"".join(fields[2:3]).split())
            newlines = np.flatnonzero(np.frombuffer(text, np.uint8) == NEWLINE)
            block = _parse_block(text, np.append(newlines, len(text)), scores or 0)
            yield block or _blame(text, path, first, scores or 0)
            first += len(newlines)
    if scores is None:
        raise UserError("holds no phrase pairs. Check the path.", path)
