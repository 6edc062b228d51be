"""Linking the words of one pair at once, from what the table already knows.

Words are linked by the table's translations, then by spelling, which finds inflected forms, compounds
and names. What is left on both sides is linked by position: that is how a new word is learnt.
"""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from math import exp
from typing import NamedTuple

from rapidfuzz.distance import Indel

from phraseloom.corpus.folder import Written
from phraseloom.decode.dictionary import Dictionary
from phraseloom.text.marks import JOIN, is_word
from phraseloom.text.markup.stand_ins import slot_links
from phraseloom.text.pipeline import TextPipeline

LONGEST = 120  # tokens of a side; linking takes the product of the two lengths
WEAKEST = 0.004  # evidence for a link
SPELLING = 0.6  # the least similarity of two words that counts as evidence
SHORT = 3  # letters of a word that is too short to judge by spelling, or to guess a link for


class Linked(NamedTuple):
    source: list[str]
    target: list[str]
    links: list[list[int]]  # the target tokens of each source token, in order

    def target_span(self, start: int, end: int) -> tuple[int, int] | None:
        """The target tokens that translate `start:end`, if they stand together and translate nothing else."""
        own = [place for places in self.links[start:end] for place in places]
        if not own or any(not self.links[at] and len(self.source[at]) > SHORT for at in (start, end - 1)):
            return None
        first, last = min(own), max(own)
        slots = [self.links[at] for at in range(start, end) if self.source[at].lstrip(JOIN)[:1] == "{"]
        if slots != sorted(slots):  # a phrase's stand-ins are filled in from left to right
            return None
        others = (*self.links[:start], *self.links[end:])
        return (
            None
            if any(first <= place <= last for places in others for place in places)
            else (first, last + 1)
        )


@lru_cache(maxsize=1 << 16)
def normal_form(token: str) -> str:
    """Without its spacing marks, its case or the shape of its apostrophe."""
    return token.strip(JOIN).lower().replace("’", "'") or token


class Linker:
    def __init__(self, pipeline: TextPipeline, dictionary: Dictionary) -> None:
        self.pipeline, self.dictionary = pipeline, dictionary
        self._translations = lru_cache(maxsize=1 << 13)(self._look_up)
        self.link = lru_cache(maxsize=1 << 11)(self._link)

    def _look_up(self, word: str) -> tuple[dict[str, float], list[str]]:
        """How well each target word translates `word`, and the stems to look for in other words."""
        weights: dict[str, float] = {}
        for entry in self.dictionary([word]) or self.dictionary([word.lower()]):
            for token in map(normal_form, entry.target):
                weights[token] = max(weights.get(token, 0), exp(entry.score) / len(entry.target) ** 2)
        best = [
            token
            for token in sorted(weights, key=weights.__getitem__, reverse=True)[:4]
            if weights[token] > 0.05
        ]
        return weights, [token[: max(SHORT + 1, len(token) - 2)] for token in best if len(token) > SHORT]

    def _evidence(self, word: str, targets: Sequence[str]) -> Iterator[tuple[int, float]]:
        (weights, stems), spelt = self._translations(word), normal_form(word)
        for place, token in enumerate(targets):
            weight = max(weights.get(token, 0), 0.5 * (token == spelt))
            if weight < 0.2 and len(token) > SHORT and len(spelt) > SHORT:
                if any(stem in token for stem in stems) or spelt in token:
                    weight = 0.2
                elif similarity := Indel.normalized_similarity(spelt, token, score_cutoff=SPELLING):
                    weight = max(weight, 0.2 * similarity**4)
            if weight > WEAKEST and is_word(word) == is_word(token):
                yield place, weight

    def _link(self, pair: Written) -> Linked | None:
        """The pair's tokens and links; None if it is too long."""
        if max(len(pair.source), len(pair.target)) > 20 * LONGEST:
            return None
        ours, theirs = self.pipeline.parse_pair(pair.source, pair.target, pair.form, numbered=False)
        source, target = (
            self.pipeline.truecase(ours.tokens, "source"),
            self.pipeline.truecase(theirs.tokens, "target"),
        )
        if not (0 < len(source) <= LONGEST and 0 < len(target) <= LONGEST):
            return None
        linked = Linked(source, target, [[] for _ in source])
        for place, at in slot_links(ours, theirs).items():
            linked.links[at].append(place)
        spelt = ["" if place in theirs.slots else normal_form(token) for place, token in enumerate(target)]
        found = [
            (
                weight * exp(-2 * abs((at + 0.5) / len(source) - (place + 0.5) / len(target))),
                weight,
                at,
                place,
            )
            for at, word in enumerate(source)
            if at not in ours.slots
            for place, weight in self._evidence(word, spelt)
        ]
        _link_by_evidence(linked, sorted(found, reverse=True))
        _link_the_rest(linked, [not self._translations(word)[0] for word in source])
        return linked


def _link_by_evidence(linked: Linked, found: list[tuple[float, float, int, int]]) -> None:
    """Link one to one, the surest first. Then let a compound take more words, and a word its neighbours."""
    links, owner = linked.links, {place: at for at, places in enumerate(linked.links) for place in places}
    for _, _, at, place in found:
        if not links[at] and place not in owner:
            links[at].append(place)
            owner[place] = at
    for _, weight, at, place in found:
        in_compound = (
            not links[at] and weight > 0.03 and abs(owner[place] - at) <= 2 and len(linked.target[place]) > 7
        )
        beside = place not in owner and weight > 0.02 and any(abs(place - other) == 1 for other in links[at])
        if in_compound or beside:
            links[at].append(place)
            owner.setdefault(place, at)


def _link_the_rest(linked: Linked, unknown: list[bool]) -> None:
    """Link the longer words that are left, each to the one nearest to where its neighbours went."""
    source, target, links = linked
    used = {place for places in links for place in places}
    free = [place for place, token in enumerate(target) if place not in used and is_word(token)]
    left = [
        at
        for at, word in enumerate(source)
        if not links[at] and is_word(word) and (unknown[at] or len(word) > SHORT)
    ]

    def cost(at: int, place: int) -> float:
        near = [
            abs(place - other - side)
            for side in (1, -1)
            if 0 <= at - side < len(source)
            for other in links[at - side]
        ]
        diagonal = abs((at + 0.5) / len(source) - (place + 0.5) / len(target)) * len(target)
        too_short = max(min(len(source[at]), 6) - len(target[place]), 0)
        return min([*near, diagonal + 0.5]) + 0.1 * diagonal + 2 * too_short - 1.5 * unknown[at]

    for price, at, place in sorted((cost(at, place), at, place) for at in left for place in free):
        if not links[at] and place not in used and price < 6:
            links[at].append(place)
            used.add(place)
    for at in left:  # a compound may hold a word whose translation is new
        beside = [place for other in (at + 1, at - 1) if 0 <= other < len(source) for place in links[other]]
        if not links[at]:
            links[at] += [place for place in beside if len(target[place]) > 10][:1]
