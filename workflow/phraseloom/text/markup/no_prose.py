"""Strings that a program reads, and strings in a syntax that no pattern here knows."""

import re

import regex

from phraseloom.text.languages import direction
from phraseloom.text.markup.parse import Parsed

_DATE_FIELDS = regex.compile(
    r"([yYMLdDEcHhKkmsSaAzZXxQwWGtfjnFlgiP])\1{0,4}+|'[^']*'|\[[^\]]*\]|(?<=\bD)o\b|T"
)
_STRFTIME = re.compile(r"%[-_0^:]?[A-Za-z](?![A-Za-z])|%[YmdHM](?=%)")
_UNKNOWN = regex.compile(
    r"\{\{\s*(?:[A-Z]+:|[#/^]\w)|\[\[[^\[\]]{1,200}\]\]"  # MediaWiki's {{PLURAL:…}} and links; Handlebars
    r"|\{[^{}|]{0,80}:[^{}]{0,200}\||(?<!\{)\{(?![{%]|\d+, ?choice)[^{}|]{0,200}\p{L}\|"  # {0:page|pages}
    r"|\{\s*[\w.$-]+\s*,\s*(?:plural|select)|\{\s*\$[\w-]+\s*->|^\.(?:match|input|local) "  # choices
    r"""|\{[^{}]{0,80}\?\s*['"]|\^\[[^\]]{1,200}\]\(\w+:|\|\|\|\|"""  # a ? 'b' : 'c'; Apple's; Polyglot's
)


def date_fields(text: str) -> set[str]:
    """The letters of a date pattern, such as `dd/MM/yyyy`, `h:mm a` or PHP's `Y-m-d`. Other text has none."""
    if len(text) > 60 or any(map(str.isalnum, _DATE_FIELDS.sub("", text))):
        return set()
    fields = [found[0] for found in _DATE_FIELDS.finditer(text) if found[1]]
    words = regex.findall(r"\p{L}+", regex.sub(r"'[^']*'|\[[^\]]*\]|(?<=\bD)o\b|T", " ", text))
    is_run_together = len(fields) > len(words)  # as in yyyyMMdd, but also in "All" and "Add"
    if is_run_together and not (min(map(len, fields)) > 1 or max(map(len, fields)) > 2):
        return set()
    is_pattern = (
        len(fields) > 2 or (len(fields) == 2 and max(map(len, fields)) > 1) or len("".join(fields)) > 2
    )
    return {field[0] for field in fields} if is_pattern else set()


def fixed_text(text: str, language: str) -> str | None:
    """What `text` becomes in `language` if it is no prose: a date pattern, a number, a sign or `ltr`."""
    if text in ("ltr", "rtl"):
        return direction(language)
    rest = _STRFTIME.sub("", text) if re.search(r"%[-_0^]?[YymBbHIMAae](?![A-Za-z])", text) else text
    is_bare = rest != text or not re.search(r"[%{<$&]", text)  # a placeholder's punctuation is the language's
    return (
        text
        if text.strip() and ((is_bare and not any(map(str.isalpha, rest))) or date_fields(text))
        else None
    )


def has_unknown_syntax(text: str, parsed: Parsed) -> bool:
    """Whether words are hidden in a span that stays, or a program's keywords have been taken for words."""
    if not re.search(r"[{\[|]", text):
        return False
    for slot in parsed.slots.values():
        text = text.replace(slot.text, " ") if slot.kind in ("code", "own") else text
    return bool(_UNKNOWN.search(text)) or any(pair.opening == "{" for pair in parsed.pairs)
