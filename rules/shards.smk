# With several shards, the rules align, extract, rescore, decode and monolingual each do one shard's share.
# The rules here come before and after them. A share is deleted once it has been gathered.

if paths.sharded:

    rule tokenize:
        """Tokenise a share of the training pairs, for the rule corpus."""
        input:
            inputs.corpus_inputs,
        output:
            temp(paths.part("tokens")),
        params:
            **inputs.corpus_params,
            revision=3,
        log:
            paths.log("tokenize.{shard}"),
        benchmark:
            paths.benchmark("tokenize.{shard}")
        threads: 1
        resources:
            mem_mb=LIGHT,
        conda:
            ENVIRONMENT
        shell:
            logged(PREPARE, SHARD, "-o {output:q}")

    rule gather_monolingual:
        """Put the tokenised lines back in their order."""
        input:
            paths.parts("monolingual"),
        output:
            MONOLINGUAL,
        params:
            revision=1,
        log:
            paths.log("gather_monolingual"),
        benchmark:
            paths.benchmark("gather_monolingual")
        threads: 1
        resources:
            mem_mb=LIGHT,
        conda:
            ENVIRONMENT
        shell:
            logged("phraseloom gather lines {input:q} -o {output:q}")

    rule gather_column:
        """Join the shards of a scorer's column."""
        input:
            paths.parts("columns/{scorer}.parquet"),
        output:
            paths.column("{scorer}"),
        params:
            scorer="{scorer}",
            revision=1,
        log:
            paths.log("gather_column.{scorer}"),
        benchmark:
            paths.benchmark("gather_column.{scorer}")
        cache: CACHING
        threads: 1
        resources:
            mem_mb=LIGHT,
        conda:
            ENVIRONMENT
        shell:
            logged("phraseloom gather rows {input:q} -o {output:q}")

    rule gather_lists:
        """Join the shards of a run's n-best lists."""
        input:
            paths.parts("lists/{decoder}/{size}-best.{seed}.parquet"),
        output:
            paths.path("work/lists/{decoder}/{size}-best.{seed}.parquet"),
        params:
            revision=1,
        log:
            paths.log("gather_lists.{decoder}.{size}-best.{seed}"),
        benchmark:
            paths.benchmark("gather_lists.{decoder}.{size}-best.{seed}")
        threads: 1
        resources:
            mem_mb=LIGHT,
        conda:
            ENVIRONMENT
        shell:
            logged("phraseloom gather rows {input:q} -o {output:q}")


if paths.sharded and "links" not in inputs.given:

    rule gather_links:
        """Put the aligned blocks in their order."""
        input:
            paths.parts("links"),
        output:
            paths.path("work/links"),
        params:
            revision=1,
        log:
            paths.log("gather_links"),
        benchmark:
            paths.benchmark("gather_links")
        cache: CACHING
        threads: 1
        resources:
            mem_mb=LIGHT,
        conda:
            ENVIRONMENT
        shell:
            logged("phraseloom gather links {input:q} -o {output:q}")


if paths.sharded and "phrase_table" not in inputs.given:

    rule count_words:
        """Count the word translation probabilities, which every shard of the extraction needs."""
        input:
            text=inputs.all_text,
            links=paths.path("work/links"),
        output:
            paths.path("work/words.parquet"),
        params:
            revision=1,
        log:
            paths.log("count_words"),
        benchmark:
            paths.benchmark("count_words")
        threads: 2
        resources:
            mem_mb=plan.memory,
        conda:
            ENVIRONMENT
        shell:
            logged(
                "phraseloom count-words",
                sides("{input.text:q}"),
                "{input.links:q}"
                " --threads {threads} --memory {resources.mem_mb} -o {output:q}"
            )

    rule gather_table:
        """Sum the shards' counts, and score the pairs."""
        input:
            paths.parts("counts.parquet"),
        output:
            EXTRACTED,
        params:
            revision=1,
        log:
            paths.log("gather_table"),
        benchmark:
            paths.benchmark("gather_table")
        cache: CACHING
        threads: 8
        resources:
            mem_mb=plan.memory,
        conda:
            ENVIRONMENT
        shell:
            logged(
                "phraseloom gather table {input:q} --threads {threads} --memory {resources.mem_mb} -o {output:q}"
            )
