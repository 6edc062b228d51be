"""Fluent's `.ftl` files. A message with variants is translated as one whole sentence for each."""

import re
from collections import defaultdict
from collections.abc import Collection, Hashable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from fluent.syntax import ast, parse
from fluent.syntax.serializer import serialize_expression, serialize_placeable, serialize_variant_key

from phraseloom.errors import UserError
from phraseloom.formats.base import Request
from phraseloom.formats.codes import Coded
from phraseloom.formats.document import FUZZY, Edit, TextFile
from phraseloom.formats.keyed.comments import appended, note_above, note_edits, whole_lines
from phraseloom.formats.keyed.document import Changes, KeyedFile, Resource, keyed_units
from phraseloom.formats.plurals import CATEGORIES, categories
from phraseloom.formats.settings import Syntax
from phraseloom.text.markup.icu import MOST_SENTENCES

Steps = tuple[str, ...]  # a message's id, its attribute or "", and the variants on the way
_NO_WORDS = re.compile(r"(?i).*accesskey|key(code)?|commandkey|style")  # attributes


@dataclass
class Choice:
    """A select expression. The text around it has been moved into each variant."""

    selector: str
    variants: dict[str, "Choice | str"]
    default: str

    @property
    def forms(self) -> dict[str, str]:
        """The variants that are plural forms. `[0]` stands apart, and `[other]` may be a gender's."""
        named = {key: text for key, text in self.variants.items() if not key.lstrip("-")[0].isdigit()}
        is_plural = all(key in CATEGORIES and isinstance(text, str) for key, text in named.items())
        return named if is_plural and "PLATFORM" not in self.selector else {}  # type: ignore[return-value]


def _hoisted(elements: Sequence[Any], room: Iterator[int]) -> Choice | str:
    for at, element in enumerate(elements):
        if isinstance(select := getattr(element, "expression", None), ast.SelectExpression):
            variants = {
                serialize_variant_key(one.key): _hoisted(
                    [*elements[:at], *one.value.elements, *elements[at + 1 :]], room
                )
                for one in select.variants
            }
            default = next(serialize_variant_key(one.key) for one in select.variants if one.default)
            return Choice(serialize_expression(select.selector), variants, default)
    next(room)
    return "".join(
        one.value if isinstance(one, ast.TextElement) else serialize_placeable(one) for one in elements
    )


def _parts(pattern: Choice | str, steps: Steps) -> Iterator[tuple[Steps, dict[str, str]]]:
    """The texts of each resource: a sentence, or the forms of a plural."""
    if isinstance(pattern, str):
        yield steps, {"": pattern}
        return
    if pattern.forms:
        yield steps, pattern.forms
    for key in (key for key in pattern.variants if key not in pattern.forms):
        yield from _parts(pattern.variants[key], (*steps, key))


def _with_texts(pattern: Choice | str, steps: Steps, changes: Changes) -> Choice | str:
    texts = change.texts if (change := changes.get(steps)) else {}
    if isinstance(pattern, str):
        return texts.get("", pattern)
    variants = {
        key: _with_texts(inner, (*steps, key), changes) for key, inner in pattern.variants.items()
    } | texts
    order = sorted(variants, key=lambda key: CATEGORIES.index(key) if key in pattern.forms | texts else -1)
    return Choice(pattern.selector, {key: variants[key] for key in order}, pattern.default)


def _spelt(pattern: Choice | str, indent: str) -> str:
    """What follows the `=` or the variant's key. `indent` is that of its further lines."""
    if isinstance(pattern, Choice):
        lines = (
            f"\n{indent}   {'*' if key == pattern.default else ' '}[{key}]{_spelt(inner, indent + ' ' * 8)}"
            for key, inner in pattern.variants.items()
        )
        return f"\n{indent}{{ {pattern.selector} ->{''.join(lines)}\n{indent}}}"
    if "\n" not in (text := pattern.strip(" \n").replace("\r", "")):
        return " " + (text or '{ "" }')
    text = re.sub(r"(?m)^( *)([\[*.])", r'\1{ "\2" }', text)  # these would start a variant or an attribute
    return "".join(f"\n{indent}{line}" if line.strip(" ") else "\n" for line in text.split("\n"))


