"""What TMX and XLIFF share: streaming XML safely, and the text of a segment with inline codes."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from lxml import etree

from phraseloom.errors import UserError
from phraseloom.formats.base import Request
from phraseloom.text.lines import read_chunks

Element = Any

# XML forbids control characters, but translation tools write them.
_CONTROL = re.compile(
    r"[\0-\x08\x0b\x0c\x0e-\x1f]|&#(?:x0*(?:[0-8bcef]|1[\da-f])|0*(?:[0-8]|1[124-9]|2\d|3[01]));", re.I
)
_FORMATTING = ("bpt", "ept", "it", "ut", "bx", "ex", "sc", "ec")
_STANDALONE = ("ph", "x")
_NATIVE_CODE = re.compile(r"\s*(<|\{?\\)")
_GAP = "\0"  # where a line break or an image stood


def name(element: Element) -> str:
    """The element's name without its namespace."""
    return element.tag.rpartition("}")[2] if isinstance(element.tag, str) else ""


def _blocks(path: Path, request: Request) -> Iterator[bytes]:
    """The file in UTF-8, in blocks that do not cut a character reference."""
    rest = ""
    for number, chunk in enumerate(read_chunks(path, request.settings.encoding)):
        text = rest + (chunk if number else chunk.lstrip())
        cut = text.find("&", max(len(text) - 12, 0))
        text, rest = (text, "") if cut < 0 else (text[:cut], text[cut:])
        yield _CONTROL.sub(" ", text).encode()
    yield rest.encode()


def elements(path: Path, request: Request, *names: str) -> Iterator[Element]:
    """Each element with one of `names`, complete and below its ancestors, and forgotten afterwards."""
    parser = etree.XMLPullParser(
        tag=[f"{{*}}{wanted}" for wanted in names],
        encoding="utf-8",
        resolve_entities="internal",
        load_dtd=False,
        no_network=True,
        remove_comments=True,
        remove_pis=True,
    )
    try:
        for block in _blocks(path, request):
            parser.feed(block)
            for _, element in parser.read_events():
                yield element
                element.clear()
                while element.getprevious() is not None:
                    del element.getparent()[0]
        parser.close()
    except etree.XMLSyntaxError as error:
        cause = re.split(r", (?:line|use|see|try) ", error.msg)[0].strip()
        raise UserError(
            f"cannot be read as XML ({cause}). Mend it or export it again; external entities and nesting "
            "beyond 256 levels are refused.",
            path,
            error.lineno or None,
        ) from None


def _inline(element: Element) -> str:
    kind = name(element)
    if kind == "cp":
        code = element.get("hex", "")
        return chr(int(code, 16)) if re.fullmatch("0*[1-9a-fA-F][0-9a-fA-F]?", code) else _GAP
    if kind not in _FORMATTING + _STANDALONE:
        return _content(element)
    embedded = "".join(_GAP + _content(child) + _GAP for child in element if name(child) == "sub")
    if kind in _FORMATTING or embedded:
        return embedded
    code = element.text or element.get("equiv-text") or element.get("equiv") or element.get("disp") or ""
    return code if code and not _NATIVE_CODE.match(code) else _GAP


def _content(element: Element) -> str:
    return (element.text or "") + "".join(_inline(child) + (child.tail or "") for child in element)


def segment_text(element: Element | None) -> str:
    """A segment's words and placeholders, without the formatting codes around them."""
    if element is None:
        return ""
    if len(element) == 0:
        return element.text or ""
    text = re.sub(rf"(?<=[\w.,;:!?]){_GAP}+(?=\w)", " ", _content(element))
    return re.sub("  +", " ", text.replace(_GAP, ""))
