"""What TMX, TBX and XLIFF share: the text of a segment with inline codes, to learn from or to translate."""

import html
import re
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from phraseloom.formats.codes import Code, Coded
from phraseloom.formats.xml.file import XmlFile, xml_text
from phraseloom.formats.xml.tree import Element

_OPENING, _CLOSING = ("bpt", "bx", "sc"), ("ept", "ex", "ec")
_FORMATTING = (*_OPENING, *_CLOSING, "it", "ut", "sm", "em")
_STANDALONE = ("ph", "x")
_PLACEHOLDER = re.compile(r"%\S{1,80}|[$#]?\{[^\\].{0,200}\}|\{\}|\$\S{1,80}")
_NATIVE_CODE = re.compile(r"<|\{?\\|\}$")
_NATIVE_BREAK = re.compile(
    r"</?(\w+:)?(br|p|div|li|[uo]l|t[dhr]|h[r\d]|img|tab|cr|lb|line-?break)\b|\\(par|line|tab|cell|[nrt])\b",
    re.I,
)
_BREAK_TYPES = ("lb", "pb", "cb", "image", "x-br", "x-tab", "xlf:lb", "xlf:pb")
_DELETED = re.compile(r"(.*[-:_])?del(eted?|etion)?")
_GAP = "\0"  # where a line break or an image stood


def _is_deleted(element: Element) -> bool:
    """Whether this is text that a reviewer struck out, as Trados and memoQ keep it."""
    kinds = (value for key, value in element.items() if key.endswith("type"))
    return element.tag in ("mrk", "del") and any(map(_DELETED.fullmatch, (element.tag, *kinds)))


def _is_code(element: Element) -> bool:
    return element.tag in (*_FORMATTING, *_STANDALONE, "cp")


def _is_untouchable(element: Element) -> bool:
    protected = element.get("mtype") == "protected" or element.get("translate") == "no"
    return _is_code(element) or protected or not (element.text or len(element))


def walk(element: Element, opaque: Callable[[Element], bool]) -> Iterator[tuple[str, Any]]:
    """The content in order: each "text", each opaque "code", and the "open" and "close" of other elements.

    It is a loop, because nesting may be deeper than recursion allows.
    """
    pending: list[tuple[str, Any]] = []

    def enter(node: Element) -> None:
        for child in reversed(node):
            pending.append(("text", child.tail or ""))
            if not _is_deleted(child):
                pending.append(("code" if opaque(child) else "open", child))
        pending.append(("text", node.text or ""))

    enter(element)
    while pending:
        kind, item = pending.pop()
        yield kind, item
        if kind == "open":
            pending.append(("close", item))
            enter(item)


def _native(code: Element, data: Mapping[str, str]) -> str:
    """What a code stands for in the original file."""
    text = code.text or data.get(code.get("dataRef", ""))
    if memoq := re.search(r'<mq:\w+ [^>]*?\bval="([^"]*)"', text or ""):
        return html.unescape(memoq[1])
    return text or code.get("equiv-text") or code.get("equiv") or code.get("disp") or ""


def _character(code: Element) -> str:
    number = code.get("hex", "")
    return chr(int(number, 16)) if re.fullmatch("0*[1-9a-fA-F][0-9a-fA-F]?", number) else _GAP


def _plain(code: Element, data: Mapping[str, str], numbers: dict[str, int]) -> str:
    if code.tag == "cp":
        return _character(code)
    if embedded := "".join(_GAP + "".join(sub.itertext()) + _GAP for sub in code if sub.tag == "sub"):
        return embedded
    native, kinds = _native(code, data), [code.get(key, "") for key in ("ctype", "type", "subType")]
    if _NATIVE_BREAK.search(native) or any(kind in _BREAK_TYPES for kind in kinds):
        return _GAP
    if code.tag in _FORMATTING or _NATIVE_CODE.match(native.strip()) or "fmt" in kinds:
        return ""
    if _PLACEHOLDER.fullmatch(native):
        return native
    if native and not any(map(str.isalnum, html.unescape(native))):
        return html.unescape(native).replace("\xad", "")
    # Both sides must give the same code the same number.
    key = code.get("x") or code.get("id") or native
    return f"<x{numbers.setdefault(key, len(numbers) + 1)}/>"


def segment_text(
    element: Element | None, data: Mapping[str, str] | None = None, numbers: dict[str, int] | None = None
) -> str:
    """A segment's words and placeholders, without the formatting codes around them.

    `data` is XLIFF 2's original data by id. `numbers` is shared by the two sides of a pair.
    """
    if element is None:
        return ""
    if len(element) == 0:
        return element.text or ""
    numbers = {} if numbers is None else numbers
    text = "".join(
        item if kind == "text" else _plain(item, data or {}, numbers) if kind == "code" else ""
        for kind, item in walk(element, _is_code)
    )
    text = re.sub(rf"(?<=[\w.,;:!?]){_GAP}+(?=\w)", " ", text)
    return re.sub("  +", " ", text.replace(_GAP, ""))


def _code(code: Element, file: XmlFile, data: Mapping[str, str]) -> Code:
    raw, native = file.raw(code), _native(code, data)
    pair = code.get("startRef") or code.get("rid") or code.get("id", "")
    if code.tag in _OPENING:
        return Code(raw, opens=f"code {pair}")
    if code.tag in _CLOSING:
        return Code(raw, closes=f"code {pair}")
    # Angular writes a pair of tags as two single codes.
    if angular := re.fullmatch(r"(START|CLOSE)_(.+?)(_\d+)?", code.get("id", "")):
        return Code(raw, opens=angular[2]) if angular[1] == "START" else Code(raw, closes=angular[2])
    return Code(raw, native if _PLACEHOLDER.fullmatch(native) else "")


def _starts_protection(start: Element, end: Element | None) -> bool:
    """Whether these are XLIFF 2's markers around words that are not to be translated."""
    is_pair = end is not None and start.tag == "sm" and start.parent is end.parent and start.start < end.start
    return is_pair and start.get("translate") == "no"


def coded_text(element: Element, file: XmlFile, data: Mapping[str, str]) -> Coded:
    """A segment with all its codes, to be translated."""
    pieces: list[str | Code] = []
    ends: dict[str | None, Any] = {node.get("startRef"): node for node in element if node.tag == "em"}
    protected_until = None
    for kind, item in walk(element, _is_untouchable):
        if protected_until is not None:
            protected_until = None if item is protected_until else protected_until
        elif kind == "code" and _starts_protection(item, ends.get(item.get("id"))):
            protected_until = ends[item.get("id")]
            pieces.append(Code(file.text[item.start : file.end(protected_until)]))
        elif kind == "text":
            pieces.append(item)
        elif kind == "code":
            pieces.append(_code(item, file, data))
        elif kind == "open":
            pieces.append(Code(file.tags(item)[0], opens=str(item.start)))
        else:
            pieces.append(Code(file.tags(item)[1], closes=str(item.start)))
    return Coded(pieces, xml_text)
