"""A table's source phrases, with how often each was seen."""

from collections.abc import Iterable

import pyarrow as pa
import pyarrow.compute as pc

from phraseloom.arrays import Ints
from phraseloom.phrases.table import whole_runs

_BY_FREQUENCY = [("count", "descending"), ("words", "ascending"), ("source", "ascending")]


def words_in(phrases: pa.Array | pa.ChunkedArray) -> Ints:
    return pc.count_substring(phrases, " ").to_numpy() + 1


def source_phrases(table: pa.Table) -> pa.Table:
    """A row for each `source`, most frequent first, with its `words`, its `targets` and its `count`.

    Where the table has no counts, the number of targets stands in.
    """
    counted = "source_count" in table.column_names
    totals = [([], "count_all"), *([("source_count", "max")] if counted else [])]
    groups = table.group_by("source", use_threads=False).aggregate(totals)
    targets = groups["count_all"]
    count = pc.coalesce(groups["source_count_max"], targets) if counted else targets
    phrases = pa.table(
        {"source": groups["source"], "words": words_in(groups["source"]), "targets": targets, "count": count}
    )
    return phrases.sort_by(_BY_FREQUENCY)


def frequent_sources(
    blocks: Iterable[pa.Table | pa.RecordBatch], most: int, shortest: int = 1, longest: int = 1000
) -> list[str]:
    """The `most` frequent sources of `shortest` to `longest` words, in the blocks of a sorted table."""
    best: list[pa.Table] = []
    for block in whole_runs(blocks, "source"):
        phrases = source_phrases(block)
        words = phrases["words"].to_numpy()
        best = [pa.concat_tables([*best, phrases.filter((words >= shortest) & (words <= longest))])]
        best = [best[0].take(pc.sort_indices(best[0], _BY_FREQUENCY)[:most])]
    return list(dict.fromkeys(source for table in best for source in table["source"].to_pylist()))
