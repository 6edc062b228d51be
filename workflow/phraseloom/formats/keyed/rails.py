"""YAML in one language, as Rails has it: nested keys under the language's code, lists, and plurals."""

import json
import re
from collections.abc import Collection, Hashable, Iterator
from pathlib import Path
from typing import Any

from phraseloom.formats.base import NoPairs, Request
from phraseloom.formats.codes import Coded
from phraseloom.formats.document import FUZZY, LOCKED, Edit, TextFile
from phraseloom.formats.keyed.comments import note_above, note_edits, whole_lines
from phraseloom.formats.keyed.document import Changes, KeyedFile, Resource, keyed_units, usual_plural_forms
from phraseloom.formats.keyed.yamltree import Node, parse
from phraseloom.formats.names import parse_name
from phraseloom.formats.plurals import CATEGORIES
from phraseloom.text.languages import closeness, is_language, standard_tag

Steps = tuple[str, ...]  # the keys on the way to a value
_UNPRINTABLE = re.compile("[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]")


def _quoted(text: str) -> str:
    """JSON's strings are YAML's too, if a few more characters are escaped."""
    return _UNPRINTABLE.sub(lambda found: f"\\u{ord(found[0]):04x}", json.dumps(text, ensure_ascii=False))


def _is_plural(node: Node) -> bool:
    members = node.members or {}
    are_forms = all(key in CATEGORIES and value.is_scalar for key, value in members.items())
    has_count = any("%{count}" in (value.text or "") for value in members.values())
    return are_forms and ("other" in members or has_count)


def _slots(node: Node) -> dict[str, Node]:
    """A plural's forms, a list's items, or the one value."""
    return node.members or {str(at): one for at, one in enumerate(node.items or ())} or {"": node}


