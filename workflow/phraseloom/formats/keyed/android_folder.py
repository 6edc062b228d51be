"""A `values` folder is one set of keys, however its files divide them."""

from collections.abc import Hashable, Iterator
from pathlib import Path

from phraseloom.formats.base import NoPairs, Request
from phraseloom.formats.keyed.android import AndroidStrings
from phraseloom.formats.keyed.document import KeyedDocument, keyed_units
from phraseloom.text.lines import read_bytes


def _beside(path: Path, request: Request) -> Iterator[AndroidStrings]:
    """The folder's other files that have strings."""
    for other in sorted(path.parent.glob("*.xml")) if path.parent.name.startswith("values") else ():
        content = read_bytes(other).replace(b"\0", b"") if other.name != path.name else b""
        if b"<string" in content or b"<plurals" in content:
            yield AndroidStrings(other, request)


def load(source: Path, request: Request, target: Path | None) -> KeyedDocument:
    """A translation belongs to the file that has it. A missing one goes where its source is."""
    ours, theirs = AndroidStrings(source, request), AndroidStrings(target, request) if target else None
    home, present = request.home or target, theirs.resources if theirs else {}
    if not (present or ours.resources):
        raise NoPairs("holds no text to translate. Check the file.", source)
    elsewhere: set[Hashable] = set()
    if home:
        elsewhere = {key for file in _beside(home, request) for key in file.resources} - present.keys()
        elsewhere |= ours.resources.keys() - present.keys() if home.name != source.name and theirs else set()
    ours.resources = {key: resource for key, resource in ours.resources.items() if key not in elsewhere}
    if strays := present.keys() - ours.resources.keys():
        for file in _beside(source, request):
            ours.borrow(file, [key for key in file.resources if key in strays])
    return KeyedDocument(ours, theirs, request)


read = keyed_units
