"""What a run left in its results folder, gathered for the report."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from phraseloom.corpus.folder import CorpusFolder, set_names
from phraseloom.decode.features import Weights
from phraseloom.files import read_record
from phraseloom.neural.records import CURVE, read_curve, read_model
from phraseloom.phrases.table import open_table
from phraseloom.pretrained.folder import FILE as PRETRAINED_FILE
from phraseloom.results import ResultsFolder
from phraseloom.systems.store import System
from phraseloom.text.pipeline import TextPipeline

Row = dict[str, str]


@dataclass(frozen=True)
class Model:
    """A trained network."""

    kind: str
    settings: dict[str, Any]
    curve: dict[str, Any]
    scored: int = 0  # pairs of the table, or hypotheses


@dataclass(frozen=True)
class Results:
    pipeline: TextPipeline
    sets: list[str]  # dev first
    scores: list[Row]  # the rows of scores.tsv
    weights: dict[str, Weights]  # by system
    models: dict[str, Model]
    cleaning: dict[str, Any]
    jobs: pd.DataFrame  # see `_jobs`
    analysis: dict[str, Any] | None  # see analysis/paper.py

    def score(self, system: str, set_name: str) -> Row:
        return next(row for row in self.scores if (row["system"], row["set"]) == (system, set_name))


def _rows(path: Path) -> list[Row]:
    """The cells stay text, so that the page shows each figure as the file has it."""
    return pd.read_csv(path, sep="\t", dtype=str, keep_default_na=False).to_dict("records")


def _jobs(folder: Path) -> pd.DataFrame:
    """Snakemake's measurements, in the order in which the jobs ended. A short job has no `megabytes`."""
    paths = sorted(folder.glob("*.tsv"), key=lambda path: path.stat().st_mtime)
    rows = [
        (p.stem, p.stem.split(".")[0], float(row["s"]), row["max_rss"]) for p in paths for row in _rows(p)
    ]
    jobs = pd.DataFrame(rows, columns=["name", "rule", "seconds", "megabytes"])
    return jobs.assign(megabytes=pd.to_numeric(jobs["megabytes"], errors="coerce"))


def _final_weights(system: Path) -> Weights:
    return System.load(system).tuning.final_weights


def _model(folder: Path, results: ResultsFolder) -> Model:
    name = folder.name
    if (folder / PRETRAINED_FILE).is_file():
        return Model(name, {}, read_curve(folder))
    patterns = results.column(name), results.list_scores("*", name, name)
    columns = [path for one in patterns for path in results.path.glob(str(one.relative_to(results.path)))]
    return Model(
        *read_model(folder), read_curve(folder), sum(open_table(path).metadata.num_rows for path in columns)
    )


def read_results(folder: Path, models: Sequence[Path], analysis: Path | None) -> Results:
    results = ResultsFolder(folder)
    scores, corpus = _rows(results.scores), CorpusFolder(results.corpus)
    systems = dict.fromkeys(row["system"] for row in scores)
    return Results(
        pipeline=TextPipeline.load(corpus.pipeline),
        sets=set_names(corpus.path),
        scores=scores,
        weights={name: _final_weights(results.system(name)) for name in systems},
        models={model.name: _model(model, results) for model in models if (model / CURVE).is_file()},
        cleaning=read_record(corpus.cleaning, "cleaning", 1),
        jobs=_jobs(results.benchmarks),
        analysis=read_record(analysis, "analysis", 1) if analysis else None,
    )
