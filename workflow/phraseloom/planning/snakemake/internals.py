"""Every use of Snakemake's undocumented parts. `check_snakemake` makes sure that they are as expected.

Snakemake has no public way to do these things:

- Decide what runs again by the results folder's provenance. It goes by dates, and by notes in `.snakemake/`.
- Call a module's `onstart` and `onsuccess`.
- Leave a rule's `benchmark` out, which it demands of a cached rule.
- Start a shell command in another way than by a shell.
- End well when only some languages have failed, and apply `--set-resources train:...` to `de_train`.
"""

import contextlib
import inspect
import math
import pkgutil
import re
import subprocess
import sys
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import partial
from importlib import import_module
from itertools import product
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import snakemake
from snakemake.logging import logger

from phraseloom.errors import UserError
from phraseloom.home import DEFAULT_CONFIG
from phraseloom.planning.plan.paths import RunPaths
from phraseloom.planning.plan.plan import Plan
from phraseloom.planning.plan.project import Project, rule_prefix
from phraseloom.planning.snakemake import workers
from phraseloom.planning.snakemake.provenance import Provenance, Recipe
from phraseloom.planning.snakemake.run import ProjectRun, Run, load_plan, stop
from phraseloom.progress import log

TESTED = "9.27"
# By class: the attributes that this file uses, and the methods, with their parameters.
RELIED_ON = {
    "workflow:Workflow": [
        "_prepare_dag(forceall, ignore_incomplete, lock_warn_only, nolock, shadow_prefix)",
        *("_onstart", "_onsuccess", "configfiles", "dag", "deployment_settings", "global_resources"),
        *("is_main_process", "modifier", "nodes", "persistence", "rules", "workflow_settings"),
        *("resource_settings", "scheduler"),
    ],
    "scheduling.job_scheduler:JobScheduler": ["schedule()", "failed", "keepgoing"],
    "settings.types:ResourceSettings": ["_parsed_overwrite_resources", "_parsed_overwrite_threads"],
    "persistence:PersistenceBase": [
        *("has_metadata(job)", "has_outdated_metadata(job)", "deactivate_cache()"),
        *("params_changed(job, file)", "input_changed(job, file)", "code_changed(job, file)"),
        *("started(job, external_jobid)", "finished(job)"),
    ],
    "persistence:ParamsChange": ["__init__(only_old, only_new, files)"],
    "dag:DAG": ["dependencies", "jobs", "reason(job)", "needrun_jobs(exclude_finished)"],
    "jobs:Job": ["output_mintime", "rule", "input", "output", "params"],
    "jobs:Reason": ["params_changed", "input_changed", "code_changed"],
    "rules:Rule": ["_benchmark", "cache", "module_globals", "shellcmd"],
    "caching.rule:RuleCache": ["output"],
    "modules:WorkflowModifier": ["is_main_snakefile()", "path_modifier"],
    "path_modifier:PathModifier": ["replace_prefix(path, property)"],
    "settings.types:WorkflowSettings": ["cache"],
    "settings.types:DeploymentSettings": ["deployment_method"],
}


def _has(kind: Any, member: str) -> bool:
    name, is_method, parameters = member.removesuffix(")").partition("(")
    if is_method:
        return ", ".join(list(inspect.signature(getattr(kind, name)).parameters)[1:]) == parameters
    if hasattr(kind, name) or name in getattr(kind, "__dataclass_fields__", ()):
        return True
    constructor = getattr(kind, "__post_init__", kind.__init__)  # which sets an instance's attributes
    return bool(re.search(rf"self\.{name}( =|:)", inspect.getsource(constructor)))


