"""What a translation must carry over unchanged: placeholders, tags, addresses and numbers."""

from functools import cache

import regex

from phraseloom.text.scripts import LETTER, UNSPACED, WIDE_PUNCTUATION

_FORMAT = r"[-+#0]{0,3}(?:\d{1,3}|\*)?(?:\.(?:\d{1,3}|\*))?(?:(?:hh|ll|[hlLjzt])(?=[diouxXf]))?[A-Za-z@]"
_URL_PART = rf"""[^\s<>"`«»“”()[{UNSPACED}{WIDE_PUNCTUATION}]]"""

TAG = r"</?[A-Za-z\d][A-Za-z\d:_.-]*+(?: [^<>=]*+=[^<>]*+| ?/?)>|\{%[^{}]{1,200}%\}"
BRACES = (
    r"\{\{\{[^{}]{1,200}\}\}\}|\{\{[^{}]{1,200}\}\}|[$#%]\{[^{}]{1,200}\}"
    r"|\{ ?[\w$/#.-]{0,80}+(?:[:!,\[][^{}]{0,80})? ?\}"
)
_NAMED = (
    rf"%(?:\d{{1,2}}\$|\([^()\s]{{1,80}}\)|<\w{{1,80}}>){_FORMAT}|%[A-Za-z][a-zA-Z_]{{2,40}}%(?![A-Za-z(])"
    r"|%%|\$[A-Za-z_][A-Za-z\d_]*+|\$\(\w{1,80}\)"
)
_POSITIONAL = rf"(?:(?<!\d)|(?=%[sd](?![a-z])))%{_FORMAT}"  # not the "%o" of "50%off"
PLACEHOLDER = rf"{BRACES}|{_NAMED}|{_POSITIONAL}|%L?\d(?!\d)|\\[nrt]"
ADDRESS = (
    rf"(?:[A-Za-z][A-Za-z\d+]{{1,15}}://|www\.|mailto:|[A-Z]:\\)"
    rf"(?:{_URL_PART}|\({_URL_PART}*+\)|(?<=[/=]){UNSPACED}++)+(?<![.,;:!?'’*\]])"
    rf"|{LETTER}[{LETTER}.+-]{{0,63}}+@[{LETTER}-]++(?:\.[{LETTER}-]++)+"
)
NUMBER = r"\d++(?:[.,:/٫٬-]\d++|[\u00a0\u202f]\d{3}(?!\d))*+"


def nested(opening: str, closing: str, depth: int = 8) -> str:
    """A pattern for balanced brackets. Recursion would take quadratic time where they are never closed."""
    inner = f"|{nested(opening, closing, depth - 1)}" if depth > 1 else ""
    return rf"\{opening}(?:[^{opening}{closing}]++{inner})*+\{closing}"


@cache
def _protected() -> regex.Pattern[str]:
    ordered = rf"{TAG}|{_POSITIONAL}|\{{(?:[:!][^{{}}]*)?\}}"
    return regex.compile(rf"(?P<ordered>{ordered})|{PLACEHOLDER}|{ADDRESS}|{NUMBER}", regex.V1)


def keeps_order(text: str) -> bool | None:
    """None if `text` is not protected; else whether its meaning depends on its place among its like."""
    found = None if text.isalpha() else _protected().fullmatch(text)
    return None if found is None else found["ordered"] is not None
