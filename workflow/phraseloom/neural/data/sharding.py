"""Training text as tables of rows, split at random into Parquet shards when it is too large for memory."""

import math
import shutil
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from itertools import islice, zip_longest
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from phraseloom.errors import UserError
from phraseloom.neural.settings import NetworkSettings
from phraseloom.phrases.table import ROW_GROUP, SIDES, is_parquet, open_table, read_blocks
from phraseloom.text.lines import read_lines


def require_columns(table: pq.ParquetFile, names: Sequence[str], path: Path, remedy: str) -> None:
    for name in names:
        if name not in table.schema_arrow.names:
            raise UserError(f"has no column '{name}'. {remedy}", path)


def schema_for(settings: NetworkSettings) -> pa.Schema:
    """The columns that a network learns from. Rows with the same first column are held out together."""
    data = settings.trains_on()
    texts = [(side, pa.large_string()) for side in (["target"] if data == "target_text" else SIDES)]
    return pa.schema([*texts, *([("count", pa.float64())] if data == "table" else [])])


def _text_blocks(files: Sequence[Path], schema: pa.Schema) -> Iterator[pa.Table]:
    rows = zip_longest(*map(read_lines, files))
    while block := list(islice(rows, ROW_GROUP)):
        if None in block[-1]:
            raise UserError(f"does not have as many lines as {files[0]}. Make them match.", files[-1])
        if filled := [row for row in block if all(line.strip(" ") for line in row)]:
            yield pa.table(list(map(list, zip(*filled, strict=True))), schema=schema)


def read_rows(path: Path, schema: pa.Schema) -> Iterator[pa.Table]:
    """The rows of a Parquet file, of a prepared corpus's folder, or of text in the target language."""
    sides = [side for side in SIDES if side in schema.names]
    if path.is_dir():
        yield from _text_blocks([path / f"train.{side}" for side in sides], schema)
    elif sides == ["target"] and not (path.is_file() and is_parquet(path)):
        yield from _text_blocks([path], schema)
    else:
        file = open_table(path)
        require_columns(file, sides, path, "Give a phrase table, or another file of pairs.")
        require_columns(file, schema.names, path, "To sample by frequency, give the phrase table.")
        for block in read_blocks(path, schema.names):
            yield pa.table(block).cast(schema).drop_null()


def shard_files(path: Path) -> list[Path]:
    """The shards in a folder from `sharded`. Any other data is its own one shard."""
    return sorted(path.glob("shard-*.parquet")) or [path]


def _scatter(blocks: list[pa.Table], writers: Sequence[pq.ParquetWriter], seed: int) -> None:
    """Write each row to the shard that a hash of its first column names, so that equal rows meet."""
    from phraseloom.ids.arrow import hash_texts

    rows = pa.concat_tables(blocks)
    shards = hash_texts(rows.column(0), seed) % len(writers)
    order = np.argsort(shards, kind="stable")
    parts = np.split(order, np.searchsorted(shards[order], range(1, len(writers))))
    for writer, own in zip(writers, parts, strict=True):
        if len(own):
            writer.write_table(rows.take(own))


@contextmanager
def sharded(path: Path, settings: NetworkSettings, seed: int, scratch: Path) -> Iterator[Path]:
    """`path` if it fits in `rows_in_memory`, and otherwise the folder `scratch`, holding its shards."""
    schema = schema_for(settings)
    is_rereadable = path.is_dir() or path.is_file()  # a pipe is not
    count = (
        math.ceil(sum(map(len, read_rows(path, schema))) / settings.rows_in_memory) if is_rereadable else 1
    )
    if count <= 1:
        yield path
        return
    shutil.rmtree(scratch, ignore_errors=True)  # what a killed run left
    scratch.mkdir(parents=True)
    try:
        with ExitStack() as stack:
            files = (scratch / f"shard-{number:05}.parquet" for number in range(count))
            writers = [
                stack.enter_context(pq.ParquetWriter(file, schema, use_dictionary=False)) for file in files
            ]
            blocks = read_rows(path, schema)
            while some := list(islice(blocks, settings.rows_in_memory // (4 * ROW_GROUP) + 1)):
                _scatter(some, writers, seed)
        yield scratch
    finally:
        shutil.rmtree(scratch, ignore_errors=True)