def check_snakemake() -> None:
    """Refuse a Snakemake that lacks any of `RELIED_ON`, rather than rerun too little or fail obscurely."""
    for place, members in RELIED_ON.items():
        for member in members:
            with contextlib.suppress(ImportError, AttributeError, OSError, TypeError):
                if _has(pkgutil.resolve_name(f"snakemake.{place}"), member):
                    continue
            raise UserError(
                f"Snakemake {snakemake.__version__} is installed, and has no {place}.{member}. phraseloom is "
                f"tested with Snakemake {TESTED}. Install that: pip install 'snakemake[reports]=={TESTED}.*'"
            )


@dataclass
class _Attached:
    """What has been added to one workflow. Each `use rule` statement reads our Snakefile again."""

    runs: dict[str, Run] = field(default_factory=dict)  # by output folder
    projects: dict[str, ProjectRun] = field(default_factory=dict)


def _attached(workflow: Any) -> _Attached:
    if "phraseloom" not in vars(workflow):
        try:
            check_snakemake()
        except UserError as error:
            stop(error)
        workflow.phraseloom = _Attached()
        _after_parsing(workflow, partial(_install, workflow, workflow.phraseloom))
    return workflow.phraseloom


def _add_run(workflow: Any, plan: Plan, config: str | Path) -> Run:
    moved = workflow.modifier.path_modifier.replace_prefix
    if any(moved(path) != path for path in (*plan.targets, *plan.inputs.corpus_files)):
        stop(UserError("a module's `prefix` would move only some files. Set `output` in its config instead."))
    conda = any(method.name == "CONDA" for method in workflow.deployment_settings.deployment_method)
    run = Run(plan, config, caches=workflow.workflow_settings.cache is not None, uses_conda=conda)
    if not _attached(workflow).runs:
        _limit_gpus(workflow, plan.gpus)
    _attached(workflow).runs[plan.paths.output] = run
    return run


def attach(workflow: Any, config: Mapping[str, Any]) -> Run:
    """The run of `config`, or of the demo, whether our Snakefile is the main one or a `module` of another."""
    runs = _attached(workflow).runs
    if (known := runs.get(config.get("output", ""))) and known.plan.values == config:
        return known
    is_main = workflow.modifier.is_main_snakefile()
    files = workflow.configfiles if is_main or config else []
    plan = load_plan(Plan, config, files, DEFAULT_CONFIG if is_main or not config else None)
    is_new = plan.paths.output not in runs
    run = _add_run(workflow, plan, [DEFAULT_CONFIG, *files][-1])
    if is_new:
        _add_hooks(workflow, run.start, run.finish)
    return run


def attach_project(workflow: Any, config: Mapping[str, Any]) -> ProjectRun:
    """The run of a `config` with `targets`. The module of each language then finds its own run attached."""
    projects, files = _attached(workflow).projects, workflow.configfiles
    # A job on a cluster reads the Snakefile again, and its command line names its rule.
    own_rules = [] if workflow.is_main_process else sys.argv

    def is_wanted(language: str) -> bool:
        return "--target-jobs" not in own_rules or any(rule_prefix(language) in rule for rule in own_rules)

    project = load_plan(partial(Project, wanted=is_wanted), config, files, None)
    is_new = project.paths.output not in projects
    run = projects.setdefault(project.paths.output, ProjectRun(project))
    if is_new:
        for plan in project.plans.values():
            _add_run(workflow, plan, [DEFAULT_CONFIG, *files][-1])
        settings = workflow.resource_settings
        for by_rule in settings._parsed_overwrite_resources, settings._parsed_overwrite_threads:
            for (rule, value), language in product(list(by_rule.items()), project.plans):
                by_rule.setdefault(rule_prefix(language) + rule, value)
        _add_hooks(workflow, _preceded(partial(_outlast_failures, workflow, run), run.start), run.finish)
    return run


