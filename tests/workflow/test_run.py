import csv
import re
import zipfile
from pathlib import Path

import numpy as np
import pyarrow.parquet as pq
import pytest
import sacrebleu
import yaml

from phraseloom import Translator
from phraseloom.corpus.folder import read_set

CONFIG = "--configfile", "config.yaml"


def scores(results):
    with (results / "scores.tsv").open(encoding="utf-8") as stream:
        return {(row["system"], row["set"]): row for row in csv.DictReader(stream, delimiter="\t")}


def lines(path):
    return path.read_text(encoding="utf-8").splitlines()


def planned(output):
    return set(re.findall(r"^rule (\w+):", output, re.MULTILINE))


def test_the_table_keeps_its_contract(results):
    table = pq.read_table(results / "table/phrase_table.parquet")
    pairs = list(zip(table["source"].to_pylist(), table["target"].to_pylist(), strict=True))
    assert pairs == sorted(set(pairs))
    assert pq.read_table(results / "table/pairs.parquet").equals(table.select(["source", "target"]))
    assert {"p_source_given_target", "lex_target_given_source", "count", "alignment"} < {*table.column_names}
    totals = table.group_by("source").aggregate([("p_target_given_source", "sum")]).column(1)
    np.testing.assert_allclose(totals, 1, atol=1e-4)
    assert (table["rnn"].to_numpy() < 0).all()


def test_the_scores_are_sacrebleus(results):
    references = read_set(results / "corpus", "test").references
    rows = {system: row for (system, name), row in scores(results).items() if name == "test"}
    assert len(rows) == 9
    for system, row in rows.items():
        output = lines(results / "systems" / system / "test.txt")
        assert row["bleu"] == f"{sacrebleu.corpus_bleu(output, references).score:.2f}"
        assert row["chrf"] == f"{sacrebleu.corpus_chrf(output, references).score:.2f}"
        assert (row["p_value"] == "") == (system == "baseline")
    assert min(float(rows[system]["bleu"]) for system in ("baseline", "rnn", "cslm_rnn_wp", "best")) > 80


@pytest.mark.parametrize("system", ["baseline", "rnn", "cslm_rnn_wp", "rnn_replaced", "best"])
def test_translate_gives_what_was_scored(results, system):
    folder = results / "systems" / system
    source = read_set(results / "corpus", "test").source
    assert Translator(folder, threads=2, as_scored=True).translate(source) == lines(folder / "test.txt")


def test_a_second_run_does_nothing(finished, phraseloom):
    assert phraseloom("run", "config.yaml", cwd=finished).stderr.endswith("Everything is up to date.\n")


@pytest.mark.parametrize(
    ("change", "reruns", "spares"),
    [
        ({"tune": {"optimizer": "mert"}}, {"tune", "system", "evaluate"}, {"train", "rescore", "extract"}),
        ({"cslm": {"steps": 7}}, {"train", "score_lists"}, {"rescore", "tune", "decode"}),
        ({"prune": {"keep": 0.3}}, {"scored_table", "prune"}, {"analyse", "propose", "rescore"}),
        ({"lm": {"order": 3}}, {"language_model", "tune"}, {"align", "train"}),
    ],
)
def test_a_changed_setting_reruns_only_what_reads_it(copy, configure, snakemake, change, reruns, spares):
    configure(copy, **yaml.safe_load((copy / "config.yaml").read_bytes()) | change)
    jobs = planned(snakemake("--dry-run", *CONFIG, cwd=copy))
    assert reruns <= jobs and not spares & jobs


def test_snakemakes_own_commands(copy, snakemake):
    jobs = planned(snakemake("--dry-run", "-R", "rescore", *CONFIG, cwd=copy))
    assert "rescore" in jobs and "train" not in jobs
    assert "Nothing to be done" in snakemake("--cores", "8", "--resources", "gpu=1", *CONFIG, cwd=copy)
    page = copy / "l'essai é" / "report.html"
    page.unlink()
    snakemake("report", *CONFIG, cwd=copy)
    assert page.exists()
    snakemake("--report", "all.zip", *CONFIG, cwd=copy)
    with zipfile.ZipFile(copy / "all.zip") as archive:
        assert sum(name.endswith(".svg") for name in archive.namelist()) == 9
        assert b"Barnes-Hut" in archive.read("all/report.html")


def test_the_demo_is_planned_and_the_lint_is_clean(snakemake, tmp_path):
    plan = snakemake("--dry-run", "--config", "gpus=4", cwd=tmp_path)
    assert {"demo_corpus", "train", "report"} <= planned(plan)
    drawn = set(re.findall(r">(\w+)</text>", (Path(__file__).parents[2] / "docs/dag.svg").read_text()))
    assert drawn == planned(plan) - {"all"}  # the README's picture; docs/architecture.md has its command
    assert "gpu=4" in plan[plan.index("rule train:") :].split("\n\n")[0]
    assert "good condition" in snakemake("--lint", cwd=tmp_path)


@pytest.mark.parametrize(
    ("source", "target", "message"),
    [(["a b"] * 3, ["c d"] * 2, "has 2"), ([], [], "empty"), (["a b"], ["c d"], "too small")],
)
def test_a_bad_corpus_gives_one_message_and_no_output(
    tmp_path, write_lines, configure, phraseloom, source, target, message
):
    write_lines(tmp_path / "text.en", source)
    write_lines(tmp_path / "text.fr", target)
    configure(tmp_path, corpus={"train": "text"})
    said = phraseloom("run", "config.yaml", cwd=tmp_path, fails=True).stderr
    (error,) = (line for line in said.splitlines() if "error" in line.lower())
    assert message in error and "text." in error
    assert {path.name for path in (tmp_path / "results").rglob("[!.]*") if path.is_file()} == {"corpus.log"}


def test_a_bad_configuration_stops_before_any_job(tmp_path, write_lines, phraseloom):
    write_lines(tmp_path / "config.yaml", ["source: en", "tune:", "  runz: 2"])
    said = phraseloom("run", "config.yaml", cwd=tmp_path, fails=True).stderr
    assert said.endswith("error: config.yaml, line 3: unknown key 'tune.runz'. Did you mean 'runs'?\n")
    assert not (tmp_path / "results").exists()
