"""The table's translations of a typed phrase, with sentences that show them.

Arrow imports pandas when it is first given a Python value to convert, which would double a look-up's time.
So the functions here give it strings only as options, such as patterns.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.compute as pc
import regex

from phraseloom.corpus.examples import open_examples
from phraseloom.errors import UserError
from phraseloom.files import PathLike, damaged
from phraseloom.glossary.locate import direction_columns, locate
from phraseloom.glossary.matching import matching_rows
from phraseloom.glossary.typed import Typed, as_placeholders, stand_ins
from phraseloom.phrases.settings import LETTER_COLUMNS
from phraseloom.phrases.table import open_pairs, scorer_columns
from phraseloom.text.pipeline import SIDES, TextPipeline
from phraseloom.text.scripts import normalize

_SEARCHED_BATCHES = 8  # of sentences with the phrase; a translation that none of them shows gets no example
_LONGEST = 1000  # characters; no phrase in a table comes near
_EDGES = regex.compile(r"^[\p{P}\s--{}]+|[\p{P}\s--{}]+$", regex.V1)  # braces belong to placeholders

Row = dict[str, Any]


class ExamplePair(NamedTuple):
    """A training pair, in the direction of the query."""

    text: str
    translation: str


@dataclass(frozen=True)
class LookupResult:
    """One translation of a phrase. Spellings that differ only in case or spacing count as one."""

    phrase: str
    translation: str
    probability: float  # of the translation, given the phrase
    count: int | None  # None in a table without counts
    scores: dict[str, float]  # by phrase scorer, as natural logs
    reverse: bool  # whether the phrase was found in the target language
    examples: list[ExamplePair] = field(default_factory=list)


class _Columns(NamedTuple):
    given: str  # the column, and side, that is searched
    other: str
    probability: str
    inverse: str


def lookup(
    table: PathLike, phrase: str, *, reverse: bool = False, limit: int = 10, examples: int = 1
) -> list[LookupResult]:
    """The likeliest translations of `phrase`, each with up to `examples` sentences; empty if unknown.

    `table` is a Parquet table, a results folder or a system's folder. The source side is searched first,
    or with `reverse` the target side; if the phrase is not there, the other side is.
    """
    files = locate(table)
    phrase = normalize(phrase.encode(errors="replace").decode()).strip()
    if not phrase:
        raise UserError("the phrase is empty. Type the words to look up.")
    direction, rows = _search(files.table, phrase, reverse, files.pipeline)
    if files.pipeline.tokenized:
        rows = [row for row in rows if row[direction.given] == phrase] or rows
    if files.pipeline.parses_markup:  # no translation uses a pair that adds or drops a placeholder
        rows = [row for row in rows if sorted(stand_ins(row["source"])) == sorted(stand_ins(row["target"]))]
    groups = _group(rows, direction, files.pipeline)[:limit]
    typed = Typed(phrase[:_LONGEST], direction.given, files.pipeline)
    matches = [_match(group, direction, typed) for group in groups]
    if files.examples and examples and groups:
        shown = _examples(files.examples, groups, direction, examples)
        for match, found in zip(matches, shown, strict=True):
            match.examples.extend(found)
    return matches


def _search(path: Path, phrase: str, reverse: bool, pipeline: TextPipeline) -> tuple[_Columns, list[Row]]:
    """The rows for `phrase`, or failing that for `phrase` without the punctuation around it."""
    table = open_pairs(path)
    names = table.schema_arrow.names
    forward, backward = direction_columns(names, path)
    directions = [_Columns(*SIDES, forward, backward), _Columns(*SIDES[::-1], backward, forward)]
    used = {*SIDES, forward, backward, "count", "source_count", "target_count", *scorer_columns(names)}
    columns = [name for name in names if name in used]

    def rows_of(text: str, side: str) -> list[Row]:
        if not 0 < len(text) <= _LONGEST:
            return []
        try:
            return matching_rows(table, side, text, columns)
        except (pa.ArrowException, OSError):
            raise damaged(path) from None

    for direction in reversed(directions) if reverse else directions:
        spellings = Typed(phrase, direction.given, pipeline).spellings() if len(phrase) <= _LONGEST else ()
        trimmed = dict.fromkeys(_EDGES.sub("", one) for one in spellings)
        for texts in dict.fromkeys([tuple(spellings), tuple(trimmed)]):
            if rows := [row for text in texts for row in rows_of(text, direction.given)]:
                return direction, rows
    return directions[0], []


def _group(rows: list[Row], direction: _Columns, pipeline: TextPipeline) -> list[list[Row]]:
    """`rows` by translation, best first, each with its `share` of the phrase's occurrences."""
    totals = {row[direction.given]: row.get(f"{direction.given}_count") or 1 for row in rows}
    total = sum(totals.values())
    for row in rows:
        row["share"] = row[direction.probability] * totals[row[direction.given]] / total
    groups = defaultdict(list)
    for row in sorted(rows, key=lambda row: (-row["share"], -row[direction.inverse])):
        tokens = (as_placeholders if pipeline.parses_markup else str)(row[direction.other]).split(" ")
        groups[tuple(tokens if pipeline.tokenized else map(pipeline.bare, tokens))].append(row)
    return sorted(groups.values(), key=lambda group: -sum(row["share"] for row in group))