def _outlast_failures(workflow: Any, run: ProjectRun) -> None:
    """A language that fails stops no other, and the run ends well if only such languages are unfinished."""
    scheduler, dag = workflow.scheduler, workflow.dag
    languages: dict[str | None, str] = {plan.paths.output: code for code, plan in run.project.plans.items()}
    schedule, scheduler.keepgoing = scheduler.schedule, True

    def schedule_all() -> bool:
        if schedule():
            return True
        failed = {_output_of(job.rule): job for job in scheduler.failed}
        if not failed.keys() <= languages.keys():
            return False
        unfinished = {
            _output_of(job.rule) for job in dag.needrun_jobs() if job.rule.shellcmd or job.output
        } - {run.project.paths.output}
        if not failed or unfinished != failed.keys():  # it was interrupted, or an importer's rule has to wait
            return False
        run.give_up({languages[output]: Path(job.log[0]) for output, job in failed.items()})
        return any(_output_of(job.rule) in languages.keys() - unfinished for job in dag.jobs)

    scheduler.schedule = schedule_all


def drop_cached_benchmarks(workflow: Any, run: Run) -> None:
    """Call after the last rule. Under `--cache`, the cached rules then go unmeasured."""
    for rule in workflow.rules:
        if rule.cache.output and _output_of(rule) == run.plan.paths.output:
            rule._benchmark = None


def _limit_gpus(workflow: Any, gpus: int) -> None:
    """On one machine the jobs share `gpus`, unless `--resources` has another number. A cluster has more."""
    limit = workflow.global_resources.get("gpu").value
    if limit is None and workflow.nodes is None:
        workflow.global_resources["gpu"] = gpus
    elif limit and limit < gpus and workflow.is_main_process:
        log.warning("warning: 'gpus' is %d, but --resources gpu=%d holds training to that.", gpus, limit)


def _after_parsing(workflow: Any, action: Callable[[], None]) -> None:
    """Snakemake calls `_prepare_dag` when it has read all Snakefiles, and before it plans the jobs."""
    prepare_dag = workflow._prepare_dag

    def prepare(*arguments: Any, **options: Any) -> None:
        prepare_dag(*arguments, **options)
        action()

    workflow._prepare_dag = prepare


def _add_hooks(workflow: Any, start: Callable[[], None], finish: Callable[[], None]) -> None:
    def add() -> None:
        workflow._onstart = _preceded(workflow._onstart, start)
        workflow._onsuccess = _preceded(workflow._onsuccess, finish)

    _after_parsing(workflow, add)


def _install(workflow: Any, attached: _Attached) -> None:
    if not workflow.is_main_process:  # on a cluster, only the Snakemake that submits the jobs
        return
    _Reruns(workflow, [*attached.runs, *attached.projects]).install()
    # macOS's own libraries do not outlive a fork. A large job gains nothing, and has a budget of memory.
    if sys.platform == "linux" and all(run.plan.inputs.is_small for run in attached.runs.values()):
        shell: Any = import_module("snakemake.shell")
        shell.sp = SimpleNamespace(**vars(subprocess) | {"Popen": workers.start})


def _preceded(theirs: Callable[..., None], ours: Callable[[], None]) -> Callable[..., None]:
    def both(*arguments: Any) -> None:
        ours()
        theirs(*arguments)

    return both


def _output_of(rule: Any) -> str | None:
    """The results folder of one of our rules. A workflow that imports this one has rules of its own."""
    paths = rule.module_globals.get("paths")
    return paths.output if isinstance(paths, RunPaths) else None


