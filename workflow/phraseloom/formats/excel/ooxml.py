"""An Office package to edit in place: a zip file of parts, in which only what is edited changes."""

import io
import posixpath
import zipfile
from collections import defaultdict
from copy import copy
from itertools import count
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from phraseloom.formats.document import Edit
from phraseloom.formats.xml.file import XmlFile, xml_text
from phraseloom.formats.xml.tree import Element, parse

DECLARATION = '<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n'
RELATIONSHIPS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
_LINKS_TYPE = "application/vnd.openxmlformats-package.relationships+xml"
_NO_LINKS = '<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships"/>'


class PartType(NamedTuple):
    """A kind of part that can be added."""

    relationship: str
    content_type: str
    name: str  # with {} for a number
    blank: str  # what a new one holds


def spelt(text: str) -> str:
    """`text` as the content of an element of a `Part`."""
    return xml_text(text).encode(errors="replace").decode("latin-1")


class Part(XmlFile):
    """A part's tree and the edits to it. `text` has a character for each byte, as the parser counts them."""

    def __init__(self, data: bytes, path: Path) -> None:
        self.path, self.text, self.newline = path, data.decode("latin-1"), "\n"
        self.root: Element = parse(data.decode(), path)[0]
        self.edits: list[Edit] = []
        self.appended: dict[Element, list[str]] = defaultdict(list)  # the new last children of elements

    def element(self, tag: str, content: str | None = None, attributes: str = "") -> str:
        """A new element in the root's namespace."""
        name = self.prefix(self.root) + tag
        return f"<{name}{attributes}/>" if content is None else f"<{name}{attributes}>{content}</{name}>"

    def replace(self, node: Element, xml: str) -> None:
        self.edits.append(Edit(node.start, self.end(node), xml))

    def content(self) -> bytes:
        edits = list(self.edits)
        for node, children in self.appended.items():
            if self.start_tag(node).endswith("/>"):
                edits.append(self.with_content(node, "".join(children)))
            else:
                edits.append(Edit(node.closing, node.closing, "".join(children)))
        return self.spliced(edits).encode("latin-1")


def _links_name(owner: str) -> str:
    folder, name = posixpath.split(owner)
    return posixpath.join(folder, "_rels", f"{name}.rels")


class Package:
    def __init__(self, content: bytes, path: Path) -> None:
        self.path, self._original, self._archive = path, content, zipfile.ZipFile(io.BytesIO(content))
        self._names = {name.lower(): name for name in self._archive.namelist()}  # case does not count
        self._parts: dict[str, Part] = {}
        self._new_links: dict[str, list[dict[str, str]]] = defaultdict(list)
        self.written: dict[str, bytes] = {}  # parts that are new, or replaced as a whole

    def read(self, name: str) -> bytes:
        return self.written[name] if name in self.written else self._archive.read(name)

    def part(self, name: str) -> Part:
        if name not in self._parts:
            self._parts[name] = Part(self.read(name), self.path)
        return self._parts[name]

    def _links(self, owner: str) -> list[dict[str, str]]:
        """The attributes of each relationship of `owner`."""
        name = self._names.get(_links_name(owner).lower())
        return [*(link.attrib for link in (self.part(name).root if name else ())), *self._new_links[owner]]

    def related(self, owner: str, kind: str) -> dict[str, str]:
        """By id, the parts to which `owner` has a relationship whose type ends as `kind` does.

        The owner "" is the package itself.
        """
        targets = {
            link["Id"]: posixpath.join("/", posixpath.dirname(owner), unquote(link.get("Target", "")))
            for link in self._links(owner)
            if posixpath.basename(link.get("Type", "")) == posixpath.basename(kind)
        }
        names = {key: posixpath.normpath(target)[1:].lower() for key, target in targets.items()}
        return {key: self._names[name] for key, name in names.items() if name in self._names}

    def first(self, owner: str, kind: str) -> str | None:
        return next(iter(self.related(owner, kind).values()), None)

    @property
    def main(self) -> str:
        """The part from which the others hang: a workbook's list of sheets."""
        return self.first("", "officeDocument") or "xl/workbook.xml"

    def _create(self, name: str, content_type: str, text: str) -> None:
        self._names[name.lower()], self.written[name] = name, text.encode()
        types = self.part("[Content_Types].xml")
        declared = {
            (node.get("Extension") or node.get("PartName"), node.get("ContentType")) for node in types.root
        }
        if declared.isdisjoint((key, content_type) for key in (name.rpartition(".")[2], f"/{name}")):
            attributes = f' PartName="/{spelt(name)}" ContentType="{content_type}"'
            types.appended[types.root].append(types.element("Override", None, attributes))

    def add(self, owner: str, kind: PartType) -> tuple[str, str]:
        """Give `owner` a blank part. The id of the relationship, and the part's name."""
        name = next(name for name in map(kind.name.format, count(1)) if name.lower() not in self._names)
        self._create(name, kind.content_type, kind.blank)
        if _links_name(owner).lower() not in self._names:
            self._create(_links_name(owner), _LINKS_TYPE, DECLARATION + _NO_LINKS)
        links = self.part(self._names[_links_name(owner).lower()])
        taken = {link["Id"] for link in self._links(owner)}
        key = next(key for key in map("rId{}".format, count(1)) if key not in taken)
        target = posixpath.relpath(f"/{name}", f"/{posixpath.dirname(owner)}")
        self._new_links[owner].append(link := {"Id": key, "Type": kind.relationship, "Target": target})
        attributes = "".join(f' {attribute}="{value}"' for attribute, value in link.items())
        links.appended[links.root].append(links.element("Relationship", None, attributes))
        return key, name

    def ensure(self, owner: str, kind: PartType) -> str:
        """The name of `owner`'s part of this kind, which is added if there is none."""
        return self.first(owner, kind.relationship) or self.add(owner, kind)[1]

    def content(self) -> bytes:
        edited = {name: part.content() for name, part in self._parts.items() if part.edits or part.appended}
        if not (changed := self.written | edited):
            return self._original
        stream = io.BytesIO()
        with zipfile.ZipFile(stream, "w") as archive:
            archive.comment = self._archive.comment
            for member in self._archive.infolist():
                archive.writestr(
                    copy(member), changed.pop(member.filename, b"") or self._archive.read(member)
                )
            for name, data in changed.items():
                archive.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED)
        return stream.getvalue()
