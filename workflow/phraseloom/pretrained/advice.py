"""What a model's translations of one sentence suggest: phrase pairs, and words to prefer."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from phraseloom.corpus.folder import Written
from phraseloom.memory.links import Linked, Linker, plain
from phraseloom.pretrained.plain import Plain

LONGEST_PHRASE = 5  # source tokens; the whole sentence is a phrase too
DECAY = 0.6  # the weight of a translation, beside that of the one before it

Phrase = tuple[str, ...]


class Advice(NamedTuple):
    """Each number is the weighted share of the translations that have the thing. Keys are as from `plain`."""

    phrases: dict[Phrase, dict[Phrase, float]]  # the targets of a source phrase, in their own case
    words: dict[str, float]


def _intact(source: Plain, translations: Sequence[str], linker: Linker) -> Iterator[Linked]:
    """The translations that keep every stand-in, linked word by word."""
    for text in translations:
        if linked := linker.link(Written(source.text, text)):
            ours, theirs = source.restored(linked.source), source.restored(linked.target)
            if ours and theirs:
                yield Linked(ours, theirs, linked.links)


def _pairs(linked: Linked, edges: Sequence[int]) -> Iterator[tuple[Phrase, Phrase]]:
    """Its phrase pairs. None crosses one of the `edges`, since markup is placed by where phrases meet."""
    source, target = tuple(map(plain, linked.source)), tuple(linked.target)
    if not edges:
        yield source, target
    for start in range(len(source)):
        last = min(start + LONGEST_PHRASE, len(source), *(edge for edge in edges if edge > start))
        for end in range(start + 1, last + 1):
            if span := linked.target_span(start, end):
                yield source[start:end], target[slice(*span)]


def advice_from(source: Plain, translations: Sequence[str], linker: Linker, edges: Sequence[int]) -> Advice:
    usable = list(_intact(source, translations, linker))
    weights = [DECAY**rank for rank in range(len(usable))]
    phrases: dict[Phrase, dict[Phrase, float]] = defaultdict(lambda: defaultdict(float))
    words: dict[str, float] = defaultdict(float)
    for linked, weight in zip(usable, weights, strict=True):
        for ours, theirs in dict.fromkeys(_pairs(linked, edges)):
            phrases[ours][theirs] += weight / sum(weights)
        for word in set(map(plain, linked.target)):
            words[word] += weight / sum(weights)
    return Advice(dict(phrases), dict(words))
