"""Formats that hold one language, as texts under keys. The source's file and the target's make the pairs."""

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from phraseloom.formats.base import NoPairs, Request, Unit
from phraseloom.formats.codes import Coded
from phraseloom.formats.document import FUZZY, LOCKED, Document, Entry
from phraseloom.formats.keyed.comments import comments_above
from phraseloom.formats.plurals import CATEGORIES, categories, original_for, source_for
from phraseloom.formats.record import TextInFile, read_facts
from phraseloom.formats.registry import Kind, by_suffix
from phraseloom.formats.review import DRAFT, STALE, Review
from phraseloom.formats.settings import Syntax
from phraseloom.text.plurals import wide_forms
from phraseloom.text.segment import Segment


@dataclass
class Resource:
    """What stands under one key. `texts` has the slot "", or plural categories, or array positions."""

    name: str
    line: int
    place: Any
    texts: dict[str, Coded] = field(default_factory=dict)
    status: str = ""
    array: Hashable = None  # the outermost list that it is, or is in
    references: Collection[str] = ()  # slots that name another resource, and so have no text
    extras: frozenset[str] = frozenset()  # what else is written there: attributes, comments, references
    syntax: Syntax | None = None  # where it is not its file's
    may_be_blank: bool = False  # people write "" for a short word that their language lacks, such as "am"
    form: str = ""  # the plural category of a text that stands alone

    @property
    def is_plural(self) -> bool:
        return not self.texts.keys().isdisjoint(CATEGORIES)

    def key(self, slot: str) -> str:
        return f"{self.name}[{slot}]" if slot else self.name


class Change(NamedTuple):
    texts: dict[str, str]  # by slot, already escaped for the file
    note: str | None  # "" removes our note, and None leaves it as it is


Changes = Mapping[Hashable, Change | None]  # by key; None leaves the key out


PluralForms = Callable[[Resource, str, bool], Collection[str]]


class KeyedFile(ABC):
    file: Any  # a `TextFile`, or one of its kinds
    resources: dict[Hashable, Resource]
    lengths: Mapping[Hashable, Mapping[Hashable, int]] = {}  # for each `array`, of it and of lists inside it
    stated_language = ""
    caveat = ""
    syntax = Syntax.PLAIN

    @abstractmethod
    def __init__(self, path: Path, request: Request) -> None: ...

    @classmethod
    def load(cls, source: Path, request: Request, target: Path | None) -> "KeyedDocument":
        """The `load` of a keyed format."""
        return KeyedDocument(cls(source, request), cls(target, request) if target else None, request)

    def plural_forms(self, resource: Resource, language: str, is_translated: bool) -> Collection[str]:
        """The categories that a translation of the source's `resource` must have."""
        return categories(language)

    def excludes(self, key: Hashable) -> bool:
        """Whether the target's file lacks the source's `key` because it says the same in another shape."""
        return False

    @cached_property
    def _lines(self) -> list[str]:
        return self.file.text.split("\n")

    def comments(self, key: Hashable) -> list[str]:
        return comments_above(self._lines, self.resources[key].line)

    def flaw(self, text: str) -> str:
        return ""

    @abstractmethod
    def changed(self, changes: Changes, source: Any, emptied: Collection[Hashable]) -> bytes:
        """The file with `changes`. A key that it lacks, or an `emptied` list, is added as in the `source`."""


def _misaligned(source: KeyedFile, target: KeyedFile) -> set[Hashable]:
    return {
        array
        for array, lengths in target.lengths.items()
        if any(0 < size != source.lengths.get(array, {}).get(at, size) for at, size in lengths.items())
    }


def usual_plural_forms(_resource: Resource, language: str, is_translated: bool) -> Collection[str]:
    """`plural_forms` where a missing form falls back on "other": a person's text there beats our draft."""
    return [form for form in categories(language) if form in ("one", "other") or not is_translated]


