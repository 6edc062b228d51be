"""WMT's XML test sets, in which a document holds its source, its references and systems' outputs."""

from collections.abc import Iterator
from pathlib import Path

from phraseloom.formats.base import Request, Unit
from phraseloom.formats.xml.inline import segment_text
from phraseloom.formats.xml.tree import multilingual


def read(path: Path, request: Request) -> Iterator[Unit]:
    for _, sources, targets in multilingual(path, request, ["doc"], ["src", "ref"]):
        references = [{seg.get("id"): segment_text(seg) for seg in target.iter("seg")} for target in targets]
        for segment in sources[0].iter("seg"):
            if texts := tuple(filter(None, (reference.get(segment.get("id")) for reference in references))):
                yield Unit(segment_text(segment), texts, path, segment.sourceline)
            else:
                request.skipped["no translation"] += 1
