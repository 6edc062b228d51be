"""From rows of text to the examples that a network learns from."""

from collections import Counter
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from phraseloom.errors import UserError
from phraseloom.neural.data.dataset import Dataset, Examples, LoadedShard, hold_out
from phraseloom.neural.data.sharding import read_rows, require_columns, schema_for, shard_files
from phraseloom.neural.data.sources import words_in
from phraseloom.neural.data.vocabulary import Vocabulary, count_words
from phraseloom.neural.settings import NetworkSettings, RnnSettings
from phraseloom.phrases.table import PAIR_ORDER, SIDES, open_pairs

Counts = Mapping[str, Mapping[str, int]]  # of words, by side
Vocabularies = Mapping[str, Vocabulary]


def open_scored_table(path: Path, name: str) -> pq.ParquetFile:
    """A table that has rows, and the network's column `name`."""
    file = open_pairs(path)
    require_columns(file, [name], path, "Add it with `phraseloom rescore`, or give its --name.")
    if not file.metadata.num_rows:
        raise UserError("holds no phrase pairs. Check the path.", path)
    return file


def _read_shard(path: Path, schema: pa.Schema) -> pa.Table:
    """Lines as they come; pairs once each and sorted, whatever the file's order."""
    rows = pa.concat_tables([schema.empty_table(), *read_rows(path, schema)])
    if "source" not in schema.names:
        return rows
    counts = schema.names[len(SIDES) :]
    distinct = rows.group_by(SIDES, use_threads=False).aggregate([(name, "sum") for name in counts])
    return distinct.rename_columns({f"{name}_sum": name for name in counts}).sort_by(PAIR_ORDER)


def shortlists(counts: Counts, settings: NetworkSettings) -> Vocabularies:
    """The most frequent words of each side; or subwords, where the settings offer and ask for them."""
    if isinstance(settings, RnnSettings) and settings.vocabulary == "subwords":
        return {side: Vocabulary.subwords(counts[side], settings.merges) for side in counts}
    return {
        side: Vocabulary.shortlist(counts[side], settings.shortlist, settings.min_count) for side in counts
    }


def both_sides(rows: pa.Table, vocabularies: Vocabularies, settings: NetworkSettings) -> Examples:
    return tuple(vocabularies[side].encode(rows[side]) for side in SIDES)


def _held_rows(rows: pa.Table, wanted: int, seed: int, path: Path) -> np.ndarray:
    """Which rows to hold out for validation. The choice depends on the rows and the seed alone.

    Rows with the same source phrase, or copies of a line, are held out together, so that none is trained on.
    """
    groups = rows.column(0).combine_chunks().dictionary_encode()
    paired = "source" in rows.column_names
    if len(groups.dictionary) < 2:
        what = "source phrases" if paired else "different lines"
        raise UserError(f"has fewer than two {what}, too few to train on. Add more text.", path)
    group = groups.indices.to_numpy()
    sizes = np.bincount(group, None if paired else words_in(rows["target"]) + 1).astype(np.int64)
    return hold_out(sizes, wanted, seed)[group]


def pair_dataset(
    path: Path,
    settings: NetworkSettings,
    seed: int,
    make_vocabularies: Callable[[Counts, Any], Vocabularies] = shortlists,
    examples: Callable[[pa.Table, Vocabularies, Any], Examples] = both_sides,
) -> Dataset:
    """The examples in `path`, read a shard at a time. The held-out ones come from the first."""
    schema, files = schema_for(settings), shard_files(path)
    counts: dict[str, Counter[str]] = {side: Counter() for side in SIDES if side in schema.names}
    filled = []
    for file in files:
        rows = _read_shard(file, schema)
        if len(rows):
            filled.append(file)
        for side in counts:
            counts[side] += count_words(rows[side])
    if len(files) > 1:
        del rows
        rows = _read_shard(filled[0], schema)
    held = _held_rows(rows, settings.validation, seed, path)
    vocabularies = make_vocabularies(counts, settings)

    def encoded(rows: pa.Table) -> LoadedShard:
        weights = rows["count"].to_numpy() if "count" in schema.names else None
        if weights is not None and not (weights.min() >= 0 and weights.sum() > 0):
            raise UserError("has no counts to sample by. Set 'sampling' to 'unique'.", path)
        return LoadedShard(examples(rows, vocabularies, settings), weights)

    def load(file: Path) -> LoadedShard:
        return encoded(_read_shard(file, schema))

    first = encoded(rows.filter(~held))
    return Dataset(
        vocabularies,
        train=first.examples,
        valid=examples(rows.filter(held), vocabularies, settings),
        unknown_words=sum(word not in vocabularies["target"] for word in counts["target"]),
        weights=first.weights,
        further=[partial(load, file) for file in filled[1:]],
    )
