"""The training pairs as written and as tokens, kept so that a phrase can be shown in use."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from phraseloom.files import check_version, damaged

COLUMNS = ("source", "target", "source_tokens", "target_tokens")
BATCH = 16384

_VERSION = 1
_SCHEMA = pa.schema([(name, pa.string()) for name in COLUMNS], {"phraseloom.version": str(_VERSION)})


def write_examples(path: Path, batches: Iterable[list[tuple[str, str, str, str]]]) -> None:
    with pq.ParquetWriter(path, _SCHEMA, compression="zstd", use_dictionary=False) as writer:
        for rows in batches:
            writer.write_table(pa.table(list(map(list, zip(*rows, strict=True))), schema=_SCHEMA))


@contextmanager
def open_examples(path: Path) -> Iterator[pq.ParquetFile]:
    try:
        with pq.ParquetFile(path) as file:
            check_version(
                path, int((file.schema_arrow.metadata or {}).get(b"phraseloom.version", 0)), _VERSION
            )
            yield file
    except pa.ArrowInvalid:
        raise damaged(path) from None
