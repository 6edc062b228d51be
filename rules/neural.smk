rule train:
    """Train a network. Its checkpoint is no output, so that it outlives a failed job."""
    input:
        data=lambda wildcards: plan.training.data(wildcards.scorer),
        corpus=[] if inputs.table_only else CORPUS,
        table=lambda wildcards: plan.training.drills(wildcards.scorer),
        background=lambda wildcards: plan.training.background(wildcards.scorer),
    output:
        directory(str(results.model("{scorer}"))),
    wildcard_constraints:
        scorer="|".join(plan.networks),
    params:
        arguments=lambda wildcards: plan.training.parameter(wildcards.scorer),
        revision=lambda wildcards: plan.networks[wildcards.scorer].scorer.revision,
    log:
        paths.log("train.{scorer}"),
    benchmark:
        paths.benchmark("train.{scorer}")
    cache: CACHING
    threads: workflow.cores
    resources:
        **plan.gpu_resources(plan.gpus),
        mem_mb=plan.memory,
    conda:
        GPU_ENVIRONMENT
    shell:
        logged(
            "phraseloom train {params.arguments} {input.data:q} --threads {threads} --processes {resources.gpu}"
            " -o {output:q}"
        )


rule rescore:
    """Score every pair of the table."""
    input:
        table=TABLE,
        model=str(results.model("{scorer}")),
    output:
        share("columns/{scorer}.parquet", paths.column("{scorer}")),
    params:
        scorer="{scorer}",
        revision=1,
    log:
        paths.log(paths.job("rescore.{scorer}")),
    benchmark:
        paths.benchmark(paths.job("rescore.{scorer}"))
    cache: CACHING and not paths.sharded
    threads: workflow.cores
    resources:
        **plan.gpu_resources(),
        mem_mb=plan.memory,
    conda:
        GPU_ENVIRONMENT
    shell:
        logged(
            "phraseloom rescore {input.table:q} {input.model:q} --name {params.scorer} --column-only"
            " --threads {threads} -o {output:q}",
            SHARD,
        )


rule rescore_moses:
    """Write the user's Moses table again, with one more score on each line."""
    input:
        table=inputs.given.get("phrase_table", []),
        model=str(results.model("{scorer}")),
    output:
        paths.path("table/phrase-table.{scorer}.gz"),
    params:
        revision=2,
    log:
        paths.log("rescore_moses.{scorer}"),
    benchmark:
        paths.benchmark("rescore_moses.{scorer}")
    threads: workflow.cores
    resources:
        **plan.gpu_resources(),
        mem_mb=plan.memory,
    conda:
        GPU_ENVIRONMENT
    shell:
        logged("phraseloom rescore {input.table:q} {input.model:q} --threads {threads} -o {output:q}")


rule scored_table:
    """Join the table and one scorer's column, for one step that needs no other column."""
    input:
        TABLE,
        paths.column("{scorer}"),
    output:
        temp(paths.scored("{scorer}", "{reader}")),
    params:
        revision=1,
    log:
        paths.log("scored_table.{scorer}.{reader}"),
    benchmark:
        paths.benchmark("scored_table.{scorer}.{reader}")
    threads: 1
    resources:
        mem_mb=LIGHT,
    conda:
        ENVIRONMENT
    shell:
        logged("phraseloom add-columns {input:q} -o {output:q}")


rule propose:
    """Extend or replace the table with pairs that the network generates."""
    input:
        table=paths.scored("{scorer}", "{change}"),
        model=str(results.model("{scorer}")),
    output:
        paths.path("table/{change}/{scorer}.parquet"),
    params:
        mode=lambda wildcards: TABLE_CHANGES[wildcards.change],
        settings=plan.settings("propose"),
        revision=1,
    log:
        paths.log("propose.{scorer}.{change}"),
    benchmark:
        paths.benchmark("propose.{scorer}.{change}")
    threads: workflow.cores
    resources:
        **plan.gpu_resources(),
        mem_mb=plan.memory,
    conda:
        GPU_ENVIRONMENT
    shell:
        logged(
            "phraseloom propose {input.table:q} {input.model:q} --mode {params.mode}"
            " --name {wildcards.scorer} --settings {params.settings:q} --threads {threads} -o {output:q}"
        )


rule translate_sets:
    """Translate the dev and test sets with an attention model alone."""
    input:
        corpus=CORPUS,
        model=str(results.model("{scorer}")),
    output:
        paths.path("work/translations/{scorer}.parquet"),
    params:
        size=plan.config["decode"]["own_size"],
        revision=5,
    log:
        paths.log("translate_sets.{scorer}"),
    benchmark:
        paths.benchmark("translate_sets.{scorer}")
    threads: workflow.cores
    resources:
        **plan.gpu_resources(),
        mem_mb=plan.memory,
    conda:
        GPU_ENVIRONMENT
    shell:
        logged(
            "phraseloom translate-sets {input.corpus:q} {input.model:q} --size {params.size}"
            " --threads {threads} -o {output:q}"
        )


rule score_lists:
    """Score the n-best lists of all of a decoder's runs with a sentence scorer."""
    input:
        lists=lambda wildcards: plan.lists(wildcards.decoder, reranked=True),
        models=lambda wildcards: paths.models(wildcards.networks.split("+")),
        advice=lambda wildcards: plan.pretrained.scoring_inputs(wildcards.feature),
    output:
        str(results.list_scores("{decoder}", "{feature}", "{networks}")),
    params:
        models=lambda wildcards, input: flags("--model", input.models) + plan.pretrained.scoring_flags(wildcards.feature),
        revision=1,
    log:
        paths.log("score_lists.{decoder}.{feature}.{networks}"),
    benchmark:
        paths.benchmark("score_lists.{decoder}.{feature}.{networks}")
    threads: workflow.cores
    resources:
        **plan.gpu_resources(),
        mem_mb=plan.memory,
    conda:
        GPU_ENVIRONMENT
    shell:
        logged(
            "phraseloom score-lists {input.lists:q} --name {wildcards.feature} {params.models:q}"
            " --threads {threads} -o {output:q}"
        )