def _is_left_blank(theirs: Resource, slot: str, source: str) -> bool:
    """A space is a translation, as of "at" into Japanese. So is nothing, of a sign such as a comma."""
    translation = theirs.texts[slot].text
    is_particle = theirs.may_be_blank and len(source) <= 3 and source.islower()
    return translation.isspace() or (not translation and (is_particle or not any(map(str.isalnum, source))))


def paired(
    key: Hashable,
    resource: Resource,
    theirs: Resource | None,
    language: str,
    forms: PluralForms,
    syntax: Syntax,
) -> Entry:
    """The source's `resource`, with the translations of `theirs`, which has its key in the target's file."""
    coded, written = dict(resource.texts), theirs.texts if theirs else {}
    is_translated, originals = any(one.text.strip() for one in written.values()), []
    differs = is_translated and theirs is not None and theirs.is_plural != resource.is_plural
    if is_plural := bool(coded) and (resource.is_plural or differs):
        # The target's file starts as a copy of the source's, so none of its forms may stay behind.
        needed = (
            {*written} if differs else {*forms(resource, language, is_translated), *(written or coded)} - {""}
        )
        texts = {form: text.text for form, text in coded.items()}
        by_text = {text.text: text for text in coded.values()}
        slots = [form for form in ("", *CATEGORIES) if form in needed]
        coded = {form: by_text[source_for(form, texts, language)] for form in slots}
        originals = [original_for(form, texts, wide_forms(language)) for form in slots]
    settled = set(theirs.references if theirs else ())
    settled.update(
        slot for slot in coded.keys() & written if theirs and _is_left_blank(theirs, slot, coded[slot].text)
    )
    coded = {slot: text for slot, text in coded.items() if slot not in settled}
    statuses = resource.status, theirs and theirs.status
    return Entry(
        segments=[
            Segment(one.text, resource.name, slot if is_plural else resource.form)
            for slot, one in coded.items()
        ],
        translations=[text.named(written[slot]) if slot in written else "" for slot, text in coded.items()],
        line=resource.line,
        status=LOCKED if LOCKED in statuses or not coded else FUZZY if statuses[1] else "",
        place=(key, list(coded)),
        coded=[by_text[text] for text in originals]
        if len(originals) == len(coded) > 0
        else list(coded.values()),
        keys=list(map(resource.key, coded)),
        group=None if theirs else resource.array,
        syntax=resource.syntax or syntax,
        originals=originals if len(originals) == len(coded) else (),
    )


