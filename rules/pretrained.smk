if plan.pretrained.used:

    rule fetch_pretrained:
        """Copy the pretrained model into the results, and note its revision."""
        input:
            plan.pretrained.files,
        output:
            directory(plan.pretrained.folder),
        params:
            languages=[plan.config["source"], plan.config["target"]],
            settings=lambda wildcards: plan.pretrained.settings,
            revision=1,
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

    rule advise_sets:
        """Translate the dev and test sets with the pretrained model alone."""
        input:
            corpus=CORPUS,
            model=plan.pretrained.folder,
        output:
            plan.pretrained.advice,
        params:
            revision=2,
        log:
            paths.log("advise_sets"),
        benchmark:
            paths.benchmark("advise_sets")
        threads: workflow.cores
        resources:
            **plan.gpu_resources(),
            mem_mb=plan.memory,
        conda:
            GPU_ENVIRONMENT
        shell:
            logged("phraseloom advise-sets {input.corpus:q} {input.model:q} --threads {threads} -o {output:q}")
