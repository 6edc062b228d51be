"""Which row groups of a large table may hold a phrase: a Bloom filter for each side of each.

A phrase's key is its letters alone, without their case, so every spelling that `lookup` accepts has it.
The sieve only saves time. One that is absent, or was made for another table, is not used.
"""

import hashlib
from pathlib import Path

import numpy as np

from phraseloom.arrays import Ints
from phraseloom.files import PathLike

WORDS = 1 << 14  # of 64 bits, for each side of each row group
MULTIPLIER = 1_000_003
SMALLEST_TABLE = 2_000_000  # rows; a smaller one is searched whole
_VERSION = b"phraseloom sieve 1"


def folded(character: str) -> int:
    """A letter's number in any case, and 0 for anything else."""
    if character in "iIİı":
        return ord("i")
    if not character.isalpha() or ord(character) > 0xFFFF:
        return 0
    plain = character.upper().lower()
    return ord(plain if len(plain) == 1 else character.lower()[0])


def key_of(phrase: str) -> int | None:
    """None for a phrase with `&`, which may or may not stand for the start of an escape."""
    key = 0
    for letter in filter(None, map(folded, phrase)):
        key = (key * MULTIPLIER + letter) % 2**64
    return None if "&" in phrase else key


def places(keys: Ints) -> tuple[Ints, Ints]:
    """For each key, the word of a filter and the four bits in it that stand for it."""
    mixed = (keys ^ keys >> np.uint64(29)) * np.uint64(0xBF58476D1CE4E5B9)
    bits = [np.uint64(1) << (mixed >> np.uint64(shift) & np.uint64(63)) for shift in (26, 32, 38, 44)]
    return mixed >> np.uint64(50), bits[0] | bits[1] | bits[2] | bits[3]


def sieve_path(table: PathLike) -> Path:
    return Path(table).with_suffix(".sieve")


def stamp(table: PathLike) -> bytes:
    """The 64 bytes that open a sieve. The end of a Parquet file describes all its row groups."""
    with Path(table).open("rb") as stream:
        stream.seek(max(Path(table).stat().st_size - (1 << 16), 0))
        return hashlib.blake2b(_VERSION + stream.read()).digest()


def possible_groups(table: PathLike, groups: int, side: str, phrase: str) -> list[int]:
    """Those of the table's `groups` that the sieve does not rule out."""
    path, wanted, key = sieve_path(table), stamp(table), key_of(phrase)
    if key is None or not path.is_file() or path.stat().st_size != len(wanted) + groups * 2 * WORDS * 8:
        return list(range(groups))
    word, bits = (int(array[0]) for array in places(np.array([key], np.uint64)))
    with path.open("rb", buffering=0) as stream:
        if stream.read(len(wanted)) != wanted:
            return list(range(groups))

        def may_hold(group: int) -> bool:
            stream.seek(len(wanted) + ((2 * group + (side == "target")) * WORDS + word) * 8)
            return int.from_bytes(stream.read(8), "little") & bits == bits

        return list(filter(may_hold, range(groups)))
