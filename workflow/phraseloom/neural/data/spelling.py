"""The kernels that turn texts into symbols: their words are numbered, and then spelt."""

import numpy as np
import pyarrow as pa

from phraseloom.arrays import Bytes, Ints, Records, ranges, table_size
from phraseloom.ids.arrow import strings_of
from phraseloom.ids.strings import SPACE, Strings
from phraseloom.kernels import inline, kernel, scramble
from phraseloom.neural.sequences import END, Sequences

KEY_BYTES = 8  # a word up to this long is known by its key and its length
# A distinct word: its bytes folded into one number, and where it first stands in the texts.
WORD = np.dtype([("key", np.uint64), ("start", np.int64), ("length", np.int64)])


@inline
def _same_bytes(data: Bytes, one: int, other: int, length: int) -> bool:
    step = 0
    while step < length and data[one + step] == data[other + step]:
        step += 1
    return step == length


@inline
def _slot(data: Bytes, start: int, length: int, key: np.uint64, slots: Ints, words: Records) -> int:
    """The slot of the hash table that has this word, or else the free one where it belongs."""
    slot = scramble(key, length) & (len(slots) - 1)  # type: ignore[arg-type]
    while slots[slot] >= 0:
        word = words[slots[slot]]
        alike = word.key == key and word.length == length
        if alike and (length <= KEY_BYTES or _same_bytes(data, word.start, start, length)):
            break
        slot = (slot + 1) & (len(slots) - 1)
    return slot


@kernel
def _number(texts: Strings, slots: Ints, words: Records, tokens: Ints, lengths: Ints) -> int:
    """Fill in the last three. Returns how many words are distinct, or -1 if `words` has no room for them."""
    data, distinct, filled = texts.data, 0, 0
    for text in range(len(lengths)):
        at, end, first = texts.offsets[text], texts.offsets[text + 1], filled
        while at < end:
            start, key = at, np.uint64(0)
            while at < end and data[np.uint64(at)] != SPACE:
                key = (key << np.uint64(8) | key >> np.uint64(56)) ^ np.uint64(data[np.uint64(at)])
                at += 1
            if at > start:
                slot = _slot(data, start, at - start, key, slots, words)
                if slots[slot] < 0:
                    if distinct == len(words):
                        return -1
                    word, slots[slot] = words[distinct], distinct
                    word.key, word.start, word.length = key, start, at - start
                    distinct += 1
                tokens[filled] = slots[slot]
                filled += 1
            at += 1
        lengths[text] = filled - first
    return distinct


def number_words(texts: pa.Array) -> tuple[list[str], Ints, Ints]:
    """The fields of `Words`. Only a space parts words: a token may hold any other character."""
    strings = strings_of(texts)
    tokens = np.empty((len(strings.data) + len(texts)) // 2, np.int32)
    lengths, room = np.empty(len(texts), np.int64), min(len(tokens), 1 << 15)
    while True:
        words = np.empty(room, WORD)
        distinct = _number(strings, np.full(table_size(room), -1, np.int32), words, tokens, lengths)
        if distinct >= 0:
            break
        room *= 8
    starts, sizes = words["start"][:distinct], words["length"][:distinct]
    spaced = strings.data.take(ranges(starts, sizes + 1), mode="clip")  # each with the byte that follows it
    spaced[np.cumsum(sizes + 1) - 1] = SPACE
    return spaced.tobytes().decode().split(" ")[:-1], tokens[: lengths.sum()], lengths


@kernel
def _spell(tokens: Ints, lengths: Ints, lexicon: Sequences, spelt: Sequences) -> None:
    token = at = 0
    for text in range(len(lengths)):
        spelt.starts[text] = at
        for _ in range(lengths[text]):
            word = np.uint64(tokens[token])
            for step in range(lexicon.lengths[word]):
                spelt.ids[at] = lexicon.ids[np.uint64(lexicon.starts[word] + step)]
                at += 1
            token += 1
        spelt.ids[at] = END
        at += 1
        spelt.lengths[text] = at - spelt.starts[text]


def spell_texts(tokens: Ints, lengths: Ints, lexicon: Sequences) -> Sequences:
    """Each text's symbols and `END`. It has `lengths` of the `tokens`, whose symbols are in `lexicon`."""
    symbols = len(tokens) if len(lexicon.ids) == lexicon.size else int(lexicon.lengths[tokens].sum())
    spelt = Sequences(
        np.empty(symbols + len(lengths), np.int32),
        np.empty(len(lengths), np.int64),
        np.empty(len(lengths), np.int32),
    )
    _spell(tokens, lengths, lexicon, spelt)
    return spelt