class Fluent(KeyedFile):
    caveat = "Fluent has no mark that keeps a draft from shipping."
    syntax = Syntax.FLUENT

    def __init__(self, path: Path, request: Request) -> None:
        self.file, self.resources = TextFile(path, request), {}
        self.messages: dict[str, Any] = {}
        self.patterns: dict[
            str, dict[str, tuple[Choice | str, Any]]
        ] = {}  # by id and attribute, with the node
        text, line, counted = self.file.text, 1, 0
        try:
            body = parse(text).body
        except RecursionError:
            raise UserError("is nested too deeply. Check the file.", path) from None
        for entry in body:
            start = self._start(entry) if hasattr(entry, "id") else entry.span.start  # type: ignore[union-attr]
            line, counted = line + text.count("\n", counted, start), start
            if isinstance(entry, ast.Junk) and not re.fullmatch(r"[\w-]+ *=\s*", entry.content or ""):
                raise UserError(
                    f"this is not valid Fluent ({entry.annotations[0].message}). Mend it.", path, line
                )
            if isinstance(entry, ast.Message | ast.Term):
                self._add(entry, line)

    @staticmethod
    def _start(entry: Any) -> int:
        return int(entry.id.span.start - isinstance(entry, ast.Term))

    def _add(self, entry: Any, line: int) -> None:
        name = "-" * isinstance(entry, ast.Term) + entry.id.name
        values = ({"": entry.value} if entry.value else {}) | {
            one.id.name: one.value for one in entry.attributes
        }
        try:
            patterns = {
                key: (_hoisted(one.elements, iter(range(MOST_SENTENCES))), one) for key, one in values.items()
            }
        except StopIteration:
            message = f"has more than {MOST_SENTENCES} ways through its variants. Split the message."
            raise UserError(message, self.file.path, line) from None
        self.messages[name], self.patterns[name] = entry, patterns
        status = FUZZY if note_above(self.file.text, self._start(entry)) else ""
        parts = [part for key, (pattern, _) in patterns.items() for part in _parts(pattern, (name, key))]
        for steps, texts in parts:
            # A term is a brand's name, as a rule. It must be there, since a reference never falls back.
            syntax = Syntax.VERBATIM if name[0] == "-" or _NO_WORDS.fullmatch(steps[1]) else None
            coded = {slot: Coded([text], str) for slot, text in texts.items()}
            context, whole = ".".join(filter(None, steps)), (name,) if parts[1:] else None
            self.resources[steps] = Resource(context, line, None, coded, status, whole, syntax=syntax)

    def plural_forms(self, resource: Resource, language: str, is_translated: bool) -> Collection[str]:
        """A translator's variants are complete as they are, since one of them is the default."""
        return () if is_translated or resource.syntax else categories(language)

    def excludes(self, key: Any) -> bool:
        """Each language has its own variants, and its own attributes of a term."""
        return key[1] in self.patterns.get(key[0], ()) or (key[0][0] == "-" and key[0] in self.patterns)

    def flaw(self, text: str) -> str:
        junk = (one for one in parse(f"key ={_spelt(text, ' ' * 4)}\n").body if isinstance(one, ast.Junk))
        return next((f"This is not valid Fluent ({one.annotations[0].message})" for one in junk), "")

    def _pattern(self, name: str, attribute: str, changes: Changes) -> str:
        pattern = _with_texts(self.patterns[name][attribute][0], (name, attribute), changes)
        return _spelt(pattern, " " * (8 if attribute else 4))

    def _addition(self, name: str, attribute: str, changes: Changes) -> str:
        """A value or an attribute, for a message that lacks it."""
        return (f"\n    .{attribute} =" if attribute else "") + self._pattern(name, attribute, changes)

    def _edits(self, changes: Changes, source: "Fluent") -> Iterator[Edit]:
        text, added = self.file.text, []
        messages: dict[str, dict[str, list[Any]]] = defaultdict(lambda: defaultdict(list))
        for steps, change in changes.items():
            messages[steps[0]][steps[1]].append(change)  # type: ignore[index]
        for name, attributes in messages.items():
            made = [change for own in attributes.values() for change in own]
            note = next((change.note for change in made if change and change.note is not None), None)
            if not (entry := self.messages.get(name)):
                parts = (source._addition(name, key, changes) for key in attributes)
                added += [*[f"# {note}"] * bool(note), f"{name} ={''.join(parts)}"] if all(made) else []
                continue
            yield from note_edits(text, self._start(entry), note if all(made) else "")
            if not all(made):
                yield whole_lines(text, self._start(entry), entry.span.end)
                continue
            for key in (key for key, own in attributes.items() if any(change.texts for change in own)):
                if known := self.patterns[name].get(key):
                    start = text.rindex("=", 0, known[1].span.start) + 1
                    yield Edit(start, known[1].span.end, self._pattern(name, key, changes))
                else:
                    at = entry.span.end if key else text.index("=", entry.id.span.end) + 1
                    yield Edit(at, at, source._addition(name, key, changes))
        yield appended(text, added)

    def changed(self, changes: Changes, source: "Fluent", emptied: Collection[Hashable]) -> bytes:
        return self.file.encoded(self.file.spliced(self._edits(changes, source)))


read = keyed_units
load = Fluent.load
