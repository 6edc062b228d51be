"""A phrase table as the decoder reads it: arrays in the table's row order, found by a hash of the source."""

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from phraseloom.arrays import (
    SAMPLED_ROWS,
    Finding,
    Floats,
    Ints,
    has_blank_stretch,
    is_array,
    load_arrays,
    require,
    sample,
    save_arrays,
    within,
)
from phraseloom.checksums import check_seal, is_sealed, seal
from phraseloom.decode.rows import Rows
from phraseloom.files import PathLike, atomic, damaged, read_record, write_record

KIND, FORMAT_VERSION = "phrase index", 1
FILE = "index.json"
_MIXER = 0xBF58476D1CE4E5B9
_RECORD = {"columns": list, "longest": int, "escaped": bool, "words": list}


def _digest(word: str) -> bytes:
    return hashlib.blake2b(word.encode(), digest_size=8).digest()


def hash_words(words: Sequence[str]) -> Ints:
    return np.frombuffer(b"".join(map(_digest, words)), "<u8")


def extend_hashes(phrases: Ints, words: Ints) -> Ints:
    """The hashes of phrases that are one word longer. The empty phrase's is zero."""
    return (phrases ^ phrases >> np.uint64(29)) * np.uint64(_MIXER) + words


def hash_phrase(words: Sequence[str]) -> int:
    """What `extend_hashes` comes to for one phrase, without the cost of arrays."""
    digest = 0
    for word in words:
        digest = ((digest ^ digest >> 29) * _MIXER + int.from_bytes(_digest(word), "little")) % (1 << 64)
    return digest


def hash_rows(*matrices: Floats) -> Ints:
    """A hash of each row of matrices that stand side by side and hold 32-bit values."""
    hashes = np.zeros(len(matrices[0]), np.uint64)
    for matrix in matrices:
        for column in matrix.view(np.uint32).T:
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
    """Finish a folder whose arrays are complete."""
    record = {"columns": columns, "longest": longest, "escaped": escaped, "words": words}
    write_record(folder / FILE, KIND, FORMAT_VERSION, record)
    seal(folder)


@dataclass(frozen=True)
class PhraseIndex:
    arrays: TableArrays
    columns: dict[str, Floats]  # of the phrase scorers
    words: list[str]  # of the targets
    longest: int  # source phrase
    escaped: bool  # whether the words are spelt as a Moses file spelt them
    _files: dict[str, Rows] = field(default_factory=dict, init=False, repr=False)  # if it was loaded

    @classmethod
    def load(cls, path: PathLike, thorough: bool = False) -> "PhraseIndex":
        """Map a folder that `save` wrote. `thorough` checks even large arrays whole."""
        folder = Path(path)
        record = read_record(folder / FILE, KIND, FORMAT_VERSION)
        if not all(isinstance(record.get(key), kind) for key, kind in _RECORD.items()):
            raise damaged(folder / FILE)
        if is_sealed(folder):
            check_seal(folder, thorough)
        names = record["columns"]
        columns = dict(zip(names, load_arrays(folder, (f"column_{name}" for name in names)), strict=True))
        arrays = TableArrays(*load_arrays(folder, TableArrays._fields))
        index = cls(arrays, columns, record["words"], record["longest"], record["escaped"])
        require(folder, index._shapes())
        if not is_sealed(folder):
            require(folder, index._contents(thorough))
        for name, array in index._by_name().items():
            index._files[name] = Rows(array, folder / f"{name}.npy")
        return index

    def _by_name(self) -> dict[str, NDArray[Any]]:
        return self.arrays._asdict() | {f"column_{name}": column for name, column in self.columns.items()}

    def rows(self, name: str) -> Rows:
        """One of `arrays`, or `column_NAME`, to read from without keeping it in memory."""
        return self._files.get(name) or Rows(self._by_name()[name])

    def _shapes(self) -> Iterator[Finding]:
        """Whether the arrays belong together. The kernels index them unchecked."""
        hashes, first_rows, row_counts, words, offsets, scores, reordering = self.arrays
        yield "source_hashes", is_array(hashes, "u", None) and len(hashes)
        yield "first_rows", is_array(first_rows, "i", len(hashes))
        yield "row_counts", is_array(row_counts, "i", len(hashes))
        yield "scores", is_array(scores, "f", None, None)
        yield "reordering", is_array(reordering, "f", len(scores), 6)
        yield "target_offsets", is_array(offsets, "i", len(scores) + 1) and offsets[0] == 0
        yield "target_words", is_array(words, "i", int(offsets[-1]))
        for name, column in self.columns.items():
            yield f"column_{name}", is_array(column, "f", len(scores))

    def _contents(self, thorough: bool) -> Iterator[Finding]:
        """What is true of every index, for those that were stored without checksums."""
        hashes, first_rows, row_counts, words, offsets, _, reordering = (
            sample(array, thorough) for array in self.arrays
        )
        rows = len(self.arrays.scores)
        yield "source_hashes", (hashes[1:] > hashes[:-1]).all()
        yield "row_counts", within(row_counts, rows + 1, lowest=1)
        yield "first_rows", within(first_rows, rows) and np.count_nonzero(first_rows == 0) <= 1
        if len(first_rows) == len(self.arrays.first_rows):
            yield "row_counts", row_counts.sum() == rows == (first_rows + row_counts).max()
        yield "target_offsets", (offsets[1:] >= offsets[:-1]).all() and not has_blank_stretch(offsets)
        yield "target_words", within(words, len(self.words)) and not has_blank_stretch(words)
        logs = {}
        if not self.escaped:  # a table from Moses may have any scores, and lack some rows' reordering
            logs["reordering"] = reordering
            yield "scores", not self._has_rival_certainties()
        logs |= {f"column_{name}": sample(column, thorough) for name, column in self.columns.items()}
        for name, values in logs.items():
            yield name, not has_blank_stretch(values)

    def _has_rival_certainties(self) -> bool:
        """Whether many source phrases have two targets that both score zero, which is to be certain."""
        step = len(self.arrays.first_rows) // SAMPLED_ROWS + 1
        firsts = self.arrays.first_rows[::step][self.arrays.row_counts[::step] > 1]
        scores = self.arrays.scores.take(np.column_stack([firsts, firsts + 1]), axis=0, mode="clip")
        return len(firsts) / 10 < int(np.count_nonzero(~scores.any(axis=(1, 2)))) < len(firsts)

    def save(self, path: PathLike) -> None:
        with atomic(path, KIND) as folder:
            save_arrays(folder, self._by_name())
            write_index_record(folder, list(self.columns), self.words, self.longest, self.escaped)

    def find(self, hashes: Ints) -> Ints:
        """The number of the source phrase that has each hash, or -1."""
        known = self.arrays.source_hashes
        places = np.minimum(np.searchsorted(known, hashes), len(known) - 1)
        return np.where(known[places] == hashes, places, -1)
