# A small project cannot spare the pairs that were held out. Systems are tuned and scored without them,
# and then translate with a table and a language model that are made again, with them.

if inputs.delivers:

    DELIVERED_TEXT = paths.delivered("text")
    DELIVERED_TABLE = paths.delivered("table.parquet" if inputs.background else "extracted.parquet")

    use rule pool as pool_delivered with:
        output:
            directory(DELIVERED_TEXT),
        params:
            options=lambda wildcards: pool_options(inputs, held_out=True),
            revision=1,
        log:
            paths.log("pool_delivered"),
        benchmark:
            paths.benchmark("pool_delivered")

    if inputs.background:

        use rule adapt_table as adapt_delivered with:
            input:
                text=DELIVERED_TEXT,
                links=paths.delivered("links"),
                table=paths.delivered("extracted.parquet"),
            output:
                table=DELIVERED_TABLE,
                own=temp(paths.delivered("own_table.parquet")),
            log:
                paths.log("adapt_delivered"),
            benchmark:
                paths.benchmark("adapt_delivered")

    use rule language_model as language_model_delivered with:
        input:
            text=paths.path("work/target.txt"),
            more=[CORPUS, POOLED] if inputs.background else [CORPUS],
        output:
            directory(paths.delivered("language_model")),
        params:
            options=lambda wildcards: language_model_options(inputs, held_out=True),
            settings=plan.settings("lm"),
            revision=1,
        log:
            paths.log("language_model_delivered"),
        benchmark:
            paths.benchmark("language_model_delivered")

    use rule letters as letters_delivered with:
        input:
            table=DELIVERED_TABLE,
            text=DELIVERED_TEXT,
        output:
            paths.delivered("letters.parquet"),
        log:
            paths.log("letters_delivered"),
        benchmark:
            paths.benchmark("letters_delivered")

    rule rescore_delivered:
        """Score every pair of that table. It is small, so one job does."""
        input:
            table=DELIVERED_TABLE,
            model=str(results.model("{scorer}")),
        output:
            paths.delivered("columns/{scorer}.parquet"),
        params:
            revision=1,
        log:
            paths.log("rescore_delivered.{scorer}"),
        benchmark:
            paths.benchmark("rescore_delivered.{scorer}")
        threads: workflow.cores
        resources:
            **plan.gpu_resources(),
            mem_mb=plan.memory,
        conda:
            GPU_ENVIRONMENT
        shell:
            logged(
                "phraseloom rescore {input.table:q} {input.model:q} --name {wildcards.scorer} --column-only"
                " --threads {threads} -o {output:q}"
            )

    use rule phrase_table as table_delivered with:
        input:
            table=DELIVERED_TABLE,
            columns=lambda wildcards: plan.delivered_columns(wildcards.decoder),
        output:
            paths.delivered("tables/{decoder}.parquet"),
        log:
            paths.log("table_delivered.{decoder}"),
        benchmark:
            paths.benchmark("table_delivered.{decoder}")

    use rule index as index_delivered with:
        input:
            paths.delivered("tables/{decoder}.parquet"),
        output:
            directory(paths.delivered("index/{decoder}")),
        log:
            paths.log("index_delivered.{decoder}"),
        benchmark:
            paths.benchmark("index_delivered.{decoder}")
