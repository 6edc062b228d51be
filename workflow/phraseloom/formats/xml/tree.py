"""XML through expat: as a stream of units that survives a malformed one, or as one tree."""

import re
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from html.entities import html5
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element as _TreeElement
from xml.etree.ElementTree import TreeBuilder
from xml.parsers import expat

from phraseloom.errors import UserError
from phraseloom.formats.base import Request
from phraseloom.progress import log
from phraseloom.text.lines import read_chunks

Element = Any  # a `Node`, untyped so that what `find` returns needs no check for None

MAX_DEPTH = 256
_NAMED_UNITS = 10  # malformed units of a file whose lines are listed

# XML forbids control characters, but translation tools write them.
_CONTROL = re.compile(
    r"[\0-\x08\x0b\x0c\x0e-\x1f]|&#(?:x0*(?:[0-8bcef]|1[\da-f])|0*(?:[0-8]|1[124-9]|2\d|3[01]));", re.I
)


class Node(_TreeElement):
    """An element, named without its prefix, that knows where it stood."""

    __slots__ = ("closing", "parent", "sourceline", "start")
    parent: "Node | None"
    sourceline: int
    start: int  # bytes into the file; characters in an `XmlFile`
    closing: int  # where the end tag starts

    def iterancestors(self) -> Iterator["Node"]:
        node = self
        while node.parent is not None:
            node = node.parent
            yield node


def _without_controls(text: str) -> str:
    """`text` with a space of the same length for each control character."""

    def space(found: re.Match[str]) -> str:
        size = len(found[0])
        return " " if size == 1 else "&#9;" if size == 4 else f"&#{32:0{size - 3}};"

    return _CONTROL.sub(space, text)


class _Malformed(Exception):
    """Raised with the cause."""


class _TreeReader:
    """Builds the tree, and collects the elements with one of `names` as they end."""

    def __init__(self, path: Path, names: Iterable[str] = ()) -> None:
        self.path, self.names = path, frozenset(names)
        self.open: list[Node] = []
        self.open_names: list[str] = []
        self.done: deque[Node] = deque()
        self.root: Node | None = None
        self.unit: Node | None = None
        self.builder = TreeBuilder(Node)
        self.restart(b"", 0, 1)

    def restart(self, preamble: bytes, offset: int, line: int) -> None:
        """Go on from byte `offset`, on `line`, with a new parser that has been told only `preamble`."""
        parser = self.parser = expat.ParserCreate("utf-8")
        parser.buffer_text = True
        parser.Parse(preamble)
        self.shift, self.line_shift = offset - len(preamble), line - parser.CurrentLineNumber
        parser.StartElementHandler, parser.EndElementHandler = self._start, self._end
        parser.CharacterDataHandler = self.builder.data
        parser.SkippedEntityHandler = self._undeclared
        parser.ExternalEntityRefHandler = self._external

    @property
    def line(self) -> int:
        return self.parser.CurrentLineNumber + self.line_shift

    def error(self, cause: str) -> UserError:
        return UserError(
            f"cannot be read as XML ({cause}). Mend it or export it again; external entities and nesting "
            f"beyond {MAX_DEPTH} levels are refused.",
            self.path,
            self.line,
        )

    def feed(self, data: bytes, final: bool = False) -> None:
        try:
            self.parser.Parse(data, final)
        except expat.ExpatError as error:
            raise _Malformed(expat.ErrorString(error.code)) from None

    def _start(self, name: str, attributes: dict[str, str]) -> None:
        tag = name.rpartition(":")[2]
        if len(self.open) >= MAX_DEPTH:
            raise self.error("too deep")
        is_unit = tag in self.names
        if is_unit and self.unit is not None and self.unit.tag == tag:
            raise _Malformed("no end tag")
        node: Node = self.builder.start(tag, attributes)  # type: ignore[assignment]
        node.parent = self.open[-1] if self.open else None
        node.sourceline, node.start = self.line, self.parser.CurrentByteIndex + self.shift
        if self.root is None:
            self.root = node
        if is_unit and self.unit is None:
            self.unit = node
        self.open.append(node)
        self.open_names.append(name)

    def close_element(self) -> Node:
        self.open_names.pop()
        node = self.open.pop()
        self.builder.end(node.tag)
        return node

    def _end(self, name: str) -> None:
        node = self.close_element()
        node.closing = self.parser.CurrentByteIndex + self.shift
        if node is self.unit:
            self.done.append(node)
            self.unit = None
        if self.names and self.unit is None and node.parent is not None:
            del node.parent[-1]  # a stream keeps only what is open

    def _undeclared(self, name: str, is_parameter: bool) -> None:
        if f"{name};" not in html5:
            raise _Malformed("undefined entity")
        self.builder.data(html5[f"{name};"])

    def _external(self, *_: str | None) -> int:
        raise self.error("external entity")


def _blocks(path: Path, request: Request) -> Iterator[bytes]:
    """The file in UTF-8, in blocks that do not cut a character reference."""
    rest = ""
    for number, chunk in enumerate(read_chunks(path, request.settings.encoding)):
        text = rest + (chunk if number else _declaration_first(chunk))
        cut = text.find("&", max(len(text) - 12, 0))
        text, rest = (text, "") if cut < 0 else (text[:cut], text[cut:])
        yield _without_controls(text).encode()
    yield rest.encode()


