rule index:
    """Lay a table out for the decoder to memory-map."""
    input:
        lambda wildcards: plan.decoder_table(wildcards.decoder),
    output:
        directory(paths.path("work/index/{decoder}")),
    params:
        revision=1,
    log:
        paths.log("index.{decoder}"),
    benchmark:
        paths.benchmark("index.{decoder}")
    threads: 1
    resources:
        mem_mb=plan.memory,
    conda:
        ENVIRONMENT
    shell:
        logged("phraseloom index {input:q} --memory {resources.mem_mb} -o {output:q}")


rule tune:
    """Tune a decoder's weights on the dev set, from one seed."""
    input:
        unpack(lambda wildcards: plan.pretrained.inputs(wildcards.decoder)),
        corpus=CORPUS,
        table=paths.path("work/index/{decoder}"),
        language_model=LANGUAGE_MODEL,
    output:
        paths.path("work/tuning/{decoder}/{seed}.json"),
    params:
        search=plan.search_settings(BASELINE),
        settings=plan.settings("tune", without=["runs", "reranking"]),
        pretrained=pretrained_flags,
        revision=7,
    log:
        paths.log("tune.{decoder}.{seed}"),
    benchmark:
        paths.benchmark("tune.{decoder}.{seed}")
    threads: plan.tuning_threads(workflow.cores)
    resources:
        mem_mb=plan.memory,
    conda:
        ENVIRONMENT
    shell:
        logged(
            "phraseloom tune {input.corpus:q} {input.table:q} {input.language_model:q}"
            " --decode {params.search:q} --settings {params.settings:q} --seed {wildcards.seed}"
            " {params.pretrained:q} --threads {threads} -o {output:q}"
        )


rule decode:
    """Translate the dev and test sets into n-best lists."""
    input:
        unpack(lambda wildcards: plan.decoding_inputs(wildcards.decoder, wildcards.seed)),
        corpus=CORPUS,
        language_model=LANGUAGE_MODEL,
    output:
        share(
            "lists/{decoder}/{size}-best.{seed}.parquet",
            paths.path("work/lists/{decoder}/{size}-best.{seed}.parquet"),
        ),
    params:
        search=lambda wildcards: plan.search_settings(wildcards.decoder),
        own=lambda wildcards, input: flags("--own", input.own),
        pretrained=pretrained_flags,
        revision=5,
    log:
        paths.log(paths.job("decode.{decoder}.{size}-best.{seed}")),
    benchmark:
        paths.benchmark(paths.job("decode.{decoder}.{size}-best.{seed}"))
    threads: plan.tuning_threads(workflow.cores)
    resources:
        mem_mb=plan.memory,
    conda:
        ENVIRONMENT
    shell:
        logged(
            "phraseloom decode-sets {input.corpus:q} {input.table:q} {input.language_model:q} {input.run:q}"
            " --decode {params.search:q} --size {wildcards.size} {params.own:q} --threads {threads}"
            " {params.pretrained:q} -o {output:q}",
            SHARD,
        )


rule system:
    """Rerank if the system has sentence scorers, and keep the run that is best on dev."""
    input:
        unpack(lambda wildcards: plan.system_inputs(wildcards.system)),
        corpus=CORPUS,
        language_model=LANGUAGE_MODEL,
    output:
        directory(str(results.system("{system}"))),
    params:
        arguments=lambda wildcards: plan.system_arguments(wildcards.system),
        search=lambda wildcards: plan.system_settings(wildcards.system),
        settings=plan.settings("tune", without=["runs"]),
        revision=8,
    log:
        paths.log("system.{system}"),
    benchmark:
        paths.benchmark("system.{system}")
    threads: 1
    resources:
        mem_mb=plan.memory,
    conda:
        ENVIRONMENT
    shell:
        logged(
            "phraseloom assemble {input.corpus:q} {input.table:q} {input.language_model:q} {params.arguments:q}"
            " --decode {params.search:q} --settings {params.settings:q} --threads {threads} -o {output:q}"
        )
