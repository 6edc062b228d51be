# With several shards, the rules align, extract, rescore, decode and monolingual each do one shard's share.
# The rules here come before and after them.

if plan.sharded:

    rule tokenize:
        """Tokenise a share of the training pairs, for the rule corpus."""
        input:
            plan.corpus_files,
        output:
            plan.part("tokens"),
        params:
            **plan.corpus_params,
            revision=1,
        log:
            plan.log("tokenize.{shard}"),
        benchmark:
            plan.benchmark("tokenize.{shard}")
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
            plan.parts("monolingual"),
        output:
            plan.path("work/monolingual"),
        params:
            revision=1,
        log:
            plan.log("gather_monolingual"),
        benchmark:
            plan.benchmark("gather_monolingual")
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
            plan.parts("columns/{scorer}.parquet"),
        output:
            plan.column("{scorer}"),
        params:
            scorer="{scorer}",
            revision=1,
        log:
            plan.log("gather_column.{scorer}"),
        benchmark:
            plan.benchmark("gather_column.{scorer}")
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
            plan.parts("lists/{decoder}/{size}-best.{seed}.parquet"),
        output:
            plan.path("work/lists/{decoder}/{size}-best.{seed}.parquet"),
        params:
            revision=1,
        log:
            plan.log("gather_lists.{decoder}.{size}-best.{seed}"),
        benchmark:
            plan.benchmark("gather_lists.{decoder}.{size}-best.{seed}")
        threads: 1
        resources:
            mem_mb=LIGHT,
        conda:
            ENVIRONMENT
        shell:
            logged("phraseloom gather rows {input:q} -o {output:q}")


if plan.sharded and "links" not in plan.given:

    rule gather_links:
        """Put the aligned blocks in their order."""
        input:
            plan.parts("links"),
        output:
            plan.path("work/links"),
        params:
            revision=1,
        log:
            plan.log("gather_links"),
        benchmark:
            plan.benchmark("gather_links")
        cache: CACHING
        threads: 1
        resources:
            mem_mb=LIGHT,
        conda:
            ENVIRONMENT
        shell:
            logged("phraseloom gather links {input:q} -o {output:q}")


if plan.sharded and "phrase_table" not in plan.given:

    rule count_words:
        """Count the word translation probabilities, which every shard of the extraction needs."""
        input:
            text=plan.training,
            links=plan.path("work/links"),
        output:
            plan.path("work/words.parquet"),
        params:
            revision=1,
        log:
            plan.log("count_words"),
        benchmark:
            plan.benchmark("count_words")
        threads: 2
        resources:
            mem_mb=plan.memory,
        conda:
            ENVIRONMENT
        shell:
            logged(
                "phraseloom count-words {input.text:q}/train.source {input.text:q}/train.target {input.links:q}"
                " --threads {threads} --memory {resources.mem_mb} -o {output:q}"
            )

    rule gather_table:
        """Sum the shards' counts, and score the pairs."""
        input:
            plan.parts("counts.parquet"),
        output:
            TABLE,
        params:
            revision=1,
        log:
            plan.log("gather_table"),
        benchmark:
            plan.benchmark("gather_table")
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
