"""Interpolated modified Kneser-Ney estimation, in the passes of Heafield et al. 2013."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from phraseloom.arrays import Floats, Ints, offsets_of, starts_of
from phraseloom.kernels import kernel, thread_map
from phraseloom.lm.ngrams import BEGIN, END, RESERVED, Ngrams
from phraseloom.progress import log
from phraseloom.text.ngrams import Sorted, prepend_word
from phraseloom.text.vocabulary import Text

FALLBACK_DISCOUNTS = np.array([0, 0.5, 1, 1.5])
CROSSES = -1  # an n-gram that runs over the end of a sentence


class _Order(NamedTuple):
    """The n-grams of one order, sorted. `context` and `suffix` number n-grams of the order below."""

    context: Ints
    suffix: Ints
    word: Ints
    counts: Ints
    opens: Ints  # 1 where the n-gram starts with <s>


def _bracket(text: Text) -> Ints:
    """The text with <s> and </s> around each sentence."""
    offsets = offsets_of(text.lengths + 2)
    words = np.full(offsets[-1], -1, np.int32)
    words[offsets[:-1]], words[offsets[1:] - 1] = BEGIN, END
    words[words < 0] = text.words + len(RESERVED)
    return words


@kernel
def _list_ngrams(bucket_ends: Ints, shorter: Sorted, longer: Sorted, lower: _Order, order: _Order) -> int:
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


def _count(text: Text, highest: int) -> list[_Order]:
    words = _bracket(text)
    vocabulary = np.arange(len(RESERVED) + len(text.vocabulary), dtype=np.int32)
    counts = np.bincount(words, minlength=len(vocabulary)).astype(np.int32)
    starts = starts_of(counts)
    longer, shorter = Sorted.start(len(words)), Sorted.start(len(words))
    prepend_word(words, starts.copy(), longer, shorter)
    shorter = Sorted(shorter.positions, np.repeat(vocabulary, counts))
    counts[BEGIN] = 0  # never predicted
    nothing = np.zeros_like(vocabulary)
    orders = [_Order(nothing, nothing, vocabulary, counts, nothing.astype(np.uint8))]
    while len(orders) < highest:
        prepend_word(words, buckets := starts.copy(), shorter, longer)
        room = _Order._make([*(np.empty_like(words) for _ in range(4)), np.empty(len(words), np.uint8)])
        found = _list_ngrams(buckets, shorter, longer, orders[-1], room)
        orders.append(_Order._make(column[:found] for column in room))
        shorter, longer = longer, shorter
    return orders


def _adjust_counts(orders: list[_Order]) -> None:
    """Below the top order, count the words that precede an n-gram, unless it starts a sentence."""
    for order, higher in pairwise(orders):
        continuations = np.bincount(higher.suffix, minlength=len(order.word))
        np.copyto(order.counts, continuations, where=order.opens == 0)


def _discounts(counts: Ints, length: int) -> Floats:
    """What is taken from counts of 0, 1, 2, and 3 or more (Chen and Goodman 1998)."""
    seen = np.bincount(np.minimum(counts, 5), minlength=5)[:5].astype(float)
    if seen[1:4].all():
        times = np.arange(1, 4)
        discounts = times - (times + 1) * seen[1] / (seen[1] + 2 * seen[2]) * seen[2:] / seen[1:4]
        if ((discounts > 0) & (discounts <= times)).all():
            return np.append(0, discounts)
    log.info("The text is too small or too regular for %d-gram discounts; using 0.5, 1 and 1.5.", length)
    return FALLBACK_DISCOUNTS


@kernel
def _interpolate(
    order: _Order, discounts: Floats, lower: Floats, probabilities: Floats, backoffs: Floats
) -> None:
    """Set the probabilities of `order`, and the back-offs of their contexts."""
    start = 0
    while start < len(order.word):
        end, total, taken = start, 0.0, 0.0
        while end < len(order.word) and order.context[end] == order.context[start]:
            total += order.counts[end]
            taken += discounts[min(order.counts[end], 3)]
            end += 1
        backoffs[order.context[start]] = taken / total
        for ngram in range(start, end):
            kept = order.counts[ngram] - discounts[min(order.counts[ngram], 3)]
            probabilities[ngram] = (kept + taken * lower[order.suffix[ngram]]) / total
        start = end


def estimate(text: Text, highest: int, threads: int = 1) -> Ngrams:
    """The model of `text`. Its word ids are those of the text, shifted past the reserved ones."""
    orders = _count(text, highest)
    _adjust_counts(orders)
    discounts = thread_map(lambda n: _discounts(orders[n].counts, n + 1), range(highest), threads)
    offsets = offsets_of(np.array([1, *(len(order.word) for order in orders)]))
    probabilities, backoffs = np.ones((2, offsets[-1]), np.float32)
    context, word = np.zeros((2, offsets[-1]), np.int32)
    probabilities[0] = 1 / (len(orders[0].word) - 1)  # uniform over every word but <s>
    for length, (order, taken) in enumerate(zip(orders, discounts, strict=True)):
        below, here = slice(*offsets[length : length + 2]), slice(*offsets[length + 1 : length + 3])
        _interpolate(order, taken, probabilities[below], probabilities[here], backoffs[below])
        context[here], word[here] = order.context + below.start, order.word
    probabilities[1 + BEGIN] = 1
    logs = np.log10(probabilities, out=probabilities), np.log10(backoffs, out=backoffs)
    return Ngrams(context, word, *logs, offsets[1:])
