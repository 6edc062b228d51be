"""Ties a run to Snakemake's workflow, whether our Snakefile is the main one or is imported with `module`."""

from collections.abc import Callable, Mapping
from typing import Any

from phraseloom.errors import UserError
from phraseloom.home import DEFAULT_CONFIG
from phraseloom.planning.reruns import rerun_by_provenance
from phraseloom.planning.run import Run, load_plan, stop
from phraseloom.progress import log


def _limit_gpus(workflow: Any, gpus: int) -> None:
    """On one machine the jobs share `gpus`, unless `--resources` has another number. A cluster has more."""
    limit = workflow.global_resources.get("gpu").value
    if limit is None and workflow.nodes is None:
        workflow.global_resources["gpu"] = gpus
    elif limit and limit < gpus and workflow.is_main_process:
        log.warning("warning: 'gpus' is %d, but --resources gpu=%d holds training to that.", gpus, limit)


def _add_hooks(workflow: Any, run: Run) -> None:
    """Snakemake ignores a module's `onstart` and `onsuccess`. These go before those of the main Snakefile."""
    prepare_dag = workflow._prepare_dag

    def both(ours: Callable[[], None], theirs: Callable[[Any], None]) -> Callable[[Any], None]:
        def hook(logs: Any) -> None:
            ours()
            theirs(logs)

        return hook

    def prepare(*arguments: Any, **options: Any) -> None:
        workflow._onstart = both(run.start, workflow._onstart)
        workflow._onsuccess = both(run.farewell, workflow._onsuccess)
        prepare_dag(*arguments, **options)

    workflow._prepare_dag = prepare


def attach(workflow: Any, config: Mapping[str, Any]) -> Run:
    """The run of `config`. Without one it is the demo."""
    if workflow.modifier.is_main_snakefile():
        plan = load_plan(config, workflow.configfiles, DEFAULT_CONFIG)
    elif config:
        plan = load_plan(config, workflow.configfiles, None)
    else:
        plan = load_plan(config, [], DEFAULT_CONFIG)
    run, moved = Run(plan), workflow.modifier.path_modifier.replace_prefix
    if any(moved(path) != path for path in (*plan.targets, *plan.inputs.corpus_files)):
        stop(UserError("a module's `prefix` would move only some files. Set `output` in its config instead."))
    # Each `use rule` statement reads the Snakefile again.
    attached = vars(workflow).setdefault("phraseloom_outputs", set())
    if (output := plan.paths.output) not in attached:
        attached.add(output)
        _limit_gpus(workflow, plan.gpus)
        _add_hooks(workflow, run)
        rerun_by_provenance(workflow, output)
    return run
