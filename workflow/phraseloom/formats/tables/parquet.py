"""Parquet, with a column for each language or one `translation` column that holds both."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from phraseloom.errors import UserError
from phraseloom.formats.base import Request, Unit
from phraseloom.formats.tables.records import record_units
from phraseloom.text.lines import check_expansion


def read(path: Path, request: Request) -> Iterator[Unit]:
    try:
        yield from record_units(enumerate(_records(path), 1), request, path)
    except (pa.ArrowException, OSError, UnicodeError):
        raise UserError("is truncated, or not a Parquet file. Copy it again.", path) from None


def _records(path: Path) -> Iterator[dict[str, Any]]:
    with pq.ParquetFile(path) as file:
        expanded = sum(file.metadata.row_group(at).total_byte_size for at in range(file.num_row_groups))
        check_expansion(path, path.stat().st_size, expanded)
        maps = [field.name for field in file.schema_arrow if pa.types.is_map(field.type)]
        for batch in file.iter_batches(4096):
            for record in batch.to_pylist():
                yield record | {name: dict(record[name] or ()) for name in maps}
