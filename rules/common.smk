# Every rule has a `revision`. Raise it when the same input starts to give another output.
# Mark an output `temp` only if one job reads it: making it again would rerun every job that does.

import shlex

from phraseloom.corpus.folder import CorpusFolder
from phraseloom.home import APPS_MANIFEST, DEMO_MANIFEST, ENTER
from phraseloom.planning.snakemake.internals import attach, drop_cached_benchmarks
from phraseloom.planning.plan.paths import Unhashed, flags
from phraseloom.planning.plan.pooling import language_model_options, pool_options
from phraseloom.planning.plan.systems import BASELINE, ENDINGS, TABLE_CHANGES

this_run = attach(workflow, config)
plan = this_run.plan
paths, inputs, results = plan.paths, plan.inputs, plan.paths.folder

CORPUS = str(results.corpus)
TABLE = paths.path("work/table.parquet")
BACKGROUND, POOLED = paths.background("text"), paths.pooled
EXTRACTED = paths.path("work/extracted.parquet") if inputs.background else TABLE
LANGUAGE_MODEL = str(results.language_model)
# Kept only for selecting from it again. Otherwise work/target.txt has the same lines.
MONOLINGUAL = paths.path("work/monolingual") if inputs.selects else temp(paths.path("work/monolingual"))
ENVIRONMENT = "../envs/cpu.yaml"
GPU_ENVIRONMENT = f"../envs/{this_run.accelerator}.yaml"
LIGHT = 1000  # megabytes, for a job that streams
SHARD = "--shard {wildcards.shard}" if paths.sharded else ""
CACHING = this_run.caches
CORPUS_OPTIONS = (
    "--source {params.source:q} --target {params.target:q} --corpus {params.corpus:q}"
    " --settings {params.settings:q} --seed {params.seed}"
)
PREPARE = f"phraseloom prepare {CORPUS_OPTIONS}"

if this_run.uses_conda:
    # The environments hold the libraries. The package stays this one.
    script = shlex.quote(str(ENTER)).replace("{", "{{").replace("}", "}}")
    shell.prefix('set -euo pipefail; phraseloom() {{ python SCRIPT "$@"; }}; '.replace("SCRIPT", script))


def logged(*command):
    """The command, with its progress and errors going to the terminal as well as to the log."""
    return f"{' '.join(command)} 2>&1 | tee {{log:q}} >&2"


def share(name, whole):
    """What a job writes, which is a shard's part of `name` if there are several shards, or else `whole`."""
    return temp(paths.part(name)) if paths.sharded else whole


def sides(folder, flag=""):
    """For a command, the two sides of the training text in a corpus's `folder`, each after `flag`."""
    corpus = CorpusFolder(folder)
    return f"{flag}{corpus.source} {flag}{corpus.target}"


def pretrained_flags(wildcards, input):
    return flags("--pretrained", input.pretrained) + flags("--advice", input.advice)


wildcard_constraints:
    scorer=r"[\w-]+",
    feature=r"[\w-]+",
    system=r"[\w-]+",
    decoder=r"[\w+~-]+",
    networks=r"[\w+-]+",
    change="extended|replaced",
    text="background|delivered",
    reader=r"\w+",
    shard=r"\d+-of-\d+",
    seed=r"\d+",
    size=r"\d+",
