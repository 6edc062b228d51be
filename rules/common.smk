# Every rule has a `revision`. Raise it when the same input starts to give another output.

from phraseloom.pipeline.home import DEMO_MANIFEST
from phraseloom.pipeline.plan import as_json, flags, load_plan
from phraseloom.pipeline.systems import TABLE_CHANGES

plan = load_plan(config, workflow.overwrite_configfiles, Path(workflow.basedir) / "config.yaml")

CORPUS = plan.path("corpus")
TABLE = plan.path("work/table.parquet")
LANGUAGE_MODEL = plan.path("language_model")
ENVIRONMENT = str(Path(workflow.basedir) / "envs" / "cpu.yaml")
GPU_ENVIRONMENT = str(Path(workflow.basedir) / "envs" / "cuda.yaml")
# Ends every command, so that its progress and errors reach the terminal as well as the log.
LOGGED = " 2>&1 | tee {log:q} >&2"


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
