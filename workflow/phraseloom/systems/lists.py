"""N-best lists of the dev and test sets, stored so that several systems can rerank the same ones."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa

from phraseloom.arrays import Floats, Ints, offsets_of, owners
from phraseloom.decode.decoder import NBest
from phraseloom.files import PathLike
from phraseloom.phrases.table import open_table, write_table
from phraseloom.systems.rerank import SentenceFeature


@dataclass(frozen=True)
class Lists:
    """The hypotheses of every sentence of every set, one set after the other."""

    offsets: Ints
    sources: list[str]  # tokens, for each hypothesis
    hypotheses: list[str]
    features: Floats


def write_lists(found: NBest, path: PathLike) -> None:
    sentences = owners(found.lists)
    features = pa.array(found.features.astype(np.float32).ravel())
    columns = {
        "sentence": sentences,
        "source": pa.array(found.batch.source.lines(), pa.string()).take(sentences),
        "hypothesis": pa.array(found.text.lines(), pa.string()),
        "features": pa.FixedSizeListArray.from_arrays(features, found.features.shape[1]),
    }
    write_table(pa.table(columns), path)


def read_lists(path: PathLike) -> Lists:
    table = open_table(path).read()
    features = table["features"].combine_chunks().flatten().to_numpy().reshape(table.num_rows, -1)
    offsets = offsets_of(np.bincount(table["sentence"].to_numpy()))
    return Lists(offsets, table["source"].to_pylist(), table["hypothesis"].to_pylist(), features)


def score_lists(
    paths: Sequence[PathLike], name: str, models: Sequence[PathLike], output: PathLike, threads: int = 1
) -> None:
    """Write a sentence scorer's column for several files of lists, one file after the other.

    They are scored together because the lists of different tuning runs have most n-grams in common.
    """
    numbers: dict[tuple[str, str], int] = {}
    rows = [
        numbers.setdefault(pair, len(numbers))
        for lists in map(read_lists, paths)
        for pair in zip(lists.sources, lists.hypotheses, strict=True)
    ]
    feature = SentenceFeature(name, [Path(model) for model in models], threads)
    scores = feature([source for source, _ in numbers], [hypothesis for _, hypothesis in numbers])
    write_table(pa.table({name: scores[rows]}), output)
