"""Apple's `.strings` files. openstep-plist reads them; the pattern here only finds the entries."""

import re
from collections.abc import Collection, Hashable, Iterator
from pathlib import Path

import openstep_plist

from phraseloom.errors import UserError
from phraseloom.formats.base import NoPairs, Request
from phraseloom.formats.codes import Coded
from phraseloom.formats.document import FUZZY, Edit, TextFile
from phraseloom.formats.keyed.comments import appended, note_above, note_edits, whole_lines
from phraseloom.formats.keyed.document import Changes, KeyedFile, Resource, keyed_units
from phraseloom.formats.settings import Syntax

_GAP = r"(?:\s|//[^\n]*|/\*.*?\*/)*+"
_STRING = r""""(?:\\.|[^"\\])*+"|'(?:\\.|[^'\\])*+'|[\w$/:.-]++"""
_ENTRY = re.compile(
    rf"{_GAP}(?P<entry>(?P<key>{_STRING}){_GAP}(?:={_GAP}(?P<value>{_STRING}){_GAP})?;)", re.DOTALL
)
_ESCAPES = str.maketrans({"\\": "\\\\", '"': '\\"', "\n": "\\n", "\r": "\\r", "\t": "\\t"})
_PLIST_KEYS = re.compile(r"CFBundle(Display)?Name")  # the app's own name


def _quoted(text: str) -> str:
    return f'"{text.translate(_ESCAPES)}"'


class Strings(KeyedFile):
    caveat = "A .strings file has no mark that keeps a draft from shipping."
    syntax = Syntax.APPLE

    def __init__(self, path: Path, request: Request) -> None:
        self.file, self.resources = TextFile(path, request), {}
        text, position, line, counted = self.file.text, 0, 1, 0
        if text.startswith(("bplist", "<?xml")):
            raise NoPairs("has been compiled. Give the project's own file, which is plain text.", path)
        try:
            while found := _ENTRY.match(text, position):
                start, position = found.span("entry")
                line, counted = line + text.count("\n", counted, start), start
                key, value = (
                    openstep_plist.loads(one) for one in (found["key"], found["value"] or found["key"])
                )
                value.encode()
                status = FUZZY if note_above(text, start, "//") else ""
                syntax = Syntax.VERBATIM if _PLIST_KEYS.fullmatch(key) else None
                texts = {"": Coded([value], _quoted)}
                self.resources[key] = Resource(key, line, found, texts, status, syntax=syntax)
        except (openstep_plist.ParseError, UnicodeError):
            raise UserError("has an escape that is no character. Mend it.", path, line) from None
        if (end := re.compile(_GAP, re.DOTALL).match(text, position).end()) < len(text):  # type: ignore[union-attr]
            message = 'this is no entry. Write "key" = "text"; and check the quotes and the semicolon.'
            raise UserError(message, path, text.count("\n", 0, end) + 1)

    def _edits(self, changes: Changes, source: "Strings") -> Iterator[Edit]:
        text, added = self.file.text, []
        for key, change in changes.items():
            found: re.Match[str] = (self.resources.get(key) or source.resources[key]).place
            if key not in self.resources:
                added += [f"// {change.note}"] if change and change.note else []
                added += [f"{found['key']} = {change.texts['']};"] if change else []
                continue
            yield from note_edits(text, found.start("entry"), change.note if change else "", "//")
            if not change:
                yield whole_lines(text, *found.span("entry"))
            elif change.texts and found["value"]:
                yield Edit(*found.span("value"), change.texts[""])
            elif change.texts:
                yield Edit(found.end("key"), found.end("key"), f" = {change.texts['']}")
        yield appended(text, added)

    def changed(self, changes: Changes, source: "Strings", emptied: Collection[Hashable]) -> bytes:
        return self.file.encoded(self.file.spliced(self._edits(changes, source)))


read = keyed_units
load = Strings.load
