"""Numbering the words of texts with a hash table. Only a space parts words; a tab, say, does not."""

from typing import Any, NamedTuple

import numpy as np

from phraseloom.arrays import Bytes, Ints, Record, Records, ranges, table_size
from phraseloom.ids.strings import SPACE, Strings
from phraseloom.kernels import inline, kernel, scramble

KEY_BYTES = 8  # a word up to this long is known by its key and its length
# A slot of the hash table: a word's bytes folded into one key, their place, and the word's number.
SLOT = np.dtype([("key", np.uint64), ("start", np.int64), ("length", np.int32), ("number", np.int32)])


class WordTable(NamedTuple):
    """A hash table of words, each with a number. A free slot has the length 0."""

    data: Bytes  # the text in which they stand
    slots: Records


@inline
def read_word(data: Bytes, at: int, end: int) -> tuple[int, Any]:
    """Where the word that starts at `at` ends, and its key."""
    key = np.uint64(0)
    while at < end and data[np.uint64(at)] != SPACE:
        key = (key << np.uint64(8) | key >> np.uint64(56)) ^ np.uint64(data[np.uint64(at)])
        at += 1
    return at, key


@inline
def _same_bytes(one: Bytes, here: int, other: Bytes, there: int, length: int) -> bool:
    step = 0
    while step < length and one[here + step] == other[there + step]:
        step += 1
    return step == length


@inline
def find_slot(table: WordTable, data: Bytes, start: int, length: int, key: Any) -> Record:
    """The slot that has this word of `data`, or else the free one where it belongs."""
    place = scramble(key, length)
    while True:
        slot = table.slots[np.uint64(place & (len(table.slots) - 1))]
        alike = slot.key == key and slot.length == length
        if alike and (length <= KEY_BYTES or _same_bytes(table.data, slot.start, data, start, length)):
            return slot
        if not slot.length:
            return slot
        place += 1


@kernel
def _number(texts: Strings, table: WordTable, tokens: Ints, lengths: Ints) -> bool:
    """Enter the words in `table`, and note each one's number. Returns False if that gets too full."""
    distinct = filled = 0
    for text in range(len(lengths)):
        start, end, first = texts.offsets[text], texts.offsets[text + 1], filled
        while start < end:
            after, key = read_word(texts.data, start, end)
            if after > start:
                slot = find_slot(table, texts.data, start, after - start, key)
                if not slot.length:
                    if 2 * distinct >= len(table.slots):
                        return False
                    slot.key, slot.start, slot.length, slot.number = key, start, after - start, distinct
                    distinct += 1
                tokens[filled] = slot.number
                filled += 1
            start = after + 1
        lengths[text] = filled - first
    return True


def most_words(texts: Strings) -> int:
    return (len(texts.data) + len(texts.offsets)) // 2


def word_table(texts: Strings, expected: int) -> tuple[WordTable, Ints, Ints]:
    """The table, the words' numbers and the texts' lengths. It grows beyond `expected` words if need be."""
    tokens, lengths = np.empty(most_words(texts), np.int32), np.empty(len(texts.offsets) - 1, np.int64)
    table = WordTable(texts.data, np.zeros(table_size(2 * expected), SLOT))
    if _number(texts, table, tokens, lengths):
        return table, tokens[: lengths.sum()], lengths
    return word_table(texts, 8 * expected + 1)


def number_words(strings: Strings) -> tuple[list[str], Ints, Ints]:
    """The distinct words, every text's words as indices into those, and how many words each text has."""
    table, tokens, lengths = word_table(strings, min(most_words(strings), 20_000))
    words = table.slots[table.slots["length"] > 0]
    words = words[words["number"].argsort()]
    sizes = words["length"] + 1  # each with a space after it
    spaced = table.data.take(ranges(words["start"], sizes), mode="clip")
    spaced[np.cumsum(sizes) - 1] = SPACE
    return spaced.tobytes().decode().split(" ")[:-1], tokens, lengths
