"""Looking the words of many texts up in a shortlist, quickly enough to feed a GPU."""

from collections.abc import Mapping

import numpy as np
import pyarrow as pa

from phraseloom.ids.arrow import strings_of
from phraseloom.ids.strings import Strings, pack
from phraseloom.ids.words import WordTable, find_slot, most_words, read_word, word_table
from phraseloom.kernels import kernel
from phraseloom.neural.sequences import END, UNKNOWN, Sequences


@kernel
def _look_up(texts: Strings, table: WordTable, spelt: Sequences) -> int:
    filled = 0
    for text in range(len(spelt.starts)):
        start, end, first = texts.offsets[text], texts.offsets[text + 1], filled
        while start < end:
            after, key = read_word(texts.data, start, end)
            if after > start:
                slot = find_slot(table, texts.data, start, after - start, key)
                spelt.ids[np.uint64(filled)] = slot.number if slot.length else UNKNOWN
                filled += 1
            start = after + 1
        spelt.ids[filled], spelt.starts[text], spelt.lengths[text] = END, first, filled + 1 - first
        filled += 1
    return filled


def shortlist_table(ids: Mapping[str, int]) -> WordTable:
    """A table in which each word's number is its id."""
    words = [word for word in ids if word and " " not in word]  # no other can be found in a text
    table = word_table(pack(words), len(words))[0]
    numbers, used = table.slots["number"], table.slots["length"] > 0
    numbers[used] = np.array([ids[word] for word in words], np.int32)[numbers[used]]
    return table


def look_up(texts: pa.Array, shortlist: WordTable) -> Sequences:
    """Each text as one symbol a word, and `END`."""
    strings = strings_of(texts)
    ids = np.empty(most_words(strings) + len(texts), np.int32)
    spelt = Sequences(ids, np.empty(len(texts), np.int64), np.empty(len(texts), np.int32))
    return spelt._replace(ids=spelt.ids[: _look_up(strings, shortlist, spelt)])
