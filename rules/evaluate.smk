rule evaluate:
    """Score every system on every set, against the first system."""
    input:
        corpus=CORPUS,
        systems=plan.system_folders,
    output:
        plan.path("scores.tsv"),
    params:
        revision=1,
    log:
        plan.log("evaluate"),
    benchmark:
        plan.benchmark("evaluate")
    conda:
        ENVIRONMENT
    shell:
        logged("phraseloom evaluate {input.corpus:q} {input.systems:q} -o {output:q}")
