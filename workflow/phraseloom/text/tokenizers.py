"""The tokenisers. Each takes normalised text, and joins its tokens back into text."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import chain, pairwise
from typing import Protocol

import regex

from phraseloom.errors import UserError
from phraseloom.text import marks
from phraseloom.text.languages import primary
from phraseloom.text.markup.patterns import STAND_IN
from phraseloom.text.placeholders import ADDRESS, BRACES, NUMBER, PLACEHOLDER, TAG
from phraseloom.text.scripts import LETTER, UNSPACED, find_unspaced


class Tokenizer(Protocol):
    def split(self, text: str) -> list[str]: ...

    def join(self, tokens: Sequence[str]) -> str: ...


class Spaces:
    """For text that is already tokenised."""

    def split(self, text: str) -> list[str]:
        return text.split(" ") if text else []

    def join(self, tokens: Sequence[str]) -> str:
        return " ".join(tokens)


_NEVER = "(?!)"
_ELISIONS = {  # split from the word that follows: l’￭ amitié
    "fr": "[cçdjlmnst]|(?:jus|lors|puis|quoi|quel)?qu",
    "it": "[cdlmnstv]|(?:a|da|de|ne|su|que|co)ll|un|quest|nessun|ciascun|qualcos|dov|com|cos|anch|senz|tutt",
    "ca": "[dlmnst]",
    "oc": "[dlmnst]|qu",
}
_ENCLITICS = {  # split from the word before: user ￭’s
    "en": "s|re|ve|ll|d|m",
    "tr": r"\p{L}+",
    "az": r"\p{L}+",
}
# Thai and Lao write some vowels as letters before or after their consonant.
_CHARACTER = rf"(?:[เ-ไເ-ໄ](?={UNSPACED}))?(?={UNSPACED})\X[ะาๅະາ]*+"
# Of two pieces that touch, the one with the lower rank carries the join mark.
_RANKS = {"tag": 0, "sign": 1, "clitic": 2, "placeholder": 3, "address": 4, "unspaced": 5, "word": 5}


def _piece_pattern(language: str, parsed: bool, whole_words: bool) -> regex.Pattern[str]:
    elision = rf"(?i:{_ELISIONS.get(language, _NEVER)})['’](?=[^\s.,;)\]])"
    enclitic = rf"['’](?i:{_ENCLITICS.get(language, _NEVER)})(?!{LETTER})"
    word = rf"{LETTER}++(?:(?!{enclitic})[.'’·]{LETTER}++)*+"
    kinds = {
        "tag": _NEVER if parsed else TAG,
        "placeholder": STAND_IN if parsed else f"{STAND_IN}|{PLACEHOLDER}",
        "address": _NEVER if parsed else ADDRESS,
        "clitic": rf"{elision}|(?<={LETTER}){enclitic}",
        "word": rf"{NUMBER}{LETTER}*+|{word}",
        "unspaced": rf"(?:{_CHARACTER})++" if whole_words else _CHARACTER,
        "sign": r"&#?[A-Za-z\d]{2,8};|[\u00a0\u202f][:;!?»]|«[\u00a0\u202f]"
        r"|(?P<repeated>[-.*`|=@~!?/+:])(?P=repeated)++|\X",
    }
    return regex.compile("|".join(f"(?P<{kind}>{pattern})" for kind, pattern in kinds.items()), regex.V1)


class Reversible:
    """Splits words from punctuation and marks where it did, so that joining gives the text back."""

    def __init__(self, language: str, parsed: bool = False, whole_words: bool = False) -> None:
        """With `parsed`, stand-ins have taken the place of tags, placeholders and addresses.

        A script without spaces is cut into characters or, with `whole_words`, by ICU's dictionaries.
        """
        self._pattern, self._whole_words = _piece_pattern(primary(language), parsed, whole_words), whole_words
        self._chunks = regex.compile("[^ ]+" if parsed else rf"(?:{TAG}|{BRACES}|[^ ])++", regex.V1).findall
        self._split_chunk = lru_cache(maxsize=1 << 18)(self._mark_pieces)

    def split(self, text: str) -> list[str]:
        chunks = self._chunks(text) if "<" in text or "{" in text else text.split(" ")
        if text.isascii() or max(text) < "\u0e00":
            return list(chain.from_iterable(map(self._split_chunk, chunks)))
        tokens: list[str] = []
        for more in map(self._split_chunk, chunks):
            if tokens and more and marks.touch(tokens[-1], more[0]):
                tokens.append(marks.SPACE)
            tokens += more
        return tokens

    def join(self, tokens: Sequence[str]) -> str:
        return marks.join(tokens)

    def _pieces(self, chunk: str) -> Iterator[tuple[str, str]]:
        """Each with its kind."""
        for found in self._pattern.finditer(chunk):
            if self._whole_words and found.lastgroup == "unspaced":
                from icu4py.breakers import WordBreaker  # here, as few languages need it

                yield from ((word, "unspaced") for word in WordBreaker(found[0], "und"))
            else:
                yield marks.escape(found[0]), found.lastgroup or "sign"

    def _mark_pieces(self, chunk: str) -> tuple[str, ...]:
        """The tokens of a stretch of text between spaces."""
        if chunk.isalpha() and not find_unspaced(chunk):
            return (chunk,)
        pieces = list(self._pieces(chunk))
        tokens = [text for text, _ in pieces[:1]]
        opening = True  # nothing but punctuation so far
        for (left, left_kind), (right, right_kind) in pairwise(pieces):
            left_rank, right_rank = _RANKS[left_kind], _RANKS[right_kind]
            opening = opening and left_rank <= _RANKS["clitic"]
            if marks.touch(left, right):
                tokens.append(right)
            elif "unspaced" in (left_kind, right_kind) and min(left_rank, right_rank) > _RANKS["clitic"]:
                tokens += [marks.JOIN, right]
            elif left_rank < right_rank or (left_rank == right_rank and opening):
                tokens[-1] += marks.JOIN
                tokens.append(right)
            else:
                tokens.append(marks.JOIN + right)
        return tuple(tokens)


class Moses:
    """Moses's rules through sacremoses, with placeholders, tags and addresses kept whole."""

    def __init__(self, language: str, parsed: bool = False) -> None:
        try:
            from sacremoses import MosesDetokenizer, MosesTokenizer
        except ImportError:
            raise UserError("tokenizer: moses needs sacremoses. Run: pip install sacremoses") from None
        spans = _NEVER if parsed else f"{TAG}|{PLACEHOLDER}|{ADDRESS}"
        self._kept = regex.compile(rf"{spans}|[{STAND_IN}￭￮␣⍽⌴]|KEPT\d+TOKEN", regex.V1)
        self._tokenizer = MosesTokenizer(primary(language))
        self._detokenizer = MosesDetokenizer(primary(language))

    def split(self, text: str) -> list[str]:
        kept: list[str] = []

        def hide(found: regex.Match[str]) -> str:
            kept.append(marks.escape(found[0]))
            return f" KEPT{len(kept) - 1}TOKEN "

        line = self._tokenizer.tokenize(self._kept.sub(hide, text), escape=False, return_str=True)
        return re.sub(r"KEPT(\d+)TOKEN", lambda found: kept[int(found[1])], line).split()

    def join(self, tokens: Sequence[str]) -> str:
        return marks.text_of(self._detokenizer.detokenize(list(tokens), unescape=False))


def make_tokenizer(name: str, language: str, parsed: bool = False, whole_words: bool = False) -> Tokenizer:
    """The tokeniser called `name`, for `language`."""
    if name == "spaces":
        return Spaces()
    if name not in ("reversible", "moses"):
        raise UserError(f"unknown tokenizer '{name}'. Set tokenize.tokenizer to reversible or moses.")
    return Moses(language, parsed) if name == "moses" else Reversible(language, parsed, whole_words)
