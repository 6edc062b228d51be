"""The phrase table as a Parquet file: its columns, its format version, and joining scorers' columns."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from phraseloom.errors import UserError
from phraseloom.files import PathLike, atomic, check_version

FORMAT_VERSION = 1
VERSION_KEY = b"phraseloom.version"
ROW_GROUP = 65_536

SCORE_COLUMNS = (
    "p_source_given_target",
    "lex_source_given_target",
    "p_target_given_source",
    "lex_target_given_source",
)
COUNT_COLUMNS = ("count", "source_count", "target_count")
REORDERING_COLUMNS = tuple(
    f"{side}_{orientation}"
    for side in ("previous", "next")
    for orientation in ("monotone", "swap", "discontinuous")
)
# What a Moses line holds after its counts, kept as written.
EXTRA_FIELDS = "extra_fields"
STANDARD_COLUMNS = (
    "source",
    "target",
    *SCORE_COLUMNS,
    *COUNT_COLUMNS,
    "alignment",
    *REORDERING_COLUMNS,
    EXTRA_FIELDS,
)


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


def add_columns(table: PathLike, columns: Sequence[PathLike], output: PathLike) -> None:
    """Write `table` with scorers' one-column files beside its own columns, replacing namesakes."""
    base = open_pairs(table)
    added = {}
    for path in columns:
        column = open_table(path).read()
        if column.num_rows != base.metadata.num_rows:
            raise UserError(f"does not have a row for each row of {table}. Rescore that table.", path)
        added[column.column_names[0]] = column.column(0)
    kept = [name for name in base.schema_arrow.names if name not in added]
    fields = [*map(base.schema_arrow.field, kept), *((name, added[name].type) for name in added)]
    schema = pa.schema(fields, base.schema_arrow.metadata)
    with table_writer(output, schema) as writer:
        done = 0
        for batch in base.iter_batches(ROW_GROUP, columns=kept):
            beside = [column.slice(done, len(batch)) for column in added.values()]
            writer.write_table(pa.table([*batch.columns, *beside], schema=schema))
            done += len(batch)
