"""The phrase table as a Parquet file: its columns, its format version, and joining scorers' columns."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from phraseloom.errors import UserError
from phraseloom.files import PathLike, atomic, check_version, damaged
from phraseloom.phrases import orientations

FORMAT_VERSION = 1
VERSION_KEY = b"phraseloom.version"
ESCAPED_KEY = b"phraseloom.escaped"  # marks a table whose words are spelt as a Moses file spelt them
LOG_FLOOR = -100.0
ROW_GROUP = 65_536

SIDES = ["source", "target"]
PAIR_ORDER = [(side, "ascending") for side in SIDES]  # of a table's rows
SCORE_COLUMNS = (
    "p_source_given_target",
    "lex_source_given_target",
    "p_target_given_source",
    "lex_target_given_source",
)
COUNT_COLUMNS = ("count", "source_count", "target_count")
REORDERING_COLUMNS = tuple(
    f"{side}_{orientation}" for side in ("previous", "next") for orientation in orientations.NAMES
)
# What a Moses line holds after its counts, kept as written.
EXTRA_FIELDS = "extra_fields"
STANDARD_COLUMNS = (*SIDES, *SCORE_COLUMNS, *COUNT_COLUMNS, "alignment", *REORDERING_COLUMNS, EXTRA_FIELDS)


def probability_columns(names: Sequence[str]) -> list[str]:
    """The translation scores, in Moses's order: the usual four, or an imported table's `score_0`, ..."""
    return [name for name in names if name in SCORE_COLUMNS or name.removeprefix("score_").isdigit()]


def scorer_columns(names: Sequence[str]) -> list[str]:
    """The columns that phrase scorers added, which hold natural logs."""
    known = {*STANDARD_COLUMNS, *probability_columns(names)}
    return [name for name in names if name not in known]


def is_parquet(path: PathLike) -> bool:
    with Path(path).open("rb") as stream:
        return stream.read(4) == b"PAR1"


def open_table(path: PathLike) -> pq.ParquetFile:
    """Open a table, a list of pairs or a scorer's column."""
    if not Path(path).is_file():
        raise UserError("there is no such file. Give the path of a Parquet phrase table.", path)
    try:
        table = pq.ParquetFile(path)
    except (pa.ArrowInvalid, OSError):
        raise UserError(
            "is not a Parquet table, or is truncated. Make it again with `phraseloom extract`, "
            "or from a Moses table with `phraseloom import`.",
            path,
        ) from None
    check_version(path, int((table.schema_arrow.metadata or {}).get(VERSION_KEY, 1)), FORMAT_VERSION)
    return table


def open_pairs(path: PathLike) -> pq.ParquetFile:
    """`open_table`, for a file that must hold phrase pairs."""
    table = open_table(path)
    if not {"source", "target"} <= set(table.schema_arrow.names):
        raise UserError("has no `source` and `target` columns. Give a phrase table.", path)
    return table


@contextmanager
def table_writer(path: PathLike, schema: pa.Schema) -> Iterator[pq.ParquetWriter]:
    """A writer whose file appears when the block ends, marked with the format version."""
    metadata = {**(schema.metadata or {}), VERSION_KEY: str(FORMAT_VERSION).encode()}
    repetitive = [name for name in (*COUNT_COLUMNS, "alignment", *REORDERING_COLUMNS) if name in schema.names]
    with (
        atomic(path) as scratch,
        pq.ParquetWriter(
            scratch, schema.with_metadata(metadata), compression="zstd", use_dictionary=repetitive
        ) as writer,
    ):
        yield writer


def write_table(table: pa.Table, path: PathLike) -> None:
    with table_writer(path, table.schema) as writer:
        writer.write_table(table, row_group_size=ROW_GROUP)


# `pa.array`, `to_numpy` and `pa.table` import pandas, which takes 50 MB. These three do their work without.


def number_column(values: np.ndarray) -> pa.Array:
    data = pa.py_buffer(np.ascontiguousarray(values))
    return pa.Array.from_buffers(pa.from_numpy_dtype(values.dtype), len(values), [None, data])


