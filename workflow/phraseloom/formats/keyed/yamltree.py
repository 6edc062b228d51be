"""YAML through PyYAML's parser, with the place of each key and value in the text. Aliases stay aliases."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import yaml

from phraseloom.errors import UserError
from phraseloom.formats.document import TextFile
from phraseloom.formats.keyed.jsontree import MAX_DEPTH

_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_LINE_END = re.compile("\r\n|[\r\n\x85\u2028\u2029]")
_PROPERTIES = re.compile(r"(?:[&!]\S*(?:\s+|$))*")  # an anchor or a tag
_resolve = yaml.resolver.Resolver().resolve


@dataclass(eq=False)
class Node:
    start: int
    end: int
    text: str | None = None  # of a string. A number, a truth value, a Ruby symbol or an alias has none.
    members: dict[str, "Node"] | None = field(default=None, repr=False)
    items: list["Node"] | None = field(default=None, repr=False)
    is_empty: bool = False  # null
    is_flow: bool = False  # written in braces or brackets, or standing in such
    is_in_flow: bool = False
    # Of its key, if it has one:
    key: str = ""  # as written
    key_start: int = -1
    colon_end: int = -1
    line: int = 1
    column: int = 0
    starts_line: bool = False

    @property
    def is_scalar(self) -> bool:
        return self.members is None and self.items is None


class _Builder:
    def __init__(self, file: TextFile, events: Iterator[Any]) -> None:
        self.file, self.text, self.events = file, file.text, events
        self.lines = [0, *(found.end() for found in _LINE_END.finditer(file.text)), len(file.text)]

    def position(self, mark: Any) -> int:
        return int(min(self.lines[mark.line] + mark.column, len(self.text)))

    def scalar(self, event: Any, start: int, end: int) -> Node:
        if event.anchor or event.tag:
            start = _PROPERTIES.match(self.text, start, end).end()  # type: ignore[union-attr]
        if event.style in ("|", ">"):  # its span runs on to the next key
            keeps = "+" in self.text[start : start + 3]
            written = self.text[start:end].rstrip(" ")
            end = start + len(re.sub(r"\r?\n\Z", "", written) if keeps else written.rstrip())
        tag = event.tag or _resolve(yaml.ScalarNode, event.value, (not event.style, True))
        is_symbol = event.value.startswith(":") and not (event.style or event.tag)
        kind = tag.rpartition(":")[2]
        is_text = kind in ("str", "!") and not is_symbol
        start = (
            self.position(event.start_mark) if event.tag and kind == "null" else start
        )  # the tag must go too
        return Node(start, end, event.value if is_text else None, is_empty=kind == "null")

    def node(self, event: Any, depth: int = 0, is_in_flow: bool = False) -> Node:
        if depth > MAX_DEPTH:
            raise UserError(f"is nested more than {MAX_DEPTH} levels deep. Check the file.", self.file.path)
        start, end = self.position(event.start_mark), self.position(event.end_mark)
        node = self.scalar(event, start, end) if isinstance(event, yaml.ScalarEvent) else Node(start, end)
        node.is_in_flow, node.is_flow = is_in_flow, is_in_flow or bool(getattr(event, "flow_style", False))
        if not isinstance(event, yaml.CollectionStartEvent):
            return node
        node.start = end - 1 if event.flow_style else start
        node.members, node.items = ({}, None) if isinstance(event, yaml.MappingStartEvent) else (None, [])
        while not isinstance(inner := next(self.events), yaml.CollectionEndEvent):
            child = first = self.node(inner, depth + 1, node.is_flow)
            if node.members is not None:
                child = self.node(next(self.events), depth + 1, node.is_flow)
                child.key, child.key_start = (
                    self.text[first.start : first.end],
                    self.position(inner.start_mark),
                )
                child.colon_end = self.text.find(":", first.end) + 1
                child.line, child.column = inner.start_mark.line + 1, inner.start_mark.column
                child.starts_line = not self.text[child.key_start - child.column : child.key_start].strip()
                node.members[getattr(inner, "value", child.key)] = child
            elif node.items is not None:
                node.items.append(child)
            node.end = child.end
        node.end = self.position(inner.end_mark) if event.flow_style else node.end
        return node


def parse(file: TextFile) -> Node:
    """The one document of `file`. With none, an empty value."""
    events: Iterator[Any] = yaml.parse(file.text, _LOADER)
    builder, roots = _Builder(file, events), []
    event: Any
    try:
        for event in events:
            if isinstance(event, yaml.NodeEvent):
                roots.append(builder.node(event))
            if roots[1:] and not roots[1].is_empty:
                raise UserError(
                    "has a second YAML document. Join the two.", file.path, event.start_mark.line + 1
                )
    except yaml.YAMLError as error:
        mark, problem = getattr(error, "problem_mark", None), getattr(error, "problem", "a control character")
        message = f"this is not valid YAML ({problem}). Check the indentation and the quotes."
        raise UserError(message, file.path, mark and mark.line + 1) from None
    return roots[0] if roots else Node(len(file.text), len(file.text), is_empty=True)
