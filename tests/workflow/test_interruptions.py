import contextlib
import os
import resource
import shutil
import signal
import subprocess
import sys
import time

import pytest
import yaml

RUN = [sys.executable, "-m", "phraseloom", "run", "config.yaml"]
STAGES = [
    *("corpus", "align", "extract", "dedupe", "language_model", "rescore", "index", "tune", "decode"),
    *("score_lists", "system", "evaluate", "glossary", "report"),
]
COMPARED = [
    "table/*.parquet",
    *(f"models/{name}/weights.safetensors" for name in ("rnn", "cslm")),
    *(f"systems/{name}/**/*.*" for name in ("baseline", "cslm_rnn")),
    "glossary.tsv",
]


def contents(results):
    files = [path for pattern in COMPARED for path in results.glob(pattern)]
    return {path.relative_to(results): path.read_bytes() for path in files}


def run_until(folder, signs):
    """Run, and kill every process of the run once one of the files in `signs` appears. Returns which."""
    with (folder / "said").open("ab") as said:
        process = subprocess.Popen(RUN, cwd=folder, stderr=said, start_new_session=True)
    while process.poll() is None:
        if seen := next((sign for sign in signs if any(folder.glob(f"*/{sign}"))), None):
            time.sleep(0.3 if seen.startswith("logs") else 0)  # a log appears as its job starts
            with contextlib.suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()
            return seen
        time.sleep(0.02)
    assert process.returncode == 0, (folder / "said").read_text(encoding="utf-8")
    return None


def test_a_run_killed_in_every_stage_ends_as_an_unbroken_one(finished, results, tmp_path, configure):
    config = yaml.safe_load((finished / "config.yaml").read_bytes())
    shutil.copy(finished / config["corpus"]["train"], tmp_path)
    configure(tmp_path, **config | {"systems": ["baseline", "cslm_rnn"]})
    signs = [*(f"logs/{stage}.*log" for stage in STAGES), "work/checkpoints/rnn/checkpoint.safetensors"]
    while seen := run_until(tmp_path, signs):
        signs.remove(seen)
    assert not signs
    assert "Resuming from the checkpoint" in (tmp_path / "said").read_text(encoding="utf-8")
    expected = contents(results)
    assert len(expected) > 15
    assert contents(tmp_path / results.name) == expected
    assert not list(tmp_path.rglob(".partial.*"))


@pytest.mark.parametrize(
    "command",
    [
        "extract corpus/train.source corpus/train.target work/links -o table/phrase_table.parquet",
        "lm work/target.txt --mapped -o language_model",
        "rescore work/table.parquet models/rnn -o table/phrase_table.parquet",
        'train rnn table/pairs.parquet --settings {"steps":1,"min_epochs":0} -o models/rnn',
    ],
)
def test_a_full_disk_leaves_earlier_results_whole(copy, results, command):
    def fill_disk():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (3000, 3000))

    folder = copy / results.name
    before = {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}
    done = subprocess.run(
        [*RUN[:3], *command.split()], cwd=folder, capture_output=True, text=True, preexec_fn=fill_disk
    )
    assert done.returncode == 1 and "Traceback" not in done.stderr
    assert "no space left on the disk" in done.stderr
    assert {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()} == before
