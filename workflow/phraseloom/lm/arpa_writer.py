"""Writing ARPA files."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from phraseloom.arrays import Bytes, Ints
from phraseloom.files import PathLike, write_bytes
from phraseloom.ids.strings import NEWLINE, SPACE, TAB, Strings, pack, put_string
from phraseloom.kernels import inline, kernel, thread_map
from phraseloom.lm.ngrams import RESERVED, Ngrams

MINUS, POINT, ZERO = b"-.0"
DECIMALS = 7
LARGEST = 999.0
BLOCK_BYTES = 1 << 23


@inline
def _put_number(value: float, out: Bytes, at: int) -> int:
    """Write `value` in fixed point, without trailing zeros."""
    scaled = np.uint64(min(abs(np.float64(value)), LARGEST) * 10**DECIMALS + 0.5)
    if value < 0 and scaled:
        out[at] = MINUS
        at += 1
    point = at + 1 + (scaled >= 10 ** (DECIMALS + 1)) + (scaled >= 10 ** (DECIMALS + 2))
    end = point + DECIMALS + 1
    for place in range(end - 1, at - 1, -1):
        if place != point:
            out[place] = ZERO + np.uint8(scaled % np.uint64(10))
            scaled //= np.uint64(10)
    out[point] = POINT
    while out[end - 1] == ZERO:
        end -= 1
    return point if end == point + 1 else end


@kernel
def _format(ngrams: Ngrams, vocabulary: Strings, first: int, last: int, words: Ints, out: Bytes) -> int:
    """Write the lines of nodes `first:last`, all of order `len(words)`, and return their size."""
    at = 0
    for node in range(first, last):
        if np.isnan(ngrams.log10_probability[node]):
            continue
        ancestor = node
        for place in range(len(words) - 1, -1, -1):
            words[place], ancestor = ngrams.word[ancestor], ngrams.context[ancestor]
        at = _put_number(ngrams.log10_probability[node], out, at)
        for place in range(len(words)):
            out[at] = SPACE if place else TAB
            at = put_string(vocabulary, words[place], out, at + 1)
        if len(words) < len(ngrams.offsets) - 1:
            out[at] = TAB
            at = _put_number(ngrams.log10_backoff[node], out, at + 1)
        out[at] = NEWLINE
        at += 1
    return at


def _section(ngrams: Ngrams, vocabulary: Strings, length: int, threads: int) -> Iterator[Bytes]:
    """The lines of one order, in blocks."""
    start, end = ngrams.offsets[length - 1 : length + 1].tolist()
    line_bytes = length * (int(np.diff(vocabulary.offsets).max()) + 1) + 2 * (DECIMALS + 6)
    step = BLOCK_BYTES // line_bytes + 1

    def block(first: int) -> Bytes:
        out = np.empty(step * line_bytes, np.uint8)
        return out[
            : _format(ngrams, vocabulary, first, min(first + step, end), np.empty(length, np.int32), out)
        ]

    return thread_map(block, range(start, end, step), threads)


def write_arpa(ngrams: Ngrams, words: Sequence[str], path: PathLike, threads: int = 1) -> None:
    """Write the model, whose ordinary `words` must already be escaped."""
    vocabulary = pack([*RESERVED, *words])
    with write_bytes(path) as stream:
        stream.write(b"\\data\\\n")
        for length, (start, end) in enumerate(pairwise(ngrams.offsets), 1):
            listed = np.count_nonzero(~np.isnan(ngrams.log10_probability[start:end]))
            stream.write(b"ngram %d=%d\n" % (length, listed))
        for length in range(1, len(ngrams.offsets)):
            stream.write(b"\n\\%d-grams:\n" % length)
            for block in _section(ngrams, vocabulary, length, threads):
                stream.write(block.data)
        stream.write(b"\n\\end\\\n")
