"""An XML file to edit in place, so that its quoting, spacing and comments stay as they were."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from xml.sax.saxutils import escape, quoteattr

from phraseloom.errors import UserError
from phraseloom.formats.base import Request
from phraseloom.formats.document import SIGNATURE, Edit, TextFile, with_note
from phraseloom.formats.xml.tree import Node, parse

COMMENT = re.compile(r"<!--(.*?)-->\s*", re.DOTALL)
_TAG = re.compile(r"""<([^\s/>]+)(?:[^>"']++|"[^"]*+"|'[^']*+')*+>""")


def xml_text(text: str) -> str:
    """`text` as the content of an element."""
    return escape(re.sub(r"[\0-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]", " ", text), {"\r": "&#13;"})


class XmlFile(TextFile):
    """A whole file's tree, and edits that leave the rest of its text alone."""

    def __init__(self, path: Path, request: Request) -> None:
        super().__init__(path, request)
        self.root, data = parse(self.text, path)
        nodes: list[Node] = list(self.root.iter())  # type: ignore[arg-type]
        characters, last = {0: 0}, 0
        for offset in sorted({offset for node in nodes for offset in (node.start, node.closing)}):
            characters[offset], last = characters[last] + len(data[last:offset].decode()), offset
        for node in nodes:
            node.start, node.closing = characters[node.start], characters[node.closing]

    def _tag(self, node: Node) -> re.Match[str]:
        if found := _TAG.match(self.text, node.start):
            return found
        raise UserError("an entity here holds elements. Write them out.", self.path, node.sourceline)

    def start_tag(self, node: Node, attributes: dict[str, str] | None = None) -> str:
        """The node's start tag as written, with `attributes` set. An empty value removes one."""
        tag = self._tag(node)[0]
        for name, value in (attributes or {}).items():
            present = re.finditer(r"""(\s+([^\s=]+)\s*=\s*)("[^"]*"|'[^']*')""", tag)
            if old := next((found for found in present if found[2] == name), None):
                quoted = old[3][0] + escape(value) + old[3][0]
                tag = tag[: old.start()] + (old[1] + quoted if value else "") + tag[old.end() :]
            elif value:
                cut = len(tag.rstrip("/> \t\r\n"))
                tag = f"{tag[:cut]} {name}={quoteattr(value)}{tag[cut:]}"
        return tag

    def prefix(self, node: Node) -> str:
        return self._tag(node)[1].removesuffix(node.tag)

    def end(self, node: Node) -> int:
        tag = self._tag(node)
        return tag.end() if tag[0].endswith("/>") else self.text.index(">", node.closing) + 1

    def raw(self, node: Node) -> str:
        return self.text[node.start : self.end(node)]

    def inner(self, node: Node) -> str:
        return self.text[self._tag(node).end() : node.closing]

    def tags(self, node: Node, attributes: dict[str, str] | None = None) -> tuple[str, str]:
        """The start tag and the end tag, also of an element written as `<a/>`."""
        start = self.start_tag(node, attributes)
        return start[:-2].rstrip() + ">" if start.endswith("/>") else start, f"</{self._tag(node)[1]}>"

    def with_attributes(self, node: Node, attributes: dict[str, str]) -> Edit:
        return Edit(node.start, self._tag(node).end(), self.start_tag(node, attributes))

    def with_content(self, node: Node, content: str, attributes: dict[str, str] | None = None) -> Edit:
        return Edit(node.start, self.end(node), content.join(self.tags(node, attributes)))

    def without(self, node: Node) -> Edit:
        return Edit(node.start - len(self.indent(node.start)), self.end(node), "")

    def with_note(self, comment: Node, note: str, holder: Node | None = None) -> Edit:
        """Put `note` in place of our earlier one. A comment left empty is removed, or its `holder` is."""
        if text := with_note(self.inner(comment), note):
            return self.with_content(comment, text)
        return self.without(comment if holder is None else holder)

    def after(self, node: Node, xml: str) -> Edit:
        return Edit(self.end(node), self.end(node), self.indent(node.start) + xml)

    def before(self, node: Node, xml: str) -> Edit:
        return Edit(node.start, node.start, xml + self.indent(node.start))

    def at_end(self, parent: Node, xml: str) -> Iterator[Edit]:
        """The edit, if any, that makes `xml` the last of what `parent` holds."""
        if xml and self.start_tag(parent).endswith("/>"):
            yield self.with_content(parent, xml + (self.indent(parent.start) or "\n"))
        elif xml:
            end = len(self.text[: parent.closing].rstrip())
            yield Edit(end, end, xml)

    def note_between(self, start: int, end: int) -> re.Match[str] | None:
        """The last XML comment there that has our note. Group 1 is its text."""
        notes = [comment for comment in COMMENT.finditer(self.text, start, end) if SIGNATURE in comment[1]]
        return notes[-1] if notes else None

    def note_edits(self, old: re.Match[str] | None, node: Node, note: str | None) -> Iterator[Edit]:
        """Put `note` in a comment before `node`, or in its `old` one. "" removes ours, and None leaves it."""
        if old and note is not None:
            text = with_note(old[1].strip(), note, " ")
            yield Edit(*old.span(1), f" {text} ") if text else Edit(*old.span(), "")
        elif note:
            yield self.before(node, f"<!-- {note} -->")

    def saved(self, edits: Iterable[Edit]) -> bytes:
        return self.encoded(self.spliced(edits), "xmlcharrefreplace")
