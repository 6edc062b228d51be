"""Finding every occurrence of a phrase pair: the boxes of a sentence pair's grid that no link leaves."""

from typing import NamedTuple

import numpy as np

from phraseloom.align.links import Links
from phraseloom.arrays import Ints, Records, offsets_of, owners
from phraseloom.ids.vocabulary import Text
from phraseloom.kernels import inline, kernel
from phraseloom.phrases.orientations import DISCONTINUOUS, MONOTONE, SWAP

UNLINKED = -1

# Positions count from the start of the corpus.
BOX = np.dtype(
    [
        ("source", np.int32),
        ("target", np.int32),
        ("source_length", np.uint8),
        ("target_length", np.uint8),
        ("previous", np.uint8),  # orientation towards the previous phrase
        ("next", np.uint8),
    ]
)


class Grid(NamedTuple):
    """The links of a corpus, by corpus position, sorted by target and then by source."""

    source_offsets: Ints  # of sentences
    target_offsets: Ints
    link_source: Ints
    link_target: Ints
    first_link: Ints  # of each target word; one more entry ends the last
    lowest_target: Ints  # that each source word links to, or UNLINKED
    highest_target: Ints


def make_grid(source: Text, target: Text, links: Links) -> Grid:
    sentence = owners(links.offsets)
    width = max(len(source.words), 1)
    codes = np.sort(
        (target.offsets[sentence] + links.target) * width + source.offsets[sentence] + links.source
    )
    link_target, link_source = np.divmod(codes[np.diff(codes, prepend=-1) > 0], width)
    lowest, highest = np.full(width, len(target.words)), np.full(width, UNLINKED)
    np.minimum.at(lowest, link_source, link_target)
    np.maximum.at(highest, link_source, link_target)
    lowest[highest == UNLINKED] = UNLINKED
    first_link = offsets_of(np.bincount(link_target, minlength=len(target.words)))
    return Grid(source.offsets, target.offsets, link_source, link_target, first_link, lowest, highest)


@inline
def _is_linked(grid: Grid, sentence: int, source: int, target: int) -> bool:
    """Whether a cell is linked. The corners just beyond the sentence pair's two ends are."""
    if target < grid.target_offsets[sentence]:
        return source < grid.source_offsets[sentence]
    if target >= grid.target_offsets[sentence + 1]:
        return source >= grid.source_offsets[sentence + 1]
    for link in range(grid.first_link[target], grid.first_link[target + 1]):
        if grid.link_source[link] == source:
            return True
    return False


@inline
def _orientation(grid: Grid, sentence: int, diagonal: int, opposite: int, target: int) -> int:
    """From the two corners outside a box, in the row of `target`."""
    monotone = _is_linked(grid, sentence, diagonal, target)
    if monotone == _is_linked(grid, sentence, opposite, target):
        return DISCONTINUOUS
    return MONOTONE if monotone else SWAP


@inline
def _is_closed(grid: Grid, low: int, high: int, first: int, last: int) -> bool:
    """Whether source words `low..high` link to nothing outside target words `first..last`."""
    for source in range(low, high + 1):
        if grid.highest_target[source] > last or UNLINKED < grid.lowest_target[source] < first:
            return False
    return True


@inline
def _unlinked_reach(grid: Grid, position: int, limit: int, step: int) -> int:
    """How far a span's edge can move from `position` towards `limit` over unlinked words."""
    while position != limit and grid.highest_target[position + step] == UNLINKED:
        position += step
    return position


@kernel
def _find(grid: Grid, longest: int, boxes: Records) -> int:
    """Count the boxes, and store as many as fit."""
    count = 0
    for sentence in range(len(grid.source_offsets) - 1):
        begin, end = grid.source_offsets[sentence], grid.source_offsets[sentence + 1]
        for first in range(grid.target_offsets[sentence], grid.target_offsets[sentence + 1]):
            low, high = end, UNLINKED
            for last in range(first, min(first + longest, grid.target_offsets[sentence + 1])):
                for link in range(grid.first_link[last], grid.first_link[last + 1]):
                    low, high = min(low, grid.link_source[link]), max(high, grid.link_source[link])
                if high == UNLINKED or high - low >= longest or not _is_closed(grid, low, high, first, last):
                    continue
                rightmost = _unlinked_reach(grid, high, end - 1, 1)
                for left in range(_unlinked_reach(grid, low, begin, -1), low + 1):
                    for right in range(high, min(rightmost + 1, left + longest)):
                        if count < len(boxes):
                            box = boxes[count]
                            box.source, box.source_length = left, right - left + 1
                            box.target, box.target_length = first, last - first + 1
                            box.previous = _orientation(grid, sentence, left - 1, right + 1, first - 1)
                            box.next = _orientation(grid, sentence, right + 1, left - 1, last + 1)
                        count += 1
    return count


def count_boxes(grid: Grid, longest: int) -> int:
    return _find(grid, longest, np.empty(0, BOX))


def find_boxes(grid: Grid, longest: int) -> Records:
    """Every occurrence of a phrase pair with at most `longest` words a side, as BOX records."""
    boxes = np.empty(count_boxes(grid, longest), BOX)
    _find(grid, longest, boxes)
    return boxes
