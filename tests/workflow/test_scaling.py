"""Shards, the cache and the cluster's profile change how a run is done, and no result."""

import re
import shutil
import subprocess
import sys

import click
import pyarrow.parquet as pq
import pytest
import yaml

from phraseloom.home import ENTER, HOME

CONFIG = "--configfile", "config.yaml"
LISTS = "work/lists/rnn/1-best.1.parquet"


@pytest.fixture
def project(finished, configure):
    """Makes a new project of the shared run's corpus."""

    def make(folder, **keys):
        config = yaml.safe_load((finished / "config.yaml").read_bytes())
        folder.mkdir(exist_ok=True)
        shutil.copy(finished / config["corpus"]["train"], folder)
        configure(folder, **config | {"output": "results"} | keys)
        return folder

    return make


def same(pattern, ours, theirs):
    files = [path.relative_to(theirs) for path in theirs.glob(pattern) if path.is_file()]
    return bool(files) and all((ours / file).read_bytes() == (theirs / file).read_bytes() for file in files)


def test_the_shard_count_changes_no_result(project, results, tmp_path, phraseloom):
    said = phraseloom("run", "config.yaml", "results/systems/rnn", cwd=project(tmp_path, shards=2)).stderr
    for stage in "tokenize", "align", "extract", "rescore", "decode":
        assert re.search(f"] {stage} .*2-of-2", said)
    for pattern in (
        "corpus/*.*",
        "work/links",
        "work/table.parquet",
        "table/columns/*",
        "systems/rnn/**/*.*",
    ):
        assert same(pattern, tmp_path / "results", results), pattern
    assert pq.read_table(tmp_path / "results" / LISTS) == pq.read_table(results / LISTS)
    assert not [path for path in tmp_path.glob("results/work/shards/**/*") if path.is_file()]
    again = phraseloom("run", "config.yaml", "results/systems/rnn", cwd=tmp_path).stderr
    assert "Everything is up to date" in again


def test_monolingual_text_is_tokenised_alike_in_shards(results, tmp_path, write_lines, phraseloom):
    text = write_lines(tmp_path / "text", ["Le chien.", "", "Un chat, noir", "L'oiseau", "fin"])
    command = "tokenize", results / "corpus/pipeline.json", text, "--side", "target"
    phraseloom(*command, "-o", tmp_path / "whole")
    for number in "12":
        phraseloom(*command, "--shard", f"{number}-of-2", "-o", tmp_path / number)
    phraseloom("gather", "lines", tmp_path / "1", tmp_path / "2", "-o", tmp_path / "gathered")
    assert (tmp_path / "gathered").read_bytes() == (tmp_path / "whole").read_bytes()


def test_a_second_project_takes_links_table_and_models_from_the_cache(
    project, results, tmp_path, snakemake, monkeypatch
):
    (cache := tmp_path / "cache").mkdir()
    monkeypatch.setenv("SNAKEMAKE_OUTPUT_CACHE", str(cache))
    for name in "first", "second":
        targets = (
            f"{name}/{path}"
            for path in ("work/links", "models/rnn", "language_model", "table/columns/rnn.parquet")
        )
        snakemake(*targets, *CONFIG, "--cache", cwd=project(tmp_path / name, output=name))
    second = tmp_path / "second/second"
    assert (second / "work/table.parquet").resolve() == (
        tmp_path / "first/first/work/table.parquet"
    ).resolve()
    assert {log.name for log in second.glob("logs/*") if log.stat().st_size} <= {"corpus.log"}
    for pattern in "work/links", "models/rnn/weights.safetensors", "table/columns/rnn.parquet":
        assert same(pattern, second, results)


def test_every_job_declares_its_memory_and_only_networks_ask_for_gpus(project, tmp_path, snakemake):
    systems = ["best", "rnn_pruned", "rnn_extended"]
    folder = project(tmp_path, shards=2, gpus=2, gpu_partition="a100", memory_mb=1234, systems=systems)
    cluster = "--workflow-profile", HOME / "profiles/slurm", "--default-resources", "slurm_partition=cpu"
    plan = snakemake("--dry-run", *cluster, "--printshellcmds", *CONFIG, cwd=folder)
    jobs = dict(re.findall(r"^rule (\w+):\n((?:.+\n)+)", plan, re.MULTILINE))
    del jobs["all"]
    assert len(jobs) > 25 and all(re.search(r"mem_mb=(1000|1234|2500),", job) for job in jobs.values())
    assert {rule for rule, job in jobs.items() if "gpu=" in job} == {
        "train",
        "rescore",
        "propose",
        "score_lists",
        "translate_sets",
    }
    for job in jobs.values():
        assert ("slurm_partition=a100" if "gpu=" in job else "slurm_partition=cpu") in job
    assert "nodes=1" in jobs["train"] and "runtime=2880" in jobs["train"]
    assert "gpu=2" in jobs["train"] and "--processes 2" in plan and "threads: 16" in jobs["train"]


def test_the_entry_script_needs_no_installed_package(tmp_path):
    """As in a conda environment, which has only the libraries. Without `site`, no install is seen."""
    (tmp_path / "click").symlink_to(click.__path__[0])
    done = subprocess.run(
        [sys.executable, "-S", ENTER, "--version"],
        env={"PYTHONPATH": str(tmp_path)},
        capture_output=True,
        text=True,
    )
    assert "phraseloom, version" in done.stdout, done.stderr
