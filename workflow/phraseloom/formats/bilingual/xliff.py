"""XLIFF 1.2 and 2."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from phraseloom.formats.base import NoPairs, Request, Unit
from phraseloom.formats.document import (
    FUZZY,
    LOCKED,
    SIGNATURE,
    Document,
    Edit,
    Entry,
    entry_units,
)
from phraseloom.formats.plurals import CATEGORIES, usual_forms
from phraseloom.formats.record import read_facts
from phraseloom.formats.review import STALE, Review
from phraseloom.formats.settings import Syntax
from phraseloom.formats.xml.file import XmlFile, xml_text
from phraseloom.formats.xml.inline import coded_text, segment_text
from phraseloom.formats.xml.tree import Element, stream
from phraseloom.text.languages import standard_tag
from phraseloom.text.markup.icu import has_choices
from phraseloom.text.segment import Segment

_UNTRANSLATED = ("new", "needs-translation", "initial")
_FINISHED = ("translated", "reviewed", "final", "signed-off")
_SUGGESTED = ("mt-suggestion", "tm-suggestion", "fuzzy-match", "leveraged-mt")
# How Trados, memoQ and Phrase say that no translator has confirmed a segment.
_UNCONFIRMED = {
    "conf": ("Draft", "RejectedTranslation", "RejectedSignOff"),
    "mq:status": ("NotStarted", "PreTranslated", "MachineTranslated", "AssembledFromFragments", "Rejected"),
    "m:confirmed": ("0",),
}
_CONFIRMED = {"conf": "Translated", "mq:status": "ManuallyConfirmed", "m:confirmed": "1"}
_TRANSLATED = {"state": "translated", "state-qualifier": ""}
_APPLE_PLURAL = re.compile(rf"(?:/|plural\.)({'|'.join(CATEGORIES)})(?::dict/:string)?$")


class _SegmentNodes(NamedTuple):
    unit: Element
    source: Element
    target: Element | None
    record: Element | None  # Trados's record of the segment
    data: dict[str, str]  # what the unit's codes stand for, by id


def _stale_keys(path: Path, request: Request) -> set[str]:
    """The keys of the translations that the record has for another source, in either direction."""
    facts, languages = read_facts(path), (request.source, request.target)
    for source, target in (languages, languages[::-1]) if facts else ():
        with suppress(NoPairs):
            asked = replace(request, source=source, target=target, codes=True)
            verdicts = Review(Xliff(path, asked), facts, asked).verdicts
            return {entry.keys[0] for entry, own in verdicts.items() if own and own[0].is_stale}
    return set()


def read(path: Path, request: Request) -> Iterator[Unit]:
    stale = _stale_keys(path, request)

    def judged(entries: Iterable[Entry]) -> Iterator[Entry]:
        return (replace(entry, status=STALE) if entry.keys[0] in stale else entry for entry in entries)

    if request.codes:
        with suppress(NoPairs):  # a file for the other direction is read without them
            if entries := Xliff(path, request).entries:
                yield from entry_units(judged(entries), path, request)
                return
    present: set[str] = set()
    found = False
    for unit in stream(path, request, "trans-unit", "unit"):
        languages = _languages(unit)
        present.update(languages)
        if direction := request.direction(*languages):
            found = True
            language = request.target if direction > 0 else request.source
            yield from entry_units(judged(_entries(unit, language)), path, request, direction)
        else:
            request.skipped["one language missing"] += 1
    if not found:
        raise request.no_pairs(path, present)


def _inherited(element: Element, *attributes: str) -> str:
    """The nearest value of one of `attributes`, on `element` or above it."""
    values = (node.get(attribute) for node in (element, *element.iterancestors()) for attribute in attributes)
    return next(filter(None, values), "")


def _languages(unit: Element) -> list[str]:
    target = unit.find("target")
    own = "" if target is None else target.get("xml:lang", "")
    return [
        _inherited(unit, "source-language", "srcLang"),
        _inherited(unit, "target-language", "trgLang") or own,
    ]


def _marked(element: Element | None) -> dict[str, Element]:
    marks = () if element is None else element.iter("mrk")
    return {mark.get("mid"): mark for mark in marks if mark.get("mtype") == "seg"}


def _places(unit: Element) -> list[_SegmentNodes]:
    """Source and target of each sentence: version 2's segments, 1.2's marks, or the whole unit."""
    target = unit.find("target")
    sources, targets = _marked(unit.find("seg-source")), _marked(target)
    if sources and (targets or not segment_text(target).strip()):
        sides = [(mark, targets.get(key)) for key, mark in sources.items()]
    else:
        parts = [part for part in unit.findall("segment") or [unit] if part.find("source") is not None]
        sides = [(part.find("source"), part.find("target")) for part in parts]
    records = {record.get("id"): record for holder in unit.findall("seg-defs") for record in holder}
    data = {original.get("id"): original.text or "" for original in unit.iter("data")}
    return [
        _SegmentNodes(unit, source, target, records.get(source.get("mid")), data) for source, target in sides
    ]


def _status(place: _SegmentNodes) -> str:
    if place.unit.get("restype") == "x-gettext-domain-header":
        return LOCKED
    marks = {**place.unit.attrib, **({} if place.record is None else place.record.attrib)}
    is_locked = any(marks.get(name) in ("true", "locked") for name in ("locked", "m:locked", "mq:locked"))
    if _inherited(place.source, "translate") == "no" or (place.target is None and is_locked):
        return LOCKED
    if place.target is None:
        return ""
    state = _inherited(place.target, "state")
    if state.startswith("needs-") or state in _UNTRANSLATED:
        return FUZZY
    if any(marks.get(name) in values for name, values in _UNCONFIRMED.items()):
        return FUZZY
    suggested = _inherited(place.target, "state-qualifier") in _SUGGESTED or marks.get("approved") == "no"
    return FUZZY if suggested and state not in _FINISHED and marks.get("approved") != "yes" else ""


def _form(unit: Element, language: str) -> str:
    """The plural category of a unit that was made from gettext's or Apple's plurals."""
    key = unit.get("id", "")
    if unit.parent.get("restype") == "x-gettext-plurals" and (index := re.search(r"\[(\d)\]$", key)):
        return (*usual_forms(language), *["other"] * 10)[int(index[1])]
    return found[1] if (found := _APPLE_PLURAL.search(key)) else ""


def _entries(unit: Element, language: str) -> Iterator[Entry]:
    context, form = unit.get("resname") or unit.get("name") or "", _form(unit, language)
    key = unit.get("id") or context
    for number, place in enumerate(_places(unit)):
        numbers: dict[str, int] = {}
        source, target = (segment_text(side, place.data, numbers) for side in (place.source, place.target))
        holder = place.source if place.target is None else place.target
        if source == target and _inherited(holder, "state") in _UNTRANSLATED:
            target = ""  # only a copy of the source, waiting for a translator
        status = _status(place)
        status = "" if status == FUZZY and not target.strip() else status
        keys = [f"{key}[{number}]" if number else key]
        yield Entry(
            [Segment(source, context, form)], [target], place.source.sourceline, status, place, [], keys
        )


def stated_languages(path: Path, request: Request) -> set[str]:
    return {_languages(unit)[1] for unit in stream(path, request, "trans-unit", "unit")}


def _with_unique_ids(target: str) -> str:
    """Version 2 allows an id only once in a target, but a plural's added branch repeats its codes."""
    uses: Counter[str] = Counter()

    def renamed(found: re.Match[str]) -> str:
        uses[found[2]] += 1
        return found[0] if uses[found[2]] == 1 else f"{found[0]}_{uses[found[2]]}"

    return re.sub(r"""(<(?:\w+:)?p[hc]\b[^<>]*?\sid=["'])([^"']*)""", renamed, target)


