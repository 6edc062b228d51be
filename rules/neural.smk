rule train:
    """Train a network. Its checkpoint is no output, so that it outlives a failed job."""
    input:
        data=lambda wildcards: plan.training_data(wildcards.scorer),
        corpus=[] if plan.table_only else CORPUS,
    output:
        directory(plan.path("models/{scorer}")),
    params:
        arguments=lambda wildcards: plan.training_parameter(wildcards.scorer),
        revision=lambda wildcards: plan.networks[wildcards.scorer].revision,
    log:
        plan.log("train.{scorer}"),
    benchmark:
        plan.benchmark("train.{scorer}")
    cache: CACHING
    threads: workflow.cores
    resources:
        gpu=plan.gpus,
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
        model=plan.path("models/{scorer}"),
    output:
        plan.share("columns/{scorer}.parquet", plan.column("{scorer}")),
    params:
        scorer="{scorer}",
        revision=1,
    log:
        plan.log(plan.job("rescore.{scorer}")),
    benchmark:
        plan.benchmark(plan.job("rescore.{scorer}"))
    cache: CACHING and not plan.sharded
    threads: workflow.cores
    resources:
        gpu=min(plan.gpus, 1),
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
        table=plan.given.get("phrase_table", []),
        model=plan.path("models/{scorer}"),
    output:
        plan.path("table/phrase-table.{scorer}.gz"),
    params:
        revision=1,
    log:
        plan.log("rescore_moses.{scorer}"),
    benchmark:
        plan.benchmark("rescore_moses.{scorer}")
    threads: workflow.cores
    resources:
        gpu=min(plan.gpus, 1),
        mem_mb=plan.memory,
    conda:
        GPU_ENVIRONMENT
    shell:
        logged("phraseloom rescore {input.table:q} {input.model:q} --threads {threads} -o {output:q}")


rule scored_table:
    """Join the table and one scorer's column, for the steps that need no other."""
    input:
        TABLE,
        plan.column("{scorer}"),
    output:
        plan.path("work/scored/{scorer}.parquet"),
    params:
        revision=1,
    log:
        plan.log("scored_table.{scorer}"),
    benchmark:
        plan.benchmark("scored_table.{scorer}")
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
        table=plan.path("work/scored/{scorer}.parquet"),
        model=plan.path("models/{scorer}"),
    output:
        plan.path("table/{change}/{scorer}.parquet"),
    params:
        mode=lambda wildcards: TABLE_CHANGES[wildcards.change],
        settings=plan.settings("propose"),
        revision=1,
    log:
        plan.log("propose.{scorer}.{change}"),
    benchmark:
        plan.benchmark("propose.{scorer}.{change}")
    threads: workflow.cores
    resources:
        gpu=min(plan.gpus, 1),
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
        model=plan.path("models/{scorer}"),
    output:
        plan.path("work/translations/{scorer}.parquet"),
    params:
        size=plan.config["decode"]["own_size"],
        revision=1,
    log:
        plan.log("translate_sets.{scorer}"),
    benchmark:
        plan.benchmark("translate_sets.{scorer}")
    threads: workflow.cores
    resources:
        gpu=min(plan.gpus, 1),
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
        models=lambda wildcards: plan.models(wildcards.networks.split("+")),
    output:
        plan.path("work/scores/{decoder}/{feature}.{networks}.parquet"),
    params:
        models=lambda wildcards, input: flags("--model", input.models),
        revision=1,
    log:
        plan.log("score_lists.{decoder}.{feature}.{networks}"),
    benchmark:
        plan.benchmark("score_lists.{decoder}.{feature}.{networks}")
    threads: workflow.cores
    resources:
        gpu=min(plan.gpus, 1),
        mem_mb=plan.memory,
    conda:
        GPU_ENVIRONMENT
    shell:
        logged(
            "phraseloom score-lists {input.lists:q} --name {wildcards.feature} {params.models:q}"
            " --threads {threads} -o {output:q}"
        )
