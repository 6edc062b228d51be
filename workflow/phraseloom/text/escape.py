"""Moses's escapes for the characters that its file formats reserve."""

import re
from collections.abc import Collection, Sequence

_ESCAPES = {"&": "&amp;", "|": "&#124;", "<": "&lt;", ">": "&gt;", "[": "&#91;", "]": "&#93;"}
_CHARACTERS = {entity: character for character, entity in _ESCAPES.items()} | {"&apos;": "'", "&quot;": '"'}
_ENTITY = re.compile("|".join(_CHARACTERS))
_RESERVED = re.compile(r"[&|<>\[\]]")
_UNESCAPED = re.compile(rf"(?!{_ENTITY.pattern}){_RESERVED.pattern}")


def escape(text: str) -> str:
    """Escape `& | < > [ ]`. Escapes that are there already stay, so Moses's own corpora pass unchanged."""
    return _UNESCAPED.sub(lambda match: _ESCAPES[match[0]], text)


def unescape(text: str) -> str:
    return _ENTITY.sub(lambda match: _CHARACTERS[match[0]], text) if "&" in text else text


def escape_words(words: Sequence[str], others: Collection[str] = ()) -> list[str]:
    """Escape a vocabulary, keeping its words distinct from each other and from `others`.

    Where both `&` and `&amp;` are words, the second becomes `&amp;amp;`.
    """
    everything = {*words, *others}
    if len({escape(word) for word in everything}) == len(everything):
        return [escape(word) for word in words]
    return [_RESERVED.sub(lambda match: _ESCAPES[match[0]], word) for word in words]
