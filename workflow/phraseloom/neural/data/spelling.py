"""The kernels that turn texts into symbols. Only a space parts words; a tab, say, does not."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from phraseloom.arrays import Bytes, Ints, Record, Records, ranges, table_size
from phraseloom.ids.arrow import strings_of
from phraseloom.ids.strings import SPACE, Strings, pack
from phraseloom.kernels import inline, kernel, scramble
from phraseloom.neural.sequences import END, UNKNOWN, Sequences

KEY_BYTES = 8  # a word up to this long is known by its key and its length
# A slot of the hash table: a word's bytes folded into one key, their place, and the word's number.
SLOT = np.dtype([("key", np.uint64), ("start", np.int64), ("length", np.int32), ("number", np.int32)])


class WordTable(NamedTuple):
    """A hash table of words, each with a number. A free slot has the length 0."""

    data: Bytes  # the text in which they stand
    slots: Records


@inline
def _read_word(data: Bytes, at: int, end: int) -> tuple[int, Any]:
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
def _find(table: WordTable, data: Bytes, start: int, length: int, key: Any) -> Record:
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
            after, key = _read_word(texts.data, start, end)
            if after > start:
                slot = _find(table, texts.data, start, after - start, key)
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


def _most_words(texts: Strings) -> int:
    return (len(texts.data) + len(texts.offsets)) // 2


def _numbered(texts: Strings, expected: int) -> tuple[WordTable, Ints, Ints]:
    tokens, lengths = np.empty(_most_words(texts), np.int32), np.empty(len(texts.offsets) - 1, np.int64)
    table = WordTable(texts.data, np.zeros(table_size(2 * expected), SLOT))
    if _number(texts, table, tokens, lengths):
        return table, tokens[: lengths.sum()], lengths
    return _numbered(texts, 8 * expected + 1)


def number_words(texts: pa.Array) -> tuple[list[str], Ints, Ints]:
    """The fields of `Words`."""
    strings = strings_of(texts)
    table, tokens, lengths = _numbered(strings, min(_most_words(strings), 20_000))
    words = table.slots[table.slots["length"] > 0]
    words = words[words["number"].argsort()]
    sizes = words["length"] + 1  # each with a space after it
    spaced = table.data.take(ranges(words["start"], sizes), mode="clip")
    spaced[np.cumsum(sizes) - 1] = SPACE
    return spaced.tobytes().decode().split(" ")[:-1], tokens, lengths


def _room_for(texts: int, symbols: int) -> Sequences:
    return Sequences(
        np.empty(symbols + texts, np.int32), np.empty(texts, np.int64), np.empty(texts, np.int32)
    )


@inline
def _close(spelt: Sequences, text: int, first: int, filled: int) -> int:
    """End the text whose symbols run from `first` to `filled`. Returns where the next one starts."""
    spelt.ids[filled], spelt.starts[text], spelt.lengths[text] = END, first, filled + 1 - first
    return filled + 1


@kernel
def _spell(tokens: Ints, lengths: Ints, lexicon: Sequences, spelt: Sequences) -> None:
    token = filled = 0
    for text in range(len(lengths)):
        first = filled
        for word in tokens[token : token + lengths[text]]:
            for step in range(lexicon.lengths[word]):
                spelt.ids[filled] = lexicon.ids[lexicon.starts[word] + step]
                filled += 1
        token, filled = token + lengths[text], _close(spelt, text, first, filled)


def spell_texts(tokens: Ints, lengths: Ints, lexicon: Sequences) -> Sequences:
    """Each text's symbols and `END`. It has `lengths` of the `tokens`, whose symbols are in `lexicon`."""
    spelt = _room_for(len(lengths), int(lexicon.lengths[tokens].sum()))
    _spell(tokens, lengths, lexicon, spelt)
    return spelt


@kernel
def _look_up(texts: Strings, table: WordTable, spelt: Sequences) -> int:
    filled = 0
    for text in range(len(spelt.starts)):
        start, end, first = texts.offsets[text], texts.offsets[text + 1], filled
        while start < end:
            after, key = _read_word(texts.data, start, end)
            if after > start:
                slot = _find(table, texts.data, start, after - start, key)
                spelt.ids[np.uint64(filled)] = slot.number if slot.length else UNKNOWN
                filled += 1
            start = after + 1
        filled = _close(spelt, text, first, filled)
    return filled


def shortlist_table(ids: Mapping[str, int]) -> WordTable:
    """A table in which each word's number is its id."""
    words = [word for word in ids if word and " " not in word]  # no other can be found in a text
    table = _numbered(pack(words), len(words))[0]
    numbers, used = table.slots["number"], table.slots["length"] > 0
    numbers[used] = np.array([ids[word] for word in words], np.int32)[numbers[used]]
    return table


def look_up(texts: pa.Array, shortlist: WordTable) -> Sequences:
    """Each text as one symbol a word, and `END`."""
    strings = strings_of(texts)
    spelt = _room_for(len(texts), _most_words(strings))
    return spelt._replace(ids=spelt.ids[: _look_up(strings, shortlist, spelt)])