def numbers_of(column: pa.ChunkedArray) -> np.ndarray:
    return np.from_dlpack(column.combine_chunks())


def _as_table(block: pa.Table | pa.RecordBatch) -> pa.Table:
    return block if isinstance(block, pa.Table) else pa.Table.from_batches([block])


def regrouped(blocks: Iterable[pa.Table | pa.RecordBatch]) -> Iterator[pa.Table]:
    """The same rows in blocks of `ROW_GROUP`, so that how they arrived leaves no trace."""
    waiting: pa.Table | None = None
    for block in map(_as_table, blocks):
        waiting = block if waiting is None else pa.concat_tables([waiting, block])
        while len(waiting) >= ROW_GROUP:
            yield waiting[:ROW_GROUP].combine_chunks()
            waiting = waiting[ROW_GROUP:]
    if waiting:
        yield waiting.combine_chunks()


def write_blocks(blocks: Iterable[pa.Table | pa.RecordBatch], schema: pa.Schema, path: PathLike) -> int:
    """Write a table that arrives in pieces, and return its number of rows."""
    rows = 0
    with table_writer(path, schema) as writer:
        for block in regrouped(blocks):
            writer.write_table(block)
            rows += len(block)
    return rows


def read_blocks(
    path: PathLike, columns: list[str] | None = None, groups: range | None = None
) -> Iterator[pa.RecordBatch]:
    """A Parquet file's rows, a row group at a time; of some `groups`, if they are given."""
    file = open_table(path)
    try:
        for group in range(file.num_row_groups) if groups is None else groups:
            yield from file.iter_batches(ROW_GROUP, [group], columns, use_threads=False)
    except (pa.ArrowInvalid, OSError):
        raise damaged(path) from None


def run_starts(column: pa.ChunkedArray) -> np.ndarray:
    """Whether each value differs from the one before."""
    return np.append(True, pc.not_equal(column[1:], column[:-1]).to_numpy()).astype(bool)


def whole_runs(blocks: Iterable[pa.Table | pa.RecordBatch], column: str) -> Iterator[pa.Table]:
    """The same rows, cut only where the value of `column` changes."""
    waiting: pa.Table | None = None
    for block in map(_as_table, filter(len, blocks)):
        waiting = block if waiting is None else pa.concat_tables([waiting, block])
        if cut := int(np.flatnonzero(run_starts(waiting[column]))[-1]):
            yield waiting[:cut].combine_chunks()
            waiting = waiting[cut:]
    if waiting:
        yield waiting.combine_chunks()


def joined(table: PathLike, columns: Sequence[PathLike]) -> tuple[pa.Schema, Iterator[pa.Table]]:
    """The schema and the rows of `table` with scorers' columns beside it, replacing namesakes."""
    base = open_pairs(table)
    added: dict[str, tuple[pa.Field, PathLike]] = {}
    for path in columns:
        column = open_table(path)
        if column.metadata.num_rows != base.metadata.num_rows:
            raise UserError(f"does not have a row for each row of {table}. Rescore that table.", path)
        first, *others = column.schema_arrow.names
        added |= {name: (column.schema_arrow.field(name), path) for name in [first, *scorer_columns(others)]}
    kept = [field for field in base.schema_arrow if field.name not in added]
    schema = pa.schema([*kept, *(field for field, _ in added.values())], base.schema_arrow.metadata)
    files = [read_blocks(table, [field.name for field in kept])]
    files += [read_blocks(path, [name]) for name, (_, path) in added.items()]
    return schema, (
        pa.table([column for block in blocks for column in block.columns], schema=schema)
        for blocks in zip(*map(regrouped, files), strict=True)
    )


def add_columns(table: PathLike, columns: Sequence[PathLike], output: PathLike) -> None:
    """Write what `joined` gives."""
    schema, blocks = joined(table, columns)
    write_blocks(blocks, schema, output)


def concatenate(parts: Sequence[PathLike], output: PathLike) -> None:
    """Write the rows of Parquet files that have the same columns, one file after the other."""
    write_blocks(
        (block for part in parts for block in read_blocks(part)), open_table(parts[0]).schema_arrow, output
    )
