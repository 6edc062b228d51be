"""Pairing the blocks of a page with those of its translation, which may have fallen behind it.

As in Gale and Church (1993), the best alignment keeps the order and is found by dynamic programming. Blocks
pair only if they are of one kind. Their lengths count, and so do the names, code and numbers that they share.
"""

import math
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from phraseloom.formats.prose.document import Passage

_BAND = 100  # blocks that a translation may be ahead or behind, beyond the difference in their number
_LEAST_SCORE = 0.4  # of a pair that is kept
_LITERAL = re.compile(r"`[^`]+`|\]\([^()#\s]+|\d+|\b[A-Za-z][a-z]*[A-Z]\w*")


class _Block(NamedTuple):
    kind: str
    size: float
    literals: frozenset[str]


def _blocks(passages: Sequence[Passage], scale: float = 1) -> list[_Block]:
    return [
        _Block(one.kind, scale * len(one.coded.text) + 15, frozenset(_LITERAL.findall(one.coded.text)))
        for one in passages
    ]


def _score(ours: _Block, theirs: _Block) -> float:
    if ours.kind != theirs.kind:
        return -math.inf
    shared, every = len(ours.literals & theirs.literals), len(ours.literals | theirs.literals)
    return 1 - 2 * abs(math.log(ours.size / theirs.size)) + (3 * shared - every) / (every + 2)


def _alignment(ours: Sequence[_Block], theirs: Sequence[_Block]) -> list[tuple[int, int]]:
    """The pairs whose scores have the greatest sum. A block without a partner adds nothing."""
    reach = _BAND + min(abs(len(ours) - len(theirs)), 10 * _BAND)
    best: list[tuple[float, tuple]] = [(0.0, ())] * (len(theirs) + 1)  # with the pairs as a linked list
    for row, block in enumerate(ours):
        middle = row * len(theirs) // len(ours)
        first, last = max(middle - reach, 0), min(middle + reach, len(theirs))
        diagonal = best[first]
        for column in range(first, last):
            paired = diagonal[0] + _score(block, theirs[column]), ((row, column), diagonal[1])
            diagonal = best[column + 1]
            best[column + 1] = max(diagonal, best[column], paired, key=lambda one: one[0])
    pairs, chosen = [], max(best, key=lambda one: one[0])[1]
    while chosen:
        pair, chosen = chosen
        pairs.append(pair)
    return pairs[::-1]


def block_pairs(source: Sequence[Passage], target: Sequence[Passage]) -> Iterator[tuple[int, int]]:
    """The positions of the blocks that translate each other."""
    if not (source and target):
        return
    ours, theirs = (sum(len(one.coded.text) for one in side) / len(side) for side in (source, target))
    blocks = _blocks(source), _blocks(target, ours / theirs)
    if [one.kind for one in source] == [one.kind for one in target]:
        pairs = [(at, at) for at in range(len(source))]
    else:
        pairs = _alignment(*blocks)
    in_step = set(pairs)
    for row, column in pairs:
        neighbours = sum((row + step, column + step) in in_step for step in (-1, 1))
        if _score(blocks[0][row], blocks[1][column]) + 0.25 * neighbours > _LEAST_SCORE:
            yield row, column
