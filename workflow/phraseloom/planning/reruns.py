"""Has Snakemake decide what to run again by the results folder's provenance.

On its own it goes by dates, and by notes in `.snakemake/` of the working directory. It has no interface for
another way, so this module reaches into it. Every rule of ours is covered, with nothing to declare.
"""

import math
from collections.abc import Callable
from pathlib import Path
from typing import Any
from unittest.mock import patch

from snakemake.jobs import Job
from snakemake.logging import logger
from snakemake.persistence import NO_PARAMS_CHANGE, ParamsChange
from snakemake.settings.enums import RerunTrigger

from phraseloom.planning.paths import RunPaths
from phraseloom.planning.provenance import Provenance, Recipe


class _Judge:
    """Its public methods take the place of those of Snakemake's `Persistence` that have their names."""

    def __init__(self, provenance: Provenance, persistence: Any) -> None:
        self._provenance, self._dag = provenance, persistence.dag
        self._started, self._finished = persistence.started, persistence.finished
        self._running: dict[Any, Recipe] = {}
        self._warned = False

    def _outputs(self, job: Any) -> list[str]:
        return [str(path) for path in job.output if self._provenance.covers(path)]

    def _recipe(self, job: Any) -> Recipe:
        made = [str(path) for paths in self._dag._dependencies[job].values() for path in paths]
        command = job.rule.shellcmd or job.rule.name
        settings = dict(job.params.items()) or list(job.params)
        return self._provenance.recipe(command, settings, list(map(str, job.input)), made)

    def _differences(self, job: Any, part: str) -> list[tuple[str, Any, Any]]:
        """Each output whose record has another `part` of the recipe, with that part before and now."""
        records = {path: one for path in self._outputs(job) if (one := self._provenance.recorded(path))}
        now = getattr(self._recipe(job), part) if records else None
        return [(path, getattr(one, part), now) for path, one in records.items() if getattr(one, part) != now]

    def _unaccounted(self, job: Any) -> list[str]:
        paths = [p for p in self._outputs(job) if Path(p).exists() and not self._provenance.recorded(p)]
        if paths and not self._warned:
            self._warned = True
            logger.warning(
                f"{paths[0]} is incomplete or has no record of what made it, so it is made again. To keep "
                "results of an earlier release that you know to be current, run once with --touch."
            )
        return paths

    def has_metadata(self, job: Any) -> bool:
        """Snakemake always asks this, and then only what `--rerun-triggers` names. So the rest is noted here.

        Without dates, a job of ours would otherwise have nothing left to notice a change by.
        """
        reason, triggers = self._dag.reason(job), self._dag.workflow.rerun_triggers
        if RerunTrigger.PARAMS not in triggers:
            reason.params_changed = self.params_changed(job)
        if RerunTrigger.INPUT not in triggers:
            reason.input_changed = bool(self.input_changed(job))
        if RerunTrigger.CODE not in triggers:
            reason.code_changed = bool(self.code_changed(job))
        return True

    def has_outdated_metadata(self, job: Any) -> bool:
        return False

    def params_changed(self, job: Any, file: Any = None) -> ParamsChange:
        for path, before, now in self._differences(job, "settings"):
            return ParamsChange({str(before)}, {str(now)}, {path})
        return NO_PARAMS_CHANGE

    def input_changed(self, job: Any, file: Any = None) -> list[str]:
        return [path for path, *_ in self._differences(job, "inputs")]

    def code_changed(self, job: Any, file: Any = None) -> list[str]:
        return self._unaccounted(job) or [path for path, *_ in self._differences(job, "command")]

    def started(self, job: Any, external_jobid: str | None = None) -> None:
        """The inputs are read now, so that one that changes while the job runs is noticed next time."""
        self._started(job, external_jobid)
        self._running[job] = self._recipe(job)
        for path in self._outputs(job):
            self._provenance.forget(path)

    async def finished(self, job: Any) -> None:
        await self._finished(job)
        recipe, outputs = self._running.pop(job, None), self._outputs(job)
        if all(Path(path).exists() for path in outputs):  # a job that failed comes here too
            for path in outputs:
                self._provenance.record(path, recipe or self._recipe(job))
            self._provenance.digests.save()


def _either(is_ours: Callable[[Any], bool], ours: Any, theirs: Any) -> Any:
    return lambda job, *rest, **options: (ours if is_ours(job) else theirs)(job, *rest, **options)


def _take_over(workflow: Any, output: str) -> None:
    persistence, update_needrun = workflow.persistence, workflow.dag.update_needrun
    provenance = Provenance(output)
    judge, deactivate_cache = _Judge(provenance, persistence), persistence.deactivate_cache

    def is_ours(job: Any) -> bool:
        """A workflow that imports this one has rules of its own, and may import it for several outputs."""
        paths = job.rule.module_globals.get("paths")
        return (
            isinstance(paths, RunPaths) and paths.output == output and any(map(provenance.covers, job.output))
        )

    def planned() -> None:
        """Snakemake drops its cache when it has planned a run that is not a dry one."""
        deactivate_cache()
        provenance.digests.save()

    async def without_dates(*arguments: Any, **options: Any) -> None:
        async def never_outdated(job: Any) -> float:
            return math.inf

        with patch.object(
            Job, "output_mintime", property(_either(is_ours, never_outdated, Job.output_mintime.fget))
        ):
            await update_needrun(*arguments, **options)

    for name in vars(_Judge):
        if not name.startswith("_"):
            setattr(persistence, name, _either(is_ours, getattr(judge, name), getattr(persistence, name)))
    persistence.deactivate_cache, workflow.dag.update_needrun = planned, without_dates


def rerun_by_provenance(workflow: Any, output: str) -> None:
    """Call from a Snakefile. On a cluster the records are kept by the Snakemake that submits the jobs."""
    prepare_dag = workflow._prepare_dag

    def prepare(*arguments: Any, **options: Any) -> None:
        prepare_dag(*arguments, **options)
        if workflow.is_main_process:
            _take_over(workflow, output)

    workflow._prepare_dag = prepare
