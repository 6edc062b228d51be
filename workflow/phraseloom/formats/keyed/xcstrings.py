"""Xcode's string catalogue, `.xcstrings`: JSON that holds every language under each key."""

import copy
import json
import re
from bisect import bisect
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from phraseloom.formats.base import NoPairs, Request, Unit
from phraseloom.formats.codes import Coded
from phraseloom.formats.document import FUZZY, LOCKED, OBSOLETE, Document, Edit, Entry, TextFile
from phraseloom.formats.keyed.document import Resource, paired, usual_plural_forms
from phraseloom.formats.keyed.jsontree import Object, members, parse, removals
from phraseloom.formats.record import read_facts
from phraseloom.formats.review import Review
from phraseloom.formats.settings import Syntax
from phraseloom.text.languages import closest, standard_tag

Steps = tuple[str, ...]  # within one language's part of a string: its variations and substitutions
_UNIT, _PLURAL = "stringUnit", ("variations", "plural")
_UNFINISHED = ("needs_review", "stale")


def _at(value: Any, *steps: str) -> dict[str, Any]:
    """The object that `steps` lead to, or an empty one."""
    for step in steps:
        value = value.get(step) if isinstance(value, dict) else None
    return value if isinstance(value, dict) else {}


def _parts(node: dict[str, Any], steps: Steps = ()) -> Iterator[tuple[Steps, dict[str, dict[str, Any]]]]:
    """The string units of each resource: one, or one for each plural form."""
    if units := {form: unit for form, inner in _at(node, *_PLURAL).items() if (unit := _at(inner, _UNIT))}:
        yield steps, units
    elif _at(node, _UNIT):
        yield steps, {"": node[_UNIT]}
    for way in ("variations", "device"), ("substitutions",):
        for key in _at(node, *way):
            yield from _parts(_at(node, *way, key), (*steps, *way, key))


def _resources(key: str, localization: dict[str, Any], line: int, is_target: bool) -> dict[Steps, Resource]:
    found = {}
    for steps, units in _parts(localization):
        name = ".".join(
            [key, *(step for step in steps if step not in ("variations", "device", "substitutions"))]
        )
        values = {
            slot: "" if is_target and one.get("state") == "new" else one.get("value")
            for slot, one in units.items()
        }
        texts = {slot: Coded([str(value or "")], str) for slot, value in values.items()}
        is_unfinished = is_target and any(
            units[slot].get("state") in _UNFINISHED for slot in units if values[slot]
        )
        blank = [slot for slot, one in units.items() if one.get("state") == "translated" and not values[slot]]
        found[steps] = Resource(name, line, None, texts, FUZZY if is_unfinished else "", key, blank)
    return found


def _root(file: TextFile) -> Object:
    root = parse(file)
    if not (isinstance(root, Object) and isinstance(root.get("strings"), Object)):
        raise NoPairs('is no string catalogue, since it has no "strings". Check the file.', file.path)
    return root


def _languages(root: Object) -> set[str]:
    return {code for string in root["strings"].values() for code in _at(string, "localizations")}


def stated_languages(path: Path, request: Request) -> set[str]:
    return _languages(_root(TextFile(path, request)))


