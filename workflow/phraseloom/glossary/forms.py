"""Gathering the inflected forms of a pair, such as `file → Datei` and `files → Dateien`."""

from collections import defaultdict
from collections.abc import Iterable

from phraseloom.text.inflection import SHORTEST_STEM, are_forms
from phraseloom.text.languages import fold

Pair = tuple[str, str]


def _same_but_for_endings(one: str, other: str, language: str) -> bool:
    ours, theirs = one.split(" "), other.split(" ")
    return len(ours) == len(theirs) and all(
        are_forms(*words, language) for words in zip(ours, theirs, strict=True)
    )


def _starts(phrase: str) -> tuple[str, ...]:
    """What all the forms of a phrase share."""
    return tuple(fold(word)[:SHORTEST_STEM] for word in phrase.split(" "))


def families(pairs: Iterable[Pair], languages: Pair) -> list[list[Pair]]:
    """`pairs` in groups, in the order given. A pair joins the first group that has a form of it."""
    found: list[list[Pair]] = []
    alike: dict[tuple, list[list[Pair]]] = defaultdict(list)
    for pair in pairs:
        near = alike[_starts(pair[0]), _starts(pair[1])]
        for family in near:
            if any(all(map(_same_but_for_endings, pair, member, languages)) for member in family):
                family.append(pair)
                break
        else:
            found.append([pair])
            near.append(found[-1])
    return found
