"""Building the decoder's index from a phrase table."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from phraseloom.arrays import Floats, Ints, offsets_of
from phraseloom.decode.index import PhraseIndex, TableArrays, extend_hashes, hash_words
from phraseloom.errors import UserError
from phraseloom.files import PathLike
from phraseloom.moses.columns import split_words
from phraseloom.moses.tables import ESCAPED_KEY, LOG_FLOOR
from phraseloom.phrases.table import (
    REORDERING_COLUMNS,
    open_pairs,
    open_table,
    probability_columns,
    scorer_columns,
)


def _encode(phrases: pa.ChunkedArray) -> tuple[list[str], Ints, Ints]:
    """The phrases' vocabulary, their words as ids, and their offsets."""
    words, offsets = zip(*map(split_words, phrases.chunks), strict=True)
    encoded = pa.chunked_array(words).dictionary_encode().combine_chunks()
    lengths = np.concatenate([np.diff(part) for part in offsets])
    return encoded.dictionary.to_pylist(), encoded.indices.to_numpy().copy(), offsets_of(lengths)


def _logs(table: pa.Table, names: Sequence[str]) -> Floats:
    """A column of floored logs for each name. What is missing scores nothing, as in Moses."""
    logs = np.zeros((table.num_rows, len(names)), np.float32)
    for place, name in enumerate(names):
        if name in table.column_names:
            with np.errstate(divide="ignore"):
                logs[:, place] = np.maximum(np.log(table[name].fill_null(1).to_numpy()), LOG_FLOOR)
    return logs


def build_index(table: pa.Table) -> PhraseIndex:
    """Index a table that is sorted by source."""
    sources = table["source"]
    first_rows = np.flatnonzero(np.append(True, pc.not_equal(sources[1:], sources[:-1]).to_numpy()))
    vocabulary, words, offsets = _encode(sources.take(first_rows))
    word_hashes, lengths = hash_words(vocabulary), np.diff(offsets)
    hashes = np.zeros(len(first_rows), np.uint64)
    for place in range(lengths.max()):
        longer = np.flatnonzero(lengths > place)
        hashes[longer] = extend_hashes(hashes[longer], word_hashes[words[offsets[longer] + place]])
    order = np.argsort(hashes)
    if (np.diff(hashes[order]) == 0).any():
        raise UserError("the table's rows for one source phrase are not together. Sort it by `source`.")
    vocabulary, words, offsets = _encode(table["target"])
    names = table.column_names
    arrays = TableArrays(
        hashes[order],
        first_rows[order],
        np.diff(first_rows, append=table.num_rows)[order].astype(np.int32),
        words,
        offsets,
        _logs(table, probability_columns(names)),
        _logs(table, REORDERING_COLUMNS),
    )
    columns = {
        name: np.maximum(table[name].to_numpy(), LOG_FLOOR).astype(np.float32)
        for name in scorer_columns(names)
    }
    escaped = ESCAPED_KEY in (table.schema.metadata or {})
    return PhraseIndex(arrays, columns, vocabulary, int(lengths.max()), escaped)


def index_table(path: PathLike, output: PathLike, columns: Sequence[PathLike] = ()) -> None:
    """Write the folder that the decoder maps, for a Parquet table and scorers' one-column files."""
    table = open_pairs(path).read()
    if not table.num_rows:
        raise UserError("has no rows, so nothing could be translated. Give a larger corpus.", path)
    for column in columns:
        added = open_table(column).read()
        table = table.append_column(added.field(0), added.column(0))
    build_index(table).save(output)