class Xliff(Document):
    def __init__(self, path: Path, request: Request) -> None:
        self.file, self.language = XmlFile(path, request), request.target
        units = [node for node in self.file.root.iter() if node.tag in ("trans-unit", "unit")]
        wanted = [unit for unit in units if request.direction(*_languages(unit)) == 1]
        if units and not wanted:
            raise request.not_for_target(path, " into ".join(filter(None, _languages(units[0]))))
        super().__init__(entry for unit in wanted for entry in _entries(unit, self.language))
        self.is_labelled = any(_languages(unit)[1] for unit in wanted)
        for entry in self.entries:
            data = entry.place.data
            entry.coded = [coded_text(entry.place.source, self.file, data)]
            if request.codes and entry.translations[0]:
                entry.translations = [entry.coded[0].named(coded_text(entry.place.target, self.file, data))]
            entry.segments = [entry.segments[0]._replace(text=entry.coded[0].text)]
            if re.search(r"\{VAR_(PLURAL|SELECT)\w*,", entry.coded[0].text):  # Angular's
                entry.syntax = Syntax.FLUTTER
            entry.coded[0].has_branches = has_choices(entry.coded[0].text)

    def comments(self, entry: Entry) -> list[str]:
        return [node.text or "" for node in entry.place.unit.iter() if node.tag in ("note", "context")]

    def content(self) -> bytes:
        edits: list[Edit] = []
        for unit, group in groupby(self.entries, lambda entry: entry.place.unit):
            entries = list(group)
            drafted = [entry for entry in entries if entry in self.drafts]
            accepted = [one for one in entries if one in self.accepted or self._is_final(one)]
            # What marks the whole unit stays until all its sentences are accepted.
            is_done = bool(accepted) and all(one in accepted for one in entries if one.is_marked)
            if drafted and unit.tag == "unit":
                edits += self._version_2(unit, drafted)
            elif drafted:
                edits += self._version_1(unit, drafted, is_done)
            elif is_done and unit.tag != "unit":
                edits.append(self.file.with_attributes(unit.find("target"), _TRANSLATED))
            edits += self._acceptance(unit, accepted, is_done)
        return self.file.saved([*edits, *self._language_edits()])

    def _is_final(self, entry: Entry) -> bool:
        return entry in self.drafts and self.drafts[entry].is_final

    def _acceptance(self, unit: Element, accepted: list[Entry], is_done: bool) -> Iterator[Edit]:
        holders = [entry.place.record for entry in accepted if entry.place.record is not None]
        for entry in accepted if unit.tag == "unit" else ():
            yield self.file.with_attributes(
                entry.place.source.parent, {"state": "translated", "subState": ""}
            )
        if is_done:
            holders.append(unit)
            yield from self._note_edits(unit, "")
        for node in holders:
            yield self.file.with_attributes(
                node, {key: to for key, to in _CONFIRMED.items() if node.get(key)}
            )

    def _note_edits(self, unit: Element, note: str) -> list[Edit]:
        """What puts `note` in place of the one that the unit has; nothing if it has none."""
        old = next((node for node in unit.iter("note") if SIGNATURE in (node.text or "")), None)
        if old is None:
            return []
        is_only = old.parent.tag == "notes" and len(old.parent) == 1
        return [self.file.with_note(old, note, old.parent if is_only else None)]

    def _language_edits(self) -> Iterator[Edit]:
        """A file with targets must say what their language is."""
        holders = {
            node: "trgLang" if node.tag == "xliff" else "target-language"
            for entry in self.drafts
            for node in entry.place.unit.iterancestors()
            if node.tag == ("xliff" if entry.place.unit.tag == "unit" else "file")
        }
        for node, attribute in holders.items():
            if not node.get(attribute):
                yield self.file.with_attributes(node, {attribute: standard_tag(self.language)})

    def _element(self, unit: Element, tag: str, content: str, attributes: str = "") -> str:
        name = self.file.prefix(unit) + tag
        return f"<{name}{attributes}>{content}</{name}>"

    def _note(self, entries: list[Entry]) -> str:
        return xml_text("; ".join(filter(None, (self.drafts[entry].note for entry in entries))))

    def _version_1(self, unit: Element, entries: list[Entry], is_done: bool) -> Iterator[Edit]:
        file, target = self.file, unit.find("target")
        machine = all(self.drafts[entry].origin != "memory" for entry in entries)
        marks = {
            "state": "needs-review-translation",
            "state-qualifier": "mt-suggestion" if machine else "tm-suggestion",
        }
        note, is_segmented = self._note(entries), entries[0].place.source.tag == "mrk"
        if is_done:
            marks = _TRANSLATED
        elif not (note or is_segmented):
            marks = {"state": "needs-translation", "state-qualifier": ""}
        last = next(node for node in map(unit.find, ("target", "seg-source", "source")) if node is not None)
        content = self._segmented(unit, entries) if is_segmented else self.drafts[entries[0]].texts[0]
        if target is None:
            attributes = "".join(f' {name}="{value}"' for name, value in marks.items() if value)
            yield file.after(last, self._element(unit, "target", content, attributes))
        else:
            yield file.with_content(target, content, marks)
        if self._is_final(entries[0]):
            return
        if unit.get("approved") == "yes":
            yield file.with_attributes(unit, {"approved": "no"})
        for record in (entry.place.record for entry in entries):
            if record is not None:
                yield file.with_attributes(record, {"conf": "Draft", "origin": "mt"})
        if (edits := self._note_edits(unit, note)) or not note:
            yield from edits
        else:
            yield file.after(last, self._element(unit, "note", note, ' from="phraseloom"'))

    def _segmented(self, unit: Element, entries: list[Entry]) -> str:
        """The target of a unit whose sentences are marked: its own marks if it has all, else the source's."""
        texts = {entry.place.source.get("mid"): self.drafts[entry].texts[0] for entry in entries}
        frame, present = unit.find("target"), _marked(unit.find("target"))
        if texts.keys() - present.keys():
            frame = unit.find("seg-source")
        file, marks = self.file, _marked(frame)
        # A tool may have moved a sentence's outer code out of its mark. The draft has that code too.
        moved = [
            code
            for code in frame
            if code.tag != "mrk" and any(file.raw(code) in one for one in texts.values())
        ]
        edits = [Edit(code.start, file.end(code), "") for code in moved if code.find("mrk") is None]
        for key, mark in marks.items():
            kept = file.inner(present[key]) if key in present else ""
            edits.append(file.with_content(mark, texts.get(key, kept)))
        return file.spliced(edits, frame.start + len(file.start_tag(frame)), frame.closing)

    def _version_2_note(self, unit: Element, comment: str) -> Iterator[Edit]:
        file, notes = self.file, unit.find("notes")
        note = self._element(unit, "note", comment, ' category="phraseloom"')
        if (edits := self._note_edits(unit, comment)) or not comment:
            yield from edits
        elif notes is not None and len(notes):
            yield file.after(notes[-1], note)
        elif notes is not None:
            yield file.with_content(notes, note)
        else:
            first = next(child for child in unit if child.tag in ("originalData", "segment", "ignorable"))
            yield file.before(first, self._element(unit, "notes", note))

    def _version_2(self, unit: Element, entries: list[Entry]) -> Iterator[Edit]:
        file, is_final = self.file, self._is_final(entries[0])
        yield from () if is_final else self._version_2_note(unit, self._note(entries))
        for entry in entries:
            source, target = entry.place.source, entry.place.target
            text = _with_unique_ids(self.drafts[entry].texts[0])
            if not is_final:
                marks = {"state": "initial", "subState": text and "phraseloom:needs-review"}
                yield file.with_attributes(source.parent, marks)
            if target is None:
                space = ' xml:space="preserve"' if source.get("xml:space") == "preserve" else ""
                yield file.after(source, self._element(unit, "target", text, space))
            else:
                yield file.with_content(target, text)


load = Xliff
