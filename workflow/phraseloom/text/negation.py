"""Each language's words and prefixes of negation."""

from functools import cache
from importlib.resources import files
from typing import NamedTuple

from phraseloom.text.languages import primary
from phraseloom.text.marks import JOIN

SHORTEST_STEM = 4


class Negations(NamedTuple):
    prefixes: tuple[str, ...] = ()
    words: frozenset[str] = frozenset()

    def is_word(self, token: str) -> bool:
        word = token.strip(JOIN).lower().replace("’", "'")
        return word in self.words or word.endswith("n't")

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
