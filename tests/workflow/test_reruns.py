"""What runs again depends on settings and content, never on dates or on where the folders are."""

import os
import re
import shutil

import pytest
import yaml

CONFIG = "--configfile", "config.yaml"


def planned(snakemake, folder, *options):
    said = snakemake("--dry-run", *options, *CONFIG, cwd=folder)
    return set(re.findall(r"^rule (\w+):", said, re.MULTILINE))


def state(folder):
    return {path: path.stat().st_ctime_ns for path in folder.rglob("*")}


def test_a_moved_and_touched_folder_knows_what_made_it(copy, results, tmp_path, configure, snakemake):
    config = yaml.safe_load((copy / "config.yaml").read_bytes())
    moved, memory = (copy / results.name).rename(tmp_path / "v1"), copy / config["corpus"]["train"]
    for path in memory, moved / "work/links":
        path.touch()
    (moved / "work/table.parquet").unlink()  # to save room
    (elsewhere := tmp_path / "elsewhere").mkdir()
    config |= {"output": "../v1", "corpus": {"train": str(memory)}}
    configure(elsewhere, **config)
    before = state(moved)
    assert not planned(snakemake, elsewhere)

    configure(elsewhere, **config | {"glossary": {"max_words": 2}})
    assert planned(snakemake, elsewhere) == {"glossary", "report", "all"}
    assert state(moved) == before


def test_an_input_is_known_by_its_content(copy, snakemake):
    (memory,) = copy.glob("*.tmx")
    dates = memory.stat()
    memory.write_bytes(memory.read_bytes().replace(b"chien", b"chiot"))
    os.utime(memory, ns=(dates.st_atime_ns, dates.st_mtime_ns))
    assert {"corpus", "train", "evaluate"} <= planned(snakemake, copy)


@pytest.mark.parametrize("triggers", [["mtime"], ["params", "software-env"], ["input", "code"]], ids="+".join)
def test_no_choice_of_triggers_hides_a_change(copy, results, configure, snakemake, triggers):
    flag = "--rerun-triggers", *triggers
    (memory,) = copy.glob("*.tmx")
    memory.touch()
    assert not planned(snakemake, copy, *flag)
    configure(copy, **yaml.safe_load((copy / "config.yaml").read_bytes()) | {"glossary": {"max_words": 2}})
    (copy / results.name / "provenance/scores.tsv.json").unlink()
    assert planned(snakemake, copy, *flag) == {"glossary", "evaluate", "report", "all"}
    memory.write_bytes(memory.read_bytes().replace(b"chien", b"chiot"))
    assert "corpus" in planned(snakemake, copy, *flag)


def test_what_follows_a_partial_run_is_still_to_do(copy, results, configure, snakemake):
    configure(copy, **yaml.safe_load((copy / "config.yaml").read_bytes()) | {"lm": {"order": 2}})
    snakemake(f"{results.name}/language_model", *CONFIG, cwd=copy)
    shutil.rmtree(copy / ".snakemake")
    (copy / results.name / "models/cslm/weights.safetensors").unlink()
    jobs = planned(snakemake, copy)
    assert {"tune", "system", "train"} <= jobs and not {"language_model", "rescore"} & jobs


def test_results_without_a_record_are_made_again_unless_vouched_for(copy, results, snakemake):
    shutil.rmtree(copy / results.name / "provenance")
    assert {"corpus", "train", "evaluate"} <= planned(snakemake, copy)
    snakemake(f"{results.name}/work/links", "--touch", *CONFIG, cwd=copy)
    jobs = planned(snakemake, copy)
    assert "extract" in jobs and not {"corpus", "align"} & jobs
