"""Adding a phrase scorer's column to a table, in Parquet or in Moses's text, a block of rows at a time."""

import gzip
import tempfile
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from phraseloom.arrays import starts_of
from phraseloom.errors import UserError
from phraseloom.files import GZIP_LEVEL, PathLike, atomic
from phraseloom.ids.strings import join_spans
from phraseloom.kernels import thread_map
from phraseloom.moses.tables import import_table, write_phrase_table
from phraseloom.neural.data.vocabulary import Vocabulary, as_arrow, word_blocks
from phraseloom.neural.run.scoring import TrainedScorer
from phraseloom.phrases.table import (
    ESCAPED_KEY,
    is_parquet,
    open_pairs,
    read_blocks,
    scorer_columns,
    table_writer,
)
from phraseloom.progress import Progress
from phraseloom.rescoring.moses_lines import MosesBlock, as_array, moses_blocks
from phraseloom.shards import WHOLE, Shard
from phraseloom.text.escape import unescape

T = TypeVar("T")
R = TypeVar("R")

SMALLEST_PROBABILITY = 1e-37  # Moses reads scores as single-precision floats, and takes their logarithm
GPU_FEEDERS = 3  # threads that prepare and finish blocks, and take turns on the GPU


def _overlapped(work: Callable[[T], R], blocks: Iterable[T], scorer: TrainedScorer) -> Iterator[R]:
    """`map`, such that a GPU has one block while the host reads, encodes and writes others."""
    return thread_map(work, blocks, GPU_FEEDERS if scorer.runner.hardware.is_gpu else 1)


def _as_learned(phrases: pa.Array, vocabulary: Vocabulary) -> pa.Array:
    """Moses's phrases with each word as written if the network knows it so, and unescaped if not."""
    escaped = pc.match_substring_regex(phrases := as_arrow(phrases), "&")
    mended = []
    for words in word_blocks(phrases.filter(escaped)):
        learned = [word if word in vocabulary else unescape(word) for word in words.distinct]
        joined = join_spans(learned, words.tokens, starts_of(words.lengths), words.lengths)
        mended.append(as_array(pa.large_string(), joined.offsets, joined.data))
    return pc.replace_with_mask(phrases, escaped, pa.concat_arrays(mended)) if mended else phrases


def _score_escaped(scorer: TrainedScorer, sources: pa.Array, targets: pa.Array) -> np.ndarray:
    vocabularies = scorer.network.vocabularies
    return scorer.score(
        _as_learned(sources, vocabularies["source"]), _as_learned(targets, vocabularies["target"])
    )


def _rescore_moses(table: Path, scorer: TrainedScorer, output: Path) -> None:
    def rescored(block: MosesBlock) -> tuple[bytes, int]:
        scores = _score_escaped(scorer, block.sources, block.targets)
        text = block.with_scores(np.exp(scores, dtype=np.float64).clip(SMALLEST_PROBABILITY, 1))
        # Gzip files that are laid end to end are one gzip file, so each block is compressed by its thread.
        return gzip.compress(text, GZIP_LEVEL, mtime=0) if output.suffix == ".gz" else text, len(scores)

    progress = Progress("rescore, lines", None)
    with atomic(output) as scratch, scratch.open("wb") as stream:
        for content, pairs in _overlapped(rescored, moses_blocks(table), scorer):
            stream.write(content)
            progress.advance(pairs)


def _rescore_parquet(
    table: Path, scorer: TrainedScorer, output: Path, name: str, column_only: bool, shard: Shard = WHOLE
) -> None:
    file = open_pairs(table)
    kept = [] if column_only else [field for field in file.schema_arrow if field.name != name]
    schema = pa.schema([*kept, (name, pa.float32())], None if column_only else file.schema_arrow.metadata)
    escaped = ESCAPED_KEY in (file.schema_arrow.metadata or {})

    def rescored(block: pa.RecordBatch) -> pa.Table:
        pair = block["source"], block["target"]
        scores = _score_escaped(scorer, *pair) if escaped else scorer.score(*pair)
        return pa.table([*(block[field.name] for field in kept), scores], schema=schema)

    progress = Progress("rescore, pairs", file.metadata.num_rows // shard.of)
    blocks = read_blocks(table, ["source", "target"] if column_only else None, shard.run(file.num_row_groups))
    with table_writer(output, schema) as writer:
        for block in _overlapped(rescored, blocks, scorer):
            writer.write_table(block)
            progress.advance(len(block))


def check_column_name(name: str) -> None:
    if not name or not scorer_columns([name]):
        raise UserError(f"a scorer's column cannot be called '{name}'. Choose another --name.")


def rescore(
    table: PathLike,
    model: PathLike,
    output: PathLike,
    name: str = "rnn",
    column_only: bool = False,
    threads: int | None = None,
    device: str = "auto",
    shard: Shard | None = None,
) -> None:
    """Write `table` with the model's score of each pair: Parquet if `output` is so named, else Moses text."""
    check_column_name(name)
    table, output = Path(table), Path(output)
    to_parquet = output.suffix.lower() in (".parquet", ".pq")
    if column_only and not to_parquet:
        raise UserError("a lone column is written as Parquet. End the name in .parquet.", output)
    from_parquet = table.is_file() and (table.suffix.lower() == ".parquet" or is_parquet(table))
    if shard and not (from_parquet and to_parquet):
        raise UserError("only Parquet is rescored in shards. Convert it with `phraseloom import`.", table)
    scorer = TrainedScorer(model, threads, device)
    scorer.require("phrase")
    if from_parquet and to_parquet:
        _rescore_parquet(table, scorer, output, name, column_only, shard or WHOLE)
    elif not from_parquet and not to_parquet:
        _rescore_moses(table, scorer, output)
    else:
        _rescore_converting(table, scorer, output, name, column_only, to_parquet)


def _rescore_converting(
    table: Path, scorer: TrainedScorer, output: Path, name: str, column_only: bool, to_parquet: bool
) -> None:
    output.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".rescore.", dir=output.parent) as folder:
        between = Path(folder) / "table.parquet"
        if to_parquet:
            import_table(table, between)
            _rescore_parquet(between, scorer, output, name, column_only)
        else:
            _rescore_parquet(table, scorer, between, name, column_only=False)
            write_phrase_table(between, output)
