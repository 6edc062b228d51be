"""TMX translation memories, of any version and any number of languages."""

from collections.abc import Iterator
from pathlib import Path

from phraseloom.errors import UserError
from phraseloom.formats.base import Request, Unit
from phraseloom.formats.xml.inline import segment_text
from phraseloom.formats.xml.tree import multilingual


def read(path: Path, request: Request) -> Iterator[Unit]:
    found, without_seg = False, []
    for unit, sources, targets in multilingual(path, request, ["tu"], ["tuv"]):
        source, target = sources[0].find("seg"), targets[0].find("seg")
        if source is None or target is None:
            request.skipped["no seg"] += 1
            without_seg.append(unit.sourceline)
            continue
        found, numbers = True, dict[str, int]()
        texts = segment_text(source, None, numbers), segment_text(target, None, numbers)
        context = (prop.text or "" for prop in unit.findall("prop") if prop.get("type") == "x-context")
        yield Unit(texts[0], texts[1:], path, unit.sourceline, next(context, ""))
    if not found:
        message = "the units have no <seg> element. Put the text of each <tuv> in one, or export it again."
        raise UserError(message, path, without_seg[0])