def _declaration_first(text: str) -> str:
    return re.sub(r"\A(\s+)(<\?xml[^>]*>)", r"\2\1", text)


class _Stream:
    """Feeds a reader, keeping the bytes since the last unit so as to go on behind a malformed one."""

    def __init__(self, path: Path, request: Request, names: Iterable[str]) -> None:
        self.reader, self.blocks = _TreeReader(path, names), _blocks(path, request)
        self.held, self.offset = bytearray(), 0
        self.prologue: bytes | None = None  # what stands before the root: it may declare entities
        self.skipped: list[int] = []
        self.any_unit = rf"(?:\w+:)?(?:{'|'.join(self.reader.names)})"

    def units(self) -> Iterator[Node]:
        reader = self.reader
        for block in self.blocks:
            self.held += block
            fed = self.offset + len(self.held) - len(block)
            while fed < self.offset + len(self.held):
                piece = bytes(self.held[fed - self.offset : fed - self.offset + 8192])
                fed += len(piece)
                try:
                    reader.feed(piece)
                except _Malformed as cause:
                    fed = self._skip_unit(str(cause))
                while reader.done:
                    yield reader.done.popleft()
            if reader.root is not None:
                self._prologue()
                keep = reader.unit.start if reader.unit is not None else fed - (1 << 16)
                del self.held[: max(keep - self.offset, 0)]
                self.offset = max(keep, self.offset)
        try:
            reader.feed(b"", final=True)
        except _Malformed as cause:
            raise reader.error(str(cause)) from None
        yield from reader.done

    def _prologue(self) -> bytes:
        if self.prologue is None and self.reader.root is not None:
            self.prologue = bytes(self.held[: self.reader.root.start])
        return self.prologue or b""

    def _failed_unit(self) -> tuple[int, int] | None:
        """The offset and line of the unit that the parser failed in, which it takes out of the tree."""
        reader, unit = self.reader, self.reader.unit
        if unit is None:  # the fault may be in a unit's own tag
            start = self.held.rfind(b"<", 0, reader.parser.ErrorByteIndex + reader.shift - self.offset + 1)
            is_tag = start >= 0 and re.match(
                rf"</?{self.any_unit}[\s>]".encode(), self.held[start : start + 99]
            )
            return (self.offset + start, reader.line) if is_tag and reader.open else None
        if unit.parent is None or unit.start < self.offset:
            return None
        while reader.close_element() is not unit:
            pass
        del unit.parent[-1]
        reader.unit = None
        return unit.start, unit.sourceline

    def _skip_unit(self, cause: str) -> int:
        """Restart at the next unit, or at an end tag around the units; the offset of that place."""
        reader, failed = self.reader, self._failed_unit()
        if failed is None:
            raise reader.error(cause)
        around = "|".join(map(re.escape, reader.open_names))
        resume = re.compile(rf"<{self.any_unit}[\s>]|</(?:{around})\s*>".encode())
        start = searched = failed[0] - self.offset + 1
        while not (found := resume.search(self.held, searched)):
            searched = max(start, len(self.held) - 200)
            if (block := next(self.blocks, None)) is None:
                raise reader.error(cause)
            self.held += block
        self.skipped.append(failed[1])
        preamble = self._prologue() + "".join(f"<{name}>" for name in reader.open_names).encode()
        line = failed[1] + self.held.count(b"\n", start, found.start())
        reader.restart(preamble, self.offset + found.start(), line)
        return self.offset + found.start()


def parse(text: str, path: Path) -> tuple[Node, bytes]:
    """The root of a whole file, and the bytes to which its nodes' places refer."""
    reader, data = _TreeReader(path), _without_controls(_declaration_first(text)).encode()
    try:
        reader.feed(data, final=True)
    except _Malformed as cause:
        raise reader.error(str(cause)) from None
    assert reader.root is not None
    return reader.root, data


def stream(path: Path, request: Request, *names: str) -> Iterator[Node]:
    """Each element with one of `names`, complete and below its ancestors. A malformed one is counted."""
    units = _Stream(path, request, names)
    yield from units.units()
    if lines := units.skipped:
        request.skipped["malformed"] += len(lines)
        listed = ", ".join(f"line {line}" for line in lines[:_NAMED_UNITS])
        more = ", ..." if len(lines) > _NAMED_UNITS else ""
        log.warning("%s: skipped %d malformed unit(s), at %s%s.", path, len(lines), listed, more)


def multilingual(
    path: Path, request: Request, unit_tags: Sequence[str], version_tags: Sequence[str]
) -> Iterator[tuple[Element, list[Element], list[Element]]]:
    """Each unit that has both languages, with its versions in the source and those in the target.

    In TMX, for example, a unit is a `<tu>` and its versions are `<tuv xml:lang="...">`.
    """
    present, found = set[str](), False
    positions = lru_cache(maxsize=1024)(lambda languages: request.positions(list(languages)))
    for unit in stream(path, request, *unit_tags):
        versions = [version for tag in version_tags for version in unit.findall(tag)]
        languages = tuple(version.get("xml:lang") or version.get("lang", "") for version in versions)
        present.update(languages)
        sources, targets = positions(languages)
        if sources and targets:
            found = True
            yield unit, [versions[at] for at in sources], [versions[at] for at in targets]
        else:
            request.skipped["one language missing"] += 1
    if not found:
        raise request.no_pairs(path, present)
