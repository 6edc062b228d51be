"""TBX term bases, of 2008 (`termEntry`) and of 2019 (`conceptEntry`)."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from phraseloom.formats.base import Request, Unit
from phraseloom.formats.markup import Element, elements, segment_text

_REJECTED = re.compile("deprecated|superseded|forbidden|not ?recommended|obsolete|rejected", re.IGNORECASE)


def read(files: Sequence[Path], request: Request) -> Iterator[Unit]:
    """Each source term of a concept, with the preferred target term."""
    (path,) = files
    present: set[str] = set()
    found = False
    for concept in elements(path, request, "termEntry", "conceptEntry"):
        sections = [child for child in concept if child.tag in ("langSet", "langSec")]
        languages = [section.get("xml:lang") or section.get("lang", "") for section in sections]
        present.update(languages)
        sources, targets = (
            [term for at in positions for term in _terms(sections[at], request)]
            for positions in request.positions(languages)
        )
        if not (sources and targets):
            request.skipped["one language missing"] += 1
            continue
        found = True
        for source in sources:
            yield Unit(source, (targets[0],), path, concept.sourceline)
    if not found:
        raise request.no_pairs(path, present)


def _status(group: Element) -> str:
    notes = (
        node
        for node in group.iter()
        if re.search("(?i)status|authorization|usage$|forbidden", node.get("type", node.tag))
    )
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