class Locale(KeyedFile):
    caveat = "YAML has no mark that keeps a draft from shipping."

    def __init__(self, path: Path, request: Request) -> None:
        self.file, self.resources, self.language = TextFile(path, request), {}, request.target
        self.lengths: dict[Hashable, dict[Hashable, int]] = {}
        self.root = parse(self.file)
        if self.root.members is None and not self.root.is_empty:
            raise NoPairs("has no keys. Write lines such as `open: Open the door`.", path)
        (code, inner), *others = (self.root.members or {"": self.root}).items()
        is_nested = inner.members is not None or inner.is_empty
        known = request.source, request.target, parse_name(path, (request.source, request.target)).code
        is_code = bool(code) and (is_language(code) or any(closeness(one, code) for one in known))
        if is_code and is_nested and not others:
            self.root, self.stated_language = inner, code
        self._collect(self.root, ())

    def _collect(self, parent: Node, above: Steps) -> None:
        for key, node in (parent.members or {}).items():
            steps, status = (*above, key), FUZZY if note_above(self.file.text, node.key_start) else ""
            resource = Resource(".".join(steps), node.line, node, status=status, may_be_blank=True)
            if node.members is not None and not _is_plural(node):
                self._collect(node, steps)
                continue
            slots = _slots(node)
            texts = {slot: one for slot, one in slots.items() if one.text is not None}
            resource.texts = {slot: Coded([one.text or ""], _quoted) for slot, one in texts.items()}
            resource.references = slots.keys() - texts.keys()  # numbers, symbols such as :year, and aliases
            resource.extras = frozenset(
                re.findall(r"(?<=\s)#(?!\{).*", self._raw(node)) if len(slots) > 1 else ()
            )
            if node.items is not None:
                resource.array, self.lengths[steps] = steps, {steps: len(node.items)}
            if not (texts or node.is_empty) or not all(
                one.is_scalar for one in slots.values() if one is not node
            ):
                resource.status = LOCKED
            if node.is_empty or node.items == []:
                resource.references, resource.status = (), ""
            self.resources[steps] = resource

    def _raw(self, node: Node) -> str:
        return self.file.text[node.start : node.end]

    def _find(self, steps: Steps) -> tuple[Node, int]:
        """The deepest value on the way, and how many steps lead to it."""
        node = self.root
        for depth, step in enumerate(steps):
            if step not in (node.members or ()):
                return node, depth
            node = (node.members or {})[step]
        return node, len(steps)

    def plural_forms(self, resource: Resource, language: str, is_translated: bool) -> Collection[str]:
        return usual_plural_forms(resource, language, is_translated)

    def excludes(self, key: Any) -> bool:
        """The file has something else on the way there, or may have the key through a merge."""
        node, depth = self._find(key)
        return depth == len(key) or (not node.is_empty if node.members is None else "<<" in node.members)

    def _list(self, node: Node, texts: dict[str, str]) -> str:
        items = (texts.get(str(at)) or self._raw(item) or "~" for at, item in enumerate(node.items or ()))
        return f"[{', '.join(items)}]"

    def _block(self, new: dict[str, Any], indent: str, unit: str) -> str:
        """Each of `new` is a comment and a value as written, or a comment and more members."""
        lines = []
        for key, (note, value) in new.items():
            lines += [f"\n{indent}# {note}"] * bool(note)
            inner = self._block(value, indent + unit, unit) if isinstance(value, dict) else f" {value}"
            lines.append(f"\n{indent}{key}:{inner}")
        return "".join(lines)

    def _flow(self, new: dict[str, Any]) -> str:
        values = (f"{{{self._flow(one)}}}" if isinstance(one, dict) else one for _, one in new.values())
        return ", ".join(f"{key}: {value}" for key, value in zip(new, values, strict=True))

    def _addition(self, parent: Node, new: dict[str, Any]) -> Iterator[Edit]:
        text = self.file.text
        unit = found[1] if (found := re.search(r"(?m)^( +)[^\s#]", text)) else "  "
        if parent.is_flow and parent.members:
            yield Edit(parent.start + 1, parent.start + 1, self._flow(new) + ", ")
        elif parent.is_flow and (parent.members is None or not parent.starts_line):
            yield Edit(parent.start, parent.end, f" {{{self._flow(new)}}}")
        else:
            first = next(iter((parent.members or {}).values()), None)
            indent = " " * first.column if first else " " * parent.column + unit * (parent.key_start >= 0)
            if not first:  # `~` or `{}` gives way
                yield Edit(len(text[: parent.start].rstrip(" ")), parent.end, "")
            end = len(text) if parent.key_start < 0 and not first else parent.end
            end += len(re.compile(r"[^\r\n]*").match(text, end)[0])  # type: ignore[index]
            yield Edit(end, end, self._block(new, indent, unit))

    def _replacement(self, node: Node, written: str) -> Edit:
        return Edit(node.start, node.end, " " * (node.start == node.end) + written)

    def _edits(self, changes: Changes, source: "Locale", emptied: Collection[Hashable]) -> Iterator[Edit]:
        additions: dict[Node, dict[str, Any]] = {}
        for key, change in changes.items():
            steps: Any = key
            node, depth = self._find(steps)
            model: Node = source.resources[key].place
            if depth == len(steps) and node.starts_line:
                yield from note_edits(self.file.text, node.key_start, change.note if change else "")
            if not change:
                yield from [self._removal(node)] if depth == len(steps) else ()
            elif depth == len(steps) and model.items is not None and (key in emptied or not node.items):
                yield Edit(node.colon_end, node.end, " " + source._list(model, change.texts))
            elif depth == len(steps):
                slots = _slots(node)
                for slot, written in change.texts.items():
                    if slot in slots:
                        yield self._replacement(slots[slot], written)
                    else:
                        additions.setdefault(node, {})[slot] = "", written
            else:
                new = additions.setdefault(node, {})
                for end in range(depth + 1, len(steps)):
                    new = new.setdefault(source._find(steps[:end])[0].key, ("", {}))[1]
                forms = {form: ("", written) for form, written in change.texts.items()}
                value = source._list(model, change.texts) if model.items else change.texts.get("", forms)
                new[model.key] = change.note, value
        # Where two mappings end together, the inner one's new members come first.
        for parent in sorted(additions, key=lambda parent: -parent.key_start):
            yield from self._addition(parent, additions[parent])

    def _removal(self, node: Node) -> Edit:
        if node.starts_line and not node.is_in_flow:
            return whole_lines(self.file.text, node.key_start, node.end)
        comma = re.compile(r"\s*,\s*|").match(self.file.text, node.end)
        return Edit(node.key_start, comma.end() if comma else node.end, "")

    def changed(self, changes: Changes, source: "Locale", emptied: Collection[Hashable]) -> bytes:
        edits = list(self._edits(changes, source, emptied))
        code = standard_tag(self.language)
        code = _quoted(code) if code == "no" else code  # or YAML would read false
        if source is self and self.stated_language:
            edits.append(Edit(self.root.key_start, self.root.colon_end, f"{code}:"))
        elif source.stated_language and self.root.key_start < 0 and not self.root.members:
            # The file has only comments so far.
            edits = [
                edit._replace(text=edit.text and f"\n{code}:" + edit.text.replace("\n", "\n  "))
                for edit in edits
            ]
        return self.file.encoded(self.file.spliced(edits))


read = keyed_units
load = Locale.load
