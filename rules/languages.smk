# A configuration with `targets`. The whole workflow is a module for each language, so `align` is `de_align`.

from phraseloom.planning.plan.paths import Unhashed
from phraseloom.planning.plan.project import rule_prefix
from phraseloom.planning.snakemake.internals import attach_project

this_run = attach_project(workflow, config)
project, paths = this_run.project, this_run.project.paths

for language, its_plan in project.plans.items():
    prefix = rule_prefix(language)

    module:
        name: prefix
        snakefile: "../Snakefile"
        config: its_plan.values

    use rule * from prefix as prefix*


rule report:
    """Write one table of scores and one page for all the languages."""
    input:
        [str(one.paths.folder.scores) for one in project.plans.values() if one.evaluates],
    output:
        scores=str(paths.folder.scores),
        page=str(paths.folder.report),
    params:
        folder=lambda wildcards: Unhashed(paths.output, repr([project.targets, project.obstacles])),
        revision=2,
    log:
        paths.log("report"),
    localrule: True
    shell:
        "phraseloom overview {params.folder:q} 2> {log:q}"
