rule evaluate:
    """Score every system on every set, against the first system."""
    input:
        corpus=CORPUS,
        systems=plan.system_folders,
    output:
        plan.path("scores.tsv"),
    params:
        revision=2,
    log:
        plan.log("evaluate"),
    benchmark:
        plan.benchmark("evaluate")
    threads: 1
    resources:
        mem_mb=LIGHT,
    conda:
        ENVIRONMENT
    shell:
        logged("phraseloom evaluate {input.corpus:q} {input.systems:q} -o {output:q}")
