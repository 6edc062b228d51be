"""Each language's words and prefixes of negation."""

from collections.abc import Iterable
from functools import cache, lru_cache
from importlib.resources import files
from typing import NamedTuple

from phraseloom.text.languages import primary
from phraseloom.text.marks import JOIN

SHORTEST_STEM = 4


@lru_cache(maxsize=1 << 17)
def signs_of(token: str) -> tuple[str, ...]:
    """What might negate in `token`: the word, its beginnings such as `ne-`, and its ends such as `-maz`."""
    word = token.strip(JOIN).lower().replace("’", "'")
    starts = (f"{word[:size]}-" for size in range(2, min(len(word) - 2, 4)))
    return word, *starts, *(f"-{word[-size:]}" for size in range(3, min(len(word) - 1, 6)))


class Negations(NamedTuple):
    prefixes: tuple[str, ...] = ()  # they make an opposite, and not a negated sentence
    words: frozenset[str] = frozenset()  # or other signs

    def __bool__(self) -> bool:
        return bool(self.words)

    def with_signs(self, signs: Iterable[str]) -> "Negations":
        return Negations(self.prefixes, self.words.union(signs))

    def is_word(self, token: str) -> bool:
        return not self.words.isdisjoint(signs_of(token))

    def stems(self, token: str) -> list[str]:
        """What `token` would be the opposite of, if its start is a negating prefix."""
        word = token.lower()
        if not word.startswith(self.prefixes):
            return []
        return [
            word[len(one) :]
            for one in self.prefixes
            if word.startswith(one) and len(word) - len(one) >= SHORTEST_STEM
        ]


@cache
def negations(language: str) -> Negations:
    for line in files("phraseloom.text").joinpath("negations.tsv").read_text("utf-8").splitlines()[1:]:
        codes, prefixes, words = map(str.split, line.split("\t"))
        if primary(language) in codes:
            return Negations(tuple(prefixes), frozenset(words))
    return Negations()
