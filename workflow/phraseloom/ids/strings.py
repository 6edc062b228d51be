"""Many strings in one buffer, and the kernels that turn text into word ids and back."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from phraseloom.arrays import Bytes, Ints, offsets_of, table_size
from phraseloom.kernels import inline, kernel, scramble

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


@inline
def _is_word(known: Strings, word: int, text: Bytes, start: int, end: int) -> bool:
    first = known.offsets[word]
    if known.offsets[word + 1] - first != end - start:
        return False
    for step in range(end - start):  # noqa: SIM110
        if known.data[first + step] != text[start + step]:
            return False
    return True


@kernel
def _intern(text: Bytes, slots: Ints, known: Strings, words: Ints, line_ends: Ints) -> tuple[int, int]:
    """Number the words of `text`. Returns (types, tokens), or (-1, 0) when `known` is too small."""
    types = tokens = lines = start = digest = 0
    for end in range(len(text)):
        byte = text[end]
        if byte > SPACE or (byte != SPACE and byte != NEWLINE and byte != TAB and byte != RETURN):
            digest = digest * 1_000_003 + byte
            continue
        if end > start:
            slot = scramble(digest, 0) & (len(slots) - 1)
            while slots[slot] >= 0 and not _is_word(known, slots[slot], text, start, end):
                slot = (slot + 1) & (len(slots) - 1)
            if slots[slot] < 0:
                if types + 1 == len(known.offsets):
                    return -1, 0
                for step in range(end - start):
                    known.data[known.offsets[types] + step] = text[start + step]
                known.offsets[types + 1] = known.offsets[types] + end - start
                slots[slot] = types
                types += 1
            words[tokens] = slots[slot]
            tokens += 1
        if byte == NEWLINE:
            lines += 1
            line_ends[lines] = tokens
        start, digest = end + 1, 0
    return types, tokens


def number_words(text: bytes) -> tuple[list[str], Ints, Ints]:
    """The distinct words of UTF-8 lines, the lines as word ids, and the offsets of the lines."""
    if text and not text.endswith(b"\n"):
        text += b"\n"
    words = np.empty(len(text) // 2, np.int32)
    line_ends = np.zeros(text.count(b"\n") + 1, np.int64)
    capacity = 1 << 17
    while True:
        known = Strings(np.empty(len(text), np.uint8), np.zeros(capacity, np.int64))
        slots = np.full(table_size(capacity), -1, np.int32)
        types, tokens = _intern(np.frombuffer(text, np.uint8), slots, known, words, line_ends)
        if types >= 0:
            used = Strings(known.data[: known.offsets[types]], known.offsets[: types + 1])
            return unpack(used), words[:tokens].copy(), line_ends
        capacity *= 8
