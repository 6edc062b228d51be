rule index:
    """Lay a table out for the decoder to memory-map."""
    input:
        lambda wildcards: plan.decoder_table(wildcards.decoder),
    output:
        directory(plan.path("work/index/{decoder}")),
    params:
        revision=1,
    log:
        plan.log("index.{decoder}"),
    benchmark:
        plan.benchmark("index.{decoder}")
    conda:
        ENVIRONMENT
    shell:
        logged("phraseloom index {input:q} -o {output:q}")


rule tune:
    """Tune a decoder's weights on the dev set, from one seed."""
    input:
        corpus=CORPUS,
        table=plan.path("work/index/{decoder}"),
        language_model=LANGUAGE_MODEL,
    output:
        plan.path("work/tuning/{decoder}/{seed}.json"),
    params:
        search=plan.settings("decode", without=["rerank_size"]),
        settings=plan.settings("tune", without=["runs"]),
        revision=1,
    log:
        plan.log("tune.{decoder}.{seed}"),
    benchmark:
        plan.benchmark("tune.{decoder}.{seed}")
    threads: plan.tuning_threads(workflow.cores)
    conda:
        ENVIRONMENT
    shell:
        logged(
            "phraseloom tune {input.corpus:q} {input.table:q} {input.language_model:q}"
            " --decode {params.search:q} --settings {params.settings:q} --seed {wildcards.seed}"
            " --threads {threads} -o {output:q}"
        )


rule decode:
    """Translate the dev and test sets into n-best lists."""
    input:
        corpus=CORPUS,
        table=plan.path("work/index/{decoder}"),
        language_model=LANGUAGE_MODEL,
        run=plan.path("work/tuning/{decoder}/{seed}.json"),
    output:
        plan.path("work/lists/{decoder}/{size}-best.{seed}.parquet"),
    params:
        search=plan.settings("decode", without=["rerank_size"]),
        revision=1,
    log:
        plan.log("decode.{decoder}.{size}-best.{seed}"),
    benchmark:
        plan.benchmark("decode.{decoder}.{size}-best.{seed}")
    threads: plan.tuning_threads(workflow.cores)
    conda:
        ENVIRONMENT
    shell:
        logged(
            "phraseloom decode-sets {input.corpus:q} {input.table:q} {input.language_model:q} {input.run:q}"
            " --decode {params.search:q} --size {wildcards.size} --threads {threads} -o {output:q}"
        )


rule system:
    """Rerank if the system has sentence scorers, and keep the run that is best on dev."""
    input:
        unpack(lambda wildcards: plan.system_inputs(wildcards.system)),
        corpus=CORPUS,
        language_model=LANGUAGE_MODEL,
    output:
        directory(plan.path("systems/{system}")),
    params:
        arguments=lambda wildcards: plan.system_arguments(wildcards.system),
        search=plan.settings("decode"),
        settings=plan.settings("tune", without=["runs"]),
        revision=1,
    log:
        plan.log("system.{system}"),
    benchmark:
        plan.benchmark("system.{system}")
    conda:
        ENVIRONMENT
    shell:
        logged(
            ""
            "phraseloom assemble {input.corpus:q} {input.table:q} {input.language_model:q} {params.arguments:q}"
            " --decode {params.search:q} --settings {params.settings:q} --threads {threads} -o {output:q}"
        )
