"""N-best lists of the dev and test sets, stored so that several systems can rerank the same ones."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from phraseloom.arrays import Floats, Ints, offsets_of, owners
from phraseloom.corpus.folder import CorpusFolder, all_segments
from phraseloom.decode.decoder import NBest
from phraseloom.decode.hypotheses import Hypotheses, Step
from phraseloom.files import PathLike
from phraseloom.ids.vocabulary import Text
from phraseloom.memory.matches import scored_memory
from phraseloom.phrases.table import open_table, run_starts, write_table
from phraseloom.pretrained.plain import Plain
from phraseloom.pretrained.stored import StoredModel
from phraseloom.progress import Progress
from phraseloom.systems.rerank import PlainFeature, Proposer, SentenceFeature
from phraseloom.systems.sources import Piece
from phraseloom.systems.tasks import Reader
from phraseloom.systems.terms import Terms
from phraseloom.text.pipeline import TextPipeline

_PAIR = ["source", "hypothesis"]
SCORED_AT_ONCE = 100_000


@dataclass(frozen=True)
class Lists:
    """The hypotheses of every sentence of every set, one set after the other."""

    offsets: Ints
    sources: list[str]  # tokens, for each hypothesis
    hypotheses: list[str]
    features: Floats


def write_lists(found: Hypotheses | NBest, path: PathLike, first: int = 0) -> None:
    """Store the lists of the sentences from number `first` on."""
    found = Hypotheses.of(found) if isinstance(found, NBest) else found
    sentences = owners(found.lists)
    features = pa.array(found.features.astype(np.float32).ravel())
    columns = {
        "sentence": sentences + first,
        "source": pa.array(found.source.lines(), pa.string()).take(sentences),
        "hypothesis": pa.array(found.text.lines(), pa.string()),
        "features": pa.FixedSizeListArray.from_arrays(features, found.features.shape[1]),
        "steps": pa.LargeListArray.from_arrays(found.step_offsets * len(Step._fields), found.steps.ravel()),
    }
    write_table(pa.table(columns), path)


def read_hypotheses(path: PathLike) -> Hypotheses:
    lists, table = read_lists(path), open_table(path)
    source = Text.from_lines(lists.sources[first] for first in lists.offsets[:-1].tolist())
    text = Text.from_lines(lists.hypotheses)
    if "steps" in table.schema_arrow.names:
        column = table.read(["steps"])["steps"].combine_chunks()
        steps = column.flatten().to_numpy().reshape(-1, len(Step._fields))
        offsets = column.offsets.to_numpy() // len(Step._fields)
    else:  # lists that were stored without their phrases count as one phrase each
        zeros, offsets = np.zeros(len(text), int), np.arange(len(text) + 1)
        steps = np.column_stack([zeros, source.lengths[owners(lists.offsets)], text.lengths, zeros])
    return Hypotheses(source, lists.offsets, lists.features, text, steps, offsets)


def read_lists(path: PathLike) -> Lists:
    table = open_table(path).read(["sentence", *_PAIR, "features"])
    features = (
        table["features"].combine_chunks().flatten().to_numpy().reshape(-1, table["features"].type.list_size)
    )
    offsets = offsets_of(np.bincount(table["sentence"].to_numpy()))
    return Lists(offsets, table["source"].to_pylist(), table["hypothesis"].to_pylist(), features)


def score_lists(
    paths: Sequence[PathLike],
    name: str,
    models: Sequence[PathLike],
    output: PathLike,
    threads: int = 1,
    pipeline: Path | None = None,
) -> None:
    """Write a sentence scorer's column for several files of lists, one file after the other.

    They are scored together because the lists of different tuning runs have most n-grams in common.
    A pretrained model reads plain text, so it needs the corpus's `pipeline`.
    """
    feature = (
        PlainFeature(name, StoredModel(Path(models[0]), threads), TextPipeline.load(pipeline))
        if pipeline
        else SentenceFeature(name, [Path(model) for model in models], threads)
    )
    pairs = pa.concat_tables(open_table(path).read(_PAIR) for path in paths)
    pairs = pairs.cast(pa.schema((column, pa.large_string()) for column in _PAIR)).combine_chunks()
    order = pc.sort_indices(pairs, [(column, "ascending") for column in _PAIR]).to_numpy()
    scores, progress = np.empty(len(order), np.float32), Progress("scoring, hypotheses", len(order))
    for start in range(0, len(order), SCORED_AT_ONCE):
        block = pairs.take(rows := order[start : start + SCORED_AT_ONCE])
        new = run_starts(block["source"]) | run_starts(block["hypothesis"])
        scores[rows] = feature(*(column.to_pylist() for column in block.filter(new).columns))[
            np.cumsum(new) - 1
        ]
        progress.advance(len(rows))
    write_table(pa.table({name: scores}), output)


def _searched_pieces(corpus: PathLike) -> list[Piece]:
    folder = CorpusFolder(corpus)
    pipeline = TextPipeline.load(folder.pipeline)
    read = Reader(
        pipeline, Terms((), pipeline), scored_memory(folder.memory) if folder.memory.exists() else None
    )
    return [piece for job in read(all_segments(corpus)) for task in job.tasks for piece in task.pieces]


def advise_sets(corpus: PathLike, model: PathLike, output: PathLike, threads: int = 1) -> None:
    """Write a pretrained model's translations of the dev and test sentences, for all tuning runs to share."""
    pipeline = TextPipeline.load(CorpusFolder(corpus).pipeline)
    sources = {Plain.of(piece.typed, pipeline).text for piece in _searched_pieces(corpus)}
    StoredModel(Path(model), threads).write_translations(sorted(sources), output)


def translate_sets(corpus: PathLike, model: PathLike, output: PathLike, size: int, threads: int = 1) -> None:
    """Write an attention model's own translations: a row for each dev and test sentence that is searched."""
    pieces = _searched_pieces(corpus)
    own = Proposer(Path(model), threads)([" ".join(piece.tokens) for piece in pieces], size)
    write_table(pa.table({"translations": pa.array(own, pa.list_(pa.string()))}), output)


def read_translations(path: PathLike) -> list[list[str]]:
    return open_table(path).read()["translations"].to_pylist()
