"""Making the files that `sieve` and `common_targets` read."""

from collections.abc import Iterator
from functools import cache
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from phraseloom.arrays import Bytes, Ints
from phraseloom.files import PathLike, write_bytes
from phraseloom.ids.arrow import strings_of
from phraseloom.ids.strings import Strings
from phraseloom.kernels import inline, kernel
from phraseloom.phrases.common_targets import KEY, STAMP_KEY, common_targets_path
from phraseloom.phrases.sieve import MULTIPLIER, WORDS, folded, places, sieve_path, stamp
from phraseloom.phrases.table import (
    EXTRA_FIELDS,
    REORDERING_COLUMNS,
    open_pairs,
    read_blocks,
    table_writer,
    write_blocks,
)
from phraseloom.spill import batches, database, parquet, scratch_folder

AMPERSAND, SEMICOLON, SMALL_A, SMALL_Z = b"&;az"
FEW_GROUPS = 8  # a look-up reads so many of the table's row groups in about a tenth of a second
COPY_ROW_GROUP = 16_384
MEMORY_MB = 1000  # what the workflow gives a job that streams
_PLACE = "place in the table"
_NOT_LOOKED_UP = {"alignment", *REORDERING_COLUMNS, EXTRA_FIELDS}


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


@cache
def _letters() -> Ints:
    return np.array([folded(chr(number)) for number in range(1 << 16)])


def _keys_of(phrases: pa.Array) -> Ints:
    """`sieve.key_of` for each of a table's phrases."""
    keys = np.empty(len(phrases), np.int64)
    _keys(strings_of(phrases), _letters(), keys)
    return keys.view(np.uint64)


def _group_keys(file: pq.ParquetFile, group: int, side: str) -> Ints:
    return _keys_of(file.read_row_group(group, [side]).column(0).combine_chunks())


def write_sieve(table: PathLike) -> None:
    file = open_pairs(table)
    with write_bytes(sieve_path(table)) as stream:
        stream.write(stamp(table))
        for group in range(file.num_row_groups):
            for side in "source", "target":
                words = np.zeros(WORDS, "<u8")
                np.bitwise_or.at(words, *places(_group_keys(file, group, side)))
                stream.write(words.tobytes())


def _common_keys(file: pq.ParquetFile, scratch: Path) -> Ints:
    """The keys of the targets that are in more than `FEW_GROUPS` row groups."""
    schema = pa.schema([("key", pa.uint64())])
    with pq.ParquetWriter(listed := scratch / "keys.parquet", schema, use_dictionary=False) as writer:
        for group in range(file.num_row_groups):
            writer.write_table(pa.table([pc.unique(_group_keys(file, group, "target"))], schema=schema))
    with database(scratch, MEMORY_MB) as connection:
        query = f"SELECT key FROM {parquet(listed)} GROUP BY key HAVING count(*) > {FEW_GROUPS} ORDER BY key"
        return np.asarray(connection.execute(query).fetchnumpy()["key"])


def _rows_with(keys: Ints, table: PathLike, columns: list[str]) -> Iterator[pa.RecordBatch]:
    """The rows whose target has one of the sorted `keys`, with that key and then their place in front."""
    first = 0
    for block in read_blocks(table, columns) if len(keys) else ():
        own = _keys_of(block["target"])
        rows = np.flatnonzero(keys.take(np.searchsorted(keys, own), mode="clip") == own)
        yield (
            block.take(rows)
            .add_column(0, _PLACE, pa.array(rows + first))
            .add_column(0, KEY, pa.array(own[rows]))
        )
        first += len(block)


def write_common_targets(table: PathLike) -> None:
    file, output = open_pairs(table), common_targets_path(table)
    fields = [field for field in file.schema_arrow if field.name not in _NOT_LOOKED_UP]
    key, names = pa.field(KEY, pa.uint64()), [field.name for field in fields]
    schema = pa.schema([key, *fields], {STAMP_KEY: stamp(table).hex()})
    with scratch_folder(output) as scratch:
        rows = _rows_with(_common_keys(file, scratch), table, names)
        write_blocks(
            rows, pa.schema([key, (_PLACE, pa.int64()), *fields]), unsorted := scratch / "rows.parquet"
        )
        query = f'SELECT * EXCLUDE ("{_PLACE}") FROM {parquet(unsorted)} ORDER BY "{KEY}", "{_PLACE}"'
        with database(scratch, MEMORY_MB) as connection, table_writer(output, schema) as writer:
            for batch in batches(connection, query, COPY_ROW_GROUP):
                writer.write_batch(batch.cast(schema))
