"""The user's wording, where the background's differs: their terms, and the words that they avoid."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import lru_cache

from phraseloom.text.inflection import is_content_word, singular
from phraseloom.text.languages import fold
from phraseloom.text.marks import JOIN, is_word

STEM = 4  # letters that the forms of a word share
SETTLED_TIMES, SETTLED_SHARE = 2, 0.6  # of a source word's uses, with one translation: then it is a term
STRAY_SHARE = 0.25  # of that translation's uses: another one with no more is a slip, or a wrong link
EXPECTED_TIMES, AVOIDED_SHARE = 4, 1 / 8  # a word is avoided if it is due so often, and has so little of that


@lru_cache(maxsize=1 << 18)
def _stem(word: str) -> str:
    return fold(word.strip(JOIN))[:STEM]


@dataclass
class WordCounts:
    """How one text translates its words. Source words are in lower case, and in the singular."""

    language: str  # of the source
    sources: Counter[str] = field(default_factory=Counter)
    targets: Counter[str] = field(default_factory=Counter)
    unlinked: Counter[str] = field(default_factory=Counter)  # targets
    links: dict[str, dict[str, float]] = field(
        default_factory=lambda: defaultdict(lambda: defaultdict(float))
    )

    def add(self, source: Sequence[str], target: Sequence[str], links: Sequence[tuple[int, int]]) -> None:
        """A target word with several links, such as a compound, is shared among them."""
        words, times = [singular(word, self.language) for word in source], Counter(at for _, at in links)
        self.sources.update(words)
        self.targets.update(target)
        self.unlinked.update(word for at, word in enumerate(target) if at not in times)
        for ours, theirs in links:
            self.links[words[ours]][target[theirs]] += 1 / times[theirs]


def _terms(own: WordCounts) -> dict[str, frozenset[str]]:
    """For each word that the user mostly translates in one way, the stems of their usual translations."""
    terms = {}
    for word, targets in own.links.items():
        stems: dict[str, float] = defaultdict(float)
        for target in filter(is_word, targets):
            stems[_stem(target)] += targets[target]
        most = max(stems.values(), default=0)
        needed = max(SETTLED_TIMES, SETTLED_SHARE * own.sources[word])
        if is_content_word(word, own.language) and most >= needed:
            terms[word] = frozenset(stem for stem, times in stems.items() if times > STRAY_SHARE * most)
    return terms


def _avoided(own: WordCounts, background: WordCounts) -> frozenset[str]:
    """The words that the background's translators would often have written for the user's sources, and the
    user hardly ever did. Beside rival terms, those are the other form of address, such as German `Sie`.
    """
    scale = own.targets.total() / max(background.targets.total(), 1)
    due = defaultdict(float, {word: times * scale for word, times in background.unlinked.items()})
    for word in own.sources.keys() & background.links.keys():
        for target, times in background.links[word].items():
            due[target] += own.sources[word] * times / background.sources[word]
    return frozenset(
        word
        for word, times in due.items()
        if times >= EXPECTED_TIMES and own.targets[word] <= AVOIDED_SHARE * times and is_word(word)
    )


class Wording:
    def __init__(self, own: WordCounts, background: WordCounts) -> None:
        self.language = own.language
        self.terms, self.avoided = _terms(own), _avoided(own, background)

    def allows(self, source: Iterable[str], target: Sequence[str]) -> bool:
        """Whether a pair has the user's word for each term, if only in a compound, and none they avoid."""
        if not self.avoided.isdisjoint(target):
            return False
        wanted = (self.terms.get(singular(word, self.language)) for word in source)
        return all(_has_one(stems, target) for stems in wanted if stems)


def _has_one(stems: frozenset[str], words: Sequence[str]) -> bool:
    if not stems.isdisjoint(map(_stem, words)):
        return True
    compounds = [fold(word) for word in words if len(word) > 2 * STEM]
    return any(stem in word for word in compounds for stem in stems if len(stem) == STEM)
