"""Building the decoder's index from a phrase table, a block of rows at a time."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from phraseloom.arrays import ArrayFile, Floats, Ints, offsets_of
from phraseloom.decode.index import (
    KIND,
    PhraseIndex,
    TableArrays,
    extend_hashes,
    hash_words,
    write_index_record,
)
from phraseloom.errors import UserError
from phraseloom.files import PathLike, atomic
from phraseloom.ids.columns import split_words
from phraseloom.phrases.table import (
    ESCAPED_KEY,
    LOG_FLOOR,
    REORDERING_COLUMNS,
    joined,
    open_pairs,
    probability_columns,
    run_starts,
    scorer_columns,
    whole_runs,
)
from phraseloom.shards import MEMORY_MB
from phraseloom.spill import OWN_MB, batches, database, parquet, scratch_folder

Arrays = dict[str, np.ndarray]  # named as the index's files
BY_SOURCE = "source_hashes", "first_rows", "row_counts"
SOURCES_PER_MB = 15_000  # that can be sorted in memory


def _encode(phrases: pa.ChunkedArray) -> tuple[list[str], Ints, Ints]:
    """The phrases' vocabulary, their words as ids, and their offsets."""
    words, offsets = zip(*map(split_words, phrases.chunks), strict=True)
    encoded = pa.chunked_array(words).dictionary_encode().combine_chunks()
    lengths = np.concatenate([np.diff(part) for part in offsets])
    return encoded.dictionary.to_pylist(), encoded.indices.to_numpy(), offsets_of(lengths)


def _logs(table: pa.Table, names: Sequence[str]) -> Floats:
    """A column of floored logs for each name. What is missing scores nothing, as in Moses."""
    logs = np.zeros((table.num_rows, len(names)), np.float32)
    for place, name in enumerate(names):
        if name in table.column_names:
            with np.errstate(divide="ignore"):
                logs[:, place] = np.maximum(np.log(table[name].fill_null(1).to_numpy()), LOG_FLOOR)
    return logs


class _Indexer:
    """Turns consecutive blocks, each with all the rows of its sources, into pieces of the index's arrays."""

    def __init__(self) -> None:
        self.words: dict[str, int] = {}
        self.rows = self.target_words = self.longest = 0

    def _hashes(self, sources: pa.ChunkedArray) -> Ints:
        vocabulary, words, offsets = _encode(sources)
        word_hashes, lengths = hash_words(vocabulary), np.diff(offsets)
        hashes = np.zeros(len(lengths), np.uint64)
        for place in range(lengths.max()):
            longer = np.flatnonzero(lengths > place)
            hashes[longer] = extend_hashes(hashes[longer], word_hashes[words[offsets[longer] + place]])
        self.longest = max(self.longest, int(lengths.max()))
        return hashes

    def __call__(self, block: pa.Table) -> Arrays:
        first_rows, names = np.flatnonzero(run_starts(block["source"])), block.column_names
        vocabulary, words, offsets = _encode(block["target"])
        numbers = np.array([self.words.setdefault(word, len(self.words)) for word in vocabulary], np.int32)
        arrays = TableArrays(
            self._hashes(block["source"].take(first_rows)),
            first_rows + self.rows,
            np.diff(first_rows, append=len(block)).astype(np.int32),
            numbers[words],
            offsets[bool(self.rows) :] + self.target_words,
            _logs(block, probability_columns(names)),
            _logs(block, REORDERING_COLUMNS),
        )
        self.rows, self.target_words = self.rows + len(block), self.target_words + len(words)
        return arrays._asdict() | {
            f"column_{name}": np.maximum(block[name].to_numpy(), LOG_FLOOR).astype(np.float32)
            for name in scorer_columns(names)
        }


def _sorted(sources: Arrays) -> Arrays:
    order = np.argsort(sources["source_hashes"])
    return {name: sources[name][order] for name in BY_SOURCE}


def _checked(pieces: Iterable[Arrays]) -> Iterator[Arrays]:
    last = np.zeros(0, np.uint64)
    for piece in pieces:
        if (np.diff(piece["source_hashes"], prepend=last) == 0).any():
            raise UserError("the table's rows for one source phrase are not together. Sort it by `source`.")
        last = piece["source_hashes"][-1:]
        yield piece


def build_index(table: pa.Table) -> PhraseIndex:
    """Index a table that is sorted by source, in memory."""
    indexer = _Indexer()
    arrays = indexer(table)
    arrays |= next(_checked([_sorted(arrays)]))
    columns = {name: arrays.pop(f"column_{name}") for name in scorer_columns(table.column_names)}
    escaped = ESCAPED_KEY in (table.schema.metadata or {})
    return PhraseIndex(TableArrays(**arrays), columns, list(indexer.words), indexer.longest, escaped)


def _by_hash(sources: Path, memory_mb: int) -> Iterator[Arrays]:
    def arrays(rows: pa.Table | pa.RecordBatch) -> Arrays:
        return {name: rows[name].to_numpy() for name in BY_SOURCE}

    with pq.ParquetFile(sources) as file:
        if file.metadata.num_rows <= (memory_mb - OWN_MB) * SOURCES_PER_MB:
            yield _sorted(arrays(file.read()))
            return
    with database(sources.parent, memory_mb) as connection:
        yield from map(
            arrays, batches(connection, f"SELECT * FROM {parquet(sources)} ORDER BY source_hashes")
        )


def index_table(
    path: PathLike, output: PathLike, columns: Sequence[PathLike] = (), memory_mb: int = MEMORY_MB
) -> None:
    """Write the folder that the decoder maps, for a Parquet table and scorers' one-column files."""
    if not open_pairs(path).metadata.num_rows:
        raise UserError("has no rows, so nothing could be translated. Give a larger corpus.", path)
    (schema, blocks), indexer = joined(path, columns), _Indexer()
    with (
        atomic(output, KIND, [path, *columns]) as folder,
        scratch_folder(output) as scratch,
        ExitStack() as stack,
    ):
        folder.mkdir()
        files: dict[str, ArrayFile] = {}

        def append(arrays: Arrays) -> None:
            for name, array in arrays.items():
                if name not in files:
                    files[name] = stack.enter_context(
                        ArrayFile(folder / f"{name}.npy", array.dtype, array.shape[1:])
                    )
                files[name].append(array)

        unsorted = pa.schema(zip(BY_SOURCE, (pa.uint64(), pa.int64(), pa.int32()), strict=True))
        with pq.ParquetWriter(scratch / "sources.parquet", unsorted, use_dictionary=False) as writer:
            for arrays in map(indexer, whole_runs(blocks, "source")):
                writer.write_table(pa.table([arrays.pop(name) for name in BY_SOURCE], schema=unsorted))
                append(arrays)
        for piece in _checked(_by_hash(scratch / "sources.parquet", memory_mb)):
            append(piece)
        stack.close()
        escaped = ESCAPED_KEY in (schema.metadata or {})
        write_index_record(
            folder, scorer_columns(schema.names), list(indexer.words), indexer.longest, escaped
        )
