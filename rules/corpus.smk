rule demo_corpus:
    """Download the pinned wheels through pip, and read their French catalogues."""
    input:
        ancient(DEMO_MANIFEST),
    output:
        inputs.demo,
    params:
        revision=1,
    log:
        paths.log("demo_corpus"),
    benchmark:
        paths.benchmark("demo_corpus")
    threads: 1
    resources:
        mem_mb=LIGHT,
    conda:
        ENVIRONMENT
    shell:
        logged("phraseloom demo-corpus {input:q} -o {output:q}")


rule corpus:
    """Read, clean, tokenise and truecase the text, and set dev and test aside."""
    input:
        files=inputs.corpus_inputs,
        tokens=inputs.token_parts,
        background=BACKGROUND if inputs.background else [],
        corrections=inputs.corrections,
    output:
        folder=directory(CORPUS),
    params:
        **inputs.corpus_params,
        revision=7,
    log:
        paths.log("corpus"),
    benchmark:
        paths.benchmark("corpus")
    threads: 1
    resources:
        mem_mb=plan.memory,
    conda:
        ENVIRONMENT
    shell:
        logged(PREPARE, "{input.tokens:q} -o {output.folder:q}")


rule monolingual:
    """Tokenise further target text as the corpus was."""
    input:
        corpus=CORPUS,
        text=inputs.monolingual,
    output:
        share("monolingual", MONOLINGUAL),
    params:
        encoding=flags("--encoding", list(filter(None, [plan.config["read"]["encoding"]]))),
        revision=4,
    log:
        paths.log(paths.job("monolingual")),
    benchmark:
        paths.benchmark(paths.job("monolingual"))
    threads: 1
    resources:
        mem_mb=LIGHT,
    conda:
        ENVIRONMENT
    shell:
        logged(
            "phraseloom tokenize",
            str(CorpusFolder("{input.corpus:q}").pipeline),
            "{input.text:q} --side target {params.encoding:q} -o {output:q}",
            SHARD,
        )


rule select:
    """Keep the training pairs that are most like the dev set."""
    input:
        CORPUS,
    output:
        directory(str(results.selection)),
    params:
        settings=plan.settings("select", without=["background_pairs"]),
        seed=plan.config["seed"],
        revision=1,
    log:
        paths.log("select"),
    benchmark:
        paths.benchmark("select")
    threads: 1
    resources:
        mem_mb=plan.memory,
    conda:
        ENVIRONMENT
    shell:
        logged(
            "phraseloom select",
            sides("{input:q}"),
            "--like {input:q} --settings {params.settings:q} --seed {params.seed}",
            sides("{output:q}", "-o "),
        )


rule select_monolingual:
    """Keep the further target text that is most like the dev set."""
    input:
        corpus=CORPUS,
        text=paths.path("work/monolingual"),
    output:
        temp(paths.path("work/monolingual.selected")),
    params:
        settings=plan.settings("select", without=["background_pairs"]),
        seed=plan.config["seed"],
        revision=1,
    log:
        paths.log("select_monolingual"),
    benchmark:
        paths.benchmark("select_monolingual")
    threads: 1
    resources:
        mem_mb=plan.memory,
    conda:
        ENVIRONMENT
    shell:
        logged(
            "phraseloom select {input.text:q} --like {input.corpus:q} --settings {params.settings:q}"
            " --seed {params.seed} -o {output:q}"
        )
