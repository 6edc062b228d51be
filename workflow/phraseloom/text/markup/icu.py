"""ICU messages with `plural` or `select`, as one whole sentence for each way through their branches."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from phraseloom.text.plurals import category, needed_categories, wide_forms
from phraseloom.text.segment import Segment

MOST_CHOICES, MOST_SENTENCES, LONGEST = 50, 200, 20_000  # of one message; the last in characters
COUNT = "{#}"  # stands for `#`

_find_choices = re.compile(r"\{\s*[\w.$-]+\s*,\s*(?:plural|selectordinal|select)\s*,").findall
_INTERPOLATION = re.compile(r"\{\{[^{}]{1,200}\}\}")
_LITERAL = re.compile(r"\{#(\d*)\}")


class Choice(NamedTuple):
    """An argument with branches. The text around it has been moved into each branch."""

    head: str  # such as "count, plural,"
    branches: dict[str, "Choice | Segment"]


class Unparsed(Exception):
    """The text looks like such a message, but is malformed or is past the limits above."""


def has_choices(text: str) -> bool:
    return "," in text and bool(_find_choices(text))


def _is_message(text: str) -> bool:
    if "," not in text or not (choices := _find_choices(text)):
        return False
    if len(choices) > MOST_CHOICES or len(text) > LONGEST:
        raise Unparsed
    return True


def parse_message(segment: Segment, language: str | None) -> Choice | None:
    """The message in `segment`, if it is one. Its plurals gain the branches that `language` needs."""
    if not _is_message(segment.text):
        return None
    message = _Hoister(segment, language).hoist(_parts(segment.text), None, segment.form)
    return message if isinstance(message, Choice) else None


def _parts(text: str) -> list[Any]:
    """The parser's tree. It sees Angular's `{{ name }}` as an ICU argument of the same length."""
    from pyicumessageformat import Parser

    for attempt in text, _INTERPOLATION.sub(lambda found: f"{{{'x' * (len(found[0]) - 2)}}}", text):
        with suppress(SyntaxError):
            return Parser({"include_indices": True}).parse(attempt)
    raise Unparsed


def outline(text: str) -> str | None:
    """All branches in a row, each choice under its `{name}`. None if `text` is no such message."""

    def flat(parts: Sequence[Any]) -> Iterator[str]:
        for part in parts:
            if isinstance(part, str):
                yield part
            elif "options" in part or part.get("hash"):
                yield f"{{{part['name']}}}"
                for branch in part.get("options", {}).values():
                    yield from flat(branch)
            else:
                yield text[part["start"] : part["end"]]

    return " ".join(flat(_parts(text))) if _is_message(text) else None


def _arguments(parts: Sequence[Any]) -> int:
    """How many there are. In Angular's XLIFF, each is an inline code."""
    return sum(len(re.findall(r"<x\d+/>", part)) if isinstance(part, str) else 1 for part in parts)


class _Hoister:
    def __init__(self, segment: Segment, language: str | None) -> None:
        self.segment, self.language, self.sentences = segment, language, 0

    def hoist(self, parts: Sequence[Any], plural: dict[str, Any] | None, form: str) -> Choice | Segment:
        """`plural` is the innermost one around `parts`, which is the one that `#` counts."""
        at = next((at for at, part in enumerate(parts) if isinstance(part, dict) and "options" in part), None)
        if at is None:
            self.sentences += 1
            if self.sentences > MOST_SENTENCES:
                raise Unparsed
            return Segment("".join(self._written(part, plural) for part in parts), self.segment.context, form)
        choice, branches = parts[at], {}
        counts = choice["type"] != "select"
        if counts and plural and plural.get("offset"):  # its `#` could not be written inside another plural
            raise Unparsed
        for selector, inner in self._branches(choice).items():
            whole = [*parts[:at], *inner, *parts[at + 1 :]]
            branches[selector] = self.hoist(
                whole, choice if counts else plural, self._form(choice, selector) or form
            )
        offset = f" offset:{choice['offset']}" if choice.get("offset") else ""
        return Choice(f"{choice['name']}, {choice['type']},{offset}", branches)

    def _branches(self, choice: dict[str, Any]) -> dict[str, list[Any]]:
        given = choice["options"]
        if choice["type"] == "select" or not self.language:
            return given
        needed = needed_categories(self.language, ordinal=choice["type"] == "selectordinal")
        added = {name: given["other"] for name in needed if name not in given}
        wide = wide_forms(self.language) if choice["type"] == "plural" else frozenset()
        if "=1" in given and "one" not in wide:
            added.pop("one", None)
        for number, name in enumerate(("zero", "one", "two")):  # "One page" must not also serve 21
            if name in wide and name in given and _arguments(given[name]) < _arguments(given["other"]):
                given = {f"={number + choice.get('offset', 0)}": given[name]} | given | {name: given["other"]}
        kept = {name: inner for name, inner in given.items() if name != "other"}
        return kept | added | {"other": given["other"]}

    def _form(self, choice: dict[str, Any], selector: str) -> str:
        if choice["type"] != "plural":
            return ""
        exact = selector[1:].isdecimal() and self.language
        return category(self.language or "", int(selector[1:8])) if exact else selector

    def _written(self, part: Any, plural: dict[str, Any] | None) -> str:
        if isinstance(part, str):  # characters that ICU reserves travel as placeholders
            return re.sub("[{}#]" if plural else "[{}]", lambda found: f"{{#{ord(found[0])}}}", part)
        if part.get("hash"):
            return COUNT if plural and plural["name"] == part["name"] else f"{{{part['name']}, number}}"
        return self.segment.text[part["start"] : part["end"]]


def sentences(message: Choice | Segment) -> Iterator[Segment]:
    if isinstance(message, Segment):
        yield message
    else:
        for branch in message.branches.values():
            yield from sentences(branch)


def escaped(text: str) -> str:
    """`text` with those apostrophes doubled that would open a quotation. FormatJS quotes tags too."""
    return re.sub(r"'(?=[{}<>'#|]|$)|(?<=['}])'", "''", text)


def write_message(message: Choice | Segment, texts: Iterator[str]) -> str:
    """`message` with the next of `texts` in place of each of its sentences."""
    if isinstance(message, Segment):
        text = escaped(next(texts))
        text = _LITERAL.sub(lambda found: f"\0{chr(int(found[1]))}\0" if found[1] else "#", text)
        return text.replace("\0\0", "").replace("\0", "'")
    branches = (f"{name} {{{write_message(branch, texts)}}}" for name, branch in message.branches.items())
    return f"{{{message.head} {' '.join(branches)}}}"


def branch_pairs(source: Segment, target: str) -> list[tuple[Segment, str]]:
    """The sentences of a message and of its translation, side by side; none if they are not such messages."""
    try:
        ours = parse_message(source, None)
        theirs = ours and parse_message(Segment(target), None)
    except Unparsed:
        return []
    return list(matching_sentences(ours, theirs)) if ours and theirs else []


def matching_sentences(source: Choice | Segment, target: Choice | Segment) -> Iterator[tuple[Segment, str]]:
    """Each of the target's sentences after the source's that it translates, which takes the target's form."""
    if isinstance(source, Segment) and isinstance(target, Segment):
        yield source._replace(form=target.form), target.text
    elif isinstance(source, Choice) and isinstance(target, Choice) and source.head == target.head:
        for name, branch in target.branches.items():
            yield from matching_sentences(source.branches.get(name) or source.branches["other"], branch)
