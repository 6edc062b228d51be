"""Finding a phrase table, and the pipeline and example sentences that belong to it."""

from pathlib import Path
from typing import NamedTuple

from phraseloom.corpus.folder import CorpusFolder
from phraseloom.errors import UserError
from phraseloom.files import PathLike
from phraseloom.phrases.table import probability_columns
from phraseloom.results import TABLE_FILE, ResultsFolder
from phraseloom.text.pipeline import TextPipeline


class TableFiles(NamedTuple):
    table: Path
    pipeline: TextPipeline
    examples: Path | None


def _table_in(folder: Path) -> Path:
    places = [folder / TABLE_FILE, ResultsFolder(folder).table]
    if results := ResultsFolder.holding(folder):
        places.append(results.table)
    for place in places:
        if place.is_file():
            return place
    raise UserError(f"holds no {TABLE_FILE}. Give a table, a results folder or a system's folder.", folder)


def _corpus_of(table: Path) -> Path | None:
    """A packed system keeps the corpus's files beside its table."""
    places = [table.absolute().parent]
    if results := ResultsFolder.holding(table):
        places.append(results.corpus)
    return next((place for place in places if CorpusFolder(place).pipeline.is_file()), None)


def locate(path: PathLike, corpus: PathLike | None = None) -> TableFiles:
    """What a table, a results folder or a system's folder offers. `corpus` is a folder from `prepare`."""
    table = _table_in(Path(path)) if Path(path).is_dir() else Path(path)
    if (corpus := corpus or _corpus_of(table)) is None:
        return TableFiles(table, TextPipeline.pretokenized(), None)
    folder = CorpusFolder(corpus)
    examples = folder.examples if folder.examples.is_file() else None
    return TableFiles(table, TextPipeline.load(folder.pipeline), examples)


def direction_columns(names: list[str], table: Path) -> tuple[str, str]:
    """The columns of p(target | source) and p(source | target), by Moses's order if they have no names."""
    scores = probability_columns(names)
    if not scores:
        raise UserError("has no translation probabilities. Give the table phrase_table.parquet.", table)
    forward = "p_target_given_source" if "p_target_given_source" in scores else scores[len(scores) // 2]
    return forward, scores[0]
