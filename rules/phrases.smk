if "phrase_table" in inputs.given:

    rule import_table:
        """Convert the user's Moses tables to Parquet."""
        input:
            table=inputs.given["phrase_table"],
            reordering=inputs.given.get("reordering_table", []),
        output:
            TABLE,
        params:
            options=lambda wildcards: inputs.import_options,
            revision=1,
        log:
            paths.log("import_table"),
        benchmark:
            paths.benchmark("import_table")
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
            text=inputs.all_text,
            links=paths.path("work/links"),
            words=[paths.path("work/words.parquet")] if paths.sharded else [],
        output:
            share("counts.parquet", EXTRACTED),
        params:
            settings=plan.settings("extract"),
            revision=2,
        log:
            paths.log(paths.job("extract")),
        benchmark:
            paths.benchmark(paths.job("extract"))
        cache: CACHING and not paths.sharded
        threads: 2
        resources:
            mem_mb=plan.memory,
        conda:
            ENVIRONMENT
        shell:
            logged(
                "phraseloom extract",
                sides("{input.text:q}"),
                "{input.links:q}"
                " --settings {params.settings:q} --threads {threads} --memory {resources.mem_mb} -o {output:q}",
                SHARD,
                "--words {input.words:q}" if paths.sharded else "",
            )


rule dedupe:
    """List each pair once, without counts, for the networks to train on."""
    input:
        TABLE,
    output:
        str(results.pairs),
    params:
        revision=1,
    log:
        paths.log("dedupe"),
    benchmark:
        paths.benchmark("dedupe")
    threads: 1
    resources:
        mem_mb=LIGHT,
    conda:
        ENVIRONMENT
    shell:
        logged("phraseloom dedupe {input:q} -o {output:q}")


rule letters:
    """Score every pair of the table by its target's letters."""
    input:
        table=TABLE,
        text=inputs.all_text,
    output:
        paths.letters,
    params:
        revision=1,
    log:
        paths.log("letters"),
    benchmark:
        paths.benchmark("letters")
    threads: 1
    resources:
        mem_mb=plan.memory,
    conda:
        ENVIRONMENT
    shell:
        logged("phraseloom score-letters {input.table:q}", sides("{input.text:q}"), "-o {output:q}")


rule phrase_table:
    """Join the table and every phrase scorer's column."""
    input:
        table=TABLE,
        columns=plan.published_columns,
    output:
        str(results.table),
    params:
        revision=1,
    log:
        paths.log("phrase_table"),
    benchmark:
        paths.benchmark("phrase_table")
    threads: 1
    resources:
        mem_mb=LIGHT,
    conda:
        ENVIRONMENT
    shell:
        logged("phraseloom add-columns {input:q} -o {output:q}")


rule prune:
    """Cut the table down to the rows that counts and a network find most useful."""
    input:
        paths.scored("{scorer}", "pruned"),
    output:
        paths.path("table/pruned/{scorer}.parquet"),
    params:
        settings=plan.settings("prune"),
        revision=1,
    log:
        paths.log("prune.{scorer}"),
    benchmark:
        paths.benchmark("prune.{scorer}")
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
        lambda wildcards: TABLE if wildcards.scorer == BASELINE else paths.scored("{scorer}", "pruned_by_counts"),
    output:
        paths.path("table/pruned_by_counts/{scorer}.parquet"),
    params:
        settings=plan.settings("prune"),
        revision=1,
    log:
        paths.log("prune_by_counts.{scorer}"),
    benchmark:
        paths.benchmark("prune_by_counts.{scorer}")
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
        table=str(results.table),
        corpus=CORPUS,
    output:
        str(results.glossary),
    params:
        settings=plan.settings("glossary"),
        revision=2,
    log:
        paths.log("glossary"),
    benchmark:
        paths.benchmark("glossary")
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
