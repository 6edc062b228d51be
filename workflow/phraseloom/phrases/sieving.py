"""Making the file that `sieve` reads."""

import numpy as np

from phraseloom.arrays import Bytes, Ints
from phraseloom.files import PathLike, write_bytes
from phraseloom.ids.arrow import strings_of
from phraseloom.ids.strings import Strings
from phraseloom.kernels import inline, kernel
from phraseloom.phrases.sieve import MULTIPLIER, WORDS, folded, places, sieve_path, stamp
from phraseloom.phrases.table import open_pairs

AMPERSAND, SEMICOLON, SMALL_A, SMALL_Z = b"&;az"


@inline
def _after_entity(text: Bytes, at: int, end: int) -> int:
    """Where to go on after the `&` at `at`: beyond an escape such as `&apos;`, if it opens one."""
    last = at + 1
    while last < end and SMALL_A <= text[last] <= SMALL_Z:
        last += 1
    return last + 1 if last < end and text[last] == SEMICOLON else at + 1


@kernel
def _keys(phrases: Strings, letters: Ints, keys: Ints) -> None:
    text = phrases.data
    for index in range(len(keys)):
        key, at, end = 0, phrases.offsets[index], phrases.offsets[index + 1]
        while at < end:
            first = np.int64(text[at])
            if first == AMPERSAND:
                at = _after_entity(text, at, end)
                continue
            size = 1 if first < 0x80 else 2 if first < 0xE0 else 3 if first < 0xF0 else 4  # UTF-8
            character = first if size == 1 else first & 0x7F >> size
            for more in range(at + 1, at + size):
                character = character << 6 | text[more] & 0x3F
            if character < len(letters) and letters[character]:
                key = key * MULTIPLIER + letters[character]
            at += size
        keys[index] = key


def write_sieve(table: PathLike) -> None:
    file, letters = open_pairs(table), np.array([folded(chr(number)) for number in range(1 << 16)])
    with write_bytes(sieve_path(table)) as stream:
        stream.write(stamp(table))
        for group in range(file.num_row_groups):
            for column in (
                file.read_row_group(group, ["source", "target"]).select(["source", "target"]).columns
            ):
                keys, words = np.empty(len(column), np.int64), np.zeros(WORDS, "<u8")
                _keys(strings_of(column.combine_chunks()), letters, keys)
                np.bitwise_or.at(words, *places(keys.view(np.uint64)))
                stream.write(words.tobytes())
