"""Expected links, in the form in which the blocks of a large corpus pass them to each other."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from phraseloom.arrays import Floats, Ints


class CountedPairs(NamedTuple):
    """The pairs of words, or of stems, that a block counts. Each field has the source side first."""

    names: tuple[Sequence[str], Sequence[str]]
    ends: tuple[Ints, Ints]  # for each pair, its places among the names


class LinkCounts(NamedTuple):
    """Expected links of a block's `CountedPairs`."""

    pairs: Floats
    totals: tuple[Floats, Floats]  # of each name, with any partner, even one that the block lacks


class SharedCounts(NamedTuple):
    """What the blocks counted when each was trained alone."""

    everywhere: LinkCounts
    elsewhere: LinkCounts  # without the block that asks, which would otherwise confirm its own mistakes


Counted = dict[
    str, tuple[CountedPairs, Floats]
]  # a block's own counts; a model has several kinds, each named
Shared = Callable[[str, CountedPairs], SharedCounts]  # for a kind of counts
