"""The folder that holds a corpus's pairs as they were written, for memory mapping."""

import json
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import NamedTuple
from zlib import crc32

import numpy as np

from phraseloom.arrays import Bytes, Ints, is_array, load_arrays, require, save_arrays
from phraseloom.checksums import check_seal, seal
from phraseloom.corpus.folder import Written
from phraseloom.files import PathLike, read_record, write_record
from phraseloom.ids.fuzzy import FuzzyIndex, build_fuzzy_index, candidates
from phraseloom.ids.strings import pack
from phraseloom.progress import log
from phraseloom.text.scripts import matchable, normalize

KIND, FORMAT_VERSION = "translation memory", 1
FILE = "memory.json"
MOST_PAIRS = 1_500_000  # it is built in memory
# What a source has among its pairs, as bits.
TRAINED, HELD_OUT = 1, 2


class Stored(NamedTuple):
    pair: Written
    times: int


class _Arrays(NamedTuple):
    keys: Bytes  # each distinct source, as `key_of` gives it
    key_offsets: Ints
    pairs: Bytes  # each source's pairs, as JSON
    pair_offsets: Ints
    roles: Bytes
    hashes: Ints  # of the keys, which are in this order


def key_of(source: str) -> str:
    """Sources with the same key are an exact match."""
    return normalize(matchable(source))


def _hash(key: str) -> int:
    return crc32(key.encode(errors="replace"))


def write_memory(pairs: Iterable[Written], folder: Path) -> None:
    counts = Counter(islice(remaining := iter(pairs), MOST_PAIRS))
    if next(remaining, None):
        log.warning(
            "warning: the memory holds only the first %s pairs. The table has all.", f"{MOST_PAIRS:,}"
        )
    groups: dict[str, list[list[object]]] = {}
    roles: dict[str, int] = {}
    for pair, times in counts.items():
        key = key_of(pair.source)
        groups.setdefault(key, []).append([None if pair.source == key else pair.source, *pair[1:], times])
        roles[key] = roles.get(key, 0) | (HELD_OUT if pair.held_out else TRAINED)
    keys = sorted(groups, key=_hash)
    arrays = _Arrays(
        *pack(keys),
        *pack([json.dumps(groups[key], ensure_ascii=False) for key in keys]),
        np.array([roles[key] for key in keys], np.uint8),
        np.array(list(map(_hash, keys)), np.int64),
    )
    save_arrays(folder, arrays._asdict() | build_fuzzy_index(keys)._asdict())
    write_record(folder / FILE, KIND, FORMAT_VERSION, {"sources": len(keys)})
    seal(folder)


@dataclass(frozen=True)
class Store:
    arrays: _Arrays
    index: FuzzyIndex
    held_out: bool  # whether the pairs that were held out as dev and test can be found

    @classmethod
    def load(cls, path: PathLike, held_out: bool = True, thorough: bool = False) -> "Store":
        folder = Path(path)
        size = read_record(folder / FILE, KIND, FORMAT_VERSION).get("sources", -1)
        check_seal(folder, thorough)
        arrays = _Arrays(*load_arrays(folder, _Arrays._fields))
        index = FuzzyIndex(*load_arrays(folder, FuzzyIndex._fields))
        shapes = {
            "roles": is_array(arrays.roles, "u", size),
            "masses": is_array(index.masses, "f", size),
            "postings": is_array(index.postings, "i", int(index.buckets[-1])),
        }
        require(folder, iter(shapes.items()))
        return cls(arrays, index, held_out)

    @cached_property
    def _visible(self) -> Bytes:
        return self.arrays.roles & np.uint8(TRAINED | HELD_OUT if self.held_out else TRAINED)

    @cached_property
    def _keys(self) -> tuple[memoryview, memoryview]:
        return memoryview(self.arrays.keys.data), memoryview(self.arrays.key_offsets.data)

    def key(self, number: int) -> str:
        data, offsets = self._keys
        return str(data[offsets[number] : offsets[number + 1]], "utf-8")

    def pairs(self, number: int) -> list[Stored]:
        start, end = self.arrays.pair_offsets[number : number + 2]
        rows = json.loads(self.arrays.pairs[start:end].tobytes())
        found = (Stored(Written(source or self.key(number), *rest), times) for source, *rest, times in rows)
        return [one for one in found if self.held_out or not one.pair.held_out]

    def exact(self, key: str) -> list[Stored]:
        hashes, wanted = self.arrays.hashes, _hash(key)
        number = int(hashes.searchsorted(wanted))
        while number < len(hashes) and hashes[number] == wanted:
            if self.key(number) == key:
                return self.pairs(number)
            number += 1
        return []

    def near(self, keys: Sequence[str], size: int) -> list[list[int]]:
        """For each key, the numbers of some sources that may be close to it."""
        return candidates(self.index, keys, self._visible, size)
