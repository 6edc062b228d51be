if "targets" in config:

    include: "rules/languages.smk"

else:

    include: "rules/common.smk"
    include: "rules/corpus.smk"
    include: "rules/align.smk"
    include: "rules/phrases.smk"
    include: "rules/language_model.smk"
    include: "rules/neural.smk"
    include: "rules/background.smk"
    include: "rules/pretrained.smk"
    include: "rules/tune.smk"
    include: "rules/delivery.smk"
    include: "rules/evaluate.smk"
    include: "rules/report.smk"
    include: "rules/shards.smk"

    drop_cached_benchmarks(workflow, this_run)


rule all:
    default_target: True
    input:
        this_run.targets,
