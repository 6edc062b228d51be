"""Moses's phrase and reordering tables, to and from Parquet."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from phraseloom.arrays import Floats, owners
from phraseloom.errors import UserError
from phraseloom.files import PathLike, write_bytes
from phraseloom.ids.columns import LineBlock, parse_numbers, split_words
from phraseloom.phrases.table import (
    ESCAPED_KEY,
    EXTRA_FIELDS,
    LOG_FLOOR,
    REORDERING_COLUMNS,
    ROW_GROUP,
    SCORE_COLUMNS,
    open_pairs,
    probability_columns,
    run_starts,
    scorer_columns,
    table_writer,
    whole_runs,
    write_blocks,
    write_table,
)
from phraseloom.progress import log
from phraseloom.shards import MEMORY_MB
from phraseloom.spill import batches, database, parquet, scratch_folder
from phraseloom.text import escape
from phraseloom.text.lines import read_lines

MOSES_COUNTS = "target_count", "source_count", "count"
EXPANSION = 60  # at most, from the size of a compressed table to the memory that reading it takes
SOURCE, TARGET, SCORES, ALIGNMENT, COUNTS, EXTRA = range(6)
_PAIR = ["source", "target"]


def _blocks(path: PathLike) -> Iterator[tuple[list[pa.Array], LineBlock]]:
    """The file's six fields, of which the last is the rest of the line. Absent fields are null."""
    lines, done = read_lines(path), 0
    while block := list(islice(lines, 4 * ROW_GROUP)):
        text = pa.array(block, pa.string())
        filled = pc.binary_length(pc.ascii_trim_whitespace(text)).to_numpy() > 0
        place = LineBlock(path, np.flatnonzero(filled) + done + 1)
        done += len(block)
        split = pc.split_pattern(text.filter(filled), "|||", max_splits=EXTRA)
        offsets, flat = split.offsets.to_numpy(), split.flatten()
        widths = np.diff(offsets)
        place.check(widths > SCORES, "expected `source ||| target ||| scores`. Correct or remove this line.")
        if len(widths):
            yield [flat.take(pa.array(offsets[:-1] + n, mask=widths <= n)) for n in range(EXTRA + 1)], place


def _phrases(field: pa.Array, unescape: bool) -> pa.Array:
    words, offsets = split_words(field)
    if unescape:
        encoded = words.dictionary_encode()
        words = pa.array(map(escape.unescape, encoded.dictionary.to_pylist()), pa.string()).take(
            encoded.indices
        )
    return pc.binary_join(pa.LargeListArray.from_arrays(offsets, words), " ")


def _scores(field: pa.Array, width: int | None, place: LineBlock) -> Floats:
    """A row of probabilities for each line, as many as `width` or as the first line has."""
    words, offsets = split_words(field)
    width = width or max(int(offsets[1]), 1)
    place.check(np.diff(offsets) == width, f"expected {width} scores. Every line needs the same number.")
    scores = parse_numbers(words, place.take(owners(offsets))).reshape(-1, width)
    place.check(
        np.asarray(((scores >= 0) & np.isfinite(scores)).all(axis=1)),
        "has a negative or infinite score. Give probabilities, not their logs.",
    )
    return scores.astype(np.float32)


def _counts(field: pa.Array, place: LineBlock) -> dict[str, pa.Array]:
    words, offsets = split_words(field.fill_null(""))
    numbers = np.append(parse_numbers(words, place.take(owners(offsets))), 0).round().astype(np.int64)
    starts, widths = offsets[:-1], np.diff(offsets)
    counts = {
        name: pa.array(numbers[np.minimum(starts + n, len(words))], mask=widths <= n)
        for n, name in enumerate(MOSES_COUNTS)
    }
    return dict(reversed(counts.items()))


