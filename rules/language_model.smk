rule target_text:
    """Gather the text that the language models learn from."""
    input:
        inputs.target_inputs,
    output:
        paths.path("work/target.txt"),
    params:
        files=lambda wildcards: Unhashed(shlex.join(inputs.target_files)),
        revision=1,
    log:
        paths.log("target_text"),
    benchmark:
        paths.benchmark("target_text")
    threads: 1
    resources:
        mem_mb=LIGHT,
    conda:
        ENVIRONMENT
    shell:
        "cat {params.files} > {output:q}.partial 2> {log:q} && mv {output:q}.partial {output:q}"


if "language_model" in inputs.given:

    rule import_language_model:
        """Convert the user's ARPA model for the decoder."""
        input:
            inputs.given["language_model"],
        output:
            directory(LANGUAGE_MODEL),
        params:
            revision=1,
        log:
            paths.log("import_language_model"),
        benchmark:
            paths.benchmark("import_language_model")
        threads: 1
        resources:
            mem_mb=plan.memory,
        conda:
            ENVIRONMENT
        shell:
            logged("phraseloom import-lm {input:q} -o {output:q}")

else:

    rule language_model:
        """Estimate the Kneser-Ney model."""
        input:
            text=paths.path("work/target.txt"),
            more=[CORPUS, POOLED] if inputs.background else [],
        output:
            directory(LANGUAGE_MODEL),
        params:
            options=lambda wildcards: language_model_options(inputs),
            settings=plan.settings("lm"),
            revision=1,
        log:
            paths.log("language_model"),
        benchmark:
            paths.benchmark("language_model")
        cache: CACHING
        threads: 1
        resources:
            mem_mb=plan.memory,
        conda:
            ENVIRONMENT
        shell:
            logged(
                "phraseloom lm {input.text:q} {params.options} --settings {params.settings:q} --mapped"
                " --threads {threads} --memory {resources.mem_mb} -o {output:q}"
            )


if plan.uses_endings:

    rule endings:
        """Estimate a language model of the words' endings."""
        input:
            inputs.all_text,
        output:
            directory(str(results.model(ENDINGS))),
        params:
            revision=1,
        log:
            paths.log("endings"),
        benchmark:
            paths.benchmark("endings")
        threads: 1
        resources:
            mem_mb=plan.memory,
        conda:
            ENVIRONMENT
        shell:
            logged(
                "phraseloom endings",
                str(CorpusFolder("{input:q}").target),
                "--threads {threads} --memory {resources.mem_mb} -o {output:q}",
            )
