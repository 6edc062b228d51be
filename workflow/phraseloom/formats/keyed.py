"""Formats that hold one language, as texts under keys. The source's file and the target's make the pairs."""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from phraseloom.formats.base import NoPairs, Request, Unit
from phraseloom.formats.codes import Coded
from phraseloom.formats.document import FUZZY, LOCKED, Document, Draft, Entry, entry_units
from phraseloom.formats.plurals import CATEGORIES, categories, source_for
from phraseloom.text.segment import Segment


@dataclass
class Resource:
    """What stands under one key. The slot of a text is "", a plural category or a position in a list."""

    name: str
    line: int
    place: Any
    texts: dict[str, Coded] = field(default_factory=dict)
    status: str = ""


# For each key, the texts to write by slot, as the format spells them, and the note. None: leave it out.
Changes = Mapping[Hashable, tuple[dict[str, str], str] | None]


class KeyedFile(ABC):
    resources: dict[Hashable, Resource]

    @abstractmethod
    def __init__(self, path: Path, request: Request) -> None: ...

    @abstractmethod
    def changed(self, changes: Changes, source: Any) -> bytes:
        """The file with `changes`. A key that it lacks is added as the `source` file has it."""


def _entries(source: KeyedFile, target: KeyedFile | None, language: str) -> Iterator[Entry]:
    for key, resource in source.resources.items():
        theirs = target.resources.get(key) if target else None
        coded, forms = dict(resource.texts), [""] * len(resource.texts)
        if "other" in coded:
            # The target's file starts as a copy of the source's, so none of its forms may stay behind.
            needed = {*categories(language), *(theirs.texts if theirs else coded)}
            forms = [form for form in CATEGORIES if form in needed]
            texts = {form: text.text for form, text in coded.items()}
            by_text = {text.text: text for text in coded.values()}
            coded = {form: by_text[source_for(form, texts, language)] for form in forms}
        yield Entry(
            [
                Segment(text.text, resource.name, form)
                for text, form in zip(coded.values(), forms, strict=True)
            ],
            [
                text.named(theirs.texts[slot]) if theirs and slot in theirs.texts else ""
                for slot, text in coded.items()
            ],
            resource.line,
            LOCKED if resource.status == LOCKED else FUZZY if theirs and theirs.status else "",
            (key, list(coded)),
            list(coded.values()),
        )


def keyed_units(kind: type[KeyedFile], files: Sequence[Path], request: Request) -> Iterator[Unit]:
    if len(files) < 2:
        message = f"holds one language. Give the folder with the {request.source} and {request.target} files."
        raise NoPairs(message, files[0])
    source, target = (kind(path, request) for path in files)
    return entry_units(_entries(source, target, request.target), files[0], request)


class KeyedDocument(Document):
    """The target's file: the one that there is, or else a copy of the source's."""

    def __init__(self, kind: type[KeyedFile], source: Path, request: Request, target: Path | None) -> None:
        self.source = kind(source, request)
        self.target = kind(target, request) if target else None
        super().__init__(_entries(self.source, self.target, request.target))

    def content(self) -> bytes:
        changes: dict[Hashable, tuple[dict[str, str], str] | None] = {}
        for entry in self.entries:
            key, slots = entry.place
            draft: Draft | None = self.drafts.get(entry)
            if draft:
                changes[key] = {slots[at]: text for at, text in draft.texts.items()}, draft.note
            elif not self.target and not entry.status and any(text.strip() for text, *_ in entry.segments):
                changes[key] = None
        return (self.target or self.source).changed(changes, self.source)
