"""N-best lists of the dev and test sets, stored so that several systems can rerank the same ones."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from phraseloom.arrays import offsets_of, owners
from phraseloom.decode.features import Layout
from phraseloom.decode.hypotheses import Hypotheses, Step
from phraseloom.files import PathLike
from phraseloom.ids.vocabulary import Text
from phraseloom.phrases.table import open_table, run_starts, write_table
from phraseloom.progress import Progress
from phraseloom.scorers import UNKNOWN_WORDS
from phraseloom.systems.build.proposals import read_drafts
from phraseloom.text.pipeline import TextPipeline
from phraseloom.translate.pretrained import Pretrained
from phraseloom.translate.sentence_models import SentenceModel, UnknownWords, trained_model

_PAIR = ["source", "hypothesis"]
SCORED_AT_ONCE = 100_000


def write_lists(found: Hypotheses, path: PathLike, first: int = 0) -> None:
    """Store the lists of the sentences from number `first` on."""
    sentences = owners(found.lists)
    features = pa.array(found.features.astype(np.float32).ravel())
    columns = {
        "sentence": sentences + first,
        "source": pa.array(found.source.lines(), pa.string()).take(sentences),
        "hypothesis": pa.array(found.text.lines(), pa.string()),
        "features": pa.FixedSizeListArray.from_arrays(features, found.layout.width),
        "steps": pa.LargeListArray.from_arrays(found.step_offsets * len(Step._fields), found.steps.ravel()),
    }
    write_table(pa.table(columns), path)


def read_lists(path: PathLike, layout: Layout) -> Hypotheses:
    table = open_table(path).read()
    lists, steps = offsets_of(np.bincount(table["sentence"].to_numpy())), table["steps"].combine_chunks()
    return Hypotheses(
        Text.from_lines(table["source"].take(lists[:-1]).to_pylist()),
        lists,
        table["features"].combine_chunks().flatten().to_numpy().reshape(len(table), layout.width),
        Text.from_lines(table["hypothesis"].to_pylist()),
        steps.flatten().to_numpy().reshape(-1, len(Step._fields)),
        steps.offsets.to_numpy() // len(Step._fields),
        layout,
    )


def score_lists(
    paths: Sequence[PathLike],
    name: str,
    models: Sequence[Path],
    output: PathLike,
    threads: int = 1,
    pipeline: Path | None = None,
    advice: Path | None = None,
) -> None:
    """Write a sentence model's scores for several files of lists, one file after the other.

    They are scored together because the lists of different tuning runs have most n-grams in common.
    A pretrained model reads plain text, so it needs the corpus's `pipeline`, and its own `advice`.
    """
    model: SentenceModel
    pairs = pa.concat_tables(open_table(path).read(["sentence", *_PAIR]) for path in paths)
    if pipeline and advice:
        model = Pretrained(models[0], TextPipeline.load(pipeline), threads)
        readings, model.known = read_drafts(advice)
        pairs = pairs.set_column(1, "source", pa.array(readings, pa.string()).take(pairs["sentence"]))
    elif name == UNKNOWN_WORDS:
        model = UnknownWords(models)
    else:
        model = trained_model(models[0], threads)
    pairs = (
        pairs.select(_PAIR).cast(pa.schema((column, pa.large_string()) for column in _PAIR)).combine_chunks()
    )
    order = pc.sort_indices(pairs, [(column, "ascending") for column in _PAIR]).to_numpy()
    scores, progress = np.empty(len(order), np.float32), Progress("scoring, hypotheses", len(order))
    for start in range(0, len(order), SCORED_AT_ONCE):
        block = pairs.take(rows := order[start : start + SCORED_AT_ONCE])
        new = run_starts(block["source"]) | run_starts(block["hypothesis"])
        distinct = model.score(*(column.to_pylist() for column in block.filter(new).columns))
        scores[rows] = distinct[np.cumsum(new) - 1]
        progress.advance(len(rows))
    write_table(pa.table({name: scores}), output)
