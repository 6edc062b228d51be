if plan.pretrained.used:

    rule fetch_pretrained:
        """Copy the pretrained model into the results, and note its revision."""
        input:
            plan.pretrained.files,
        output:
            directory(plan.pretrained.original),
        params:
            languages=[plan.config["source"], plan.config["target"]],
            settings=lambda wildcards: plan.pretrained.settings("fetch"),
            revision=2,
        log:
            paths.log("fetch_pretrained"),
        benchmark:
            paths.benchmark("fetch_pretrained")
        threads: 1
        resources:
            mem_mb=plan.memory,
        conda:
            ENVIRONMENT
        shell:
            logged("phraseloom fetch-pretrained {params.languages:q} --settings {params.settings:q} -o {output:q}")

    if plan.pretrained.fine_tunes:

        rule fine_tune:
            """Train the model further on the corpus. Its checkpoint is no output, so that it outlives the job."""
            input:
                model=plan.pretrained.original,
                corpus=CORPUS,
                text=inputs.training,
            output:
                directory(plan.pretrained.final),
            params:
                settings=lambda wildcards: plan.pretrained.settings("fine_tune"),
                checkpoint=lambda wildcards: Unhashed(plan.pretrained.checkpoint),
                seed=plan.config["seed"],
                revision=1,
            log:
                paths.log("fine_tune"),
            benchmark:
                paths.benchmark("fine_tune")
            threads: workflow.cores
            resources:
                **plan.gpu_resources(),
                mem_mb=plan.memory,
            conda:
                GPU_ENVIRONMENT
            shell:
                logged(
                    "phraseloom fine-tune {input.model:q} {input.corpus:q} --text {input.text:q}"
                    " --checkpoint {params.checkpoint:q} --settings {params.settings:q} --seed {params.seed}"
                    " --threads {threads} -o {output:q}"
                )

    rule convert_pretrained:
        """Convert the model for CTranslate2."""
        input:
            plan.pretrained.final,
        output:
            directory(plan.pretrained.folder),
        params:
            settings=lambda wildcards: plan.pretrained.settings("convert"),
            revision=1,
        log:
            paths.log("convert_pretrained"),
        benchmark:
            paths.benchmark("convert_pretrained")
        threads: 1
        resources:
            mem_mb=plan.memory,
        conda:
            ENVIRONMENT
        shell:
            logged("phraseloom convert-pretrained {input:q} --settings {params.settings:q} -o {output:q}")

    rule advise_sets:
        """Translate the dev and test sets with the pretrained model alone."""
        input:
            corpus=CORPUS,
            model=plan.pretrained.folder,
        output:
            plan.pretrained.advice,
        params:
            revision=3,
        log:
            paths.log("advise_sets"),
        benchmark:
            paths.benchmark("advise_sets")
        threads: workflow.cores
        resources:
            mem_mb=plan.memory,
        conda:
            ENVIRONMENT
        shell:
            logged("phraseloom advise-sets {input.corpus:q} {input.model:q} --threads {threads} -o {output:q}")
