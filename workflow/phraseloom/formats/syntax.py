"""Message syntaxes: what a platform reads in a string at run time, and how words are written around that.

A format names each entry's syntax. A `Message` then gives the translator a plain line, in which whatever
the translator's own patterns would misread has a mask, and writes the translation as the platform needs it.
"""

import re
from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple

import regex

from phraseloom.formats.settings import Syntax
from phraseloom.text.markup import icu
from phraseloom.text.markup.scan import Scan
from phraseloom.text.placeholders import nested

Span = tuple[int, int]

_CONVERSION = (
    r"%(?:\d+\$|\([^()]*\))?(?:#@\w+@|[-+#0,']*(?:\d+|\*)?(?:\.(?:\d+|\*))?(?:hh|ll|[hlLqjzt])?[A-Za-z@])"
)
_UNNUMBERED = re.compile(rf"%%|%arg\b|((?!%\d+\$){_CONVERSION})")
_QUOTED = r"''(*SKIP)(*FAIL)|'[{}%s](?:[^']|'')*+'"  # a doubled apostrophe opens no quotation
_VUE_LINK = r"@(?:\.\w+)?:"


def _unchanged(_source: str, text: str) -> str:
    return text


class _Rules(NamedTuple):
    opaque: str = "(?!)"  # what the platform interprets
    escapes: Mapping[str, str] = {}
    read: Callable[[str], str] = str  # from the source, once it is masked
    write: Callable[[str, str], str] = _unchanged  # from that source and its translation, still masked
    finish: Callable[[str, str], str] = _unchanged  # from the same two, unmasked


def _undoubled(text: str) -> str:
    return text.replace("''", "'")


def _for_java(source: str, text: str) -> str:
    """A choice's text is parsed twice, and would need four apostrophes. The typographic one needs none."""
    return _undoubled(text).replace("'", "’" if re.search(r"\{\d+, ?choice,", source) else "''")


def _curled(source: str, text: str) -> str:
    """FormatJS would take the apostrophe of `l'{name}` for a quotation. The typographic one suits all."""
    if re.search("'[{<]", source):
        return re.sub(r"(?<=[^\W\d_])'(?=[{<])", "’", text)
    return re.sub(r"'(?=[{<])", "’", re.sub(r"(?<!\w)'([{<][^']*)'", r"‘\1’", text))


def _numbered(source: str, text: str) -> str:
    """Number the arguments if they have changed places, as Apple's `%#@files@` is free to."""
    ours, theirs = (list(filter(None, _UNNUMBERED.findall(one))) for one in (source, text))
    if ours == theirs or sorted(ours) != sorted(theirs):
        return text

    def number(found: re.Match[str]) -> str:
        if not found[1]:
            return found[0]
        ours[at := ours.index(found[1])] = ""
        return f"%{at + 1}${found[1][1:]}"

    return _UNNUMBERED.sub(number, text)


def _links_closed(source: str, text: str) -> str:
    """vue-i18n reads a linked key up to the next space, so punctuation must not touch it."""
    for start, key in set(re.findall(rf"({_VUE_LINK})([^\s{{%@|()]+)", source)):
        if source.count(start + key) == len(re.findall(rf"{re.escape(start + key)}(?![^\s{{%@|()])", source)):
            text = re.sub(rf"{re.escape(start + key)}(?=[^\s{{%@|()])", lambda _: f"{start}{{'{key}'}}", text)  # noqa: B023
    return text


