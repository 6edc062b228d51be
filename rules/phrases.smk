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
        conda:
            ENVIRONMENT
        shell:
            logged("phraseloom import {input.table:q} {params.options:q} -o {output:q}")

else:

    rule extract:
        """Extract the phrase pairs, with their four scores and their reordering."""
        input:
            text=plan.training,
            links=plan.path("work/links"),
        output:
            TABLE,
        params:
            settings=plan.settings("extract"),
            revision=1,
        log:
            plan.log("extract"),
        benchmark:
            plan.benchmark("extract")
        threads: 2
        conda:
            ENVIRONMENT
        shell:
            logged(
                "phraseloom extract {input.text:q}/train.source {input.text:q}/train.target {input.links:q}"
                " --settings {params.settings:q} --threads {threads} -o {output:q}"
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
    conda:
        ENVIRONMENT
    shell:
        logged("phraseloom add-columns {input:q} -o {output:q}")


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
    conda:
        ENVIRONMENT
    shell:
        logged(
            "phraseloom glossary {input.table:q} --corpus {input.corpus:q} --settings {params.settings:q}"
            " -o {output:q}"
        )
