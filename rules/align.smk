if "links" in inputs.given:

    rule import_links:
        """Take the user's links for the pairs that cleaning kept."""
        input:
            links=inputs.given["links"],
            text=inputs.training,
        output:
            paths.path("work/links"),
        params:
            original=lambda wildcards: inputs.original_corpus,
            revision=1,
        log:
            paths.log("import_links"),
        benchmark:
            paths.benchmark("import_links")
        threads: 1
        resources:
            mem_mb=plan.memory,
        conda:
            ENVIRONMENT
        shell:
            logged(
                "phraseloom import-links {input.links:q}",
                sides("{input.text:q}"),
                "--original {params.original:q} -o {output:q}"
            )

else:

    rule align:
        """Link the words in both directions, and merge the links."""
        input:
            inputs.all_text,
        output:
            temp(directory(paths.part("links"))) if paths.sharded else paths.path("work/links"),
        params:
            settings=plan.settings("align"),
            revision=3,
        log:
            paths.log(paths.job("align")),
        benchmark:
            paths.benchmark(paths.job("align"))
        cache: CACHING and not paths.sharded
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
                SHARD,
            )
