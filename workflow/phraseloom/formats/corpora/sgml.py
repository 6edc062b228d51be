"""WMT's SGML test sets. They are not XML: `&` and `<` stand in them unescaped."""

import re
from collections.abc import Iterator
from pathlib import Path
from xml.sax.saxutils import unescape

from phraseloom.errors import UserError
from phraseloom.formats.base import Request, Unit
from phraseloom.text.lines import read_chunks

_TAG = re.compile(r"<(doc|seg|refset|/seg)\b([^<>]*)>", re.IGNORECASE)
_ATTRIBUTE = re.compile(r"""(\w+)\s*=\s*(?:"([^"]*)"|'([^']*)'|(\S+))""")
_ENTITIES = {"&quot;": '"', "&apos;": "'"}

Segments = dict[tuple[str, str], tuple[str, int]]  # text and line, by document and segment


def read(source: Path, request: Request, *targets: Path) -> Iterator[Unit]:
    sources = _versions(source, request)[0]
    references = [(path, version) for path in targets for version in _versions(path, request)]
    for path, reference in references:
        for key in (*sources, *reference):
            if key not in sources or key not in reference:
                raise UserError(
                    f"segment {key[1]} of document '{key[0]}' is missing. The source and each reference "
                    "must have the same segments.",
                    path if key in sources else source,
                )
    for key, (text, line) in sources.items():
        yield Unit(text, tuple(reference[key][0] for _, reference in references), source, line)


def _versions(path: Path, request: Request) -> list[Segments]:
    """The file's segments, once for each translator in it."""
    text = "".join(read_chunks(path, request.settings.encoding))
    versions: list[Segments] = []
    document, line, position = "", 1, 0
    opened: tuple[str, int] | None = None  # the open segment's id and line
    for tag in _TAG.finditer(text):
        content = text[position : tag.start()]
        line, position = line + content.count("\n"), tag.end()
        attributes = {key.lower(): "".join(value) for key, *value in _ATTRIBUTE.findall(tag[2])}
        kind = tag[1].lower()
        if kind == "/seg" and opened:
            key = document, opened[0]
            if all(key in version for version in versions):
                versions.append({})
            next(v for v in versions if key not in v)[key] = unescape(content, _ENTITIES), opened[1]
            opened = None
        elif opened:
            break
        elif kind == "doc":
            document = attributes.get("docid", "")
        elif kind == "seg":
            opened = attributes.get("id", str(line)), line
    if opened:
        raise UserError("this <seg> is not closed. Add </seg>.", path, opened[1])
    if not versions:
        raise UserError("has no <seg> element, so it is not WMT SGML. Check the file.", path)
    return versions
