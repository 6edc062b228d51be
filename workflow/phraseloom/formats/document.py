"""What every format that can be translated offers: a document lists its entries, takes drafts, and saves.

A text format is saved by splicing the drafts into the text that was read, so nothing else can change.
"""

import re
from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from phraseloom.formats.base import Request, Unit
from phraseloom.formats.codes import Coded
from phraseloom.formats.settings import ReadSettings, Syntax
from phraseloom.progress import log
from phraseloom.text.lines import decoded_whole, read_bytes
from phraseloom.text.segment import Segment

SIGNATURE = "phraseloom:"  # starts each comment on a draft
FUZZY, OBSOLETE, LOCKED = "fuzzy", "obsolete", "not to be translated"
NOTE = re.compile(rf"{SIGNATURE} origin=[\w-]+(?: match=\d+)?(?: confidence=\d\.\d+)?(?: flags=[\w,-]*\w)?")


@dataclass(eq=False)
class Entry:
    """A message: one segment, or one for each plural form."""

    segments: list[Segment]
    translations: list[str]  # what the file has for each; "" if nothing
    line: int
    status: str = ""  # such as FUZZY, if the translations are not to be learnt from
    place: Any = None  # the format's own handle on the entry, such as its XML element
    coded: list[Coded] = field(default_factory=list)  # for each segment, if the format has inline codes
    keys: list[str] = field(default_factory=list)  # for each segment, its key in the record
    is_misaligned: bool = False  # its array's length differs from the source's, so items do not pair up
    is_flagged: bool = False  # a column calls it unfinished, whether or not it has our comment
    group: Hashable = None  # entries of one group are written all together or not at all
    syntax: Syntax = Syntax.PLAIN
    originals: Sequence[str] = ()  # what to draft each segment from, where that may be another form's text

    def __post_init__(self) -> None:
        self.keys = self.keys or [
            f"{context}[{form}]" if form else context for _, context, form in self.segments
        ]

    def original(self, at: int) -> Segment:
        return self.segments[at]._replace(text=self.originals[at]) if self.originals else self.segments[at]

    @property
    def is_marked(self) -> bool:
        return self.status == FUZZY


@dataclass
class Draft:
    """A new translation of an entry, by the positions of its segments."""

    texts: dict[int, str]
    flags: list[str] = field(default_factory=list)
    origin: str = "table"
    match: int = 0
    confidence: float | None = None
    is_final: bool = False  # a reviewer wrote it, so the entry loses its mark

    @property
    def is_empty(self) -> bool:
        """An empty draft removes an earlier one, and its mark."""
        return not any(self.texts.values())

    @property
    def note(self) -> str:
        """Such as `phraseloom: origin=table match=62 confidence=0.41`; "" if the entry is to have no mark."""
        if self.is_final or self.is_empty:
            return ""
        parts = [SIGNATURE, f"origin={self.origin}", f"match={self.match}"]
        if self.confidence is not None:
            parts.append(f"confidence={self.confidence:.2f}")
        if self.flags:
            parts.append("flags=" + ",".join(self.flags))
        return " ".join(parts)


def with_note(comment: str, note: str, gap: str = "\n") -> str:
    """`comment` with `note` in place of our earlier one, and with all that a person wrote there."""
    if old := re.search(f"{NOTE.pattern}(?:; {NOTE.pattern})*", comment):  # one for each sentence, in XLIFF
        before, after = comment[: old.start()], comment[old.end() :]
        return before + note + after if note else (before + after).strip()
    return gap.join(filter(None, [comment, note]))


