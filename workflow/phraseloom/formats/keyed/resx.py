""".NET's `.resx` and `.resw` resources."""

from collections.abc import Collection, Hashable, Iterator
from pathlib import Path
from xml.sax.saxutils import quoteattr

from phraseloom.formats.base import Request
from phraseloom.formats.codes import Coded
from phraseloom.formats.document import FUZZY, LOCKED, SIGNATURE, Edit, with_note
from phraseloom.formats.keyed.document import Change, Changes, KeyedFile, Resource, keyed_units
from phraseloom.formats.settings import Syntax
from phraseloom.formats.xml.file import XmlFile, xml_text
from phraseloom.formats.xml.tree import Element

_NAMES = ("ImageKey", ".Mask")  # properties of a Windows Forms control that hold no text


def _is_text(node: Element) -> bool:
    is_string = node.get("type", "System.String").partition(",")[0] == "System.String" and not node.get(
        "mimetype"
    )
    name, comment = node.get("name", ""), node.findtext("comment", "")
    return is_string and not (name.startswith(">>") or name.endswith(_NAMES) or "{locked}" in comment.lower())


class Resx(KeyedFile):
    caveat = "A .resx file has no mark that keeps a draft from shipping."
    syntax = Syntax.DOTNET

    def __init__(self, path: Path, request: Request) -> None:
        self.file, self.resources = XmlFile(path, request), {}
        node: Element
        for node in self.file.root.findall("data"):
            is_draft = SIGNATURE in node.findtext("comment", "")
            texts = {"": Coded([node.findtext("value", (node.text or "").strip())], xml_text)}
            status = FUZZY if is_draft else "" if _is_text(node) else LOCKED
            comments = frozenset(filter(None, [with_note(node.findtext("comment", ""), "")]))
            name = node.get("name", "")
            self.resources[name] = Resource(name, node.sourceline, node, texts, status, extras=comments)

    def comments(self, key: Hashable) -> list[str]:
        return [self.resources[key].place.findtext("comment", "")]

    def _own_edits(self, node: Element, change: Change) -> Iterator[Edit]:
        file, value, comment = self.file, node.find("value"), node.find("comment")
        note = f"<comment>{change.note}</comment>" if change.note and comment is None else ""
        if comment is not None and change.note is not None:
            yield file.with_note(comment, change.note)
        if value is not None:
            yield from [file.with_content(value, change.texts[""])] if change.texts else ()
            yield from [file.after(value, note)] if note else ()
        elif change.texts and comment is not None:
            yield file.before(comment, f"<value>{change.texts['']}</value>")
        elif change.texts:
            yield file.with_content(node, f"<value>{change.texts['']}</value>{note}")

    def _edits(self, changes: Changes, source: "Resx") -> Iterator[Edit]:
        file, added = self.file, ""
        for key, change in changes.items():
            if own := self.resources.get(key):
                yield from self._own_edits(own.place, change) if change else [file.without(own.place)]
            elif change:
                outer = source.file.indent(source.resources[key].place.start)
                inner = outer + outer.lstrip("\r\n")
                added += f'{outer}<data name={quoteattr(str(key))} xml:space="preserve">'
                added += f"{inner}<value>{change.texts['']}</value>"
                added += (
                    f"{inner}<comment>{change.note}</comment>" if change.note else ""
                ) + f"{outer}</data>"
        if source is self:  # a new file: pictures, sizes and names come from the default one
            others = [*file.root.findall("metadata"), *file.root.findall("assembly")]
            others += (one.place for key, one in self.resources.items() if key not in changes)
            yield from map(file.without, others)
        yield from file.at_end(file.root, added)

    def changed(self, changes: Changes, source: "Resx", emptied: Collection[Hashable]) -> bytes:
        return self.file.saved(self._edits(changes, source))


read = keyed_units
load = Resx.load