def _parts(path: PathLike, unescape: bool, names: Sequence[str] = ()) -> Iterator[pa.Table]:
    """The rows of a phrase table, or with the scores' `names`, of a reordering table; in the file's order."""
    phrase_table, empty = not names, True
    for fields, place in _blocks(path):
        columns = {"source": _phrases(fields[SOURCE], unescape), "target": _phrases(fields[TARGET], unescape)}
        place.check(
            pc.binary_length(columns["source"]).to_numpy() > 0, "has no source phrase. Remove this line."
        )
        scores = _scores(fields[SCORES], len(names) or None, place)
        width = scores.shape[1]
        names = names or [SCORE_COLUMNS[n] if n < 4 <= width else f"score_{n}" for n in range(width)]
        columns |= dict(zip(names, scores.T, strict=True))
        if phrase_table:
            columns |= _counts(fields[COUNTS], place)
            columns |= {"alignment": pc.ascii_trim_whitespace(fields[ALIGNMENT]), EXTRA_FIELDS: fields[EXTRA]}
        empty = False
        yield pa.table(columns)
    if empty:
        raise UserError("is empty. Give a table with lines of `source ||| target ||| scores`.", path)


def _without_repeats(blocks: Iterable[pa.Table], path: PathLike) -> Iterator[pa.Table]:
    """The first row of each pair, from sorted blocks that do not split a source."""
    repeats = 0
    for block in blocks:
        first = run_starts(block["source"]) | run_starts(block["target"])
        repeats += int(np.count_nonzero(~first))
        yield block.filter(first)
    if repeats:
        log.warning("%s: %d lines repeat an earlier pair, and are skipped.", path, repeats)


def _read(path: PathLike, unescape: bool, names: Sequence[str] = ()) -> pa.Table:
    table = pa.concat_tables(_parts(path, unescape, names)).sort_by([(name, "ascending") for name in _PAIR])
    (distinct,) = _without_repeats([table], path)
    return distinct


def read_moses_table(path: PathLike, reordering: PathLike | None = None, unescape: bool = False) -> pa.Table:
    """A Moses table in phraseloom's columns. Pairs that the reordering table lacks get nulls."""
    table = _read(path, unescape).replace_schema_metadata({} if unescape else {ESCAPED_KEY: b"true"})
    if reordering is not None:
        turns = _read(reordering, unescape, REORDERING_COLUMNS)
        keys = [pc.binary_join_element_wise(side["source"], side["target"], "\t") for side in (table, turns)]
        rows = pc.index_in(keys[0], keys[1])
        for name in REORDERING_COLUMNS:
            table = table.append_column(name, turns[name].take(rows))
    return table


def _spool(parts: Iterator[pa.Table], output: Path) -> pa.Schema:
    """Write the parts with a last column that numbers their rows, and return their own schema."""
    first, done = next(parts), 0
    with table_writer(output, first.schema.append(pa.field("line", pa.int64()))) as writer:
        for part in chain([first], parts):
            writer.write_table(part.append_column("line", [done + np.arange(len(part))]), ROW_GROUP)
            done += len(part)
    return first.schema


def import_table(
    path: PathLike,
    output: PathLike,
    reordering: PathLike | None = None,
    unescape: bool = False,
    memory_mb: int = MEMORY_MB,
) -> None:
    """Write what `read_moses_table` gives as Parquet; by way of the disk if the files are large."""
    files = [Path(file) for file in (path, reordering) if file and Path(file).is_file()]
    if sum(file.stat().st_size for file in files) * EXPANSION <= memory_mb * 1e6:
        write_table(read_moses_table(path, reordering, unescape), output)
        return
    with scratch_folder(output) as scratch:
        schema = _spool(_parts(path, unescape), pairs := scratch / "pairs.parquet")
        query = f"SELECT * EXCLUDE (line) FROM {parquet(pairs)} ORDER BY source, target, line"
        if reordering is not None:
            added = _spool(
                _parts(reordering, unescape, REORDERING_COLUMNS), turns := scratch / "turns.parquet"
            )
            schema = pa.unify_schemas([schema, added])
            query = f"""
                SELECT {", ".join(schema.names)} FROM {parquet(pairs)} AS pairs
                LEFT JOIN {parquet(turns)} AS turns USING (source, target)
                ORDER BY source, target, pairs.line, turns.line
            """
        with database(scratch, memory_mb) as connection:
            blocks = whole_runs((batch.cast(schema) for batch in batches(connection, query)), "source")
            marked = schema.with_metadata({} if unescape else {ESCAPED_KEY: b"true"})
            write_blocks(_without_repeats(blocks, path), marked, output)


