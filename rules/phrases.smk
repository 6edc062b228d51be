if "phrase_table" in plan.given:

    rule import_table:
        """Convert the user's Moses tables to Parquet."""
        input:
            table=plan.given["phrase_table"],
            reordering=plan.given.get("reordering_table", []),
        output:
            TABLE,
        params:
            options=lambda wildcards: plan.import_options,
            revision=1,
        log:
            plan.log("import_table"),
        benchmark:
            plan.benchmark("import_table")
        threads: 1
        resources:
            mem_mb=plan.memory,
        conda:
            ENVIRONMENT
        shell:
            logged("phraseloom import {input.table:q} {params.options:q} --memory {resources.mem_mb} -o {output:q}")

else:

    rule extract:
        """Extract the phrase pairs, with their four scores and their reordering."""
        input:
            text=plan.training,
            links=plan.path("work/links"),
            words=[plan.path("work/words.parquet")] if plan.sharded else [],
        output:
            plan.share("counts.parquet", TABLE),
        params:
            settings=plan.settings("extract"),
            revision=2,
        log:
            plan.log(plan.job("extract")),
        benchmark:
            plan.benchmark(plan.job("extract"))
        cache: CACHING and not plan.sharded
        threads: 2
        resources:
            mem_mb=plan.memory,
        conda:
            ENVIRONMENT
        shell:
            logged(
                "phraseloom extract {input.text:q}/train.source {input.text:q}/train.target {input.links:q}"
                " --settings {params.settings:q} --threads {threads} --memory {resources.mem_mb} -o {output:q}",
                SHARD,
                "--words {input.words:q}" if plan.sharded else "",
            )


rule dedupe:
    """List each pair once, without counts, for the networks to train on."""
    input:
        TABLE,
    output:
        plan.path("table/pairs.parquet"),
    params:
        revision=1,
    log:
        plan.log("dedupe"),
    benchmark:
        plan.benchmark("dedupe")
    threads: 1
    resources:
        mem_mb=LIGHT,
    conda:
        ENVIRONMENT
    shell:
        logged("phraseloom dedupe {input:q} -o {output:q}")


rule phrase_table:
    """Join the table and every phrase scorer's column."""
    input:
        table=TABLE,
        columns=[plan.column(scorer) for scorer in plan.phrase_scorers],
    output:
        plan.path("table/phrase_table.parquet"),
    params:
        revision=1,
    log:
        plan.log("phrase_table"),
    benchmark:
        plan.benchmark("phrase_table")
    threads: 1
    resources:
        mem_mb=LIGHT,
    conda:
        ENVIRONMENT
    shell:
        logged("phraseloom add-columns {input:q} --sieve -o {output:q}")


rule prune:
    """Cut the table down to the rows that counts and a network find most useful."""
    input:
        plan.path("work/scored/{scorer}.parquet"),
    output:
        plan.path("table/pruned/{scorer}.parquet"),
    params:
        settings=plan.settings("prune"),
        revision=1,
    log:
        plan.log("prune.{scorer}"),
    benchmark:
        plan.benchmark("prune.{scorer}")
    threads: 1
    resources:
        mem_mb=LIGHT,
    conda:
        ENVIRONMENT
    shell:
        logged("phraseloom prune {input:q} --name {wildcards.scorer} --settings {params.settings:q} -o {output:q}")


rule prune_by_counts:
    """Cut the table down to its most frequent pairs."""
    input:
        lambda wildcards: TABLE if wildcards.scorer == BASELINE else plan.path("work/scored/{scorer}.parquet"),
    output:
        plan.path("table/pruned_by_counts/{scorer}.parquet"),
    params:
        settings=plan.settings("prune"),
        revision=1,
    log:
        plan.log("prune_by_counts.{scorer}"),
    benchmark:
        plan.benchmark("prune_by_counts.{scorer}")
    threads: 1
    resources:
        mem_mb=LIGHT,
    conda:
        ENVIRONMENT
    shell:
        logged("phraseloom prune {input:q} --by-counts --settings {params.settings:q} -o {output:q}")


rule glossary:
    """List the table's best pairs for people to read."""
    input:
        table=plan.path("table/phrase_table.parquet"),
        corpus=CORPUS,
    output:
        plan.path("glossary.tsv"),
    params:
        settings=plan.settings("glossary"),
        revision=1,
    log:
        plan.log("glossary"),
    benchmark:
        plan.benchmark("glossary")
    threads: 1
    resources:
        mem_mb=plan.memory,
    conda:
        ENVIRONMENT
    shell:
        logged(
            "phraseloom glossary {input.table:q} --corpus {input.corpus:q} --settings {params.settings:q}"
            " -o {output:q}"
        )
