"""An inverted index that finds the few texts, of millions, that may be close to a given one.

A text's terms are its words, their first letters, and its pairs of words, each hashed to a bucket. A query
adds up the weights of shared terms from the rarest on, until it has read its budget of postings.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from phraseloom.arrays import Bytes, Floats, Ints, offsets_of, owners, table_size
from phraseloom.ids.strings import Strings, pack
from phraseloom.kernels import inline, kernel, scramble

BUDGET = 200_000  # postings for a query
PREFIX = 4  # bytes; so `page` and `pages` share a term
TERMS_PER_BYTE = 3  # at most
LONGEST_QUERY = 2000  # characters that are looked at


class FuzzyIndex(NamedTuple):
    buckets: Ints  # term `n` is in texts postings[buckets[n]:buckets[n + 1]]
    postings: Ints
    masses: Floats  # the summed weight of each text's terms


class _Scratch(NamedTuple):
    terms: Ints
    shared: Floats  # by text; zeros between queries
    touched: Ints
    best: Floats  # the scores of the candidates so far, highest first


@inline
def _word_end(data: Bytes, start: int, end: int) -> int:
    """A character from Thai on, where scripts have no spaces, is a word by itself."""
    if data[start] > 0xE2 or (data[start] == 0xE0 and data[start + 1] >= 0xB8):
        return min(start + 3, end)
    at = start
    while at < end and (97 <= data[at] <= 122 or 48 <= data[at] <= 57 or 128 <= data[at] < 0xE3):
        at += 1
    return at


@inline
def _terms(texts: Strings, text: int, mask: int, out: Ints) -> int:
    """Write the terms of a text in lower case, and return their number."""
    at, end, count, previous = texts.offsets[text], texts.offsets[text + 1], 0, 0
    while at < end:
        stop, word, prefix = _word_end(texts.data, at, end), 0, 0
        for position in range(at, stop):
            word = word * 1_000_003 + texts.data[position]
            prefix = word if position - at < PREFIX else prefix
        if stop > at:
            out[count], out[count + 1] = scramble(word, 1) & mask, scramble(prefix, 2) & mask
            out[count + 2], count, previous = scramble(word, previous + 3) & mask, count + 3, word
        at = max(stop, at + 1)
    return count


@kernel
def _all_terms(texts: Strings, mask: int, terms: Ints, offsets: Ints) -> None:
    for text in range(len(offsets) - 1):
        offsets[text + 1] = offsets[text] + _terms(texts, text, mask, terms[offsets[text] :])


@inline
def _weight(index: FuzzyIndex, term: int) -> float:
    return np.log(2 + len(index.masses) / (1 + index.buckets[term + 1] - index.buckets[term]))


def _packed(texts: Sequence[str]) -> Strings:
    return pack([text[:LONGEST_QUERY].lower() for text in texts])


def build_fuzzy_index(texts: Sequence[str]) -> FuzzyIndex:
    packed = _packed(texts)
    size = table_size(max(len(packed.data) // 8, 1000))
    terms, offsets = np.empty(TERMS_PER_BYTE * len(packed.data), np.int32), np.zeros(len(texts) + 1, np.int64)
    _all_terms(packed, size - 1, terms, offsets)
    pairs = terms[: offsets[-1]].astype(np.int64) << 32 | owners(offsets)
    pairs.sort()
    pairs = pairs[np.diff(pairs, prepend=-1) > 0]
    counts, postings = np.bincount(pairs >> 32, minlength=size), pairs.astype(np.int32)
    weights = np.log(2 + len(texts) / (1 + counts))
    masses = np.bincount(postings, np.repeat(weights, counts), len(texts)).astype(np.float32)
    return FuzzyIndex(offsets_of(counts).astype(np.int32), postings, masses)


@inline
def _rarest_first(index: FuzzyIndex, terms: Ints, count: int) -> None:
    """An insertion sort, which leaves equal terms side by side."""
    for at in range(count):
        term = terms[at]
        key = np.int64(index.buckets[term + 1] - index.buckets[term]) << 32 | term
        while at and terms[at - 1] > key:
            terms[at], at = terms[at - 1], at - 1
        terms[at] = key


@inline
def _gather(index: FuzzyIndex, scratch: _Scratch, count: int) -> tuple[int, float]:
    """Add up what each text shares with the query. Returns how many share anything, and the query's mass."""
    touched, read, mass = 0, 0, 0.0
    for at in range(count):
        if at and scratch.terms[at] == scratch.terms[at - 1]:
            continue
        term = scratch.terms[at] & 0xFFFFFFFF
        weight, first = _weight(index, term), index.buckets[term]
        end = min(index.buckets[term + 1], first + max(BUDGET - read, 0))
        mass, read = mass + weight, read + end - first
        for posting in range(first, end):
            text = index.postings[posting]
            if not scratch.shared[text]:
                scratch.touched[touched], touched = text, touched + 1
            scratch.shared[text] += weight
    return touched, mass


@kernel
def _search(index: FuzzyIndex, queries: Strings, allowed: Bytes, scratch: _Scratch, out: Ints) -> None:
    for query in range(len(out)):
        count = _terms(queries, query, len(index.buckets) - 2, scratch.terms)
        _rarest_first(index, scratch.terms, count)
        touched, mass = _gather(index, scratch, count)
        scratch.best[:] = 0
        for text in scratch.touched[:touched]:
            dice, at = scratch.shared[text] / (mass + index.masses[text]), len(scratch.best) - 1
            scratch.shared[text] = 0
            if dice > scratch.best[at] and allowed[text]:
                while at and scratch.best[at - 1] < dice:
                    scratch.best[at], out[query, at], at = scratch.best[at - 1], out[query, at - 1], at - 1
                scratch.best[at], out[query, at] = dice, text


def candidates(index: FuzzyIndex, queries: Sequence[str], allowed: Bytes, size: int) -> list[list[int]]:
    """For each query, up to `size` of the `allowed` texts, those that share most with it first."""
    packed, texts = _packed(queries), len(index.masses)
    terms = np.empty(TERMS_PER_BYTE * int(np.diff(packed.offsets).max(initial=0)), np.int64)
    scratch = _Scratch(
        terms, np.zeros(texts, np.float32), np.empty(min(texts, BUDGET), np.int32), np.empty(size)
    )
    out = np.full((len(queries), size), -1)
    _search(index, packed, allowed, scratch, out)
    return [[text for text in row if text >= 0] for row in out.tolist()]
