"""Learning from a background too: going on from a network that has read it, or else reading both at once."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from itertools import chain
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from phraseloom.neural.data.dataset import Dataset
from phraseloom.neural.data.pairs import Counts, Vocabularies, pair_dataset
from phraseloom.neural.data.sharding import read_rows, schema_for
from phraseloom.neural.data.vocabulary import Vocabulary
from phraseloom.neural.network import Network
from phraseloom.neural.settings import NetworkSettings
from phraseloom.spill import scratch_folder

FEWEST_ROWS = 20  # of the user's, to adapt to
MOST_REPLACED = 0.25  # of a shortlist


def count_rows(data: Path, settings: NetworkSettings) -> int:
    return sum(map(len, read_rows(data, schema_for(settings))))


@contextmanager
def together(own: Path, background: Path, settings: NetworkSettings, beside: Path) -> Iterator[Path]:
    """A file with the rows of both, for as long as the block lasts."""
    schema = schema_for(settings)
    with scratch_folder(beside) as scratch:
        with pq.ParquetWriter(path := scratch / "rows.parquet", schema) as writer:
            for block in chain(read_rows(own, schema), read_rows(background, schema)):
                writer.write_table(block)
        yield path


def sample_rows(data: Path, settings: NetworkSettings) -> pa.Table:
    """As many rows as fit in memory, from all over `data`."""
    step = count_rows(data, settings) // settings.rows_in_memory + 1
    blocks = read_rows(data, schema_for(settings))
    return pa.concat_tables(block.take(np.arange(0, len(block), step)) for block in blocks)


def with_new_words(vocabulary: Vocabulary, counts: Mapping[str, int], min_count: int) -> Vocabulary:
    """The user's words take the places of the rarest that they never write, so no layer changes its shape.

    Subwords spell any word as they are.
    """
    if vocabulary.pieces is not None:
        return vocabulary
    words = list(vocabulary.words)
    ranked = Vocabulary.shortlist(counts, len(counts), min_count).words
    new = [word for word in ranked if word not in vocabulary][: int(MOST_REPLACED * len(words))]
    unused = (place for place in reversed(range(len(words))) if words[place] not in counts)
    for word, place in zip(new, unused, strict=False):
        words[place] = word
    return Vocabulary(words)


def own_dataset(start: Network, data: Path, settings: NetworkSettings, seed: int) -> Dataset:
    """The user's examples, in the symbols of the network that is adapted."""

    def vocabularies(counts: Counts, _: object) -> Vocabularies:
        known = start.vocabularies
        return {side: with_new_words(known[side], counts[side], settings.min_count) for side in known}

    return pair_dataset(data, settings, seed, vocabularies, start.examples)


def adapting(settings: NetworkSettings) -> NetworkSettings:
    """The course of training for a network that has already learnt the background."""
    rate = settings.learning_rate * settings.adapt_rate
    return replace(settings, min_epochs=0, max_epochs=settings.adapt_epochs, learning_rate=rate, seconds=0)
