"""Qt Linguist's `.ts` catalogues."""

import re
from collections.abc import Iterator
from pathlib import Path

from phraseloom.formats.base import Request, Unit
from phraseloom.formats.document import FUZZY, OBSOLETE, Document, Draft, Edit, Entry, entry_units
from phraseloom.formats.names import parse_name
from phraseloom.formats.plurals import qt_forms
from phraseloom.formats.xml.file import XmlFile, xml_text
from phraseloom.formats.xml.tree import Element
from phraseloom.text.languages import standard_tag
from phraseloom.text.segment import Segment


def read(path: Path, request: Request) -> Iterator[Unit]:
    file = XmlFile(path, request)
    languages = _languages(file, request)
    direction = request.direction(*languages)
    if not direction:
        raise request.no_pairs(path, languages)
    entries = _entries(file.root, request.target if direction > 0 else request.source)
    return entry_units(entries, path, request, direction)


def _languages(file: XmlFile, request: Request) -> list[str]:
    language = file.root.get("language") or parse_name(file.path, (request.source, request.target)).code
    is_reversed = request.direction("", language) < 0
    return [file.root.get("sourcelanguage") or ("en" if is_reversed else ""), language]


def _text(element: Element | None) -> str:
    """Of several lengths, the first. `<byte value="x9"/>` is a character."""
    if element is None:
        return ""
    if element.find("lengthvariant") is not None:
        element = element.find("lengthvariant")
    parts = [element.text or ""]
    for child in element:
        if byte := re.fullmatch(r"x([0-9a-fA-F]{1,2})|(\d{1,3})", child.get("value", "")):
            parts.append(chr(int(byte[1], 16) if byte[1] else int(byte[2])))
        parts.append(child.tail or "")
    return "".join(parts)


def _spelt(text: str) -> str:
    parts = re.split(r"([\0-\x08\x0b\x0c\x0e-\x1f])", text)
    return "".join(
        f'<byte value="x{ord(part):x}"/>' if at % 2 else xml_text(part) for at, part in enumerate(parts)
    )


def _entries(root: Element, language: str) -> Iterator[Entry]:
    for context in root.iter("context"):
        name = context.findtext("name", "")
        for message in context.findall("message"):
            source, translation = _text(message.find("source")), message.find("translation")
            forms, texts = [""], [_text(translation)]
            if message.get("numerus") == "yes":
                texts = [_text(form) for form in message.iter("numerusform")]
                forms = qt_forms(language)
                count = len(texts) if all(texts) and texts else max(len(texts) * any(texts), len(forms))
                forms = [*forms, *["other"] * count][:count] if count > 1 else ["other"]
                texts = [*texts, *[""] * count][:count]
            kind = "" if translation is None else translation.get("type", "")
            status = OBSOLETE if kind in ("obsolete", "vanished") else FUZZY if kind and any(texts) else ""
            segments = [Segment(source, message.findtext("comment") or name, form) for form in forms]
            yield Entry(segments, texts, message.sourceline, status, message)


def stated_languages(path: Path, request: Request) -> set[str]:
    return {_languages(XmlFile(path, request), request)[1]}


class Linguist(Document):
    source_is_key = True
    caveat = "lrelease compiles unfinished Qt drafts, unless it is given -nounfinished."

    def __init__(self, path: Path, request: Request) -> None:
        self.file, self.language = XmlFile(path, request), request.target
        languages = _languages(self.file, request)
        if request.direction(*languages) != 1:
            raise request.not_for_target(path, " into ".join(filter(None, languages)))
        self.is_labelled = bool(languages[1])
        super().__init__(_entries(self.file.root, self.language))

    def comments(self, entry: Entry) -> list[str]:
        places = (f"{one.get('filename', '')}:{one.get('line', '')}" for one in entry.place.iter("location"))
        return [*(entry.place.findtext(tag, "") for tag in ("extracomment", "translatorcomment")), *places]

    def content(self) -> bytes:
        edits = [edit for entry, draft in self.drafts.items() for edit in self._edits(entry, draft)]
        if edits and not self.file.root.get("language"):
            edits.append(
                self.file.with_attributes(self.file.root, {"language": standard_tag(self.language, "_")})
            )
        for entry in self.accepted:
            edits += self._note_edits(entry.place, "")
            edits.append(self.file.with_attributes(entry.place.find("translation"), {"type": ""}))
        return self.file.saved(edits)

    def _note_edits(self, message: Element, note: str) -> Iterator[Edit]:
        file, translation, comment = self.file, message.find("translation"), message.find("translatorcomment")
        if comment is not None:
            yield file.with_note(comment, note)
        elif note:
            xml = f"<translatorcomment>{note}</translatorcomment>"
            yield file.after(message[-1], xml) if translation is None else file.before(translation, xml)

    def _forms(self, entry: Entry, draft: Draft) -> str:
        old = list(entry.place.iter("numerusform"))
        outer = self.file.indent(entry.place.find("source").start)
        inner = self.file.indent(old[0].start) if old else outer and outer + "    "
        forms = (
            f"<numerusform>{_spelt(draft.texts[at])}</numerusform>"
            if at in draft.texts
            else self.file.raw(old[at])
            for at in range(len(entry.segments))
        )
        return "".join(inner + form for form in forms) + (inner and outer)

    def _edits(self, entry: Entry, draft: Draft) -> Iterator[Edit]:
        file, message = self.file, entry.place
        content = self._forms(entry, draft) if entry.segments[0].form else _spelt(draft.texts[0])
        translation = message.find("translation")
        yield from self._note_edits(message, draft.note)
        kind = "" if draft.is_final else "unfinished"
        if translation is None:
            attribute = kind and f' type="{kind}"'
            yield file.after(message[-1], f"<translation{attribute}>{content}</translation>")
        else:
            yield file.with_content(translation, content, {"type": kind, "variants": ""})


load = Linguist
