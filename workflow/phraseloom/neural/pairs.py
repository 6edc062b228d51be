"""Phrase pairs as training data."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from phraseloom.errors import UserError
from phraseloom.files import damaged
from phraseloom.neural.dataset import Dataset, hold_out, take
from phraseloom.neural.settings import RnnSettings
from phraseloom.neural.vocabulary import Vocabulary, count_words
from phraseloom.phrases.table import ROW_GROUP, open_pairs

SIDES = ["source", "target"]
PAIR_ORDER = [(side, "ascending") for side in SIDES]


def require_columns(table: pq.ParquetFile, names: Sequence[str], path: Path, remedy: str) -> None:
    for name in names:
        if name not in table.schema_arrow.names:
            raise UserError(f"has no column '{name}'. {remedy}", path)


def read_blocks(path: Path, columns: list[str] | None = None) -> Iterator[pa.RecordBatch]:
    """A Parquet table's rows, a block at a time."""
    try:
        yield from open_pairs(path).iter_batches(ROW_GROUP, columns=columns)
    except (pa.ArrowInvalid, OSError):
        raise damaged(path) from None


def read_scored_table(path: Path, name: str) -> pa.Table:
    """A whole table that has the network's column `name`."""
    file = open_pairs(path)
    require_columns(file, [name], path, "Add it with `phraseloom rescore`, or give its --name.")
    if not file.metadata.num_rows:
        raise UserError("holds no phrase pairs. Check the path.", path)
    return pa.Table.from_batches(read_blocks(path), file.schema_arrow)


def read_pairs(path: Path, counted: bool = False) -> pa.Table:
    """Each pair of a Parquet file once, sorted, whatever the file's order; with `count` if `counted`."""
    counts = ["count"] if counted else []
    file = open_pairs(path)
    require_columns(file, counts, path, "To sample by frequency, give the phrase table.")
    schema = pa.schema([*((side, pa.large_string()) for side in SIDES), *((c, pa.float64()) for c in counts)])
    table = pa.Table.from_batches([block.cast(schema) for block in read_blocks(path, schema.names)], schema)
    distinct = (
        table.drop_null().group_by(SIDES, use_threads=False).aggregate([(name, "sum") for name in counts])
    )
    return distinct.rename_columns({f"{name}_sum": name for name in counts}).sort_by(PAIR_ORDER)


def _vocabulary(counts: Mapping[str, int], settings: RnnSettings) -> Vocabulary:
    if settings.vocabulary == "subwords":
        return Vocabulary.subwords(counts, settings.merges)
    return Vocabulary.shortlist(counts, settings.shortlist, settings.min_count)


def pair_dataset(path: Path, settings: RnnSettings, seed: int) -> Dataset:
    """The pairs in `path`, with every pair of some source phrases held out.

    Which phrases those are depends on the set of pairs and the seed, so ablations share them.
    """
    by_frequency = settings.sampling == "frequency"
    pairs = read_pairs(path, by_frequency)
    targets_per_source = pc.value_counts(pairs["source"]).field("counts").to_numpy()
    if len(targets_per_source) < 2:
        raise UserError("has fewer than two source phrases, too few to train on. Add more text.", path)
    held = np.repeat(hold_out(targets_per_source, settings.validation, seed), targets_per_source)
    weights = pairs["count"].to_numpy()[~held] if by_frequency else None
    if weights is not None and not (weights.min() >= 0 and weights.sum() > 0):
        raise UserError("has no counts to sample by. Set 'sampling' to 'unique'.", path)
    counts = {side: count_words(pairs[side]) for side in SIDES}
    vocabularies = {side: _vocabulary(counts[side], settings) for side in SIDES}
    examples = tuple(vocabularies[side].encode(pairs[side]) for side in SIDES)
    return Dataset(
        vocabularies,
        train=take(examples, np.flatnonzero(~held)),
        valid=take(examples, np.flatnonzero(held)),
        unknown_words=len(counts["target"]) - len(vocabularies["target"].words),
        weights=weights,
    )
