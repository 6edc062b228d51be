"""Many strings in one buffer, and the kernels that join words into them."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from phraseloom.arrays import Bytes, Ints, offsets_of
from phraseloom.kernels import inline, kernel

SPACE, NEWLINE, TAB, RETURN = b" \n\t\r"


class Strings(NamedTuple):
    """UTF-8 strings laid end to end, as Arrow stores them."""

    data: Bytes
    offsets: Ints


def pack(strings: Sequence[str]) -> Strings:
    encoded = [string.encode() for string in strings]
    lengths = np.fromiter(map(len, encoded), np.int64, len(encoded))
    return Strings(np.frombuffer(bytearray(b"".join(encoded)), np.uint8), offsets_of(lengths))


def unpack(strings: Strings) -> list[str]:
    data, offsets = strings.data.tobytes(), strings.offsets.tolist()
    return [data[start:end].decode() for start, end in pairwise(offsets)]


@inline
def put_string(strings: Strings, index: int, out: Bytes, at: int) -> int:
    """Copy one string to `out[at:]`, and return where it ends."""
    for position in range(strings.offsets[index], strings.offsets[index + 1]):
        out[np.uint64(at)] = strings.data[np.uint64(position)]
        at += 1
    return at


@kernel
def _joined_offsets(vocabulary: Strings, words: Ints, starts: Ints, lengths: Ints, offsets: Ints) -> None:
    for span in range(len(starts)):
        size = max(lengths[span] - 1, 0)
        for position in range(starts[span], starts[span] + lengths[span]):
            size += vocabulary.offsets[words[position] + 1] - vocabulary.offsets[words[position]]
        offsets[span + 1] = offsets[span] + size


@kernel
def _join(vocabulary: Strings, words: Ints, starts: Ints, lengths: Ints, joined: Strings) -> None:
    at = 0
    for span in range(len(starts)):
        for position in range(starts[span], starts[span] + lengths[span]):
            if position > starts[span]:
                joined.data[at] = SPACE
                at += 1
            at = put_string(vocabulary, words[position], joined.data, at)


def join_spans(vocabulary: Sequence[str] | Strings, words: Ints, starts: Ints, lengths: Ints) -> Strings:
    """For each span of `words`, its words with spaces between them."""
    packed = vocabulary if isinstance(vocabulary, Strings) else pack(vocabulary)
    spans = np.require(words, np.int32, ["C", "W"]), starts.astype(np.int64), lengths.astype(np.int64)
    _joined_offsets(packed, *spans, offsets := np.zeros(len(starts) + 1, np.int64))
    joined = Strings(np.empty(offsets[-1], np.uint8), offsets)
    _join(packed, *spans, joined)
    return joined
