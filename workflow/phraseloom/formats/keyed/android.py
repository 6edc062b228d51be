"""Android's string resources: strings, plurals and arrays."""

import re
from collections.abc import Collection, Hashable, Iterable, Iterator
from pathlib import Path

from phraseloom.formats.base import Request
from phraseloom.formats.codes import Code, Coded
from phraseloom.formats.document import FUZZY, LOCKED, Edit
from phraseloom.formats.keyed.document import Changes, KeyedFile, Resource
from phraseloom.formats.plurals import CATEGORIES
from phraseloom.formats.settings import Syntax
from phraseloom.formats.xml.file import COMMENT, XmlFile, xml_text
from phraseloom.formats.xml.inline import walk
from phraseloom.formats.xml.tree import Element

_SPECIAL = re.compile(r'\\u[0-9a-fA-F]{4}|\\.|"|[ \t\r\n]+', re.DOTALL)
_ESCAPES = str.maketrans({"\\": "\\\\", "'": "\\'", '"': '\\"', "\n": "\\n", "\t": "\\t"})
_REFERENCE = re.compile(r"\s*[@?][\w.:]*/[\w.]+\s*|\s*@null\s*")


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
        if len(found[0]) == 6:
            return chr(int(found[0][2:], 16))
        return {"n": "\n", "t": "\t"}.get(found[0][1], found[0][1])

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


class AndroidStrings(KeyedFile):
    caveat = "Android has no mark that keeps a draft from shipping."

    def __init__(self, path: Path, request: Request) -> None:
        self.file, self.resources = XmlFile(path, request), {}
        self.lengths: dict[Hashable, dict[Hashable, int]] = {}
        self._lenders: dict[Hashable, AndroidStrings] = {}  # the file of each key that is another's
        self._notes: dict[Hashable, re.Match[str]] = {}  # the comment on each draft
        node: Element
        previous = self.file.root.start
        for node in self.file.root:
            note, previous = self.file.note_between(previous, node.start), node.closing
            if node.tag not in ("string", "plurals", "string-array"):
                continue
            key = node.tag, node.get("name", ""), node.get("product")
            if note:
                self._notes[key] = note
            self.resources[key] = self._resource(key, node)
            if node.tag == "string-array":
                self.resources[key].array, self.lengths[key] = key, {key: len(_slots(node))}

    def borrow(self, other: "AndroidStrings", keys: Iterable[Hashable]) -> None:
        for key in keys:
            self.resources[key], self._lenders[key] = other.resources[key], other
            if key in other.lengths:
                self.lengths[key] = other.lengths[key]

    def _resource(self, key: Hashable, node: Element) -> Resource:
        slots = _slots(node)
        references = {
            slot: item.text for slot, item in slots.items() if _REFERENCE.fullmatch(item.text or "")
        }
        texts = {slot: _coded(item, self.file) for slot, item in slots.items() if slot not in references}
        is_locked = "false" in (node.get("translatable"), self.file.root.get("translatable"))
        is_locked = is_locked or self.file.path.name.startswith("donottranslate")
        syntax = Syntax.PLAIN if node.get("formatted") == "false" else Syntax.PRINTF
        status = LOCKED if is_locked or (references and not texts) else FUZZY if key in self._notes else ""
        extras = {*references.values(), *map(str, node.items()), *COMMENT.findall(self.file.raw(node))}
        return Resource(
            node.get("name", ""),
            node.sourceline,
            node,
            texts,
            status,
            None,
            references,
            frozenset(extras),
            syntax,
        )

    def comments(self, key: Hashable) -> list[str]:
        lender = self._lenders.get(key)
        return lender.comments(key) if lender else super().comments(key)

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

    def _edits(
        self, changes: Changes, source: "AndroidStrings", emptied: Collection[Hashable]
    ) -> Iterator[Edit]:
        file, added = self.file, []
        for key, change in changes.items():
            own = self.resources.get(key)
            holder = (
                self if own and _slots(own.place) and key not in emptied else source._lenders.get(key, source)
            )
            node = holder.resources[key].place
            text = holder._filled(node, change.texts) if change else ""
            if own:
                yield from file.note_edits(self._notes.get(key), own.place, change.note if change else "")
                first = self._notes[key].start() if key in self._notes else own.place.start
                if not change:
                    yield Edit(first - len(file.indent(first)), first, "")
                yield Edit(own.place.start, file.end(own.place), text)
            elif change:
                indent = holder.file.indent(node.start)
                added.append(
                    (indent or "\n    ") + (f"<!-- {change.note} -->{indent}" if change.note else "") + text
                )
        if source is self:  # a new file: a copy of anything else would hide the original's later changes
            kept = {self.resources[key].place.start for key in changes}
            nodes: list[Element] = list(file.root)
            yield from (file.without(node) for node in nodes if node.start not in kept)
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

    def changed(self, changes: Changes, source: "AndroidStrings", emptied: Collection[Hashable]) -> bytes:
        return self.file.saved(self._edits(changes, source, emptied))