class Document(ABC):
    is_labelled = False  # whether the file itself states the target language
    source_language = ""  # as a source's file states it
    marks_by_note = False  # whether our comment is the only mark of a draft; set from the `Format`
    source_is_key = False  # as in PO, where a reworded source makes a new entry
    settings_once_filled: ReadSettings | None = None  # for a table that gains a column but has no header
    caveat = ""  # what users must know before they ship the drafts

    def __init__(self, entries: Iterable[Entry]) -> None:
        self.entries = list(entries)
        self.drafts: dict[Entry, Draft] = {}
        self.accepted: set[Entry] = set()  # these keep their text and lose their mark
        self.guesses: dict[Entry, bool] = {}  # msgmerge's, and whether to keep the text in a comment

    def withdraw(self, entry: Entry, positions: Iterable[int]) -> None:
        """Leave the texts at `positions` untranslated again."""
        self.drafts[entry] = Draft(dict.fromkeys(positions, ""))

    def keys_without_entry(self) -> set[str]:
        """The keys of texts that the file keeps though the source has lost them."""
        return set()

    def comments(self, entry: Entry) -> list[str]:
        """What the files say about the entry, our own note included."""
        return []

    def sharing_mark(self, entry: Entry) -> list[Entry]:
        """The other entries whose mark goes when this one's does."""
        return []

    def flaw(self, text: str) -> str:
        """Why the file cannot hold `text` as a translation, or ""."""
        return ""

    def fill(self, entry: Entry, draft: Draft) -> None:
        """Take `draft` for `entry`, putting the entry's inline codes back into it."""
        for at, coded in enumerate(entry.coded):
            if at in draft.texts:
                draft.texts[at], whole = coded.restore(draft.texts[at])
                if not whole and "inline-codes" not in draft.flags:
                    draft.flags.append("inline-codes")
        self.drafts[entry] = draft

    @abstractmethod
    def content(self) -> bytes:
        """The file with its drafts."""


def entry_units(entries: Iterable[Entry], path: Path, request: Request, direction: int = 1) -> Iterator[Unit]:
    """The finished translations of `entries`, to learn from. The rest are counted."""
    for entry in entries:
        if entry.status:
            request.skipped[entry.status] += 1
            continue
        for (text, context, form), translation in zip(entry.segments, entry.translations, strict=True):
            if not translation.strip():
                request.skipped["no translation"] += 1
            elif text and direction > 0:
                yield Unit(text, (translation,), path, entry.line, context, form)
            elif text:
                yield Unit(translation, (text,), path, entry.line, context, form and _original_form(form))


def _original_form(form: str) -> str:
    return "one" if form == "one" else "other"


class Edit(NamedTuple):
    """Put `text` in place of what stands from `start` to `end`. Its line ends are LF."""

    start: int
    end: int
    text: str


class TextFile:
    """A file's text, and how to store a changed text in the same way."""

    def __init__(self, path: Path, request: Request) -> None:
        content, setting = read_bytes(path), request.settings.encoding
        self.path = path
        self.text, self.encoding, self.byte_order_mark = decoded_whole(content, path, setting)
        self._old_mac = "\n" not in self.text and self.text.count("\r") > 1
        if self._old_mac:
            self.text = self.text.replace("\r", "\n")
        self.newline = "\r\n" if 2 * self.text.count("\r\n") > self.text.count("\n") else "\n"

    def with_line_ends(self, text: str) -> str:
        return re.sub(r"\r?\n", self.newline, text)

    def spliced(self, edits: Iterable[Edit], first: int = 0, last: int | None = None) -> str:
        """The text, or the part from `first` to `last`, with `edits` made."""
        pieces: list[str] = []
        position = first
        for start, end, text in sorted(edits, key=lambda edit: edit[:2]):
            pieces += self.text[position:start], self.with_line_ends(text)
            position = max(position, end)
        return "".join([*pieces, self.text[position:last]])

    def holds(self, text: str) -> bool:
        """Whether the file's encoding has every character of `text`."""
        return text.encode(self.encoding, "ignore").decode(self.encoding) == text

    def encoded(self, text: str, errors: str = "strict") -> bytes:
        """`text` as bytes. With no `errors` to escape a character that the encoding lacks, in UTF-8."""
        text = "\ufeff" * bool(self.byte_order_mark) + (text.replace("\n", "\r") if self._old_mac else text)
        try:
            return text.encode(self.encoding, errors)
        except UnicodeEncodeError:
            log.warning("%s: %s cannot hold the translation. It is saved as UTF-8.", self.path, self.encoding)
            return text.encode()

    def indent(self, position: int) -> str:
        """The line break and spaces that stand before `position`; "" if there is other text on its line."""
        before = re.search(r"\r?\n[ \t]*\Z", self.text[max(position - 200, 0) : position])
        return before[0] if before else ""