class StringCatalog(Document):
    is_labelled = True
    caveat = "Xcode ships a string that needs review like any other."

    def __init__(self, path: Path, request: Request) -> None:
        self.file = TextFile(path, request)
        root = _root(self.file)
        self.strings, original = root["strings"], str(root.get("sourceLanguage", request.source))
        codes = sorted({original, *_languages(root)})
        if not (sources := closest(request.source, request.target, codes)):
            raise request.no_pairs(path, codes)
        targets = request.positions(codes)[1]
        self.source, self.target = (
            codes[sources[0]],
            codes[targets[0]] if targets else standard_tag(request.target),
        )
        self._original, self._language = original, request.target
        self._colon = found[0] if (found := re.search(r'(?<="strings") ?: ?', self.file.text)) else ": "
        self._unit = found[1] if (found := re.search(r"\n([ \t]+)", self.file.text)) else None
        self._breaks = [found.start() for found in re.finditer("\n", self.file.text)]
        super().__init__(
            entry for key, string in self.strings.items() for entry in self._entries(key, string)
        )

    def _localization(self, key: str, language: str) -> dict[str, Any]:
        """A string that the source language does not spell out is its own key."""
        found = _at(self.strings, key, "localizations", language)
        is_key = language == self._original and not next(_parts(found), None)
        return {_UNIT: {"state": "translated", "value": key}} if is_key else found

    def _entries(self, key: str, string: Any) -> Iterator[Entry]:
        if not isinstance(string, Object):
            return
        line = bisect(self._breaks, string.start) + 1
        ours = _resources(key, self._localization(key, self.source), line, self.source != self._original)
        theirs = _resources(key, self._localization(key, self.target), line, self.target != self._original)
        if not any(text.text or one.references for one in theirs.values() for text in one.texts.values()):
            theirs = {}
        for steps, resource in ours.items():
            if theirs and steps not in theirs:  # each language has its own variations and substitutions
                continue
            entry = paired(
                (key, steps), resource, theirs.get(steps), self._language, usual_plural_forms, Syntax.APPLE
            )
            is_stale = string.get("extractionState") == "stale"
            if is_stale or resource.status or string.get("shouldTranslate") is False:
                entry.status = OBSOLETE if is_stale else LOCKED
            yield entry

    def _filled(self, key: str, entries: list[Entry]) -> dict[str, Any]:
        """The target's part of a string. A new one has the shape of the source's."""
        language = self.source if entries[0].group is not None else self.target
        localization = copy.deepcopy(self._localization(key, language))
        for entry in entries:
            (_, steps), slots = entry.place
            node, draft = _at(localization, *steps), self.drafts.get(entry)
            for at, slot in enumerate(slots):
                holder = _at(node, *_PLURAL).setdefault(slot, {}) if slot else node
                if draft and at in draft.texts:
                    holder[_UNIT] = {
                        "state": "needs_review" if draft.texts[at] else "new",
                        "value": draft.texts[at],
                    }
                if (not draft or draft.is_final) and _UNIT in holder:
                    holder[_UNIT]["state"] = "translated"
        values = (unit.get("value") for _, units in _parts(localization) for unit in units.values())
        return localization if any(values) else {}

    def _spelt(self, value: Any, indent: str) -> str:
        """As Xcode writes it, if the file is written so."""
        separators = ("," if self._unit else ", ", self._colon)
        text = json.dumps(value, ensure_ascii=False, indent=self._unit, separators=separators, sort_keys=True)
        return text.replace("\n", indent)

    def _insertion(self, holder: Object, key: str, value: Any) -> Edit:
        """A new member, in the order of the keys."""
        text = self.file.text
        outer = "\n" + re.sub(r"\S.*", "", text[text.rfind("\n", 0, holder.start) + 1 : holder.start][:500])
        whole = self._spelt({key: value}, outer)
        if not holder:
            return Edit(holder.start, holder.end, whole)
        member, places = whole[1:-1].rstrip(), list(members(text, holder))
        if earlier := [end for name, _, end in places if name < key]:
            return Edit(earlier[-1], earlier[-1], f",{member}")
        return Edit(holder.start + 1, holder.start + 1, f"{member},")

    def _edits(self, key: str, entries: list[Entry]) -> Iterator[Edit]:
        string, new = self.strings[key], self._filled(key, entries)
        holder = string.get("localizations")
        if not isinstance(holder, Object):
            yield from [self._insertion(string, "localizations", {self.target: new})] if new else ()
        elif self.target not in holder:
            yield from [self._insertion(holder, self.target, new)] if new else ()
        elif new:
            start, end = next(
                place[1:] for place in members(self.file.text, holder) if place[0] == self.target
            )
            indent = self.file.indent(start).lstrip("\r")
            yield Edit(start, end, f"{json.dumps(self.target)}{self._colon}{self._spelt(new, indent)}")
        else:
            yield from removals(self.file.text, holder, [self.target])

    def comments(self, entry: Entry) -> list[str]:
        return [str(self.strings[entry.place[0][0]].get("comment", ""))]

    def content(self) -> bytes:
        changed: dict[str, list[Entry]] = defaultdict(list)
        for entry in (*self.drafts, *self.accepted):
            changed[entry.place[0][0]].append(entry)
        edits = [edit for key, entries in changed.items() for edit in self._edits(key, entries)]
        return self.file.encoded(self.file.spliced(edits))


def read(path: Path, request: Request) -> Iterator[Unit]:
    return Review(StringCatalog(path, request), read_facts(path), request).units(path, request)


load = StringCatalog
