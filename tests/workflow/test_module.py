"""The workflow as a module of another, as snakedeploy writes it."""

import os
import re
import shlex

from phraseloom import read_scores
from phraseloom.home import HOME
from phraseloom.results import ResultsFolder

IMPORTER = """
configfile: "config.yaml"

module translation:
    snakefile: {snakefile!r}
    config: config

use rule * from translation as mt_*

use rule glossary from translation as mt_glossary with:
    threads: 2

rule mine:
    input: "note.txt"
    output: config["output"] + "/mine.txt"
    shell: "cp {{input}} {{output:q}}"

onsuccess:
    print("my own hook")
"""


def test_the_importers_rules_go_by_dates_and_ours_by_provenance(copy, results, snakemake):
    (copy / "Snakefile").write_text(IMPORTER.format(snakefile=str(HOME / "workflow/Snakefile")))
    (mine := copy / results.name / "mine.txt").write_text("old")
    os.utime(mine, (1e9, 1e9))
    (copy / "note.txt").write_text("new")
    (copy / results.name / "work/links").touch()
    (copy / results.name / "scores.tsv").unlink()
    targets = f"{results.name}/scores.tsv", "mine"
    said = snakemake(*targets, "--cores", "1", cwd=copy, snakefile="Snakefile")
    assert set(re.findall(r"^(?:local)?rule (\w+):", said, re.MULTILINE)) == {"mt_evaluate", "mine"}
    assert mine.read_text() == "new" and not (copy / results.name / "provenance/mine.txt.json").exists()
    assert said.count("Translate with") == 1 and "my own hook" in said
    chosen = ResultsFolder(results).best_system().relative_to(results.parent)
    assert f"translate {shlex.quote(str(chosen))}\n" in said
    row = read_scores(results).iloc[0]
    assert re.search(rf"dev +baseline +{row.bleu:.2f} ± {row.ci:.2f} +{row.chrf:.2f}", said)


def test_the_importers_rules_obey_the_triggers(copy, results, snakemake):
    importer = IMPORTER.format(snakefile=str(HOME / "workflow/Snakefile"))
    (copy / "Snakefile").write_text(importer)
    (copy / "note.txt").write_text("new")
    snakemake("mine", "--cores", "1", cwd=copy, snakefile="Snakefile")
    (copy / "Snakefile").write_text(importer.replace("cp {input}", "cp -p {input}"))
    (copy / results.name / "provenance/scores.tsv.json").unlink()
    for trigger, rules in ("mtime", {"mt_evaluate"}), ("code", {"mt_evaluate", "mine"}):
        arguments = f"{results.name}/scores.tsv", "mine", "--dry-run", "--rerun-triggers", trigger
        said = snakemake(*arguments, cwd=copy, snakefile="Snakefile")
        assert set(re.findall(r"^rule (\w+):", said, re.MULTILINE)) == rules
