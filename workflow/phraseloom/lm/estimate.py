"""Interpolated modified Kneser-Ney estimation, in the passes of Heafield et al. 2013."""

from typing import NamedTuple

import numpy as np

from phraseloom.arrays import Allocate, Bools, Floats, Ints, offsets_of, starts_of
from phraseloom.errors import UserError
from phraseloom.ids.ngrams import Sorted, prepend_word
from phraseloom.ids.vocabulary import Text
from phraseloom.kernels import kernel
from phraseloom.lm.ngrams import BEGIN, END, RESERVED, Ngrams
from phraseloom.progress import log

FALLBACK_DISCOUNTS = np.array([0, 0.5, 1, 1.5])
SHORTEST_PRUNED = 3
CROSSES = -1  # an n-gram that runs over the end of a sentence


class Order(NamedTuple):
    """The n-grams of one order, sorted. `context` and `suffix` number n-grams of the order below."""

    context: Ints
    suffix: Ints
    word: Ints
    counts: Ints
    opens: Ints  # 1 where the n-gram starts with <s>


def bracket(text: Text) -> Ints:
    """The text with <s> and </s> around each sentence."""
    offsets = offsets_of(text.lengths + 2)
    words = np.full(offsets[-1], -1, np.int32)
    words[offsets[:-1]], words[offsets[1:] - 1] = BEGIN, END
    words[words < 0] = text.words + len(RESERVED)
    return words


@kernel
def _list_ngrams(bucket_ends: Ints, shorter: Sorted, longer: Sorted, lower: Order, order: Order) -> int:
    """Fill `order`, and label each position of `longer` with its n-gram's number there, or with CROSSES.

    The longer n-grams only subdivide the runs of the shorter, so a context stands at the same index.
    """
    found = first_word = 0
    previous = CROSSES
    for index in range(len(longer.labels)):
        while index == bucket_ends[first_word]:
            first_word, previous = first_word + 1, CROSSES
        suffix = longer.labels[index]
        if first_word == END or suffix == CROSSES:
            longer.labels[index] = CROSSES
            continue
        if suffix != previous:
            order.context[found], order.suffix[found] = shorter.labels[index], suffix
            order.word[found], order.counts[found] = lower.word[suffix], 0
            order.opens[found] = first_word == BEGIN
            found, previous = found + 1, suffix
        order.counts[found - 1] += 1
        longer.labels[index] = found - 1
    return found


def unigrams(counts: Ints) -> Order:
    counts[BEGIN] = 0  # never predicted
    nothing = np.zeros(len(counts), np.int32)
    return Order(nothing, nothing, np.arange(len(counts), dtype=np.int32), counts, nothing.astype(np.uint8))


def _count(text: Text, highest: int) -> list[Order]:
    words = bracket(text)
    vocabulary = np.arange(len(RESERVED) + len(text.vocabulary), dtype=np.int32)
    counts = np.bincount(words, minlength=len(vocabulary)).astype(np.int32)
    starts = starts_of(counts)
    longer, shorter = Sorted.start(len(words)), Sorted.start(len(words))
    prepend_word(words, starts.copy(), longer, shorter)
    shorter = Sorted(shorter.positions, np.repeat(vocabulary, counts))
    orders = [unigrams(counts)]
    while len(orders) < highest:
        prepend_word(words, buckets := starts.copy(), shorter, longer)
        room = Order._make([*(np.empty_like(words) for _ in range(4)), np.empty(len(words), np.uint8)])
        found = _list_ngrams(buckets, shorter, longer, orders[-1], room)
        orders.append(Order._make(column[:found] for column in room))
        shorter, longer = longer, shorter
    return orders


@kernel
def _adjust_counts(
    order: Order, higher_suffixes: Ints, top: bool, rare: int, pruned: Bools, seen: Floats
) -> None:
    """Mark the n-grams that occur at most `rare` times. Then, below the `top` order, count the words that
    precede an n-gram instead, unless it starts a sentence. `seen[c]` is how many end with the count `c`.
    """
    for ngram in range(len(order.word)):
        pruned[ngram] = order.counts[ngram] <= rare
        if not (top or order.opens[ngram]):
            order.counts[ngram] = 0
    for suffix in higher_suffixes:
        order.counts[suffix] += 1
    for count in order.counts:
        seen[min(count, len(seen) - 1)] += 1