class _Reruns:
    """For our jobs, the methods in `REPLACED` answer in place of those of Snakemake's `Persistence`."""

    REPLACED = "has_metadata has_outdated_metadata params_changed input_changed code_changed started finished"

    def __init__(self, workflow: Any, outputs: Iterable[str]) -> None:
        self._workflow, self._folders = workflow, {output: Provenance(output) for output in outputs}
        self._started, self._finished = workflow.persistence.started, workflow.persistence.finished
        self._running: dict[Any, Recipe] = {}
        self._warned = False

    def install(self) -> None:
        from snakemake.jobs import Job

        persistence = self._workflow.persistence
        for name in self.REPLACED.split():
            setattr(persistence, name, self._either(getattr(self, name), getattr(persistence, name)))
        Job.output_mintime = property(self._either(self.output_mintime, Job.output_mintime.fget))
        # Snakemake calls this when it has planned a run that is not a dry one.
        persistence.deactivate_cache = _preceded(persistence.deactivate_cache, self._save_digests)

    def _save_digests(self) -> None:
        for provenance in self._folders.values():
            provenance.digests.save()

    def _provenance(self, job: Any) -> Provenance:
        return self._folders[_output_of(job.rule) or ""]

    def _either(self, ours: Any, theirs: Any) -> Any:
        def chosen(job: Any, *arguments: Any, **options: Any) -> Any:
            is_ours = _output_of(job.rule) in self._folders and self._outputs(job)
            return (ours if is_ours else theirs)(job, *arguments, **options)

        return chosen

    def _outputs(self, job: Any) -> list[str]:
        return [str(path) for path in job.output if self._provenance(job).covers(path)]

    def _recipe(self, job: Any) -> Recipe:
        made = [str(path) for paths in self._workflow.dag.dependencies[job].values() for path in paths]
        command = job.rule.shellcmd or job.rule.name
        settings = dict(job.params.items()) or list(job.params)
        return self._provenance(job).recipe(command, settings, list(map(str, job.input)), made)

    def _differences(self, job: Any, part: str) -> list[tuple[str, Any, Any]]:
        """Each output whose record has another `part` of the recipe, with that part before and now."""
        records = {path: one for path in self._outputs(job) if (one := self._provenance(job).recorded(path))}
        now = getattr(self._recipe(job), part) if records else None
        return [(path, getattr(one, part), now) for path, one in records.items() if getattr(one, part) != now]

    async def output_mintime(self, job: Any) -> float:
        """The date of the job's oldest output. No input is newer than this, so dates play no part."""
        return math.inf

    def has_metadata(self, job: Any) -> bool:
        """Snakemake always asks this, but then only what `--rerun-triggers` names. So all is judged here."""
        reason = self._workflow.dag.reason(job)
        reason.params_changed = self.params_changed(job)
        reason.input_changed = bool(self.input_changed(job))
        reason.code_changed = bool(self.code_changed(job))
        return True

    def has_outdated_metadata(self, job: Any) -> bool:
        return False

    def params_changed(self, job: Any, file: Any = None) -> Any:
        from snakemake.persistence import ParamsChange

        for path, before, now in self._differences(job, "settings"):
            return ParamsChange({str(before)}, {str(now)}, {path})
        return ParamsChange()

    def input_changed(self, job: Any, file: Any = None) -> list[str]:
        return [path for path, *_ in self._differences(job, "inputs")]

    def code_changed(self, job: Any, file: Any = None) -> list[str]:
        """The outputs that have no record, or else those that another command made."""
        unknown = [
            p for p in self._outputs(job) if Path(p).exists() and not self._provenance(job).recorded(p)
        ]
        if unknown and not self._warned:
            self._warned = True
            logger.warning(
                f"{unknown[0]} is incomplete or has no record of what made it, so it is made again. To keep "
                "results of an earlier release that you know to be current, run once with --touch."
            )
        return unknown or [path for path, *_ in self._differences(job, "command")]

    def started(self, job: Any, external_jobid: str | None = None) -> None:
        """The inputs are read now, so that one that changes while the job runs is noticed next time."""
        self._started(job, external_jobid)
        self._running[job] = self._recipe(job)
        for path in self._outputs(job):
            self._provenance(job).forget(path)

    async def finished(self, job: Any) -> None:
        await self._finished(job)
        recipe, outputs = self._running.pop(job, None), self._outputs(job)
        if all(Path(path).exists() for path in outputs):  # a job that failed comes here too
            for path in outputs:
                self._provenance(job).record(path, recipe or self._recipe(job))
            self._provenance(job).digests.save()
