rule evaluate:
    """Score every system on every set, against the first system."""
    input:
        corpus=CORPUS,
        systems=plan.system_folders,
    output:
        str(results.scores),
    params:
        revision=3,
    log:
        paths.log("evaluate"),
    benchmark:
        paths.benchmark("evaluate")
    threads: 1
    resources:
        mem_mb=LIGHT,
    conda:
        ENVIRONMENT
    shell:
        logged("phraseloom evaluate {input.corpus:q} {input.systems:q} -o {output:q}")
