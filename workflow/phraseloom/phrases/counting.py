"""From occurrences to distinct pairs: their counts, orientations, usual links and lexical weights."""

from typing import NamedTuple

import numpy as np

from phraseloom.arrays import Floats, Ints, Record, Records
from phraseloom.kernels import inline, kernel
from phraseloom.phrases.boxes import Grid


class Pairs(NamedTuple):
    """Distinct phrase pairs, sorted by source and then by target."""

    boxes: Records  # for each pair, an occurrence that has its most frequent internal links
    counts: Ints
    orientations: Ints  # [pair, previous or next, orientation]


@inline
def _same_links(grid: Grid, first: Record, second: Record) -> bool:
    """Whether two occurrences of one pair are linked alike inside."""
    one, other = grid.first_link[first.target], grid.first_link[second.target]
    links = grid.first_link[first.target + first.target_length] - one
    if links != grid.first_link[second.target + second.target_length] - other:
        return False
    for step in range(links):
        if (
            grid.link_source[one + step] - first.source != grid.link_source[other + step] - second.source
            or grid.link_target[one + step] - first.target != grid.link_target[other + step] - second.target
        ):
            return False
    return True


@kernel
def _tally(
    grid: Grid, boxes: Records, offsets: Ints, kinds: Ints, votes: Ints, usual: Ints, turns: Ints
) -> None:
    """For each run of occurrences, count its orientations in `turns` and pick its `usual` one."""
    for pair in range(len(offsets) - 1):
        found = winner = 0
        for occurrence in range(offsets[pair], offsets[pair + 1]):
            box = boxes[occurrence]
            turns[pair, 0, box.previous] += 1
            turns[pair, 1, box.next] += 1
            kind = 0
            while kind < found and not _same_links(grid, box, boxes[kinds[kind]]):
                kind += 1
            if kind == found:
                kinds[kind], votes[kind] = occurrence, 0
                found += 1
            votes[kind] += 1
            if votes[kind] > votes[winner]:
                winner = kind
        usual[pair] = kinds[winner]


def count_pairs(grid: Grid, boxes: Records, keys: Ints) -> tuple[Pairs, Ints]:
    """Group `boxes` by `keys`, which are equal for occurrences of one pair. Also gives each pair's key."""
    order = np.argsort(keys, kind="stable")
    keys, boxes = keys[order], boxes.take(order)
    offsets = np.append(np.flatnonzero(np.diff(keys, prepend=-1)), len(keys))
    counts = np.diff(offsets)
    kinds, votes = np.empty((2, counts.max()), np.int64)
    usual, turns = np.empty(len(counts), np.int64), np.zeros((len(counts), 2, 3), np.int32)
    _tally(grid, boxes, offsets, kinds, votes, usual, turns)
    return Pairs(boxes.take(usual), counts, turns), keys[offsets[:-1]]


def totals_by(keys: Ints, counts: Ints) -> Ints:
    """For each entry, the summed count of the entries that share its key."""
    return np.bincount(keys, counts).astype(np.int64)[keys]


def word_weights(predicted: Ints, given: Ints, predicted_ends: Ints, given_ends: Ints) -> Floats:
    """For each word of the `predicted` text, the mean of w(word | given word) over its links.

    An unlinked word has w(word | NULL). No link leaves a phrase pair, so a pair's lexical weight is the
    product of these numbers over its words.
    """
    links = np.bincount(predicted_ends, minlength=len(predicted))
    lonely = links == 0
    given_words = given[given_ends]
    given_total = np.bincount(given, np.maximum(np.bincount(given_ends, minlength=len(given)), 1))
    word_pairs = given_words.astype(np.int64) * (int(predicted.max()) + 1) + predicted[predicted_ends]
    _, word_pair, together = np.unique(word_pairs, return_inverse=True, return_counts=True)
    summed = np.bincount(predicted_ends, together[word_pair] / given_total[given_words], len(predicted))
    weights = summed / np.maximum(links, 1)
    weights[lonely] = np.bincount(predicted[lonely])[predicted[lonely]] / max(lonely.sum(), 1)
    return weights


def span_products(weights: Floats, starts: Ints, lengths: Ints) -> Floats:
    logs = np.concatenate([[0.0], np.cumsum(np.log(weights))])
    return np.exp(logs[starts + lengths] - logs[starts])
