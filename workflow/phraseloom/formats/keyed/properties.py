"""Java's `.properties` files."""

import re
from collections.abc import Collection, Hashable, Iterator
from pathlib import Path
from typing import NamedTuple

import javaproperties

from phraseloom.errors import UserError
from phraseloom.formats.base import Request
from phraseloom.formats.codes import Coded
from phraseloom.formats.document import FUZZY, SIGNATURE, Edit, TextFile, with_note
from phraseloom.formats.keyed.document import Changes, KeyedFile, Resource, keyed_units
from phraseloom.formats.settings import Syntax

_KEY = re.compile(r"[ \t\f]*(?:\\.|[^\s:=\\])*[ \t\f]*[:=]?[ \t\f]*")
_ESCAPES = str.maketrans({"\\": "\\\\", "\n": "\\n", "\r": "\\r", "\t": "\\t", "\f": "\\f"})


class _Line(NamedTuple):
    start: int
    end: int  # before the line end
    key: str  # as written, up to the value
    note: Edit | None  # the comment on a draft, after its "#"


def _coded(value: str) -> Coded:
    """In a text with `{0}`, Java's MessageFormat wants each apostrophe doubled."""
    doubled = bool(re.search(r"\{\d", value) or "''" in value) and "'" not in value.replace("''", "")

    def escape(text: str) -> str:
        return re.sub("^ ", r"\\ ", (text.replace("'", "''") if doubled else text).translate(_ESCAPES))

    return Coded([value.replace("''", "'") if doubled else value], escape)


def _syntax(value: str) -> Syntax:
    """Only MessageFormat quotes a brace. A text without lone apostrophes is left to `_coded`."""
    return Syntax.JAVA if re.search(r"(?<!')'[{}]+'", value) else Syntax.PLAIN


class Properties(KeyedFile):
    caveat = "A .properties file has no mark that keeps a draft from shipping."

    def __init__(self, path: Path, request: Request) -> None:
        self.file, self.resources = TextFile(path, request), {}
        position, line, note = 0, 1, None
        try:
            for part in javaproperties.parse(self.file.text):
                if isinstance(part, javaproperties.KeyValue):
                    key = _KEY.match(part.source)[0]  # type: ignore[index]
                    key += "" if key[-1:] in " \t:=" else "="
                    end = position + len(part.source.rstrip("\r\n"))
                    place = _Line(position, end, key, note)
                    status = "" if note is None else FUZZY
                    self.resources[part.key] = Resource(
                        part.key, line, place, {"": _coded(part.value)}, status, syntax=_syntax(part.value)
                    )
                    note = None
                elif part.source.startswith("#") and SIGNATURE in part.source:
                    comment = part.source.rstrip("\r\n")
                    note = Edit(position + 1, position + len(comment), comment[1:].strip())
                position, line = position + len(part.source), line + part.source.count("\n")
        except javaproperties.InvalidUEscapeError:
            raise UserError(
                "\\u needs four hexadecimal digits. Write a backslash as \\\\.", path, line
            ) from None

    def _spelt(self, text: str) -> str:
        """Before version 9, Java reads only Latin-1, so a file in ASCII stays in ASCII."""
        if self.file.holds(text) and not self._is_ascii:
            return text
        return re.sub(r"[^\0-\x7f]+", lambda found: javaproperties.escape(found[0]), text)

    def _without_line(self, start: int, end: int) -> Edit:
        return Edit(start, self.file.text.find("\n", end) + 1 or end, "")

    def _edits(self, changes: Changes, source: "Properties") -> Iterator[Edit]:
        text = self.file.text
        gap = "\n" if text and not text.endswith("\n") else ""
        for key, change in changes.items():
            start, end, written, old = (self.resources.get(key) or source.resources[key]).place
            note = change.note if change else ""
            above = f"# {note}\n" if note else ""
            line = self._spelt(written + change.texts[""]) if change and change.texts else ""
            if key not in self.resources:
                yield Edit(len(text), len(text), f"{gap}{above}{line}\n")
                gap = ""
                continue
            if old and note is not None:
                comment, above = with_note(old.text, note, " "), ""
                without = self._without_line(old.start - 1, old.end)
                yield old._replace(text=f" {comment}") if comment else without
            if line:
                yield Edit(start, end, above + line)
            elif not change:
                yield self._without_line(start, end)

    def changed(self, changes: Changes, source: "Properties", emptied: Collection[Hashable]) -> bytes:
        self._is_ascii = self.file.text.isascii() and not self.file.byte_order_mark
        return self.file.encoded(self.file.spliced(self._edits(changes, source)))


read = keyed_units
load = Properties.load