class KeyedDocument(Document):
    """The target's file: the one that there is, or else a copy of the source's."""

    def __init__(self, source: KeyedFile, target: KeyedFile | None, request: Request) -> None:
        self.source, self.target = source, target
        self.caveat, self._language = source.caveat, request.target
        self.source_language = self.source.stated_language
        self.theirs = self.target.resources if self.target else {}
        super().__init__(self._entry(key, self.theirs.get(key)) for key in source.resources)
        self._misaligned = _misaligned(self.source, self.target) if self.target else set()
        self._emptied: set[Hashable] = set()
        self.adopted: dict[Entry, dict[int, str]] = defaultdict(dict)
        for entry in self.entries:
            entry.is_misaligned = self.source.resources[entry.place[0]].array in self._misaligned

    def _entry(self, key: Hashable, theirs: Resource | None) -> Entry:
        source = self.source
        entry = paired(key, source.resources[key], theirs, self._language, source.plural_forms, source.syntax)
        if self.target and key not in self.theirs and self.target.excludes(key):
            entry.status = LOCKED
        return entry

    @property
    def has_text(self) -> bool:
        return any(resource.status != LOCKED for resource in self.source.resources.values())

    def keys_without_entry(self) -> set[str]:
        keys = {resource.key(slot) for resource in self.theirs.values() for slot in resource.texts}
        return keys.difference(*(entry.keys for entry in self.entries))

    def comments(self, entry: Entry) -> list[str]:
        key, files = entry.place[0], filter(None, (self.source, self.target))
        return [comment for file in files if key in file.resources for comment in file.comments(key)]

    def sharing_mark(self, entry: Entry) -> list[Entry]:
        """A Fluent message has one comment for its value and all its attributes."""
        resources = self.source.resources
        if not (entry.is_marked and (whole := resources[entry.place[0]].array)):
            return []
        return [one for one in self.entries if one is not entry and resources[one.place[0]].array == whole]

    def flaw(self, text: str) -> str:
        return self.source.flaw(text)

    def _has_only_texts(self, key: Hashable) -> bool:
        """Whether the target's resource can go without loss, if its texts are ours."""
        ours = self.source.resources.get(key)
        return self.theirs[key].extras <= (ours.extras if ours else frozenset())

    def empty_misaligned(self, is_ours: Callable[[TextInFile], bool]) -> None:
        """Empty each array of the wrong length that holds only our drafts, to draft it again."""
        self._emptied = set(self._misaligned)
        for key, resource in self.theirs.items():
            if resource.array in self._emptied:
                texts = (
                    TextInFile(resource.key(slot), "", coded.text, resource.status == FUZZY)
                    for slot, coded in resource.texts.items()
                    if coded.text.strip()
                )
                if not (self._has_only_texts(key) and all(map(is_ours, texts))):
                    self._emptied.remove(resource.array)
        for at, entry in enumerate(self.entries):
            key = entry.place[0]
            if self.source.resources[key].array in self._emptied:
                self.entries[at] = self._entry(key, None)

    def withdraw(self, entry: Entry, positions: Iterable[int]) -> None:
        key = entry.place[0]
        is_item = self.source.resources[key].array not in (None, key)  # the others would change places
        if not is_item and self._has_only_texts(key):
            super().withdraw(entry, positions)

    def adopt(self, entry: Entry, at: int, other: "KeyedDocument") -> None:
        """Take the translation that `other`, a target of the same source, has in this place."""
        key, slots = entry.place
        coded = other.theirs[key].texts[slots[at]]
        self.adopted[entry][at] = coded.restore(coded.text)[0]

    def content(self) -> bytes:
        changes: dict[Hashable, Change | None] = {}
        for entry in self.entries:
            key, slots = entry.place
            draft, adopted = self.drafts.get(entry), self.adopted.get(entry, {})
            is_new = not self.target or self.source.resources[key].array in self._emptied
            if draft and not draft.is_empty:
                changes[key] = Change(
                    {slots[at]: text for at, text in (draft.texts | adopted).items()}, draft.note
                )
            elif adopted or entry in self.accepted:
                is_done = entry in self.accepted or len(adopted) == len(slots)
                changes[key] = Change(
                    {slots[at]: text for at, text in adopted.items()}, "" if is_done else None
                )
            elif draft or (is_new and not entry.status and any(text.strip() for text, *_ in entry.segments)):
                changes[key] = None
        return (self.target or self.source).changed(changes, self.source, self._emptied)


def keyed_units(source: Path, request: Request, target: Path | None = None) -> Iterator[Unit]:
    """The `read` of any keyed format: the finished translations in `target` of the texts in `source`."""
    format = by_suffix(source, Kind.KEYED)
    if not (format and target):
        message = f"holds one language. Give the folder with the {request.source} and {request.target} files."
        raise NoPairs(message, source)
    document = format.load(source, request, target)
    if facts := read_facts(source):  # the source's file was filled in too, and may hold drafts
        request_back = replace(request, source=request.target, target=request.source)
        back = Review(format.load(target, request_back, source), facts, request_back)
        held = {
            entry.place[0]: state
            for entry, verdicts in back.verdicts.items()
            for at in verdicts
            if (state := back.state(entry, at)) in (DRAFT, STALE)
        }
        for entry in document.entries:
            entry.status = held.get(entry.place[0], entry.status)
    return Review(document, read_facts(target), request).units(source, request)
