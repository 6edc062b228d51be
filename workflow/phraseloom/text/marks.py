"""How tokens record their spacing, and how they are joined back into text.

Tokens are separated by a space, except:

- on a side where a token carries the join mark: `(￭ word ￭)`;
- between two characters of a script without spaces, and around full-width punctuation. A space
  that does stand there is the token `␣`;
- where a lone join mark stands between such a character and another word.

So a word has one form, whatever its neighbours.
"""

import re
from collections.abc import Iterable
from functools import lru_cache

import regex

from phraseloom.text.placeholders import keeps_order
from phraseloom.text.scripts import WIDE_PUNCTUATION, is_unspaced

JOIN = "￭"
SPACE = "␣"

# No token holds white space of any kind, so every tool splits token text in the same places.
_RESERVED = "￭￮␣⍽⌴\u1680\u205f\u3000" + "".join(map(chr, range(0x2000, 0x200B)))
_ESCAPES = {" ": SPACE, "\u00a0": "⍽", "\u202f": "⌴"} | {sign: f"￮{ord(sign):05}" for sign in _RESERVED}
_ESCAPE_TABLE = str.maketrans(_ESCAPES)
_UNESCAPES = {escaped: character for character, escaped in _ESCAPES.items()}
_ESCAPED = re.compile("|".join(_UNESCAPES))
_is_wide = regex.compile(WIDE_PUNCTUATION, regex.V1).match
_starts_as_word = regex.compile(r"￭?['’]?\p{L}").match


def escape(text: str) -> str:
    """`text` with stand-ins for its white space and for the characters that this module uses."""
    return text.translate(_ESCAPE_TABLE)


def text_of(token: str) -> str:
    """The text that `token` stands for."""
    return _ESCAPED.sub(lambda found: _UNESCAPES[found[0]], token.replace(JOIN, ""))


@lru_cache(maxsize=1 << 18)
def is_word(token: str) -> bool:
    """Whether `token` is a word, and not punctuation, a number, a placeholder or an address."""
    return bool(_starts_as_word(token)) and keeps_order(text_of(token)) is None


def touch(left: str, right: str) -> bool:
    """Whether two neighbouring tokens join with no need of a mark."""
    if left < "\u0e00" and right < "\u0e00":
        return False
    left, right = left.lstrip(JOIN), right.lstrip(JOIN)
    return bool((is_unspaced(left) and is_unspaced(right)) or _is_wide(left) or _is_wide(right))


def _gap(left: str, between: str, right: str) -> str:
    if SPACE in between:
        return " "
    linked = between and (is_unspaced(left) or is_unspaced(right))
    return "" if linked or left.endswith(JOIN) or right.startswith(JOIN) or touch(left, right) else " "


def join(tokens: Iterable[str]) -> str:
    """The text of `tokens`, in any order: a mark with nothing to join is ignored."""
    parts: list[str] = []
    previous = between = ""
    for token in tokens:
        if token.strip(JOIN) in ("", SPACE):
            between += token
            continue
        if previous:
            parts.append(_gap(previous, between, token))
        parts.append(text_of(token))
        previous, between = token, ""
    return "".join(parts)
