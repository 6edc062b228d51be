"""Finding a phrase table, and the pipeline and example sentences that belong to it."""

from pathlib import Path
from typing import NamedTuple

from phraseloom.corpus.folder import EXAMPLES_FILE
from phraseloom.errors import UserError
from phraseloom.files import PathLike
from phraseloom.phrases.table import TABLE_FILE, probability_columns
from phraseloom.text.pipeline import TextPipeline


class Resources(NamedTuple):
    table: Path
    pipeline: TextPipeline
    examples: Path | None


def _table_in(folder: Path) -> Path:
    places = [folder, folder / "table"]
    if folder.resolve().parent.name == "systems":
        places.append(folder.resolve().parents[1] / "table")
    for place in places:
        if (place / TABLE_FILE).is_file():
            return place / TABLE_FILE
    raise UserError(f"holds no {TABLE_FILE}. Give a table, a results folder or a system's folder.", folder)


def locate(path: PathLike, corpus: PathLike | None = None) -> Resources:
    """What a table, a results folder or a system's folder offers. `corpus` is a folder from `prepare`."""
    table = _table_in(Path(path)) if Path(path).is_dir() else Path(path)
    home = table.absolute().parent
    if corpus is None:
        places = [home, home.parent / "corpus"] if home.name == "table" else [home]
        corpus = next((place for place in places if (place / "pipeline.json").is_file()), None)
    if corpus is None:
        return Resources(table, TextPipeline.pretokenized(), None)
    examples = Path(corpus, EXAMPLES_FILE)
    pipeline = TextPipeline.load(Path(corpus, "pipeline.json"))
    return Resources(table, pipeline, examples if examples.is_file() else None)


def direction_columns(names: list[str], table: Path) -> tuple[str, str]:
    """The columns of p(target | source) and p(source | target), by Moses's order if they have no names."""
    scores = probability_columns(names)
    if not scores:
        raise UserError("has no translation probabilities. Give the table phrase_table.parquet.", table)
    forward = "p_target_given_source" if "p_target_given_source" in scores else scores[len(scores) // 2]
    return forward, scores[0]
