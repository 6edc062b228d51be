"""A table's source phrases, with how often each was seen."""

import pyarrow as pa
import pyarrow.compute as pc

from phraseloom.arrays import Ints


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
    return phrases.sort_by([("count", "descending"), ("words", "ascending"), ("source", "ascending")])
