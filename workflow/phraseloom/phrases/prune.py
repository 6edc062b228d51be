"""Cutting a table down to a share of its rows, in two passes over it."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from phraseloom.arrays import Floats
from phraseloom.errors import UserError
from phraseloom.files import PathLike
from phraseloom.phrases.settings import PruneSettings
from phraseloom.phrases.table import open_pairs, read_blocks, run_starts, whole_runs, write_blocks
from phraseloom.progress import log

# Against the log of a pair's count. From a logistic regression of which rows the decoder used on a dev set.
PER_SOURCE_WORD, PER_NAT_BEHIND = 0.57, 0.29
STEPS = 4096  # of merit to a nat; rows that tie at the cut are kept at even intervals
LOWEST = -128  # merit


def _logs(block: pa.Table, name: str) -> Floats:
    return np.log(np.maximum(block[name].fill_null(1).to_numpy().astype(float), 1e-30))


def merit(block: pa.Table, scorer: str | None) -> Floats:
    """How much each row deserves to stay: by its counts alone, or by how often it should be of use.

    A pair is of use if it is frequent, its source is short, and the network likes no other target of that
    source much better. So `block` must hold all the rows of its sources.
    """
    count, sources, targets = (_logs(block, name) for name in ("count", "source_count", "target_count"))
    if scorer is None:
        return count + (2 * count - sources - targets) / 100
    words = pc.count_substring(block["source"], " ").to_numpy() + 1
    scores, first = block[scorer].to_numpy(), run_starts(block["source"])
    behind = np.maximum.reduceat(scores, np.flatnonzero(first))[np.cumsum(first) - 1] - scores
    return count - PER_SOURCE_WORD * words - PER_NAT_BEHIND * behind


def prune(
    table: PathLike, output: PathLike, settings: PruneSettings | None = None, scorer: str | None = "rnn"
) -> None:
    """Write the best rows of `table`, judged with the help of the column `scorer`, or by counts if None."""
    file, share = open_pairs(table), (settings or PruneSettings()).keep
    needed = ["source", "count", "source_count", "target_count", *filter(None, [scorer])]
    if missing := [name for name in needed if name not in file.schema_arrow.names]:
        remedy = "Add it with `phraseloom rescore`." if missing == [scorer] else "Give a table with counts."
        raise UserError(f"has no column '{missing[0]}' to prune by. {remedy}", table)

    def graded(columns: list[str] | None) -> Iterator[tuple[pa.Table, np.ndarray]]:
        for block in whole_runs(read_blocks(table, columns), "source"):
            merits = np.nan_to_num(merit(block, scorer), nan=LOWEST).clip(LOWEST, -LOWEST)
            yield block, ((-LOWEST - merits) * STEPS).astype(np.int64)  # 0 is best

    rows = np.zeros(-2 * LOWEST * STEPS + 1, np.int64)
    for _, grades in graded(needed):
        np.add.at(rows, grades, 1)
    wanted = min(max(round(share * file.metadata.num_rows), 1), file.metadata.num_rows)
    cut = int(np.searchsorted(np.cumsum(rows), wanted))

    def best() -> Iterator[pa.Table]:
        room, seen = wanted - int(rows[:cut].sum()), 0
        for block, grades in graded(None):
            kept, tied = grades < cut, np.flatnonzero(grades == cut)
            kept[tied] = np.diff(np.arange(seen, seen + len(tied) + 1) * room // rows[cut]) > 0
            seen += len(tied)
            yield block.filter(kept)

    write_blocks(best(), file.schema_arrow, output)
    log.info("Kept %s of %s phrase pairs.", f"{wanted:,}", f"{file.metadata.num_rows:,}")
