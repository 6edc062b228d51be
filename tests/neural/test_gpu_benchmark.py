"""benchmarks/gpu.py, as far as it can be tried without a GPU."""

import importlib
import os
import subprocess
import sys

import pytest
import torch
import yaml

from phraseloom.home import HOME
from phraseloom.progress import log

BENCHMARKS = HOME / "benchmarks"
# phraseloom's dependencies, other than the script's four and what those bring.
ABSENT = """babel chardet click duckdb fastapi javaproperties lxml markdown_it matplotlib openpyxl
openTSNE pandas polib pyicumessageformat rapidfuzz regex rich sacrebleu scipy snakemake snowballstemmer
subword_nmt yaml jsonschema"""


@pytest.fixture
def gpu(monkeypatch):
    monkeypatch.syspath_prepend(BENCHMARKS)
    return importlib.import_module("gpu")


def test_it_runs_on_four_libraries(tmp_path):
    for name in ABSENT.split():
        (tmp_path / f"{name}.py").write_text(f"raise ModuleNotFoundError(name='{name}')")
    scorers = ["cslm", "attention", "zou"]
    done = subprocess.run(
        [sys.executable, BENCHMARKS / "gpu.py", "--device", "cpu", "--scorers", *scorers],
        env=os.environ | {"PYTHONPATH": str(tmp_path), "OMP_NUM_THREADS": "1"},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    assert [line.split()[1] for line in done.stdout.splitlines() if line.endswith("| yes |")] == scorers
    assert "| Training |" in done.stdout and "Every check passed" in done.stdout


def test_it_says_when_there_is_no_gpu(gpu, monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    monkeypatch.setattr(sys, "argv", ["gpu.py"])
    with pytest.raises(SystemExit, match="finds no GPU"):
        gpu.main()


def test_it_times_the_presets_model(gpu):
    preset = yaml.safe_load((HOME / "workflow/schemas/presets.yaml").read_text())["paper"]["rnn"]
    budget = "steps", "min_epochs", "max_epochs", "validate_every", "patience"
    assert {key: value for key, value in preset.items() if key not in budget} == gpu.PAPER


def test_a_difference_an_error_and_a_fallback_are_all_faults(gpu):
    assert gpu.faults("rnn", lambda: True) == []
    assert gpu.faults("rnn", lambda: False) == ["rnn: it differs from the CPU."]
    assert "ZeroDivisionError" in gpu.faults("rnn", lambda: 1 / 0)[0]
    assert gpu.faults("rnn", lambda: log.warning("No graph.") or True) == ["rnn: No graph."]
