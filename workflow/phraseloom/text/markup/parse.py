"""A text as the tokens of its words, and the structure around them."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import regex

from phraseloom.text.marks import text_of
from phraseloom.text.markup.keys import AccessKey, find_key
from phraseloom.text.markup.patterns import STAND_IN
from phraseloom.text.markup.scan import Mark, Scan
from phraseloom.text.scripts import normalize

_LETTERS = "apostrophe", "optional_plural"  # kinds of mark that are read as part of their word
_may_have_markup = regex.compile(r"[^\p{L}\p{M} ,.!?-]|[.]\S|  |^[ -]| $| -|\b\w-\w\b").search


class Slot(NamedTuple):
    """A span that comes through unchanged. One token stands for it."""

    text: str
    kind: str  # as in `Mark`


class MarkPair(NamedTuple):
    """Two marks around the tokens `start:end`. Brackets are the first and last of those tokens themselves."""

    opening: str
    closing: str
    start: int
    end: int
    kind: str


@dataclass
class Parsed:
    tokens: list[str]  # in the case that they were typed in
    slots: dict[int, Slot] = field(default_factory=dict)  # by token
    pairs: list[MarkPair] = field(default_factory=list)  # in the order in which they open
    # What stands before a token, or after the last, and no word may cross: outer space, bullets, `<p>`.
    walls: dict[int, str] = field(default_factory=dict)
    gaps: dict[int, str] = field(default_factory=dict)  # other space before a token, such as a line break
    key: AccessKey | None = None
    unpaired: bool = False

    @property
    def is_plain(self) -> bool:
        return not (self.slots or self.pairs or self.walls or self.gaps or self.key)


def token_spans(tokens: Sequence[str], text: str) -> list[tuple[int, int]]:
    """Where each token stands in the text that it came from, or was joined into."""
    spans, at = [], 0
    for token in tokens:
        written = token if token.isalnum() else text_of(token).strip(" ")
        start = text.find(written, at, at + len(written) + 8)
        at = at if start < 0 else start + len(written)
        spans.append((at if start < 0 else start, at))
    return spans


def _settle(marks: list[Mark], text: str, as_text: frozenset[str]) -> list[Mark]:
    """`marks` where every pair holds something, and no wall.

    An empty pair becomes one slot, and a pair around a wall becomes two more walls.
    """
    settled: list[Mark] = []
    opened: list[tuple[int, int]] = []  # an open mark's place in `settled`, and the walls before it
    walls = 0
    for mark in marks:
        if mark.role == "text" or mark.kind in as_text:
            continue
        if mark.role == "open":
            opened.append((len(settled), walls))
        elif mark.role == "close":
            place, walls_before = opened.pop()
            opener = settled[place]
            if walls > walls_before:
                opener.role = mark.role = "wall"
            elif _is_blank(text, opener.end, mark.start, settled[place + 1 : place + 4]):
                del settled[place:]
                mark = Mark(opener.start, mark.end, "ordered")
        walls += mark.role == "wall"
        settled.append(mark)
    return settled


def _is_blank(text: str, start: int, end: int, marks: list[Mark]) -> bool:
    if end - start > 200:
        return False
    gaps = sum(len(text[one.start : one.end].strip()) for one in marks if one.role == "gap")
    return len(re.sub(r"[\s\0\u00ad\u200b\u2060\ufeff]", "", text[start:end])) == gaps


def _take_in_spaces(marks: list[Mark], text: str) -> None:
    """Widen marks over the spaces that belong to them, as in `« a »`, `<b> a </b>` and `a <br> b`."""
    for number, mark in enumerate(marks):
        lowest = marks[number - 1].end if number else 0
        highest = marks[number + 1].start if number + 1 < len(marks) else len(text)
        before, after = text[mark.start - 1 : mark.start] or " ", text[mark.end : mark.end + 1] or " "
        padded = mark.kind == "quote" or (mark.kind != "bracket" and before.isspace() and after.isspace())
        if mark.role == "wall" or (mark.role == "open" and padded):
            while mark.end < highest and text[mark.end].isspace():
                mark.end += 1
        if mark.role == "wall" or (mark.role == "close" and padded):
            while mark.start > lowest and text[mark.start - 1].isspace():
                mark.start -= 1


class _Plain:
    """The text without its markup, and where in it each mark stood."""

    def __init__(self, text: str, marks: list[Mark], tidy: Callable[[str], str]) -> None:
        self._parts: list[str] = []
        self._size, self._space = 0, False
        self.offsets: dict[Mark, int] = {}
        at, previous = 0, None
        for mark in marks:
            self._add(tidy(text[at : mark.start]))
            # Without their tags, <b>a</b><i>b</i> would be one word.
            touching = previous == "close" and mark.role == "open" and at == mark.start
            self._space |= mark.role in ("wall", "gap") or (touching and text[mark.end].isalnum())
            self.offsets[mark] = self._size
            if mark.kind in _LETTERS:
                self._add("'" if mark.kind == "apostrophe" else text[mark.start + 1 : mark.end - 1])
            elif mark.role == "slot":
                self._add(STAND_IN)
            elif mark.kind == "bracket" and mark.role != "wall":
                self._add(text[mark.start : mark.end])
            at, previous = mark.end, mark.role
        self._add(tidy(text[at:]))
        self.text = "".join(self._parts)

    def _add(self, piece: str) -> None:
        if inner := normalize(piece):
            inner = " " + inner if self._size and (self._space or piece[0] == " ") else inner
            self._parts.append(inner)
            self._size, self._space = self._size + len(inner), False
        self._space |= piece[-1:] == " "


@dataclass(frozen=True)
class Parser:
    split: Callable[[str], list[str]]  # the tokeniser
    tidy: Callable[[str], str] = str  # applied to the words, and not to the markup
    own: tuple[str, ...] = ()  # the user's patterns
    as_text: frozenset[str] = frozenset()  # kinds of mark that are left among the words

    def __call__(self, text: str, ignored: str = "") -> Parsed:
        """`ignored` are quotation marks that this text uses as letters."""
        if text.isspace() or not (self.own or _may_have_markup(text)):
            return Parsed(self.split(normalize(self.tidy(text))))
        scan, key = Scan(text, self.own, ignored), None
        if found := find_key(text):
            key, start, end = found
            if any(one.start <= start < one.end and one.kind != "emphasis" and one.role != "text" and
                   (end - start == 1 or one.role == "slot") for one in scan.marks):  # fmt: skip
                key = None
            else:
                scan = Scan(text := text[:start] + text[end:], self.own, ignored)
        marks = _settle(scan.marks, text, self.as_text)
        _take_in_spaces(marks, text)
        plain = _Plain(text, marks, self.tidy)
        parsed = Parsed(self.split(plain.text), key=key, unpaired=scan.unpaired)
        if marks:
            _attach(parsed, marks, text, plain)
        return parsed


def _attach(parsed: Parsed, marks: list[Mark], text: str, plain: _Plain) -> None:
    """Note each mark at the token where it stood. A pair that cuts a word takes all of it."""
    spans = token_spans(parsed.tokens, plain.text)
    starts, ends = [start for start, _ in spans], [end for _, end in spans]
    stand_ins: Iterator[int] = (at for at, token in enumerate(parsed.tokens) if STAND_IN in token)
    for mark in marks:
        written, position = text[mark.start : mark.end], bisect_right(ends, plain.offsets[mark])
        if mark.role == "slot" and mark.kind not in _LETTERS:
            parsed.slots[next(stand_ins)] = Slot(written, mark.kind)
        elif mark.role in ("wall", "gap"):
            inside = mark.role == "gap" and 0 < position < len(spans)
            places = parsed.gaps if inside else parsed.walls
            places[position] = places.get(position, "") + written
        elif mark.role == "open" and (closer := mark.partner):
            end = bisect_left(starts, plain.offsets[closer])
            if mark.kind == "bracket":
                end = bisect_right(ends, plain.offsets[closer]) + 1
            while position < end - 1 and starts[position] == ends[position]:  # a lone join mark
                position += 1
            parsed.pairs.append(MarkPair(written, text[closer.start : closer.end], position, end, mark.kind))