_PRINTF = _Rules(rf"%%|%arg\b|{_CONVERSION}", {"%": "%%"})
_RULES = {
    Syntax.PRINTF: _PRINTF,
    Syntax.APPLE: _PRINTF._replace(finish=_numbered),
    Syntax.DOTNET: _Rules(r"\{\{|\}\}|\{[^{}]*\}", {"{": "{{", "}": "}}"}),
    Syntax.JAVA: _Rules(_QUOTED % "" + r"|\{\d+(?!, ?choice)[^{}]*\}", read=_undoubled, write=_for_java),
    Syntax.ICU: _Rules(
        _QUOTED % "<" + r"|\{[^{}]*\}", read=_undoubled, write=lambda _, text: icu.escaped(text)
    ),
    Syntax.BRACES: _Rules(write=_curled),
    Syntax.I18NEXT: _Rules(rf"\$t{nested('(', ')')}|\{{{nested('{', '}')}\}}"),
    Syntax.VUE: _Rules(
        rf"{_VUE_LINK}(?:\([^()]*\)|\{{[^{{}}]*\}}|[^\s{{%@|()]+)|\{{(?:'[^']*'|[^{{}}'])*+\}}",
        {sign: f"{{'{sign}'}}" for sign in "@{}|"},
        finish=_links_closed,
    ),
    Syntax.CHROME: _Rules(r"\$[\w@]+\$|\$\d|\$\$+\d*|__MSG_[\w@]+?__", {"$": "$$"}),
    Syntax.FLUENT: _Rules(r'(\{(?:"(?:\\.|[^"\\])*+"|[^{}"]|(?1))*+\})', {"{": '{"{"}', "}": '{"}"}'}),
}
# The translator parses a plural or a select as ICU does. Flutter and Angular have no quoting, and no `#`.
_UNQUOTED_CHOICES = _Rules(
    r"#(?:\{\w+\}|\d+)?", read=lambda text: text.replace("'", "''"), write=lambda _, text: _undoubled(text)
)


def _rules(text: str, syntax: Syntax) -> _Rules:
    if syntax in (Syntax.ICU, Syntax.BRACES, Syntax.FLUTTER) and icu.has_choices(text):
        return _UNQUOTED_CHOICES if syntax is Syntax.FLUTTER else _Rules()
    rules = _RULES.get(syntax, _Rules())
    is_formatted = syntax not in (Syntax.PRINTF, Syntax.APPLE, Syntax.DOTNET) or regex.search(
        rules.opaque, text
    )
    return rules if is_formatted else _Rules()


def _slots(text: str) -> list[Span]:
    """What the translator carries over unchanged."""
    marks = Scan(text).marks
    return [(one.start, one.end) for one in marks if one.role == "slot" or one.kind in ("named", "tag")]


def _split(text: str, spans: list[Span]) -> Iterator[str]:
    """The words and the `spans` by turns, with words at both ends."""
    position = 0
    for start, end in spans:
        yield from (text[position:start], text[start:end])
        position = end
    yield text[position:]


class Message:
    """`text` is what to translate, and `written` makes its translation the platform's again."""

    def __init__(self, source: str, syntax: Syntax) -> None:
        self._source, self._rules = source, _rules(source, syntax)
        self._masked: dict[str, str] = {}
        spans = [found.span() for found in regex.finditer(self._rules.opaque, source)]
        known = set(_slots(source)) if spans and self._rules is not _UNQUOTED_CHOICES else set()
        parts = list(_split(source, [span for span in spans if span not in known]))
        parts[1::2] = map(self._mask, parts[1::2])
        self.text = self._rules.read("".join(parts))

    def _mask(self, span: str) -> str:
        """It keeps the span's first word, by which the translator can tell a count."""
        word = found[0] if (found := re.search("[A-Za-z]{1,30}", span)) else "x"
        number = len(self._masked) + 1
        while (name := f"{{{word}{number}}}") in self._source or name in self._masked:
            number += 1
        self._masked[name] = span
        return name

    def _escaped(self, text: str) -> str:
        if not any(sign in text for sign in self._rules.escapes):
            return text
        own, parts = (
            "".join(list(_split(self.text, _slots(self.text)))[::2]),
            list(_split(text, _slots(text))),
        )
        table = {ord(sign): spelt for sign, spelt in self._rules.escapes.items() if sign not in own}
        parts[::2] = (words.translate(table) for words in parts[::2])
        return "".join(parts)

    def written(self, translation: str) -> str:
        text = self._rules.write(self.text, self._escaped(translation))
        text = re.sub(r"\{\w+\}", lambda found: self._masked.get(found[0], found[0]), text)
        return self._rules.finish(self._source, text)
