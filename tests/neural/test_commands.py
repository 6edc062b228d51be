"""The library and the commands. Most run in this process, as torch is slow to import."""

import json
import shutil
import subprocess
import sys

import numpy as np
import pyarrow.parquet as pq
import pytest
from click.testing import CliRunner

from phraseloom.cli import cli
from phraseloom.errors import UserError
from phraseloom.formats.tables.inputs import read_tabbed_pairs
from phraseloom.neural.api import PhraseModel
from phraseloom.scorers import load_scorer
from phraseloom.text.casing import Truecaser
from phraseloom.text.pipeline import TextPipeline


def run(*arguments):
    done = CliRunner().invoke(cli, list(map(str, arguments)), catch_exceptions=False)
    assert done.exit_code == 0, done.output
    return [line.split("\t") for line in done.stdout.splitlines()]


@pytest.fixture
def in_results(model, scored, tmp_path):
    (tmp_path / "table").mkdir()
    shutil.copy(scored, tmp_path / "table" / "phrase_table.parquet")
    return shutil.copytree(model, tmp_path / "models" / "rnn")


def test_train_and_score_need_none_of_the_workflows_libraries(table, tmp_path):
    absent = ["snakemake", "duckdb", "jsonschema", "lxml", "polib", "openpyxl", "babel", "openTSNE"]
    commands = [
        [
            "train",
            "rnn",
            str(table),
            "-o",
            "m",
            "--settings",
            json.dumps({"hidden": 8, "steps": 2, "min_epochs": 0}),
        ],
        ["rescore", str(table), "m", "-o", "out.parquet"],
        ["score", "m", "-"],
    ]
    code = (
        f"import sys; sys.modules.update(dict.fromkeys({absent}))\nfrom phraseloom.cli import cli\n"
        f"for command in {commands}: cli(command, standalone_mode=False)"
    )
    printed = subprocess.check_output(
        [sys.executable, "-c", code], input="cat\tchat\n", text=True, cwd=tmp_path
    )
    (row,) = pq.read_table(
        tmp_path / "out.parquet", filters=[("source", "==", "cat"), ("target", "==", "chat")]
    ).to_pylist()
    assert printed.startswith("cat\tchat\t") and float(printed.split()[2]) == pytest.approx(
        row["rnn"], abs=1e-3
    )


def test_score_reads_files_as_they_come(model, tmp_path):
    (tmp_path / "pairs.tsv").write_bytes("the cat\tle chat\t\r\n\r\n NULL \tx@@".encode("utf-16"))
    lines = run("score", model, tmp_path / "pairs.tsv")
    assert [line[:2] for line in lines] == [["the cat", "le chat"], ["NULL", "x@@"]]
    expected = load_scorer(model).score(["the cat", "NULL"], ["le chat", "x@@"])
    np.testing.assert_allclose([float(line[2]) for line in lines], expected, atol=1e-4)


def test_mistakes_end_in_one_message(phraseloom, model, table, tmp_path):
    (tmp_path / "pairs.tsv").write_text("a\tb\nc,d\n")
    assert "pairs.tsv, line 2: " in phraseloom("score", model, tmp_path / "pairs.tsv", fails=True).stderr
    done = phraseloom("train", "rnn", table, "-o", tmp_path / "m", "--settings", '{"hiden": 3}', fails=True)
    assert "unknown setting 'hiden'" in done.stderr


def test_generate_marks_what_the_table_beside_the_model_lacks(model, in_results):
    lines = run("generate", in_results, "cat", "-n", 30)
    assert len(lines) == 30 and {target for target, _, mark in lines if mark != "new"} == {"chat", "le chat"}
    assert run("generate", model, "cat", "-n", 30) == [line[:2] for line in lines]
    assert run("generate", model, "cat", "--samples", 300)[0] == lines[0][:2]


def test_text_is_taken_as_typed_when_the_model_has_a_pipeline(table, tmp_path):
    casers = [Truecaser("en", ["the", "cat"]), Truecaser("fr", ["le", "chat"])]
    TextPipeline("en", "fr", truecasers=casers).save(tmp_path / "text.json")
    settings = json.dumps({"hidden": 8, "steps": 2, "min_epochs": 0})
    run("train", "rnn", table, "-o", tmp_path / "m", "--settings", settings, "--text", tmp_path / "text.json")
    typed, plain = [("The  cat", "Le chat")], [("the cat", "le chat")]
    tokens = PhraseModel(tmp_path / "m", tokenized=True)
    assert PhraseModel(tmp_path / "m").score(typed) == tokens.score(plain) != tokens.score(typed)


def test_vectors_are_the_same_in_both_formats(in_results, rows, lexicon, tmp_path):
    for of, texts in [("target", set(lexicon.values())), ("phrases", {row["source"] for row in rows})]:
        for name in ("v.parquet", "v.txt"):
            run("vectors", in_results, "--of", of, "-o", tmp_path / name)
        table = pq.read_table(tmp_path / "v.parquet").to_pydict()
        header, *lines = (line.split(" ") for line in (tmp_path / "v.txt").read_text().splitlines())
        assert set(table["text"]) == texts
        assert tuple(map(int, header)) == np.shape(table["vector"])
        assert [line[0] for line in lines] == [text.replace(" ", "_") for text in table["text"]]
        np.testing.assert_allclose(np.array([line[1:] for line in lines], float), table["vector"], rtol=1e-5)


def test_neighbours_are_ranked_by_cosine(in_results, model):
    network = PhraseModel(in_results)
    texts, matrix = network.word_vectors()
    cat = matrix[texts.index("cat")]
    cosines = {
        text: row @ cat / np.linalg.norm(row) / np.linalg.norm(cat)
        for text, row in zip(texts, matrix, strict=True)
    }
    assert [line[0] for line in run("neighbours", in_results, "cat", "-n", 3)] == sorted(
        cosines, key=cosines.get
    )[-2:-5:-1]
    assert (
        network.neighbours("the cat eats", 1, among=["fish", "the cat eats", "the cat sees"])[0].text
        == "the cat sees"
    )
    with pytest.raises(UserError, match="does not know the source word 'chat'"):
        network.neighbours("chat")
    with pytest.raises(UserError, match="no phrase table"):
        PhraseModel(model).neighbours("the cat")


@pytest.mark.parametrize(
    ("text", "pairs"),
    [
        ('" a "\t"b\nc\t"d"', [('" a "', '"b'), ("c", '"d"')]),
        ('"a ""b"""\tc', [('a "b"', "c")]),
        ('"a"\t"b"', [("a", "b")]),
    ],
)
def test_quotes_are_text_unless_a_spreadsheet_added_them(tmp_path, text, pairs):
    (tmp_path / "pairs.tsv").write_text(text)
    assert read_tabbed_pairs(tmp_path / "pairs.tsv") == pairs
