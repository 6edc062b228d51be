"""Android's string resources: strings, plurals and arrays."""

import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from phraseloom.formats.base import Request
from phraseloom.formats.codes import Code, Coded
from phraseloom.formats.document import FUZZY, LOCKED, SIGNATURE, Edit
from phraseloom.formats.keyed import Changes, KeyedDocument, KeyedFile, Resource, keyed_units
from phraseloom.formats.markup import Element, walk
from phraseloom.formats.plurals import CATEGORIES
from phraseloom.formats.xmlfile import XmlFile, xml_text

_SPECIAL = re.compile(r'\\u[0-9a-fA-F]{4}|\\.|"|[ \t\r\n]+', re.DOTALL)
_ESCAPES = str.maketrans({"\\": "\\\\", "'": "\\'", '"': '\\"', "\n": "\\n", "\t": "\\t"})
_REFERENCE = re.compile(r"\s*[@?][\w.:]*/[\w.]+\s*|\s*@null\s*")
_NOTE = re.compile(rf"<!-- {SIGNATURE}[^<>]*-->\s*\Z")


def _pieces(element: Element, file: XmlFile) -> list[str | Code]:
    """The text as an app shows it: outside double quotes, white space collapses."""
    quoted = False

    def meaning(found: re.Match[str]) -> str:
        nonlocal quoted
        if found[0] == '"':
            quoted = not quoted
            return ""
        if found[0][0] != "\\":
            return found[0] if quoted else " "
        return (
            chr(int(found[0][2:], 16))
            if len(found[0]) == 6
            else {"n": "\n", "t": "\t"}.get(found[0][1], found[0][1])
        )

    parts = list(walk(element, opaque=lambda node: node.tag == "g" or not (node.text or len(node))))
    parts[0] = "text", parts[0][1].lstrip(" \t\r\n")
    parts[-1] = "text", parts[-1][1].rstrip(" \t\r\n")
    pieces: list[str | Code] = []
    for kind, item in parts:
        if kind == "text":
            pieces.append(
                _SPECIAL.sub(meaning, item).encode("utf-16", "surrogatepass").decode("utf-16", "replace")
            )
        elif kind == "code":  # <xliff:g> is not to be translated
            pieces.append(Code(file.raw(item), item.text if re.fullmatch(r"%\S+", item.text or "") else ""))
        else:
            start, end = file.tags(item)
            pair = str(item.start)
            pieces.append(Code(start, start, opens=pair) if kind == "open" else Code(end, end, closes=pair))
    return pieces


def _coded(element: Element, file: XmlFile) -> Coded:
    in_cdata = file.inner(element).lstrip().startswith("<![CDATA[")

    def escape(text: str) -> str:
        text = re.sub(r"(?<= ) ", r"\\u0020", text.translate(_ESCAPES))
        return (
            f"<![CDATA[{text.replace(']]>', ']]]]><![CDATA[>')}]]>" if in_cdata and text else xml_text(text)
        )

    return Coded(_pieces(element, file), escape)


def _guarded(content: str) -> str:
    """Spaces at the ends would be dropped, and `@` or `?` at the start would make a reference."""
    content = re.sub(r"\A(<!\[CDATA\[)?([@?])", r"\1\\\2", content)
    return re.sub(r"\A(<!\[CDATA\[)? | (?=(\]\]>)?\Z)", r"\1\\u0020", content)


def _slots(node: Element) -> dict[str, Element]:
    if node.tag == "string":
        return {"": node}
    return {item.get("quantity") or str(at): item for at, item in enumerate(node.findall("item"))}


class Resources(KeyedFile):
    def __init__(self, path: Path, request: Request) -> None:
        self.file, self.resources = XmlFile(path, request), {}
        node: Element
        for node in self.file.root:
            if node.tag not in ("string", "plurals", "string-array"):
                continue
            slots = {
                slot: item for slot, item in _slots(node).items() if not _REFERENCE.fullmatch(item.text or "")
            }
            texts = {slot: _coded(item, self.file) for slot, item in slots.items()}
            locked = "false" in (node.get("translatable"), self.file.root.get("translatable")) or not texts
            status = LOCKED if locked else FUZZY if self._start(node) < node.start else ""
            name = node.get("name", "")
            self.resources[node.tag, name, node.get("product")] = Resource(
                name, node.sourceline, node, texts, status
            )

    def _start(self, node: Element) -> int:
        """Where the resource starts, with the note on its draft."""
        before = self.file.text[max(node.start - 400, 0) : node.start]
        return node.start - len(note[0]) if (note := _NOTE.search(before)) else node.start

    def _filled(self, node: Element, texts: dict[str, str]) -> str:
        """The resource as written, with `texts` in its slots, and new slots where it lacks them."""
        file, slots = self.file, _slots(node)
        edits, added = [], ""
        for slot, text in texts.items():
            if slot in slots:
                edits.append(file.with_content(slots[slot], _guarded(text)))
                continue
            later = CATEGORIES[CATEGORIES.index(slot) :] if slot in CATEGORIES else ()
            item = (f'<item quantity="{slot}">' if later else "<item>") + _guarded(text) + "</item>"
            following = next((slots[form] for form in later if form in slots), None)
            if following is not None:
                edits.append(file.before(following, item))
            elif slots:
                edits.append(file.after(list(slots.values())[-1], item))
            else:
                added += item
        if added:
            edits.append(file.with_content(node, added))
        return file.spliced(edits, node.start, file.end(node))

    def _edits(self, changes: Changes, source: "Resources") -> Iterator[Edit]:
        file, added = self.file, []
        for key, change in changes.items():
            own = self.resources.get(key)
            holder = self if own and (change is None or _slots(own.place)) else source
            node = holder.resources[key].place
            indent = holder.file.indent(node.start)
            text = f"<!-- {change[1]} -->{indent}{holder._filled(node, change[0])}" if change else ""
            if own:
                start = self._start(own.place)
                yield Edit(start if change else start - len(file.indent(start)), file.end(own.place), text)
            else:
                added.append((indent or "\n    ") + text)
        # What is added may use the source's prefixes, such as xliff.
        prefixes = {
            k: v for k, v in source.file.root.items() if k.startswith("xmlns:") and not file.root.get(k)
        }
        prefixes = {key: value for key, value in prefixes.items() if f"{key[6:]}:" in "".join(added)}
        if added and file.start_tag(file.root).endswith("/>"):
            yield file.with_content(file.root, "".join(added) + "\n", prefixes)
        elif added:
            end = len(file.text[: file.root.closing].rstrip())
            yield file.with_attributes(file.root, prefixes)
            yield Edit(end, end, "".join(added))

    def changed(self, changes: Changes, source: "Resources") -> bytes:
        return self.file.saved(self._edits(changes, source))


read = partial(keyed_units, Resources)
load = partial(KeyedDocument, Resources)
