# Every rule has a `revision`. Raise it when the same input starts to give another output.

import json

from phraseloom.pipeline.home import DEMO_MANIFEST
from phraseloom.pipeline.plan import flags, load_plan
from phraseloom.pipeline.systems import TABLE_CHANGES

plan = load_plan(config, workflow.overwrite_configfiles, Path(workflow.basedir) / "config.yaml")

CORPUS = plan.path("corpus")
TABLE = plan.path("work/table.parquet")
LANGUAGE_MODEL = plan.path("language_model")
ENVIRONMENT = str(Path(workflow.basedir) / "envs" / "cpu.yaml")
GPU_ENVIRONMENT = str(Path(workflow.basedir) / "envs" / "cuda.yaml")


def logged(command):
    """The command, with its progress and errors going to the terminal as well as to the log."""
    return f"{command} 2>&1 | tee {{log:q}} >&2"


wildcard_constraints:
    scorer=r"[\w-]+",
    feature=r"[\w-]+",
    system=r"[\w-]+",
    decoder=r"[\w+-]+",
    networks=r"[\w+-]+",
    change="extended|replaced",
    seed=r"\d+",
    size=r"\d+",


onstart:
    plan.start()


onsuccess:
    plan.farewell()
