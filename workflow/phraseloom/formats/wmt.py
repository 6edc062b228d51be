"""WMT's XML test sets, in which a document holds its source, its references and systems' outputs."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from phraseloom.formats.base import Request, Unit
from phraseloom.formats.markup import elements, segment_text


def read(files: Sequence[Path], request: Request) -> Iterator[Unit]:
    (path,) = files
    present: set[str] = set()
    found = False
    for document in elements(path, request, "doc"):
        versions = document.findall("src") + document.findall("ref")
        languages = [version.get("lang", "") for version in versions]
        present.update(languages)
        sources, targets = request.positions(languages)
        if not (sources and targets):
            request.skipped["one language missing"] += 1
            continue
        found = True
        references = [
            {seg.get("id"): segment_text(seg) for seg in versions[at].iter("seg")} for at in targets
        ]
        for segment in versions[sources[0]].iter("seg"):
            if texts := tuple(filter(None, (reference.get(segment.get("id")) for reference in references))):
                yield Unit(segment_text(segment), texts, path, segment.sourceline)
            else:
                request.skipped["no translation"] += 1
    if not found:
        raise request.no_pairs(path, present)
