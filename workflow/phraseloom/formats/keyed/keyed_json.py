"""JSON in one language: flat or nested keys, i18next's plurals, Flutter's ARB, browsers' messages."""

import copy
import json
import re
from bisect import bisect
from collections import defaultdict
from collections.abc import Collection, Hashable, Iterable, Iterator
from pathlib import Path
from typing import Any

from phraseloom.errors import UserError
from phraseloom.formats.base import NoPairs, Request, Unit
from phraseloom.formats.codes import Coded
from phraseloom.formats.document import Edit, TextFile
from phraseloom.formats.keyed.document import Changes, KeyedDocument, KeyedFile, Resource, keyed_units
from phraseloom.formats.keyed.json_syntax import json_syntax
from phraseloom.formats.keyed.jsontree import Array, Object, String, parse, removals
from phraseloom.formats.plurals import CATEGORIES, categories, numbered_forms, original_for
from phraseloom.formats.tables import jsonl
from phraseloom.text.languages import standard_tag
from phraseloom.text.lines import peek_text
from phraseloom.text.plurals import needed_categories, wide_forms

Steps = tuple[str | int, ...]  # the way from the root to a value
_PLURAL_KEY = re.compile(rf"(|.+[_.])({'|'.join(CATEGORIES)})")
_RECORDS = re.compile(r"\s*(\[|\{.*\}\s*\n\s*\{)")
_DESCRIPTIONS = ("description", "meaning", "context", "comment", "developer_comment")
_ABOUT_A_MESSAGE = {*_DESCRIPTIONS, "placeholders", "id"}
_MESSAGE = ("message", "defaultMessage", "string")


def _members(value: Any) -> dict[Any, Any]:
    return dict(enumerate(value)) if isinstance(value, list) else value


def _message_key(members: dict[Any, Any]) -> str | None:
    """The key of the text, in an object such as `{"message": "Open", "description": "A button"}`."""
    return next((key for key in _MESSAGE if members.keys() - _ABOUT_A_MESSAGE == {key}), None)


def _strings(container: Any, steps: Steps = ()) -> Iterator[tuple[Steps, str, String]]:
    """Each text, with the steps that stand for its entry, and its plural category."""
    members = _members(container)
    message = _message_key(members) if steps else None
    is_message = isinstance(members.get(message), str)
    all_forms = all(key in CATEGORIES for key in members)
    for key, value in members.items():
        if str(key).startswith(("@", "$schema")) or (is_message and key != message):
            continue
        if isinstance(value, Object | Array):
            yield from _strings(value, (*steps, key))
        elif isinstance(value, String):
            stem, form = plural.groups() if (plural := _PLURAL_KEY.fullmatch(str(key))) else ("", "")
            is_plural = form and f"{stem}other" in members and (stem or all_forms)
            # "gender_other" alone is no plural.
            if is_plural and ("count" in value or sum(stem + one in members for one in CATEGORIES) > 1):
                yield (*steps, stem, "plural"), form, value
            else:
                yield (*steps, key), "", value


def _blank(value: Any) -> Any:
    """What to copy from the source for a key that the target lacks, before it is filled."""
    if isinstance(value, list):
        return list(map(_blank, value))
    if not isinstance(value, dict):
        return "" if isinstance(value, str) else value
    is_message = _message_key(value) is not None
    return {key: item if key in _ABOUT_A_MESSAGE else "" for key, item in value.items()} if is_message else {}


def _places(key: Any, forms: Iterable[str]) -> list[Steps]:
    """Where each of the `forms` of a resource stands."""
    return [(*key[:-2], key[-2] + form) if form else key for form in forms]


