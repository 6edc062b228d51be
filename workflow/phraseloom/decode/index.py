"""A phrase table as the decoder reads it: arrays in the table's row order, found by a hash of the source."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from phraseloom.arrays import Floats, Ints, load_arrays, save_arrays
from phraseloom.files import PathLike, atomic, read_record, write_record

KIND, FORMAT_VERSION = "phrase index", 1


def hash_words(words: Sequence[str]) -> Ints:
    digests = b"".join(hashlib.blake2b(word.encode(), digest_size=8).digest() for word in words)
    return np.frombuffer(digests, "<u8")


def extend_hashes(phrases: Ints, words: Ints) -> Ints:
    """The hashes of phrases that are one word longer. The empty phrase's is zero."""
    return (phrases ^ phrases >> np.uint64(29)) * np.uint64(0xBF58476D1CE4E5B9) + words


def hash_rows(*matrices: Floats) -> Ints:
    """A hash of each row of matrices that stand side by side and hold 32-bit values."""
    hashes = np.zeros(len(matrices[0]), np.uint64)
    for matrix in matrices:
        for column in np.ascontiguousarray(matrix.T).view(np.uint32):
            hashes = extend_hashes(hashes, column)
    return hashes


class TableArrays(NamedTuple):
    source_hashes: Ints  # sorted
    first_rows: Ints  # of each source phrase, in the same order
    row_counts: Ints
    target_words: Ints
    target_offsets: Ints  # by row
    scores: Floats  # [row, score], natural logs
    reordering: Floats  # [row, 6], natural logs; zeros where the table has none


def write_index_record(
    folder: Path, columns: list[str], words: list[str], longest: int, escaped: bool
) -> None:
    record = {"columns": columns, "longest": longest, "escaped": escaped, "words": words}
    write_record(folder / "index.json", KIND, FORMAT_VERSION, record)


@dataclass(frozen=True)
class PhraseIndex:
    arrays: TableArrays
    columns: dict[str, Floats]  # of the phrase scorers
    words: list[str]  # of the targets
    longest: int  # source phrase
    escaped: bool  # whether the words are spelt as a Moses file spelt them

    @classmethod
    def load(cls, path: PathLike) -> "PhraseIndex":
        folder = Path(path)
        record = read_record(folder / "index.json", KIND, FORMAT_VERSION)
        names = record["columns"]
        columns = dict(zip(names, load_arrays(folder, (f"column_{name}" for name in names)), strict=True))
        arrays = TableArrays(*load_arrays(folder, TableArrays._fields))
        return cls(arrays, columns, record["words"], record["longest"], record["escaped"])

    def save(self, path: PathLike) -> None:
        with atomic(path) as folder:
            save_arrays(folder, self.arrays._asdict())
            save_arrays(folder, {f"column_{name}": column for name, column in self.columns.items()})
            write_index_record(folder, list(self.columns), self.words, self.longest, self.escaped)

    def find(self, hashes: Ints) -> Ints:
        """The number of the source phrase that has each hash, or -1."""
        known = self.arrays.source_hashes
        places = np.minimum(np.searchsorted(known, hashes), len(known) - 1)
        return np.where(known[places] == hashes, places, -1)
