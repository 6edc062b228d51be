"""TMX translation memories, of any version and any number of languages."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from pathlib import Path

from phraseloom.formats.base import Request, Unit
from phraseloom.formats.markup import elements, segment_text

_XML_LANG = "{http://www.w3.org/XML/1998/namespace}lang"


def read(files: Sequence[Path], request: Request) -> Iterator[Unit]:
    (path,) = files
    present: set[str] = set()
    found = lacking = 0
    positions = lru_cache(maxsize=1024)(lambda languages: request.positions(list(languages)))
    for unit in elements(path, request, "tu"):
        variants = unit.findall("{*}tuv")
        languages = tuple(variant.get(_XML_LANG) or variant.get("lang", "") for variant in variants)
        present.update(languages)
        sources, targets = positions(languages)
        if sources and targets:
            found += 1
            source, target = (segment_text(variants[at[0]].find("{*}seg")) for at in (sources, targets))
            yield Unit(source, (target,), path, unit.sourceline)
        else:
            lacking += 1
    if not found:
        raise request.no_pairs(path, present)
    if lacking:
        request.skipped["one language missing"] += lacking
