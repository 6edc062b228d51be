"""Finding the pairs that lose a negation, such as `untranslated` and `übersetzte` from `nicht übersetzte`."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import product
from typing import NamedTuple

from rapidfuzz.distance import Prefix

from phraseloom.glossary.forms import Pair
from phraseloom.text.inflection import LONGEST_ENDING
from phraseloom.text.negation import negations


class Negators(NamedTuple):
    """Where a sentence's words of negation stand, with respect to a phrase in it."""

    inside: int
    outside: int
    just_before: bool

    @classmethod
    def around(cls, start: int, end: int, places: Sequence[int]) -> "Negators":
        inside = sum(start <= at < end for at in places)
        return cls(inside, len(places) - inside, start - 1 in places)


def leaves_one_out(source: Negators, target: Negators) -> bool:
    """Whether, in these sentences, one phrase says what the other says only with a negation outside it."""
    for own, other in (source, target), (target, source):
        if own.inside and not other.inside and other.outside > own.outside:
            return True
        if other.just_before and not (own.inside or own.outside or other.inside):
            return True
    return False


def _affirmed(phrase: str, language: str) -> Iterator[str]:
    """`phrase` without a prefix that may negate: `unused files` gives `used files`."""
    words = phrase.split(" ")
    for at, word in enumerate(words):
        for stem in negations(language).stems(word):
            yield " ".join([*words[:at], stem, *words[at + 1 :]])


def _are_akin(one: str, other: str) -> bool:
    """Whether each word differs at most in its ending, as `Veröffentlichung` and `veröffentlichen` do."""
    ours, theirs = one.split(" "), other.split(" ")
    return len(ours) == len(theirs) and all(
        word == its or Prefix.similarity(word, its) >= max(len(word), len(its), 7) - LONGEST_ENDING
        for word, its in zip(ours, theirs, strict=True)
    )


def opposites(pairs: Iterable[Pair], languages: Pair) -> set[Pair]:
    """The `pairs` in which a phrase with a negating prefix has a translation of the phrase without it."""
    lowered = {pair: (pair[0].lower(), pair[1].lower()) for pair in pairs}
    translations: list[dict[str, list[str]]] = [defaultdict(list), defaultdict(list)]
    for source, target in lowered.values():
        translations[0][source].append(target)
        translations[1][target].append(source)

    def plain(pair: Pair, side: int) -> list[str]:
        phrases = _affirmed(pair[side], languages[side])
        return [one for phrase in phrases for one in translations[side].get(phrase, ())]

    def is_lost(pair: Pair, side: int) -> bool:
        other, language = pair[1 - side], languages[1 - side]
        return any(_are_akin(other, one) for one in plain(pair, side)) and not (
            plain(pair, 1 - side) or any(map(negations(language).is_word, other.split(" ")))
        )

    lost = {pair for pair in lowered.values() if is_lost(pair, 0) or is_lost(pair, 1)}

    def holds_one(source: str, target: str) -> bool:
        """With a word more on one side, the negation may be in that word."""
        words = source.split(" "), target.split(" ")
        return len(words[0]) == len(words[1]) and not lost.isdisjoint(product(*words))

    return {pair for pair, lower in lowered.items() if lower in lost or holds_one(*lower)}
