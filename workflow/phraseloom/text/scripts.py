"""Unicode matters: normal form, white space, and the scripts that are written without spaces."""

import re
import unicodedata

import regex

# Character classes for `regex.V1` patterns.
UNSPACED = (
    r"[[\p{Han}\p{Hiragana}\p{Katakana}\p{Bopomofo}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}ーｰ〆]"
    r"&&[\p{L}\p{M}\p{Nl}]]"
)
WIDE_PUNCTUATION = r"[\p{P}&&[\u3001-\u303f\u30fb\uff01-\uff65]]"
LETTER = rf"[[\p{{L}}\p{{M}}\p{{N}}_\u00ad\u200c\u200d]--{UNSPACED}]"

is_unspaced = regex.compile(UNSPACED, regex.V1).match
find_unspaced = regex.compile(UNSPACED, regex.V1).search

_BREAKS = re.compile(r"[\0\t-\r\x1c-\x20\x85\u2028\u2029]+")
_ASCII_SPACE = re.compile(r"[\0\t-\r ]+")
_MANY_MARKS = regex.compile(r"(\p{M}{30})(?=\p{M})")
_INVISIBLE = re.compile("[\u00ad\u200b\u2060\ufeff]")
_NO_BREAK = re.compile(r"(?<![«‹])[\u00a0\u202f\u2007\u2009](?![:;!?»›]|(?<=\d.)\d{3})")
_DENSE = regex.compile(r"[\p{Han}\p{Hangul}]")
_SYLLABIC = regex.compile(r"[\p{Hiragana}\p{Katakana}\p{Ethiopic}\p{Canadian_Aboriginal}\p{Cherokee}]")


def _is_tidy(text: str) -> bool:
    return text.isprintable() and "  " not in text


def nfc(text: str) -> str:
    """`text` in NFC. Sorting a run of combining marks takes quadratic time, so long runs go 30 at a time."""
    if len(text) < 500 or text.isascii():
        return unicodedata.normalize("NFC", text)
    return "".join(unicodedata.normalize("NFC", part) for part in _MANY_MARKS.split(text))


def matchable(text: str) -> str:
    """`text` without what only guides line breaking: soft hyphens, and no-break spaces between words."""
    return text if text.isascii() else _NO_BREAK.sub(" ", _INVISIBLE.sub("", text).replace("\u2011", "-"))


def normalize(text: str) -> str:
    """`text` in NFC and trimmed, with each run of spaces, tabs and line separators as one space."""
    if not _is_tidy(text):
        text = _BREAKS.sub(" ", text)
    return nfc(text).strip(" ")


def squeeze(text: str) -> str:
    """`text` trimmed, with each run of ASCII white space as one space, and otherwise unchanged."""
    return (text if _is_tidy(text) else _ASCII_SPACE.sub(" ", text)).strip(" ")


def width(text: str) -> int:
    """Length in about the letters that an alphabet would need, so that scripts can be compared."""
    if text.isascii() or max(text) < "\u1100":
        return len(text)
    return len(text) + 2 * len(_DENSE.findall(text)) + len(_SYLLABIC.findall(text)) // 2
