report: "../workflow/report/workflow.rst"


rule analyse:
    """Gather the data of the paper's five analyses."""
    input:
        model=str(results.model("{scorer}")),
        table=paths.scored("{scorer}", "analysis"),
    output:
        paths.path("work/analysis/{scorer}.json"),
    params:
        seed=plan.config["seed"],
        revision=1,
    log:
        paths.log("analyse.{scorer}"),
    benchmark:
        paths.benchmark("analyse.{scorer}")
    threads: 1
    resources:
        mem_mb=plan.memory,
    conda:
        ENVIRONMENT
    shell:
        logged(
            "phraseloom analyse {input.model:q} {input.table:q} --name {wildcards.scorer}"
            " --seed {params.seed} --threads {threads} --device cpu -o {output:q}"
        )


rule report:
    """Write the report. It waits for the other results, so that it can show what they cost."""
    input:
        others=plan.results,
        systems=plan.system_folders,
        models=paths.models(plan.trained_models),
        analysis=plan.analysis,
    output:
        page=str(results.report),
        figures=[
            report(paths.path(f"figures/{name}.svg"), caption=f"../workflow/report/{name}.rst", category=category)
            for name, category in plan.figures.items()
        ],
    params:
        folder=lambda wildcards: Unhashed(paths.output),
        options=lambda wildcards, input: flags("--model", input.models) + flags("--analysis", input.analysis),
        revision=3,
    log:
        paths.log("report"),
    threads: 1
    resources:
        mem_mb=plan.memory,
    conda:
        ENVIRONMENT
    shell:
        logged(
            "phraseloom report {params.folder:q} {params.options:q} --figures {params.folder:q}/figures"
            " -o {output.page:q}"
        )
