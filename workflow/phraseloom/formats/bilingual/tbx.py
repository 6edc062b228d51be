"""TBX term bases, of 2008 (`termEntry`) and of 2019 (`conceptEntry`)."""

import re
from collections.abc import Iterator
from pathlib import Path

from phraseloom.formats.base import Request, Unit
from phraseloom.formats.xml.inline import segment_text
from phraseloom.formats.xml.tree import Element, multilingual

_STATUS = re.compile("status|authorization|usage$|forbidden", re.IGNORECASE)
_REJECTED = re.compile("deprecated|superseded|forbidden|not ?recommended|obsolete|rejected", re.IGNORECASE)


def read(path: Path, request: Request) -> Iterator[Unit]:
    """Each source term of a concept, with the preferred target term."""
    concepts = multilingual(path, request, ["termEntry", "conceptEntry"], ["langSet", "langSec"])
    for concept, *sides in concepts:
        sources, targets = ([term for section in side for term in _terms(section, request)] for side in sides)
        if sources and targets:
            yield from (Unit(source, (targets[0],), path, concept.sourceline) for source in sources)
        else:
            request.skipped["one language missing"] += 1


def _status(group: Element) -> str:
    notes = (node for node in group.iter() if _STATUS.search(node.get("type", node.tag)))
    return " ".join(note.get("type") if note.text == "true" else note.text or "" for note in notes)


def _terms(section: Element, request: Request) -> list[str]:
    """The terms of one language that may be used, preferred ones first."""
    terms = []
    for term in section.iter("term"):
        status = _status(term.parent)
        if _REJECTED.search(status):
            request.skipped["deprecated term"] += 1
        elif text := segment_text(term).strip():
            terms.append(("preferred" not in status.lower(), text))
    return [text for _, text in sorted(terms, key=lambda term: term[0])]