def _match(group: list[Row], direction: _Columns, typed: Typed) -> LookupResult:
    best = group[0]
    phrase, translation = (typed.shown(best[side], side, best[direction.given]) for side in direction[:2])
    return LookupResult(
        phrase,
        translation,
        probability=sum(row["share"] for row in group),
        count=None if best.get("count") is None else sum(row["count"] or 0 for row in group),
        scores={
            name: best[name] for name in scorer_columns(list(best)) if name not in ("share", *LETTER_COLUMNS)
        },
        reverse=direction.given == "target",
    )


def _containing(sentences: pa.Table, side: str, phrase: str) -> pa.Table:
    """The sentences with `phrase` as whole tokens. The plain search rules most out quickly."""
    sentences = sentences.filter(pc.match_substring(sentences[f"{side}_tokens"], phrase))
    whole = f"(^| ){re.escape(phrase)}( |$)"
    return sentences.filter(pc.match_substring_regex(sentences[f"{side}_tokens"], whole))


def _sentences(path: Path, side: str, phrases: set[str]) -> Iterator[pa.Table]:
    with open_examples(path) as file:
        for group in range(file.num_row_groups):
            tokens = file.read_row_group(group, [f"{side}_tokens"]).column(0)
            if any(pc.any(pc.match_substring(tokens, phrase)).as_py() for phrase in phrases):
                yield file.read_row_group(group)


def _examples(
    path: Path, groups: list[list[Row]], direction: _Columns, count: int
) -> list[list[ExamplePair]]:
    """For each translation, short sentences; those that say more than the phrase itself come first."""
    given, other = direction[:2]
    phrases = {group[0][given] for group in groups}
    found: list[dict[ExamplePair, tuple[bool, int]]] = [{} for _ in groups]
    for sentences in islice(_sentences(path, given, phrases), _SEARCHED_BATCHES):
        with_phrase = {phrase: _containing(sentences, given, phrase) for phrase in phrases}
        for (best, *_), ranks in zip(groups, found, strict=True):
            for row in (
                _containing(with_phrase[best[given]], other, best[other]).slice(0, 200 + count).to_pylist()
            ):
                context = row[f"{given}_tokens"].count(" ") - best[given].count(" ")
                ranks[ExamplePair(row[given], row[other])] = context < 3, len(row[given])
        wanted = (min(count, group[0].get("count") or count) for group in groups)
        if all(len(ranks) >= number for ranks, number in zip(found, wanted, strict=True)):
            break
    return [sorted(ranks, key=ranks.__getitem__)[:count] for ranks in found]
