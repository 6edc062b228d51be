if "links" in plan.given:

    rule import_links:
        """Take the user's links for the pairs that cleaning kept."""
        input:
            links=plan.given["links"],
            text=plan.training,
        output:
            plan.path("work/links"),
        params:
            original=lambda wildcards: plan.original_corpus,
            revision=1,
        log:
            plan.log("import_links"),
        benchmark:
            plan.benchmark("import_links")
        threads: 1
        resources:
            mem_mb=plan.memory,
        conda:
            ENVIRONMENT
        shell:
            logged(
                "phraseloom import-links {input.links:q} {input.text:q}/train.source {input.text:q}/train.target"
                " --original {params.original:q} -o {output:q}"
            )

else:

    rule align:
        """Link the words in both directions, and merge the links."""
        input:
            plan.training,
        output:
            directory(plan.part("links")) if plan.sharded else plan.path("work/links"),
        params:
            settings=plan.settings("align"),
            revision=2,
        log:
            plan.log(plan.job("align")),
        benchmark:
            plan.benchmark(plan.job("align"))
        cache: CACHING and not plan.sharded
        threads: 8
        resources:
            mem_mb=plan.alignment_memory,
        conda:
            ENVIRONMENT
        shell:
            logged(
                "phraseloom align {input:q}/train.source {input:q}/train.target"
                " --settings {params.settings:q} --threads {threads} -o {output:q}",
                SHARD,
            )
