"""Which word pair stands in each cell of each sentence pair's grid.

The pairs are numbered once, for both directions, so that training never looks in a hash table.
"""

from typing import NamedTuple

import numpy as np

from phraseloom.arrays import Ints, offsets_of, owners
from phraseloom.ids.vocabulary import Text
from phraseloom.kernels import kernel


class Cells(NamedTuple):
    pair: Ints  # each sentence's grid, a row for each source word
    offsets: Ints  # where each sentence's grid starts
    source: Ints  # the source word of each pair
    target: Ints  # the target word of each pair


class _Rows(NamedTuple):
    """The grids' rows, sorted by source word."""

    word: Ints
    sentence: Ints
    first_cell: Ints


@kernel
def _number_pairs(rows: _Rows, words: Ints, offsets: Ints, latest_pair: Ints, cells: Cells) -> int:
    pairs = first_of_word = 0
    for row in range(len(rows.word)):
        if row and rows.word[row] != rows.word[row - 1]:
            first_of_word = pairs
        start = offsets[rows.sentence[row]]
        for position in range(start, offsets[rows.sentence[row] + 1]):
            word = words[position]
            if latest_pair[word] < first_of_word:
                latest_pair[word] = pairs
                cells.source[pairs], cells.target[pairs] = rows.word[row], word
                pairs += 1
            cells.pair[rows.first_cell[row] + position - start] = latest_pair[word]
    return pairs


def number_cells(source: Text, target: Text) -> Cells:
    sentence = owners(source.offsets)
    order = np.argsort(source.words)
    rows = _Rows(source.words[order], sentence[order], offsets_of(target.lengths[sentence])[order])
    offsets = offsets_of(source.lengths * target.lengths)
    pair, sources, targets = (np.empty(offsets[-1], np.uint32) for _ in range(3))
    latest_pair = np.full(len(target.vocabulary), -1, np.int64)
    pairs = _number_pairs(
        rows, target.words, target.offsets, latest_pair, Cells(pair, offsets, sources, targets)
    )
    return Cells(pair, offsets, sources[:pairs].copy(), targets[:pairs].copy())
