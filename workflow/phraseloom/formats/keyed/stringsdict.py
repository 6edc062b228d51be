"""Apple's `.stringsdict`: for each key a format, such as `%#@files@ left`, and the forms of each variable."""

from collections import defaultdict
from collections.abc import Collection, Hashable, Iterator
from pathlib import Path
from typing import Any

from phraseloom.formats.base import NoPairs, Request
from phraseloom.formats.codes import Coded
from phraseloom.formats.document import FUZZY, Edit
from phraseloom.formats.keyed.document import (
    Change,
    Changes,
    KeyedFile,
    Resource,
    keyed_units,
    usual_plural_forms,
)
from phraseloom.formats.plurals import CATEGORIES
from phraseloom.formats.settings import Syntax
from phraseloom.formats.xml.file import XmlFile, xml_text
from phraseloom.formats.xml.tree import Element

_FORMAT = "NSStringLocalizedFormatKey"
Steps = tuple[str, ...]  # the keys on the way to a text, or to a variable's forms


def _members(node: Element) -> dict[str, tuple[Any, Any]]:
    """The `key` element and the value of each member of a `dict`."""
    return {key.text or "": (key, value) for key, value in zip(node[::2], node[1::2], strict=False)}


class StringsDict(KeyedFile):
    caveat = "A .stringsdict file has no mark that keeps a draft from shipping."
    syntax = Syntax.APPLE

    def __init__(self, path: Path, request: Request) -> None:
        self.file, self.resources = XmlFile(path, request), {}
        root: Any = self.file.root.find("dict")
        if self.file.root.tag != "plist" or root is None:
            raise NoPairs("is no property list with a dictionary. Check the file.", path)
        self.root, self.messages, previous = root, _members(root), 0
        self._notes: dict[str, Any] = {}
        for name, (key, value) in self.messages.items():
            self._notes[name], previous = self.file.note_between(previous, key.start), value.closing
            parts = list(self._parts(value, (name,)))
            for steps, node, texts in parts:
                coded = {slot: Coded([one.text or ""], xml_text) for slot, one in texts.items()}
                status = FUZZY if self._notes[name] else ""
                context = ".".join(step for step in steps if step != _FORMAT)
                self.resources[steps] = Resource(
                    context, node.sourceline, node, coded, status, (name,) if parts[1:] else None
                )

    def _parts(self, node: Element, steps: Steps) -> Iterator[tuple[Steps, Element, dict[str, Element]]]:
        """The format, each variable, and each variant for a device or a width."""
        members = {key: value for key, (_, value) in _members(node).items()} if node.tag == "dict" else {}
        if node.tag == "string" and not steps[-1].startswith("NSStringFormat"):
            yield steps, node, {"": node}
        elif "NSStringFormatSpecTypeKey" in members and not members.keys().isdisjoint(CATEGORIES):
            yield steps, node, {form: value for form, value in members.items() if form in CATEGORIES}
        elif len(steps) < 10:
            for key, value in members.items():
                yield from self._parts(value, (*steps, key))

    def plural_forms(self, resource: Resource, language: str, is_translated: bool) -> Collection[str]:
        return usual_plural_forms(resource, language, is_translated)

    def excludes(self, key: Any) -> bool:
        """Each language names its own variables."""
        return key[0] in self.messages

    def _text_edits(self, key: Hashable, change: Change) -> Iterator[Edit]:
        file, node = self.file, self.resources[key].place
        members = _members(node) if node.tag == "dict" else {"": (node, node)}
        for form, text in change.texts.items():
            if form in members:
                yield file.with_content(members[form][1], text)
            else:
                later = (members[one][0] for one in CATEGORIES[CATEGORIES.index(form) :] if one in members)
                following = next(later, node[0])
                yield file.before(
                    following, f"<key>{form}</key>{file.indent(following.start)}<string>{text}</string>"
                )

    def _edits(self, changes: Changes, source: "StringsDict") -> Iterator[Edit]:
        file, added = self.file, ""
        messages: dict[str, dict[Hashable, Change | None]] = defaultdict(dict)
        for steps, change in changes.items():
            messages[steps[0]][steps] = change  # type: ignore[index]
        for name, parts in messages.items():
            holder = self if name in self.messages else source
            (key, value), made = holder.messages[name], {steps: one for steps, one in parts.items() if one}
            edits = [edit for steps, change in made.items() for edit in holder._text_edits(steps, change)]
            note = next((change.note for change in made.values() if change.note is not None), None)
            if holder is self and len(made) < len(parts):
                yield from file.note_edits(self._notes[name], key, "")
                yield Edit(key.start - len(file.indent(key.start)), file.end(value), "")
            elif holder is self:
                yield from (*edits, *file.note_edits(self._notes[name], key, note))
            elif len(made) == len(parts):
                indent = source.file.indent(key.start)
                added += indent + (f"<!-- {note} -->{indent}" if note else "")
                added += source.file.spliced(edits, key.start, source.file.end(value))
        yield from file.at_end(self.root, added)

    def changed(self, changes: Changes, source: "StringsDict", emptied: Collection[Hashable]) -> bytes:
        return self.file.saved(self._edits(changes, source))


read = keyed_units
load = StringsDict.load