class Messages(KeyedFile):
    caveat = "JSON has no mark that keeps a draft from shipping."

    def __init__(self, path: Path, request: Request) -> None:
        self.file, self.resources, self.language = TextFile(path, request), {}, request.target
        self.root = parse(self.file)
        if not isinstance(self.root, Object):
            raise NoPairs('has no keys. Write an object such as {"open": "Open the door"}.', path)
        self.stated_language = str(self.root.get("@@locale", ""))
        self.lengths: dict[Hashable, dict[Hashable, int]] = defaultdict(dict)
        breaks = [found.start() for found in re.finditer("\n", self.file.text)]
        for steps, form, text in _strings(self.root):
            line = bisect(breaks, text.start) + 1
            if re.search(r"[\ud800-\udfff]", text):
                raise UserError("has half of a character, such as \\ud83d. Remove it.", path, line)
            name = ".".join(map(str, steps[:-1] if form else steps)).rstrip("._")
            arrays = [steps[:depth] for depth, step in enumerate(steps) if isinstance(step, int)]
            resource = Resource(name, line, None, array=next(iter(arrays), None))
            self.resources.setdefault(steps, resource).texts[form] = Coded([str(text)], str)
            for array in arrays:
                self.lengths[arrays[0]][array] = len(self._find(array)[0])
        self._escapes = self.file.text.isascii() and bool(re.search(r"\\u(?!00[0-7])", self.file.text))
        unit = re.search(r"\n([ \t]+)", self.file.text)
        self._unit = unit[1] if unit else "  " if len(self.root) == 0 else None

    def add_numbered_plurals(self) -> None:
        """For a source's `key` and `key_plural`, i18next's JSON v3 may want `key_0`, `key_1` and so on."""
        forms = numbered_forms(self.language)
        resources: dict[Any, Resource] = self.resources
        for (*above, last), plural in list(resources.items()) if len(forms) != 2 else ():
            stem = str(last).removesuffix("_plural")
            if stem != last and (singular := resources.get((*above, stem))) and not singular.array:
                texts = {"one": singular.texts[""].text, "other": plural.texts[""].text}
                for at, form in enumerate(forms):
                    text = Coded([original_for(form, texts, wide_forms(self.language))], str)
                    new = Resource(f"{singular.name}_{at}", singular.line, None, {"": text}, form=form)
                    resources.setdefault((*above, f"{stem}_{at}"), new)

    def excludes(self, key: Any) -> bool:
        """A plural that has its numbered forms needs no others."""
        return (*key[:-1], f"{str(key[-1]).removesuffix('_plural')}_0") in self.resources

    def plural_forms(self, resource: Resource, language: str, is_translated: bool) -> Collection[str]:
        is_ordinal = resource.name.endswith("_ordinal")
        return {*needed_categories(language, ordinal=True), "other"} if is_ordinal else categories(language)

    def comments(self, key: Any) -> list[str]:
        """ARB describes `open` under `@open`. The others describe a message beside its text."""
        holder = self._find(key[:-1])[0]
        if not isinstance(holder, Object):
            return []
        about = holder if key[-1] in _MESSAGE and _message_key(holder) else holder.get(f"@{key[-1]}")
        texts = map(about.get, _DESCRIPTIONS) if isinstance(about, Object) else ()
        return [text for text in texts if isinstance(text, str)]

    def _spelt(self, value: Any, indent: str = "") -> str:
        text = json.dumps(value, ensure_ascii=False, indent=self._unit if indent else None)
        if self._escapes or not self.file.holds(text):
            text = json.dumps(value, indent=self._unit if indent else None)
        return text.replace("\n", indent)

    def _find(self, steps: Steps) -> tuple[Any, int]:
        """The deepest value on the way, and how many steps lead to it."""
        value = self.root
        for depth, step in enumerate(steps):
            fits = isinstance(value, list) and isinstance(step, int) and step < len(value)
            if not fits and not (isinstance(value, dict) and step in value):
                return value, depth
            value = value[step]
        return value, len(steps)

    def _edited(self, edits: Iterable[Edit]) -> "Messages":
        other = copy.copy(self)
        other.file = copy.copy(self.file)
        other.file.text = self.file.spliced(edits)
        other.root = parse(other.file)
        return other

    def _removals(self, keys: Iterable[Hashable]) -> Iterator[Edit]:
        """A list goes whole, and so does a message with its description, or an object that is left empty."""
        gone: dict[Steps, set[Any]] = defaultdict(set)  # by the steps to the object
        for key in keys:
            resource: Any = self.resources[key]
            for steps in [resource.array] if resource.array else _places(key, resource.texts):
                for depth in reversed(range(len(steps))):
                    gone[steps[:depth]].add(steps[depth])
                    members = self._find(steps[:depth])[0]
                    is_message = _message_key(members) == steps[depth]
                    if not is_message and len(gone[steps[:depth]]) < len(members):
                        break
        for steps, members in gone.items():
            if not any(step in gone.get(steps[:depth], ()) for depth, step in enumerate(steps)):
                yield from removals(self.file.text, self._find(steps)[0], members)

    def changed(self, changes: Changes, source: "Messages", emptied: Collection[Hashable]) -> bytes:
        left_out = [key for key, change in changes.items() if change is None and key in self.resources]
        left_out = [
            key for key in left_out if not self.resources[key].form
        ]  # a numbered form is not written yet
        refilled: set[Any] = {*emptied} - {self.resources[key].array for key in left_out}
        arrays = (self._find(steps)[0] for steps in refilled)
        edits = [*self._removals(left_out), *(Edit(array.start, array.end, "[]") for array in arrays)]
        locale = self._find(("@@locale",))[0]
        if source is self and isinstance(locale, String):
            edits.append(Edit(locale.start, locale.end, json.dumps(standard_tag(self.language, "_"))))
        return (self._edited(edits) if edits else self)._with_texts(changes, source)

    def _with_texts(self, changes: Changes, source: "Messages") -> bytes:
        edits = []
        additions: dict[int, tuple[Any, dict[Any, Any]]] = {}  # by where the container starts
        for key, change in changes.items():
            texts = change.texts if change else {}
            for steps, text in zip(_places(key, texts), texts.values(), strict=True):
                value, depth = self._find(steps)
                if isinstance(value, String) and depth == len(steps):
                    edits.append(Edit(value.start, value.end, self._spelt(text)))
                elif depth < len(steps) and isinstance(
                    value, Array if isinstance(steps[depth], int) else Object
                ):
                    new = additions.setdefault(value.start, (value, {}))[1]
                    if isinstance(value, Array):
                        items = source._find(steps[:depth])[0]
                        new |= {at: _blank(items[at]) for at in range(len(value) + len(new), len(items))}
                    for end in range(depth + 1, len(steps)):
                        if isinstance(new, dict) and steps[end - 1] not in new:
                            new[steps[end - 1]] = _blank(source._find(steps[:end])[0])
                        new = new[steps[end - 1]]
                    new[steps[-1]] = text
                else:
                    name = source.resources[key].name
                    raise UserError(f"'{name}' is not shaped as in the source. Remove it.", self.file.path)
        edits += [edit for container, new in additions.values() for edit in self._additions(container, new)]
        return self.file.encoded(self.file.spliced(edits))

    def _additions(self, container: Object | Array, new: dict[Any, Any]) -> Iterator[Edit]:
        """New members go last, but a plural form goes before its "other"."""
        text = self.file.text
        line_start = text.rfind("\n", max(container.start - 500, 0), container.start) + 1
        line = text[line_start : container.start][:500]
        outer = "\n" + line[: len(line) - len(line.lstrip())]
        first = re.compile(r"\s*").match(text, container.start + 1)[0]  # type: ignore[index]
        indent = "\n" + first.rpartition("\n")[2] if "\n" in first else ""
        if not container:
            indent = outer + self._unit if self._unit else ""
        members = []
        for key, value in new.items():
            member = self._spelt(value, indent)
            member = member if isinstance(container, Array) else f"{self._spelt(key)}: {member}"
            plural = _PLURAL_KEY.fullmatch(str(key))
            other_key, at = f"{plural[1]}other" if plural else None, -1
            if isinstance(other := _members(container).get(other_key), String):
                at = text.rfind(self._spelt(other_key), container.start, other.start)
            if at >= 0:
                yield Edit(at, at, f"{member},{indent or ' '}")
            else:
                members.append(member)
        joined = f",{indent or ' '}".join(members)
        if members and container:
            end = container.start + len(text[container.start : container.end - 1].rstrip())
            yield Edit(end, end, f",{indent or ' '}{joined}")
        elif members:
            yield Edit(container.start + 1, container.end - 1, indent + joined + (indent and outer))


def read(source: Path, request: Request, target: Path | None = None) -> Iterator[Unit]:
    """Files that are named like a pair may each be a list of records after all."""
    if _RECORDS.match(peek_text(source, request.settings.encoding)):
        return jsonl.read(target or source, request)
    return keyed_units(source, request, target)


def load(source: Path, request: Request, target: Path | None) -> KeyedDocument:
    ours = Messages(source, request)
    texts = (text.text for resource in ours.resources.values() for text in resource.texts.values())
    ours.syntax = json_syntax(source, texts, '"defaultMessage"' in ours.file.text)
    ours.add_numbered_plurals()
    return KeyedDocument(ours, Messages(target, request) if target else None, request)
