"""Adding a phrase scorer's column to a table, in Parquet or in Moses's text, a block of rows at a time."""

import itertools
import re
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from phraseloom.errors import UserError
from phraseloom.files import PathLike, write_bytes
from phraseloom.moses.tables import import_table, write_phrase_table
from phraseloom.neural.data.vocabulary import Vocabulary
from phraseloom.neural.run.scoring import TrainedScorer
from phraseloom.phrases.table import (
    ESCAPED_KEY,
    ROW_GROUP,
    is_parquet,
    open_pairs,
    read_blocks,
    scorer_columns,
    table_writer,
)
from phraseloom.progress import Progress
from phraseloom.shards import WHOLE, Shard
from phraseloom.text.escape import unescape
from phraseloom.text.lines import open_binary

SMALLEST_PROBABILITY = 1e-37  # Moses reads scores as single-precision floats, and takes their logarithm

_NUMBER = rb"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?"
_SCORES = re.compile(rb"(?:[ \t]*%s(?![^ \t\r\n]))*" % _NUMBER)


class MosesLine(NamedTuple):
    """A line cut just after its last score."""

    before: bytes
    after: bytes
    source: str
    target: str
    scores: int


def parse_moses_line(line: bytes, path: Path, number: int) -> MosesLine:
    fields = line.split(b"|||", 3)
    if len(fields) < 3:
        raise UserError(
            "expected `source ||| target ||| scores`. Mend the line, or check the path.", path, number
        )
    numbers = _SCORES.match(fields[2])
    assert numbers  # the pattern matches an empty field too
    if rest := fields[2][numbers.end() :].split():
        raise UserError(
            f"'{rest[0].decode(errors='replace')}' stands among the scores, and is not a number. "
            "Mend the line; a `|` in a phrase is written `&#124;`.",
            path,
            number,
        )
    try:
        source, target = fields[0].decode().removeprefix("\ufeff"), fields[1].decode()
    except UnicodeDecodeError:
        raise UserError("this is not UTF-8. Convert the table to UTF-8.", path, number) from None
    cut = len(fields[0]) + len(fields[1]) + 2 * len(b"|||") + numbers.end()
    return MosesLine(line[:cut], line[cut:], source, target, len(numbers[0].split()))


def _moses_lines(path: Path) -> Iterator[MosesLine | bytes]:
    """The table's lines; blank ones as they are."""
    expected = None
    with open_binary(path) as stream:
        for number, text in enumerate(stream, 1):
            if text.isspace():
                yield text
                continue
            line = parse_moses_line(text, path, number)
            if expected not in (None, line.scores):
                message = f"earlier lines have {expected} scores, and this one has {line.scores}. Mend it."
                raise UserError(message, path, number)
            expected = line.scores
            yield line
    if expected is None:
        raise UserError("holds no phrase pairs. Check the path.", path)


def _as_learned(phrase: str, vocabulary: Vocabulary) -> str:
    """A Moses phrase with each word as written if the network knows it so, and unescaped if not."""
    phrase = phrase.replace("\t", " ")
    if "&" not in phrase:
        return phrase
    return " ".join(word if word in vocabulary else unescape(word) for word in phrase.split(" "))


def _score_escaped(scorer: TrainedScorer, sources: list[str], targets: list[str]) -> np.ndarray:
    vocabularies = scorer.network.vocabularies
    return scorer.score(
        [_as_learned(source, vocabularies["source"]) for source in sources],
        [_as_learned(target, vocabularies["target"]) for target in targets],
    )


def _rescore_moses(table: Path, scorer: TrainedScorer, output: Path) -> None:
    lines, progress = _moses_lines(table), Progress("rescore, lines", None)
    with write_bytes(output) as stream:
        while block := list(itertools.islice(lines, ROW_GROUP)):
            pairs = [line for line in block if isinstance(line, MosesLine)]
            scores = _score_escaped(scorer, [line.source for line in pairs], [line.target for line in pairs])
            probabilities = iter(np.exp(scores, dtype=np.float64).clip(SMALLEST_PROBABILITY, 1).tolist())
            stream.writelines(
                line
                if isinstance(line, bytes)
                else b"%s %.6g%s" % (line.before, next(probabilities), line.after)
                for line in block
            )
            progress.advance(len(block))


def _rescore_parquet(
    table: Path, scorer: TrainedScorer, output: Path, name: str, column_only: bool, shard: Shard = WHOLE
) -> None:
    file = open_pairs(table)
    kept = [] if column_only else [field for field in file.schema_arrow if field.name != name]
    schema = pa.schema([*kept, (name, pa.float32())], None if column_only else file.schema_arrow.metadata)
    escaped = ESCAPED_KEY in (file.schema_arrow.metadata or {})
    progress = Progress("rescore, pairs", file.metadata.num_rows // shard.of)
    with table_writer(output, schema) as writer:
        for block in read_blocks(
            table, ["source", "target"] if column_only else None, shard.run(file.num_row_groups)
        ):
            if escaped:
                scores = _score_escaped(scorer, block["source"].to_pylist(), block["target"].to_pylist())
            else:
                scores = scorer.score(block["source"], block["target"])
            writer.write_table(pa.table([*(block[field.name] for field in kept), scores], schema=schema))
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
