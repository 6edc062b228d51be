if inputs.background:

    BACKGROUND = paths.path("work/background/source"), paths.path("work/background/target")

    rule background_text:
        """Clean and tokenise the background as the corpus was, without the sources of dev and test."""
        input:
            corpus=CORPUS,
            files=inputs.background,
        output:
            BACKGROUND,
        params:
            background=lambda wildcards: inputs.background_flags,
            read=plan.settings("read"),
            clean=plan.settings("clean", without=["dev_size", "test_size"]),
            revision=1,
        log:
            paths.log("background_text"),
        benchmark:
            paths.benchmark("background_text")
        threads: 1
        resources:
            mem_mb=LIGHT,
        conda:
            ENVIRONMENT
        shell:
            logged(
                "phraseloom background {input.corpus:q} {output:q} {params.background:q}"
                " --read {params.read:q} --clean {params.clean:q}"
            )

    rule background_links:
        """Link the background's words, apart from the corpus's."""
        input:
            BACKGROUND,
        output:
            paths.path("work/background/links"),
        params:
            settings=plan.settings("align"),
            revision=1,
        log:
            paths.log("background_links"),
        benchmark:
            paths.benchmark("background_links")
        threads: 8
        resources:
            mem_mb=plan.alignment_memory,
        conda:
            ENVIRONMENT
        shell:
            logged("phraseloom align {input:q} --settings {params.settings:q} --threads {threads} -o {output:q}")

    rule background_table:
        """Extract the background's phrase pairs."""
        input:
            BACKGROUND,
            paths.path("work/background/links"),
        output:
            paths.path("work/background/table.parquet"),
        params:
            settings=plan.settings("extract"),
            revision=1,
        log:
            paths.log("background_table"),
        benchmark:
            paths.benchmark("background_table")
        threads: 2
        resources:
            mem_mb=plan.memory,
        conda:
            ENVIRONMENT
        shell:
            logged(
                "phraseloom extract {input:q} --settings {params.settings:q} --threads {threads}"
                " --memory {resources.mem_mb} -o {output:q}"
            )

    rule fill_table:
        """Add the background's translations of the words that the corpus's table lacks."""
        input:
            OWN_TABLE,
            paths.path("work/background/table.parquet"),
        output:
            TABLE,
        params:
            revision=1,
        log:
            paths.log("fill_table"),
        benchmark:
            paths.benchmark("fill_table")
        threads: 1
        resources:
            mem_mb=plan.memory,
        conda:
            ENVIRONMENT
        shell:
            logged("phraseloom fill-table {input:q} -o {output:q}")
