"""From the partial counts of blocks to the table. DuckDB sorts and joins; sorted batches are then summed."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import numpy as np
import pyarrow as pa

from phraseloom.errors import UserError
from phraseloom.files import PathLike
from phraseloom.phrases.scores import COUNTED, NO_PAIRS, SCHEMA, scored
from phraseloom.phrases.table import REORDERING_COLUMNS, open_table, run_starts, whole_runs, write_blocks
from phraseloom.progress import Progress, log
from phraseloom.spill import batches, database, parquet, scratch_folder

SUMMED = ["count", *REORDERING_COLUMNS]
# A row for each pair and alignment of a block. `first` orders first occurrences over the whole corpus.
PARTIAL = COUNTED.append(pa.field("first", pa.int64()))


def _pairs(rows: pa.Table) -> pa.Table:
    """Sum sorted partial rows. A pair takes its most frequent alignment; of equals, the one seen first."""
    new_source = run_starts(rows["source"])
    new_pair = new_source | run_starts(rows["target"])
    pairs, kinds = np.flatnonzero(new_pair), np.flatnonzero(new_pair | run_starts(rows["alignment"]))
    votes = np.add.reduceat(rows["count"].to_numpy(), kinds)
    first = np.minimum.reduceat(rows["first"].to_numpy(), kinds)
    ranked = kinds[np.lexsort((first, -votes, np.cumsum(new_pair)[kinds]))]
    usual = rows.take(ranked[np.searchsorted(kinds, pairs)])
    sums = {name: np.add.reduceat(rows[name].to_numpy(), pairs, dtype=np.int64) for name in SUMMED}
    source = np.cumsum(new_source)[pairs]
    counted = pa.table({name: sums.get(name, usual[name]) for name in COUNTED.names})
    return scored(
        counted, np.bincount(source, sums["count"]).astype(np.int64)[source], usual["total"].to_numpy()
    )


def _merged(rows: Iterable[pa.RecordBatch], total: int) -> Iterator[pa.Table]:
    progress = Progress("merging, rows", total)
    for whole in whole_runs(rows, "source"):
        yield _pairs(whole)
        progress.advance(len(whole))


def merge_counts(
    parts: Sequence[PathLike], output: PathLike, scratch: Path, memory_mb: int, threads: int
) -> None:
    rows = sum(open_table(part).metadata.num_rows for part in parts)
    if not rows:
        raise UserError(NO_PAIRS)
    query = f"""
        SELECT * FROM {parquet(*parts)}
        JOIN (SELECT target, sum(count)::BIGINT AS total FROM {parquet(*parts)} GROUP BY target)
        USING (target)
        ORDER BY source, target, alignment
    """
    with database(scratch, memory_mb, threads) as connection:
        pairs = write_blocks(_merged(batches(connection, query), rows), SCHEMA, output)
    log.info("Extracted %s phrase pairs.", f"{pairs:,}")


def gather_table(parts: Sequence[PathLike], output: PathLike, memory_mb: int, threads: int = 1) -> None:
    """Write the table of the files that `extract_shard` wrote."""
    with scratch_folder(output) as scratch:
        merge_counts(parts, output, scratch, memory_mb, threads)
