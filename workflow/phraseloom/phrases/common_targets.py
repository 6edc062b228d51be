"""A copy of a large table's rows for its common targets, sorted by the target's key.

The table is sorted by source, so the rows of a target such as `un` lie in nearly every row group, and the
sieve rules out none. Like the sieve, the copy only saves time, and is not used if it is absent or stale.
"""

from collections.abc import Sequence
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from phraseloom.files import PathLike
from phraseloom.phrases.sieve import key_of, stamp

KEY = "target key"  # the column that the copy is sorted by
STAMP_KEY = b"phraseloom.table"


def common_targets_path(table: PathLike) -> Path:
    return Path(table).with_suffix(".by_target")


def common_target_rows(table: PathLike, phrase: str, columns: Sequence[str]) -> pa.Table | None:
    """Rows among which are all whose target has the key of `phrase`; None if the copy does not hold them."""
    if (key := key_of(phrase)) is None:
        return None
    try:
        copy = pq.ParquetFile(common_targets_path(table))
        if (copy.schema_arrow.metadata or {}).get(STAMP_KEY) != stamp(table).hex().encode():
            return None
        limits = (copy.metadata.row_group(group).column(0).statistics for group in range(copy.num_row_groups))
        groups = [group for group, keys in enumerate(limits) if keys.min <= key <= keys.max]
        if key not in copy.read_row_groups(groups, [KEY]).column(0).unique().to_pylist():
            return None
        return copy.read_row_groups(groups, columns)
    except (pa.ArrowException, OSError):
        return None
