"""TMX translation memories, of any version and any number of languages."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from pathlib import Path

from phraseloom.errors import UserError
from phraseloom.formats.base import Request, Unit
from phraseloom.formats.markup import Element, elements, segment_text


def read(files: Sequence[Path], request: Request) -> Iterator[Unit]:
    (path,) = files
    present: set[str] = set()
    found = lacking = 0
    without_seg: list[int] = []
    positions = lru_cache(maxsize=1024)(lambda languages: request.positions(list(languages)))
    for unit in elements(path, request, "tu"):
        variants = unit.findall("tuv")
        languages = tuple(variant.get("xml:lang") or variant.get("lang", "") for variant in variants)
        present.update(languages)
        sources, targets = positions(languages)
        if not (sources and targets):
            lacking += 1
            continue
        source, target = variants[sources[0]].find("seg"), variants[targets[0]].find("seg")
        if source is None or target is None:
            without_seg.append(unit.sourceline)
            continue
        found += 1
        numbers: dict[str, int] = {}
        texts = segment_text(source, None, numbers), segment_text(target, None, numbers)
        yield Unit(texts[0], texts[1:], path, unit.sourceline, _context(unit))
    if without_seg and not found:
        message = "the units have no <seg> element. Put the text of each <tuv> in one, or export it again."
        raise UserError(message, path, without_seg[0])
    if not found:
        raise request.no_pairs(path, present)
    request.skipped.update(
        {k: n for k, n in (("one language missing", lacking), ("no seg", len(without_seg))) if n}
    )


def _context(unit: Element) -> str:
    return next((prop.text or "" for prop in unit.findall("prop") if prop.get("type") == "x-context"), "")
