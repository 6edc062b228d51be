"""A run's phrase table and scores as pandas data frames."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from phraseloom.errors import UserError
from phraseloom.files import PathLike, damaged
from phraseloom.glossary.locate import locate
from phraseloom.phrases.table import open_pairs
from phraseloom.results import ResultsFolder
from phraseloom.settings import suggestion

_TEXT_COLUMNS = "system", "set", "signature", "chrf_signature"


def _listed(values: str | Sequence[str]) -> list[str]:
    return [values] if isinstance(values, str) else list(values)


def read_table(
    results: PathLike, columns: str | Sequence[str] | None = None, source: str | Sequence[str] | None = None
) -> pd.DataFrame:
    """The phrase table of a results folder, of a system or in a Parquet file: a row for each pair.

    `columns` chooses columns. `source` keeps the rows of one source phrase or of several, each as it is
    typed or as its tokens, and reads only those parts of a large table that may hold them.
    """
    resources = locate(results)
    known = open_pairs(resources.table).schema_arrow.names
    chosen = known if columns is None else _listed(columns)
    for name in chosen:
        if name not in known:
            raise UserError(f"has no column '{name}'. {suggestion(name, known)}", resources.table)
    if source is None:
        rows = None
    else:
        typed = _listed(source)
        tokens = [" ".join(resources.pipeline.encode_phrase(text, "source")) for text in typed]
        rows = [("source", "in", pa.array([*typed, *tokens], pa.string()))]
    try:
        with resources.table.open("rb") as stream:
            return pq.read_table(stream, columns=chosen, filters=rows).to_pandas()
    except (pa.ArrowException, OSError):
        raise damaged(resources.table) from None


def read_scores(results: PathLike) -> pd.DataFrame:
    """`scores.tsv`, or that of a results folder: a row for each system and set. An empty figure is NaN."""
    path = ResultsFolder(results).scores if Path(results).is_dir() else Path(results)
    if not path.is_file():
        raise UserError("not found. Give a results folder whose run has finished.", path)
    try:
        # A system may be called 2024 or NA, and that stays text.
        frame = pd.read_csv(path, sep="\t", dtype=str, keep_default_na=False)
        figures = frame.columns.difference(_TEXT_COLUMNS)
        if not {"system", "set", "bleu"} <= set(frame.columns):
            raise ValueError
        return frame.assign(**{name: _numbers(frame[name]) for name in figures})
    except ValueError:
        raise damaged(path) from None


def _numbers(column: pd.Series) -> pd.Series:
    """The column as numbers, if that is what it holds."""
    numbers = pd.to_numeric(column, errors="coerce")
    return numbers if numbers.isna().equals(column == "") else column
