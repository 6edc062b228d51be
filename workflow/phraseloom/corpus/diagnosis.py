"""Warnings about a corpus whose two sides look shifted or swapped."""

from collections.abc import Iterable, Iterator
from itertools import groupby, islice
from statistics import StatisticsError, correlation

import regex

from phraseloom.formats.base import Unit
from phraseloom.text.languages import clues

_BLOCK = 100  # pairs judged together
_SHIFTS = (1, -1, 2, -2, 3, -3)


def _evidence(text: str, language: str, other: str) -> int:
    """How many words of `text` point to `language` rather than to `other`."""
    own, foreign = clues(language), clues(other)
    if own.script != foreign.script:
        return len(regex.findall(rf"\p{{{own.script}}}+", text))
    telling = own.words - foreign.words
    return sum(word in telling for word in text.lower().split())


def looks_swapped(units: list[Unit], source: str, target: str) -> bool:
    left, right = " ".join(unit.source for unit in units), " ".join(unit.targets[0] for unit in units)
    as_given = _evidence(left, source, target) + _evidence(right, target, source)
    swapped = _evidence(left, target, source) + _evidence(right, source, target)
    return swapped >= 3 * as_given + 5


def _agreement(sources: list[float], targets: list[float], shift: int) -> float:
    pairs = list(zip(sources[max(-shift, 0) :], targets[max(shift, 0) :], strict=False))
    try:
        return correlation([pair[0] for pair in pairs], [pair[1] for pair in pairs])
    except StatisticsError:
        return 0.0


def find_shift(units: list[Unit]) -> int | None:
    """How many lines later the translations stand, if lengths agree far better that way."""
    if len(units) < 20:
        return None
    sources = [len(unit.source) ** 0.5 for unit in units]
    targets = [len(unit.targets[0]) ** 0.5 for unit in units]
    in_step = _agreement(sources, targets, 0)
    if in_step > 0.5:
        return None
    best, shift = max((_agreement(sources, targets, shift), shift) for shift in _SHIFTS)
    return shift if best > max(0.65, in_step + 0.3) else None


def watch(units: Iterable[Unit], source: str, target: str, warnings: list[str]) -> Iterator[Unit]:
    """Pass `units` through, adding to `warnings` at most one of each kind for each file."""
    for path, in_file in groupby(units, lambda unit: unit.path):
        first, shifted = True, False
        while block := list(islice(in_file, _BLOCK)):
            if first and looks_swapped(block, source, target):
                warnings.append(
                    f"{path}: the two sides look swapped: the {source} side reads like {target}. "
                    "Check source and target, the file names, or read.columns."
                )
            if not shifted and (shift := find_shift(block)):
                shifted = True
                warnings.append(
                    f"{path}: the two sides look shifted from about line {block[0].line}: each translation "
                    f"stands {abs(shift)} line(s) {'below' if shift > 0 else 'above'} its source. "
                    "Look near there for a missing or an extra line."
                )
            first = False
            yield from block
