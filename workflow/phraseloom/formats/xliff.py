"""XLIFF 1.2 and 2."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from phraseloom.formats.base import Request, Unit
from phraseloom.formats.markup import Element, elements, segment_text


def read(files: Sequence[Path], request: Request) -> Iterator[Unit]:
    (path,) = files
    present: set[str] = set()
    found = False
    for unit in elements(path, request, "trans-unit", "unit"):
        languages = _languages(unit)
        present.update(languages)
        order = _order(languages, request)
        if order is None:
            request.skipped["one language missing"] += 1
            continue
        found = True
        for sides in _segments(unit):
            texts = [segment_text(side) for side in sides]
            if _inherited(unit, "translate") == "no":
                request.skipped["not to be translated"] += 1
            elif not texts[1].strip() or _is_stand_in(sides[1], texts):
                request.skipped["no translation"] += 1
            else:
                source, target = texts[::order]
                yield Unit(
                    source, (target,), path, unit.sourceline if sides[0] is None else sides[0].sourceline
                )
    if not found:
        raise request.no_pairs(path, present)


def _inherited(element: Element, *attributes: str) -> str:
    """The nearest value of one of `attributes`, on `element` or above it."""
    values = (node.get(attribute) for node in (element, *element.iterancestors()) for attribute in attributes)
    return next(filter(None, values), "")


def _languages(unit: Element) -> list[str]:
    target = unit.find("{*}target")
    own = "" if target is None else target.get("{http://www.w3.org/XML/1998/namespace}lang", "")
    return [
        _inherited(unit, "source-language", "srcLang"),
        _inherited(unit, "target-language", "trgLang") or own,
    ]


def _order(languages: list[str], request: Request) -> int | None:
    """1 if the file translates as wanted, -1 if the other way. A language not stated is taken to fit."""
    sources, targets = request.positions(languages)
    if (0 in sources or not languages[0]) and (1 in targets or not languages[1]):
        return 1
    if 0 in targets and (1 in sources or not languages[1]):
        return -1
    return None


def _is_stand_in(target: Element, texts: list[str]) -> bool:
    """Whether the target is only a copy of the source, waiting for a translator."""
    return texts[0] == texts[1] and target.get("state") in ("new", "needs-translation")


def _marked(element: Element | None) -> dict[str, Element]:
    marks = () if element is None else element.iter("{*}mrk")
    return {mark.get("mid"): mark for mark in marks if mark.get("mtype") == "seg"}


def _segments(unit: Element) -> list[tuple[Element | None, Element | None]]:
    """Source and target of each sentence: version 2's segments, 1.2's marks, or the whole unit."""
    sources, targets = _marked(unit.find("{*}seg-source")), _marked(unit.find("{*}target"))
    if sources and targets:
        return [(mark, targets.get(key)) for key, mark in sources.items()]
    return [(part.find("{*}source"), part.find("{*}target")) for part in unit.findall("{*}segment") or [unit]]
