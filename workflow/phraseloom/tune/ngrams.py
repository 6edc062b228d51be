"""Clipped n-gram matches, for BLEU and chrF: a hash table of a sentence's reference n-grams."""

import numpy as np

from phraseloom.arrays import Ints, Records, table_size
from phraseloom.kernels import inline, scramble

# `seen` counts the n-gram in the text that `reader` numbers, so that no pass has to reset the table.
NGRAM = np.dtype([("hash", np.int64), ("count", np.int32), ("seen", np.int32), ("reader", np.int64)])
_MIXER = 0x5851F42D4C957F2D


def make_table(ngrams: int) -> Records:
    return np.empty(2 * table_size(ngrams), NGRAM)


@inline
def clear(table: Records, ngrams: int) -> int:
    """Empty a start of `table` that has room for so many n-grams, and return its size."""
    size = 2
    while size <= ngrams * 3 // 2:
        size *= 2
    for slot in range(size):
        table[slot].count, table[slot].seen, table[slot].reader = 0, 0, 0
    return size


@inline
def _slot(table: Records, digest: int) -> int:
    slot = scramble(digest, 0) & (len(table) - 1)
    while table[slot].count and table[slot].hash != digest:
        slot = (slot + 1) & (len(table) - 1)
    return slot


@inline
def add_reference(table: Records, symbols: Ints, order: int, number: int) -> None:
    """An n-gram's count is the highest that any one reference has."""
    for start in range(len(symbols)):
        digest = 0
        for end in range(start, min(start + order, len(symbols))):
            digest = digest * _MIXER + symbols[end] + 1
            ngram = table[_slot(table, digest)]
            ngram.seen, ngram.reader = 1 + (ngram.seen if ngram.reader == ~number else 0), ~number
            ngram.hash, ngram.count = digest, max(ngram.count, ngram.seen)


@inline
def count_matches(table: Records, symbols: Ints, number: int, matches: Ints) -> None:
    """Add the matches of hypothesis `number` to `matches`, which has a place for each order."""
    for start in range(len(symbols)):
        digest = 0
        for order in range(min(len(matches), len(symbols) - start)):
            digest = digest * _MIXER + symbols[start + order] + 1
            ngram = table[_slot(table, digest)]
            if not ngram.count:  # nor can a longer one match
                break
            ngram.seen, ngram.reader = 1 + (ngram.seen if ngram.reader == number else 0), number
            matches[order] += ngram.seen <= ngram.count
