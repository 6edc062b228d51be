"""The networks' training set: every phrase pair once, with nothing that tells how often it was seen."""

import pyarrow as pa

from phraseloom.files import PathLike
from phraseloom.phrases.table import ROW_GROUP, SIDES, open_pairs, table_writer


def dedupe(table: PathLike, output: PathLike) -> None:
    """Write the pairs of `table`. Extraction and import both leave one row per distinct pair."""
    pairs = open_pairs(table)
    with table_writer(output, pa.schema(map(pairs.schema_arrow.field, SIDES))) as writer:
        for batch in pairs.iter_batches(ROW_GROUP, columns=SIDES):
            writer.write_batch(batch)
