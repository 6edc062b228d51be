"""From occurrences to distinct pairs: their counts, orientations, usual links and lexical weights."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from phraseloom.arrays import Floats, Ints, Record, Records, best_of, owners
from phraseloom.kernels import inline, kernel
from phraseloom.phrases.boxes import Grid


class PhrasePairs(NamedTuple):
    """Distinct phrase pairs, sorted by source and then by target."""

    boxes: Records  # for each pair, an occurrence that has its most frequent internal links
    counts: Ints
    orientations: Ints  # [pair, previous or next, orientation]


class WordPairs(NamedTuple):
    """The distinct pairs of a predicted word and the word that it is linked to, or NULL."""

    given: Ints
    predicted: Ints
    counts: Ints
    which: Ints  # the pair of each link, and then of each unlinked word


NULL = -1
Probabilities = Callable[[Ints, Ints], Floats]  # w(predicted | given), from the given and the predicted words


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
def _sort_out(grid: Grid, boxes: Records, offsets: Ints, kinds: Ints, like: Ints) -> None:
    """For each occurrence, find the first of its run that is linked `like` it."""
    for pair in range(len(offsets) - 1):
        found = 0
        for occurrence in range(offsets[pair], offsets[pair + 1]):
            kind = 0
            while kind < found and not _same_links(grid, boxes[occurrence], boxes[kinds[kind]]):
                kind += 1
            if kind == found:
                kinds[kind], found = occurrence, found + 1
            like[occurrence] = kinds[kind]


@kernel
def _tally(boxes: Records, groups: Ints, turns: Ints) -> None:
    for occurrence in range(len(boxes)):
        turns[groups[occurrence], 0, boxes[occurrence].previous] += 1
        turns[groups[occurrence], 1, boxes[occurrence].next] += 1


def _grouped(grid: Grid, boxes: Records, keys: Ints) -> tuple[Ints, Records, Ints, Ints]:
    """The boxes' order by key, the boxes in it, the offsets of its runs, and what `_sort_out` finds."""
    order = np.argsort(keys, kind="stable")
    boxes = boxes.take(order)
    offsets = np.append(np.flatnonzero(np.diff(keys[order], prepend=-1)), len(keys))
    like = np.empty(len(boxes), np.int64)
    _sort_out(grid, boxes, offsets, np.empty(np.diff(offsets).max(), np.int64), like)
    return order, boxes, offsets, like


def _pairs(boxes: Records, groups: Ints, examples: Ints) -> PhrasePairs:
    turns = np.zeros((len(examples), 2, 3), np.int32)
    _tally(boxes, groups, turns)
    return PhrasePairs(boxes.take(examples), np.bincount(groups), turns)


def count_pairs(grid: Grid, boxes: Records, keys: Ints) -> tuple[PhrasePairs, Ints]:
    """Group `boxes` by `keys`, which are equal for occurrences of one pair. Also gives each pair's key.

    Of equally frequent internal links, a pair takes those that it had first.
    """
    order, boxes, offsets, like = _grouped(grid, boxes, keys)
    usual = best_of(np.bincount(like, minlength=len(like)), offsets)
    return _pairs(boxes, owners(offsets), usual), keys[order[usual]]


def count_alignments(grid: Grid, boxes: Records, keys: Ints) -> tuple[PhrasePairs, Ints]:
    """As `count_pairs`, but with an entry for each way that a pair is linked, and where that first occurs."""
    order, boxes, _, like = _grouped(grid, boxes, keys)
    is_first = like == np.arange(len(like))
    return _pairs(boxes, (np.cumsum(is_first) - 1)[like], np.flatnonzero(is_first)), order[is_first]


def linked_words(predicted: Ints, given: Ints, predicted_ends: Ints, given_ends: Ints) -> WordPairs:
    lonely = predicted[np.bincount(predicted_ends, minlength=len(predicted)) == 0]
    width = int(predicted.max(initial=0)) + 1
    codes = np.append((given[given_ends].astype(np.int64) - NULL) * width + predicted[predicted_ends], lonely)
    codes, which, counts = np.unique(codes, return_inverse=True, return_counts=True)
    return WordPairs(codes // width + NULL, codes % width, counts, which)


def word_weights(
    predicted: Ints, given: Ints, predicted_ends: Ints, given_ends: Ints, known: Probabilities | None = None
) -> Floats:
    """For each word of the `predicted` text, the mean of w(word | given word) over its links.

    An unlinked word has w(word | NULL). No link leaves a phrase pair, so a pair's lexical weight is the
    product of these numbers over its words. Unless w is `known`, it is counted in this text.
    """
    pairs = linked_words(predicted, given, predicted_ends, given_ends)
    links = np.bincount(predicted_ends, minlength=len(predicted))
    if known:
        probabilities = known(pairs.given, pairs.predicted)[pairs.which]
    else:
        totals = np.bincount(given, np.maximum(np.bincount(given_ends, minlength=len(given)), 1))
        probabilities = (pairs.counts / np.append(totals, np.count_nonzero(links == 0))[pairs.given])[
            pairs.which
        ]
    weights = np.bincount(predicted_ends, probabilities[: len(predicted_ends)], len(predicted)) / np.maximum(
        links, 1
    )
    weights[links == 0] = probabilities[len(predicted_ends) :]
    return weights


@kernel
def _multiply(weights: Floats, starts: Ints, lengths: Ints, products: Floats) -> None:
    for span in range(len(products)):
        for position in range(starts[span], starts[span] + lengths[span]):
            products[span] *= weights[position]


def span_products(weights: Floats, starts: Ints, lengths: Ints) -> Floats:
    """Each rounded as if it stood alone, so that it is the same in any block of the corpus."""
    _multiply(weights, starts.astype(np.int64), lengths.astype(np.int64), products := np.ones(len(starts)))
    return products