def _discounts(seen: Floats, length: int) -> Floats:
    """What is taken from counts of 0, 1, 2, and 3 or more (Chen and Goodman 1998)."""
    if seen[1:4].all():
        times = np.arange(1, 4)
        discounts = times - (times + 1) * seen[1] / (seen[1] + 2 * seen[2]) * seen[2:5] / seen[1:4]
        if ((discounts > 0) & (discounts <= times)).all():
            return np.append(0, discounts)
    log.info("The text is too small or too regular for %d-gram discounts; using 0.5, 1 and 1.5.", length)
    return FALLBACK_DISCOUNTS


@kernel
def _interpolate(
    order: Order, pruned: Bools, discounts: Floats, lower: Floats, probabilities: Floats, backoffs: Floats
) -> None:
    """Set the probabilities of `order`, and the back-offs of their contexts. A pruned count is all taken."""
    start = 0
    while start < len(order.word):
        end, total, taken = start, 0.0, 0.0
        while end < len(order.word) and order.context[end] == order.context[start]:
            total += order.counts[end]
            taken += order.counts[end] if pruned[end] else discounts[min(order.counts[end], 3)]
            end += 1
        backoffs[order.context[start]] = taken / total
        for ngram in range(start, end):
            kept = order.counts[ngram] - discounts[min(order.counts[ngram], 3)]
            probabilities[ngram] = (kept + taken * lower[order.suffix[ngram]]) / total
        start = end


@kernel
def _close_gaps(ngrams: Ngrams, pruned: Bools, moved_to: Ints) -> int:
    """Move the nodes that stay to the front, and return their number. Every context of one stays too."""
    kept = order = 0
    for node in range(len(pruned) + 1):
        while order < len(ngrams.offsets) and ngrams.offsets[order] == node:
            ngrams.offsets[order], order = kept, order + 1
        if node < len(pruned) and not pruned[node]:
            moved_to[node] = kept
            ngrams.context[kept], ngrams.word[kept] = moved_to[ngrams.context[node]], ngrams.word[node]
            ngrams.log10_probability[kept] = ngrams.log10_probability[node]
            ngrams.log10_backoff[kept] = ngrams.log10_backoff[node]
            kept += 1
    return kept


def smooth(orders: list[Order], prune: int = 0, allocate: Allocate = np.zeros) -> Ngrams:
    """The model of counted `orders`, without n-grams of three words or more seen at most `prune` times."""
    offsets = offsets_of(np.array([1, *(len(order.word) for order in orders)]))
    if (nodes := int(offsets[-1])) >= 2**31:
        raise UserError(
            f"the text has {nodes:,} n-grams, and the limit is 2 billion. Lower 'lm.order', or select less."
        )
    kinds = np.int32, np.int32, np.float32, np.float32, bool
    context, word, probabilities, backoffs, pruned = (allocate(nodes, kind) for kind in kinds)
    probabilities[0], backoffs[:] = 1 / (len(orders[0].word) - 1), 1  # uniform over every word but <s>
    for length, order in enumerate(orders, 1):
        below, here = slice(*offsets[length - 1 : length + 1]), slice(*offsets[length : length + 2])
        top, seen = length == len(orders), np.zeros(6)
        suffixes = order.suffix[:0] if top else orders[length].suffix
        _adjust_counts(order, suffixes, top, prune if length >= SHORTEST_PRUNED else -1, pruned[here], seen)
        discounts = _discounts(seen, length)
        _interpolate(
            order, pruned[here], discounts, probabilities[below], probabilities[here], backoffs[below]
        )
        word[here] = order.word
        np.add(order.context, int(below.start), out=context[here])
    probabilities[1 + BEGIN] = 1
    ngrams = Ngrams(context, word, probabilities, backoffs, offsets[1:])
    if prune:
        nodes = _close_gaps(ngrams, pruned, allocate(nodes, np.int32))
    logs = (np.log10(values[:nodes], out=values[:nodes]) for values in (probabilities, backoffs))
    return Ngrams(context[:nodes], word[:nodes], next(logs), next(logs), ngrams.offsets)


def estimate(text: Text, highest: int, prune: int = 0) -> Ngrams:
    """The model of `text`. Its word ids are those of the text, shifted past the reserved ones."""
    return smooth(_count(text, highest), prune)