def table_words(path: PathLike, side: str) -> set[str]:
    words: set[str] = set()
    for batch in open_pairs(path).iter_batches(ROW_GROUP, columns=[side]):
        words.update(pc.split_pattern(batch[side], " ").flatten().unique().to_pylist())
    return words


class _Spelling:
    """Escapes the phrases of one side of a table."""

    def __init__(self, path: PathLike, side: str, others: Sequence[str] = ()) -> None:
        imported = ESCAPED_KEY in (open_pairs(path).schema_arrow.metadata or {})
        words = [] if imported else list(table_words(path, side))
        spellings = zip(words, escape.escape_words(words, others), strict=True)
        self.changes = {word: escaped for word, escaped in spellings if word != escaped}

    def __call__(self, phrases: pa.Array) -> pa.Array:
        if not self.changes:
            return phrases.cast(pa.string())
        split = pc.split_pattern(phrases.cast(pa.string()), " ")
        changed = pc.index_in(split.flatten(), pa.array(self.changes.keys(), pa.string()))
        words = pc.coalesce(pa.array(self.changes.values(), pa.string()).take(changed), split.flatten())
        return pc.binary_join(pa.ListArray.from_arrays(split.offsets, words), " ")


def _spaced(columns: Sequence[pa.Array]) -> pa.Array:
    """The columns' values, with spaces between them, as far as the first null."""
    joined = columns[0].cast(pa.string())
    for column in columns[1:]:
        joined = pc.coalesce(pc.binary_join_element_wise(joined, column.cast(pa.string()), " "), joined)
    return joined


def _lines(fields: Sequence[pa.Array], extra: pa.Array | None = None) -> bytes:
    """Join fields with Moses's separator. A null field is left out if nothing follows it."""
    rest = (
        pa.nulls(len(fields[0]), pa.string())
        if extra is None
        else pc.binary_join_element_wise(" |||", extra, "")
    )
    for field in reversed(fields[1:]):
        joined = pc.binary_join_element_wise(" ||| ", field.fill_null(""), rest.fill_null(""), "")
        rest = pc.if_else(pc.or_(field.is_valid(), rest.is_valid()), joined, rest)
    return "".join(pc.binary_join_element_wise(fields[0], rest, "\n", "").to_pylist()).encode()


def _batches(path: PathLike, other_words: Sequence[str]) -> Iterator[tuple[list[pa.Array], pa.RecordBatch]]:
    source, target = _Spelling(path, "source"), _Spelling(path, "target", other_words)
    for batch in open_pairs(path).iter_batches(ROW_GROUP):
        yield [source(batch["source"]), target(batch["target"])], batch


def write_phrase_table(
    path: PathLike, output: PathLike, scorers: Sequence[str] | None = None, other_words: Sequence[str] = ()
) -> None:
    """Write a Parquet table as Moses text. The columns of `scorers`, by default all, become probabilities.

    Target words are kept distinct from `other_words`, those of the language model, when escaped.
    """
    names = open_pairs(path).schema_arrow.names
    if not probability_columns(names):
        raise UserError("has no scores. Give the phrase table, not the list of pairs.", path)
    with write_bytes(output) as stream:
        for pair, batch in _batches(path, other_words):
            scores = [batch[name] for name in probability_columns(names)]
            for name in scorer_columns(names) if scorers is None else scorers:
                scores.append(pa.array(np.exp(np.maximum(batch[name].to_numpy(), LOG_FLOOR))))
            absent = pa.nulls(len(batch), pa.string())
            alignment, *counts = (batch[n] if n in names else absent for n in ("alignment", *MOSES_COUNTS))
            fields = [*pair, _spaced(scores), alignment.cast(pa.string()), _spaced(counts)]
            stream.write(_lines(fields, batch[EXTRA_FIELDS] if EXTRA_FIELDS in names else None))


def write_reordering_table(path: PathLike, output: PathLike, other_words: Sequence[str] = ()) -> None:
    with write_bytes(output) as stream:
        for pair, batch in _batches(path, other_words):
            scores = _spaced([batch[name] for name in REORDERING_COLUMNS])
            stream.write(_lines([field.filter(scores.is_valid()) for field in (*pair, scores)]))
