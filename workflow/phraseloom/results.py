"""The folder that a run writes. Other modules ask here for its names."""

import csv
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from phraseloom.errors import UserError
from phraseloom.files import PathLike, damaged, read_record, write_record

TABLE_FILE, SYSTEM_FILE = "phrase_table.parquet", "system.json"
CORRECTIONS_FILE = "corrections.jsonl"
RUNS_FILE, RUNS_KIND, RUNS_VERSION = "runs.json", "tuning runs", 1
_DEEPEST = 3  # table/pruned/rnn.parquet lies three levels below the results folder
_LANGUAGES = "list of languages", 1


class Obstacle(NamedTuple):
    """Why one of a run's `targets` has no system."""

    reason: str
    is_failure: bool  # too little text is none


class ResultsFolder:
    """The paths in a results folder. A name that is passed in may be one of Snakemake's wildcards."""

    def __init__(self, path: PathLike) -> None:
        self.path = Path(path)
        self.corpus, self.selection = self.path / "corpus", self.path / "selection"
        self.language_model = self.path / "language_model"
        self.tables, self.models = self.path / "table", self.path / "models"
        self.table, self.pairs = self.tables / TABLE_FILE, self.tables / "pairs.parquet"
        self.systems, self.scores = self.path / "systems", self.path / "scores.tsv"
        self.glossary, self.report = self.path / "glossary.tsv", self.path / "report.html"
        self.logs, self.benchmarks = self.path / "logs", self.path / "benchmarks"
        self.work, self.provenance = self.path / "work", self.path / "provenance"
        self.corrections = self.path / CORRECTIONS_FILE  # the user's own: no run writes it
        self.targets = self.path / "targets.json"  # only of a run with `targets`
        self.run_lock, self.jobs_lock = self.path / ".run.lock", self.path / ".jobs.lock"

    @classmethod
    def holding(cls, path: PathLike) -> "ResultsFolder | None":
        """The results folder in which `path` is a table, a model or a system."""
        # Under `--cache` the path itself is a link that leads out of the folder.
        for place in Path(path).resolve(), Path(path).absolute().parent.resolve() / Path(path).name:
            for folder in map(cls, place.parents[:_DEEPEST]):
                homes = folder.tables, folder.models, folder.systems
                if any(map(place.is_relative_to, homes)) and folder.exists():
                    return folder
        return None

    def exists(self) -> bool:
        """Whether this looks like a run's folder, even in a copy that has only some of it."""
        return any(path.exists() for path in (self.run_lock, self.table, self.scores, self.systems))

    def has_been_run(self) -> bool:
        """Whether it is a run's folder for certain, and none of a user's own."""
        return self.run_lock.exists() or (self.provenance.is_dir() and self.report.is_file())

    def languages(self) -> dict[str, Obstacle | None] | None:
        """The `targets` of the last run, each with a results folder in this one. None if it had none."""
        if not self.targets.is_file():
            return None
        record = read_record(self.targets, *_LANGUAGES)
        try:
            return {code: one and Obstacle(**one) for code, one in record["targets"].items()}
        except (AttributeError, KeyError, TypeError):
            raise damaged(self.targets) from None

    def save_languages(self, languages: Mapping[str, Obstacle | None]) -> None:
        targets = {code: one and one._asdict() for code, one in languages.items()}
        write_record(self.targets, *_LANGUAGES, {"targets": targets})

    @property
    def replaced(self) -> list[Path]:
        """What a run deletes and writes again, and a user might also have under that name."""
        folders = [self.corpus, self.selection, self.language_model, self.models, self.systems]
        return [*folders, self.glossary, self.scores, self.report, self.provenance, self.targets]

    def model(self, scorer: str) -> Path:
        return self.models / scorer

    def system(self, name: str) -> Path:
        return self.systems / name

    def column(self, scorer: str) -> Path:
        return self.tables / "columns" / f"{scorer}.parquet"

    def list_scores(self, lists: str, feature: str, networks: str) -> Path:
        return self.work / "scores" / lists / f"{feature}.{networks}.parquet"

    def best_system(self) -> Path:
        """The system that does best on the dev set; of equals, the first in `scores.tsv`.

        They are compared by the metric that they were tuned for, or by BLEU if one did not record that.
        """
        if languages := self.languages():
            one = self.path / next(iter(languages))
            raise UserError(f"holds the results of several languages. Name one, such as {one}.", self.path)
        made = [path.parent.name for path in sorted(self.systems.glob(f"[!.]*/{SYSTEM_FILE}"))]
        scored = {name: bleu for name, bleu in self._dev_scores().items() if name in made}
        if scored:
            tuned = {name: self._tuned_score(name) for name in scored}
            ranking = tuned if all(tuned.values()) else scored
            return self.system(max(ranking, key=ranking.__getitem__))
        if len(made) == 1:
            return self.system(made[0])
        remedy = f", or name one of {', '.join(f'systems/{name}' for name in made)}" if made else ""
        raise UserError(f"has no scored system yet. Finish it with `phraseloom run`{remedy}.", self.path)

    def _tuned_score(self, system: str) -> float:
        """That of its best run on the dev set. It is 0 if untuned, or from an earlier release."""
        if not (path := self.system(system) / RUNS_FILE).is_file():
            return 0.0
        record = read_record(path, RUNS_KIND, RUNS_VERSION)
        try:
            return max(float(run.get("dev_score", 0)) for run in record["runs"])
        except (AttributeError, KeyError, TypeError, ValueError):
            raise damaged(path) from None

    def score_rows(self) -> list[dict[str, str]]:
        with self.scores.open(encoding="utf-8-sig", newline="") as stream:
            return list(csv.DictReader(stream, delimiter="\t"))

    def _dev_scores(self) -> dict[str, float]:
        try:
            rows = self.score_rows() if self.scores.is_file() else []
            return {row["system"]: float(row["bleu"]) for row in rows if row["set"] == "dev"}
        except (KeyError, TypeError, ValueError, csv.Error):
            raise damaged(self.scores) from None
