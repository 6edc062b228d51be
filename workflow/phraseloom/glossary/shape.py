"""Whether a phrase has the shape of a term."""

from collections.abc import Sequence
from dataclasses import dataclass

import regex

from phraseloom.text.marks import JOIN, SPACE, is_word, text_of
from phraseloom.text.scripts import is_unspaced

HYPHENS = frozenset({"￭-￭", "@-@"})
_CONNECTORS = HYPHENS | {JOIN, SPACE}
_is_plain = regex.compile(r"[\w\p{M}'’.·\u200c\u200d￭-]+|\w+&apos;\w*").fullmatch
_dangles = regex.compile(r"^[￭'’]|(￭|&apos;|-)$").search


def size(tokens: Sequence[str]) -> float:
    """Length in words, taking two characters of a script without spaces for one."""
    return sum(0.5 if is_unspaced(token) else 1 for token in tokens if token not in _CONNECTORS)


def is_whole(phrase: str) -> bool:
    """Whether `phrase` is words only, with no punctuation, placeholder or cut word."""
    tokens = phrase.split(" ")
    if _dangles(phrase) or not (is_word(tokens[0]) and is_word(tokens[-1])):
        return False
    return all(token in _CONNECTORS or (is_word(token) and _is_plain(token)) for token in tokens)


def is_letter(phrase: str) -> bool:
    """Whether `phrase` is one letter of an alphabet. One character of Chinese or Korean can be a term."""
    return len(phrase) == 1 and phrase.lower() != phrase.upper()


def has_aligned_edges(alignment: str | None, source: str, target: str) -> bool:
    """Whether the first and the last word of each side translate something in the other."""
    if not alignment:
        return True
    linked = zip(*(map(int, link.split("-")) for link in alignment.split()), strict=True)
    return all({0, side.count(" ")} <= set(at) for side, at in zip((source, target), linked, strict=True))


@dataclass(frozen=True)
class FunctionWords:
    words: frozenset[str]

    def __contains__(self, token: str) -> bool:
        return text_of(token).lower().replace("’", "'") in self.words

    def at_edge(self, phrase: str) -> bool:
        return phrase.partition(" ")[0] in self or phrase.rpartition(" ")[2] in self

    def binds(self, token: str) -> bool:
        """Whether `token`, always found beside a phrase, makes that phrase a fragment."""
        return token in _CONNECTORS or (is_word(token) and token not in self)
