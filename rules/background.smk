# The background is prepared, and networks learn from it, apart from the user's training text.
# So none of that is done again for a new release.

if inputs.apps:

    rule apps:
        """Download the pinned wheels through pip, and take out their catalogues for this language."""
        input:
            ancient(APPS_MANIFEST),
        output:
            directory(inputs.apps),
        params:
            languages=[plan.config["source"], plan.config["target"]],
            without=flags("--without", plan.config["corpus"]["background_without"]),
            revision=1,
        log:
            paths.log("apps"),
        benchmark:
            paths.benchmark("apps")
        threads: 1
        resources:
            mem_mb=LIGHT,
        conda:
            ENVIRONMENT
        shell:
            logged("phraseloom apps {params.languages:q} {params.without:q} -o {output:q}")


if inputs.background:

    rule background_text:
        """Clean, tokenise and truecase the background, without the sources of a given dev or test set."""
        input:
            inputs.background_inputs,
        output:
            directory(BACKGROUND),
        params:
            **inputs.background_params,
            notices=flags("--notices", [CorpusFolder(inputs.apps).notices] if inputs.apps else []),
            revision=3,
        log:
            paths.log("background_text"),
        benchmark:
            paths.benchmark("background_text")
        threads: 1
        resources:
            mem_mb=plan.memory,
        conda:
            ENVIRONMENT
        shell:
            logged(f"phraseloom background {CORPUS_OPTIONS} {{params.notices:q}} -o {{output:q}}")

    use rule train as pretrain with:
        input:
            data=lambda wildcards: plan.training.data(wildcards.scorer, alone=True),
            table=lambda wildcards: plan.training.drills(wildcards.scorer, alone=True),
        output:
            directory(paths.background("models/{scorer}")),
        params:
            arguments=lambda wildcards: plan.training.parameter(wildcards.scorer, alone=True),
            revision=lambda wildcards: plan.networks[wildcards.scorer].scorer.revision,
        log:
            paths.log("pretrain.{scorer}"),
        benchmark:
            paths.benchmark("pretrain.{scorer}")

    rule adapt_table:
        """Score the table of all the text again, so that the user's own pairs and words come first."""
        input:
            text=POOLED,
            links=paths.path("work/links"),
            table=EXTRACTED,
        output:
            table=TABLE,
            own=inputs.own_table,
        params:
            settings=plan.settings("extract"),
            revision=2,
        log:
            paths.log("adapt_table"),
        benchmark:
            paths.benchmark("adapt_table")
        threads: 2
        resources:
            mem_mb=plan.memory,
        conda:
            ENVIRONMENT
        shell:
            logged(
                "phraseloom adapt-table {input.table:q} {input.text:q} {input.links:q} --own {output.own:q}"
                " --settings {params.settings:q} --threads {threads} --memory {resources.mem_mb} -o {output.table:q}"
            )


if inputs.background or inputs.delivers:

    rule pool:
        """Put the user's text and the background together."""
        input:
            corpus=CORPUS,
            own=inputs.training,
            background=BACKGROUND if inputs.background else [],
        output:
            directory(POOLED),
        params:
            options=lambda wildcards: pool_options(inputs),
            revision=1,
        log:
            paths.log("pool"),
        benchmark:
            paths.benchmark("pool")
        threads: 1
        resources:
            mem_mb=plan.memory,
        conda:
            ENVIRONMENT
        shell:
            logged("phraseloom pool {input.corpus:q} {input.own:q} {params.options} -o {output:q}")

    rule align_text:
        """Link the words of the background alone, or of the text that is delivered."""
        input:
            paths.path("work/{text}/text"),
        output:
            paths.path("work/{text}/links"),
        params:
            settings=plan.settings("align"),
            revision=1,
        log:
            paths.log("align_text.{text}"),
        benchmark:
            paths.benchmark("align_text.{text}")
        threads: 8
        resources:
            mem_mb=plan.alignment_memory,
        conda:
            ENVIRONMENT
        shell:
            logged(
                "phraseloom align",
                sides("{input:q}"),
                "--settings {params.settings:q} --threads {threads} -o {output:q}",
            )

    rule extract_text:
        """Extract the phrase pairs of that text."""
        input:
            text=paths.path("work/{text}/text"),
            links=paths.path("work/{text}/links"),
        output:
            paths.path("work/{text}/extracted.parquet"),
        params:
            settings=plan.settings("extract"),
            revision=1,
        log:
            paths.log("extract_text.{text}"),
        benchmark:
            paths.benchmark("extract_text.{text}")
        threads: 2
        resources:
            mem_mb=plan.memory,
        conda:
            ENVIRONMENT
        shell:
            logged(
                "phraseloom extract",
                sides("{input.text:q}"),
                "{input.links:q} --settings {params.settings:q} --threads {threads} --memory {resources.mem_mb}"
                " -o {output:q}",
            )
