"""Access keys: the marked letter of a label, as in `&File`, `E&xit`, `_Open` and `保存(&S)`."""

import re
from collections.abc import Iterable
from typing import NamedTuple

import regex

LONGEST_LABEL = 12  # words

_APPENDED = re.compile(r" ?[(（]([&_])([A-Za-z\d])[)）]")
_MARKED = regex.compile(
    r"(?<![&=?/#])(?<!\b\p{Lu}+(?=&\p{Lu}+s?\b))(&)(?!#?\w+[;=])([\p{L}\d])"  # not R&D, an entity or a query
    r"|(?:(?<![^\s(\"'-])|(?<=(?<!\S)\p{Lu}\p{Ll}*)(?=_\p{Ll}+\b))(_)(\p{L})"  # not snake_case
)
_ENDING = re.compile(r"(?:\.\.\.|[…:：])?\s*$")


class AccessKey(NamedTuple):
    sign: str
    letter: str


def find_key(text: str) -> tuple[AccessKey, int, int] | None:
    """The key of a label that has just one, and the stretch of `text` that marks it."""
    if ("&" not in text and "_" not in text) or len(text) > 40 * LONGEST_LABEL:
        return None
    if found := _APPENDED.search(text):
        return AccessKey(found[1], found[2]), *found.span()
    marked = [one for one in _MARKED.finditer(text) if one[1] or not re.search(r"_(?![^\W_])|\w*_\w*_", text)]
    if len(marked) != 1 or text.count(" ") >= LONGEST_LABEL:
        return None
    start = marked[0].start()
    return AccessKey(text[start], text[start + 1]), start, start + 1


def place_key(key: AccessKey, text: str, words: Iterable[tuple[int, int]]) -> tuple[int, str]:
    """Where to insert what into `text`, given the spans of its words.

    The key stays on its letter if the translation has it, best at the start of a word. A script without an
    alphabet gets the letter in brackets.
    """
    letters = [(at, start) for start, end in words for at in range(start, end) if text[at].isalpha()]
    typeable = [
        (at, start) for at, start in letters if text[at] < "\u0e00" or "\u10a0" <= text[at] < "\u1100"
    ]
    if not typeable or 2 * len(typeable) < len(letters):
        ending = _ENDING.search(text)
        return ending.start() if ending else len(text), f"({key.sign}{key.letter.upper()})"

    def rank(letter: tuple[int, int]) -> tuple[bool, bool, bool]:
        at, start = letter
        return text[at].lower() != key.letter.lower(), at != start, not text[at].isascii()

    # An underscore inside a word in lower case would read as part of a name.
    usable = [
        (at, start) for at, start in typeable if key.sign == "&" or at == start or text[start].isupper()
    ]
    return min(usable or typeable, key=rank)[0], key.sign
