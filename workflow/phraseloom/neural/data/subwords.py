"""Byte-pair encoding by subword-nmt, made safe for any word.

The library gives `</w>` and white space a meaning, so words reach it percent-encoded. A piece that does
not end its word ends in a space, which no word can contain.
"""

import contextlib
import io
import re
from collections.abc import Collection, Iterable, Mapping
from urllib.parse import quote, unquote

CONTINUES = " "
_UNSAFE = re.compile(r"[%<\\\s]")


def _protect(word: str) -> str:
    return _UNSAFE.sub(lambda match: quote(match[0]), word)


def learn_merges(counts: Mapping[str, int], merges: int, min_count: int = 2) -> list[str]:
    """Up to `merges` merges of pieces that meet `min_count` times, as lines of subword-nmt's codes file."""
    from subword_nmt.learn_bpe import learn_bpe

    words = {_protect(word): count for word, count in counts.items()}
    if all(len(word) < 2 for word in words):
        return []
    codes = io.StringIO()
    with contextlib.redirect_stderr(io.StringIO()):  # its progress bar
        lines = [f"{word} {count}" for word, count in words.items()]
        learn_bpe(lines, codes, merges, max(min_count, 2), is_dict=True)
    return codes.getvalue().split("\n")[1:-1]


def alphabet(words: Iterable[str]) -> set[str]:
    """The one-character pieces that can spell any word made of the same characters as `words`."""
    return {character + mark for character in set(_protect("".join(words))) for mark in ("", CONTINUES)}


def halves(merges: Iterable[str]) -> dict[str, tuple[str, str]]:
    """For each piece that a merge makes, the two that it is made of."""
    pairs = (merge.split(" ") for merge in merges)
    pieces = ((left, right[:-4] if right.endswith("</w>") else right + CONTINUES) for left, right in pairs)
    return {left + right: (left + CONTINUES, right) for left, right in pieces}


def join_pieces(pieces: Iterable[str]) -> str:
    """The text that `pieces` spell."""
    spelled = "".join(piece[:-1] if piece.endswith(CONTINUES) else piece + " " for piece in pieces)
    return unquote(spelled.removesuffix(" "))


class Splitter:
    """Applies merges, undoing those that lead to a piece outside `pieces` when that is given."""

    def __init__(self, merges: list[str], pieces: Collection[str] | None = None) -> None:
        from subword_nmt.apply_bpe import BPE

        # The library refuses an empty list, and "<" occurs in no protected word.
        codes = io.StringIO("\n".join(["#version: 0.2", *(merges or ["< <"])]))
        self._bpe = BPE(codes, separator=CONTINUES, vocab=pieces)

    def __call__(self, word: str) -> list[str]:
        return self._bpe.segment_tokens([_protect(word)])
