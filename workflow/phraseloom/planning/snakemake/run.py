"""What a run does to its process: environment variables, the lock, the closing summary and stopping."""

import os
import shlex
import shutil
import sys
import sysconfig
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, NoReturn, TypeVar

from rich.console import Console
from snakemake.utils import update_config

from phraseloom.corpus.holdout import TOO_SMALL
from phraseloom.errors import UserError
from phraseloom.planning.config.read import located, read_config
from phraseloom.planning.plan.plan import Plan
from phraseloom.planning.plan.project import Project
from phraseloom.planning.snakemake.display import failure_reason
from phraseloom.planning.snakemake.locks import claim_output
from phraseloom.planning.snakemake.summary import languages_table, scores_table
from phraseloom.progress import log
from phraseloom.report.overview import language_rows, write_overview
from phraseloom.results import Obstacle
from phraseloom.settings import ConfigError

Planned = TypeVar("Planned", Plan, Project)


def stop(error: Exception) -> NoReturn:
    """End Snakemake with the message alone. It would wrap any exception in a trace of its own."""
    print(f"error: {error}", file=sys.stderr, flush=True)
    os._exit(1)


class Run:
    """A plan that is being carried out."""

    def __init__(
        self, plan: Plan, config: str | Path, caches: bool = False, uses_conda: bool = False
    ) -> None:
        self.config_file = os.path.relpath(config)
        self.plan, self.caches, self.uses_conda = plan, caches, uses_conda  # `--cache` and `--sdm conda`
        self._earlier_scores = self._scores_date()

    @property
    def targets(self) -> list[str]:
        return [*self.plan.targets, *self.plan.system_parts]

    @property
    def accelerator(self) -> str:
        """Which of `envs/` the networks run in. A cluster's jobs inherit the answer, on any node."""
        cuda = self.plan.gpus and (shutil.which("nvidia-smi") or os.environ.get("CONDA_OVERRIDE_CUDA"))
        return os.environ.setdefault("PHRASELOOM_ENVIRONMENT", "cuda" if cuda else "cpu")

    def _scores_date(self) -> int | None:
        scores = self.plan.paths.folder.scores
        return scores.stat().st_mtime_ns if scores.is_file() else None

    def start(self) -> None:
        try:
            claim_output(Path(self.plan.paths.output))
        except (UserError, OSError) as error:
            stop(error)

    def finish(self) -> None:
        """Show the scores, if this run made them, and say where the results are."""
        plan, results = self.plan, self.plan.paths.folder
        chosen = self._chosen_system()
        if self._scores_date() not in (None, self._earlier_scores):
            Console(stderr=True).print(scores_table(results.score_rows(), chosen.name if chosen else ""))
        made = [path for path in plan.targets if Path(path).exists()]
        lines = ["Results:", *(f"  {path}" for path in made)] if made else []
        lines += [f"Translate with: phraseloom translate {shlex.quote(str(chosen))}"] if chosen else []
        if chosen and plan.inputs.corpus["train"] == plan.inputs.demo and "best" not in plan.systems:
            systems = f"systems=[{','.join([*plan.systems, 'best'])}]"
            lines += [
                "To add `best`, which trains three more networks and translates better:",
                f"  {shlex.join(['phraseloom', 'run', self.config_file, '--config', systems])}",
            ]
        print(*lines, sep="\n", file=sys.stderr)

    def _chosen_system(self) -> Path | None:
        """The system that the results folder stands for or, until there are scores, the last one made."""
        results = self.plan.paths.folder
        try:
            return results.best_system()
        except UserError:
            return next(filter(Path.exists, map(results.system, reversed(self.plan.systems))), None)


class ProjectRun:
    """A run with `targets` that is being carried out."""

    def __init__(self, project: Project) -> None:
        self.project, self.results = project, project.paths.folder
        self.targets = [*project.results, str(self.results.scores), str(self.results.report)]

    def _save(self) -> None:
        self.results.save_languages({code: self.project.obstacles.get(code) for code in self.project.targets})

    def start(self) -> None:
        try:
            claim_output(self.results.path, has_targets=True)
            for plan in self.project.plans.values():
                claim_output(plan.paths.folder.path)
            self._save()
        except (UserError, OSError) as error:
            stop(error)

    def give_up(self, logs: Mapping[str, Path]) -> None:
        """Note why these languages failed, from a log of each, and report on the others."""
        for code, path in logs.items():
            reason = failure_reason(path).removeprefix("error: ")
            self.project.obstacles[code] = Obstacle(
                f"{reason} (log: {path})".strip(), TOO_SMALL not in reason
            )
        self._save()
        write_overview(self.results.path)

    def finish(self) -> None:
        Console(stderr=True).print(languages_table(language_rows(self.results.path)))
        lines = [f"warning: {code}: {one.reason}" for code, one in self.project.obstacles.items()]
        made = [f"  {path}" for path in (self.results.scores, self.results.report) if path.exists()]
        lines += ["Results:", f"  {self.results.path}/<language>/", *made]
        lines += [f"Fill in with: phraseloom translate {shlex.quote(str(self.results.path))} . --in-place"]
        print(*lines, sep="\n", file=sys.stderr)


def load_plan(
    make: Callable[[Mapping[str, Any]], Planned],
    values: Mapping[str, Any],
    files: Sequence[str | Path],
    default: str | Path | None,
) -> Planned:
    """The plan for Snakemake's `config`, which came from `files` or else is laid over any `default` file."""
    # Rules call `phraseloom`, which must be this one even when its environment was not activated.
    os.environ["PATH"] = os.pathsep.join([sysconfig.get_path("scripts"), os.environ.get("PATH", "")])
    try:
        for path in files:
            read_config(path)  # Snakemake has read it already, but lets a repeated key pass
        if default and not files:
            update_config(base := read_config(default), values)
            values = base
        plan = make(values)
    except ConfigError as error:
        file = files[-1] if files else default
        stop(located(error, os.path.relpath(file)) if file else error)
    except (UserError, OSError) as error:
        stop(error)
    for warning in plan.warnings:
        log.warning("warning: %s", warning)
    return plan
