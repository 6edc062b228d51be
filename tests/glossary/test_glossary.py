import math
import random
import subprocess
import sys
from fractions import Fraction

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from phraseloom.corpus.examples import write_examples
from phraseloom.errors import UserError
from phraseloom.glossary.export import export_glossary, write_glossary
from phraseloom.glossary.lookup import lookup
from phraseloom.glossary.selection import TermPair
from phraseloom.glossary.settings import GlossarySettings
from phraseloom.glossary.significance import significance
from phraseloom.glossary.terms import read_terms
from phraseloom.text.pipeline import TextPipeline

SENTENCES = [
    *[("open the file now.", "ouvrir le fichier ici."), ("a file!", "un fichier !")] * 3,
    *[
        ("the user account is here", "le compte de l’élève est ici"),
        ("my user account", "mon compte de l’élève"),
    ]
    * 2,
    *[("drag and drop", "glisser-déposer")] * 2,
    *[("red hot pepper", "piment très fort")] * 2,
    ("kiwi", "kiwi vert"),
    ("save it", "保存文件"),
    *((f"line {number}", f"ligne {number}") for number in range(30)),
]
# source, target, count, source count, target count, rnn
ROWS = [
    ("file", "fichier", 6, 10, 6, -1.0),
    ("file", "le fichier", 3, 10, 3, -2.0),
    ("file", "dossier", 1, 10, 1, -5.0),
    ("File", "Fichier", 10, 10, 10, -1.0),
    ("file ￭!", "fichier !", 3, 3, 3, -1.0),
    ("the file", "le fichier", 3, 3, 3, -1.0),
    ("user account", "compte de l’￭ élève", 4, 4, 4, -3.0),
    ("drag and drop", "glisser ￭-￭ déposer", 2, 2, 2, -30.0),
    ("red hot", "très fort", 2, 2, 2, -1.0),
    ("kiwi", "kiwi vert", 1, 1, 1, -1.0),
    ("save", "保 存", 1, 1, 1, -1.0),
]


def write_table(path, rows):
    names = ("source", "target", "count", "source_count", "target_count", "rnn")
    records = [dict(zip(names, row, strict=True)) for row in sorted(rows)]
    for record in records:
        record["p_source_given_target"] = record["count"] / record["target_count"]
        record["p_target_given_source"] = record["count"] / record["source_count"]
    path.parent.mkdir(parents=True, exist_ok=True)
    pq.write_table(pa.Table.from_pylist(records), path, row_group_size=2)
    return path


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    folder, pipeline = tmp_path_factory.mktemp("results"), TextPipeline("en", "fr")
    write_table(folder / "table/phrase_table.parquet", ROWS)
    (folder / "systems/rnn").mkdir(parents=True)
    pipeline.save(folder / "corpus/pipeline.json")
    rows = [
        (a, b, " ".join(pipeline.encode(a, "source")), " ".join(pipeline.encode(b, "target")))
        for a, b in SENTENCES
    ]
    write_examples(folder / "corpus/examples.parquet", [rows[:7], rows[7:]])
    return folder


@pytest.mark.parametrize("place", [".", "systems/rnn", "table/phrase_table.parquet"])
def test_spellings_count_as_one_and_the_best_comes_first(results, place):
    matches = lookup(results / place, "FILE")
    assert [(match.translation.lower(), match.count) for match in matches] == [
        ("fichier", 16),
        ("le fichier", 3),
        ("dossier", 1),
    ]
    assert [match.probability for match in matches] == pytest.approx([16 / 20, 3 / 20, 1 / 20])
    assert matches[1].examples == [("open the file now.", "ouvrir le fichier ici.")]


@pytest.mark.parametrize(
    ("typed", "translation", "reverse"),
    [
        (" User  Account? ", "compte de l’élève", False),
        ("compte de l'e\u0301le\u0300ve", "user account", True),
        ("Glisser-Déposer", "drag and drop", True),
        ("file!", "fichier !", False),
        ("保存", "save", True),
    ],
)
def test_text_as_typed(results, typed, translation, reverse):
    (match,) = lookup(results, typed)
    assert (match.translation, match.reverse, len(match.examples)) == (translation, reverse, 1)


@pytest.mark.parametrize("typed", ["fil", "f ile", "useraccount", ".*", "(", "\\", "#~&"])
def test_unknown_phrases(results, typed):
    assert lookup(results, typed) == []


def test_bare_table_and_direction(tmp_path):
    table = write_table(
        tmp_path / "t.parquet", [("chat", "discussion", 1, 1, 1, 0.0), ("cat", "chat", 1, 1, 1, 0.0)]
    )
    assert lookup(table, "chat")[0].translation == "discussion"
    assert lookup(table, "chat", reverse=True)[0].translation == "cat"
    with pytest.raises(UserError, match="holds no phrase_table"):
        lookup(tmp_path, "chat")


def test_lookup_command_loads_nothing_heavy(results):
    command = [sys.executable, "-X", "importtime", "-m", "phraseloom", "lookup", results, "user", "account"]
    done = subprocess.run(command, capture_output=True, encoding="utf-8", check=True)
    assert done.stdout.startswith("compte de l’élève\tp=1.000\tcount=4\trnn=-3.00\n")
    assert not any(name in done.stderr for name in ("numba", "torch", "pandas."))


def test_significance_against_exact_fractions():
    rng = random.Random(1)
    for _ in range(200):
        total = rng.randint(50, 400)
        source, target = rng.randint(1, 20), rng.randint(1, 20)
        both = rng.randint(source * target // total + 1, min(source, target))
        ways = sum(
            math.comb(source, k) * math.comb(total - source, target - k) for k in range(both, target + 1)
        )
        expected = -math.log(Fraction(ways, math.comb(total, target)))
        assert significance(both, source, target, total) == pytest.approx(expected)


TERMS = [("file", "fichier"), ("user account", "compte de l’élève"), ("drag and drop", "glisser-déposer")]


def test_glossary_keeps_terms_and_drops_fragments(results, tmp_path):
    outputs = [tmp_path / f"glossary.{kind}" for kind in ("tsv", "xlsx", "tmx")]
    entries = export_glossary(results, *outputs)
    assert entries[0].significance == pytest.approx(math.log(math.comb(len(SENTENCES), 6)))
    for output in outputs:
        assert read_terms(output, "en", "fr") == TERMS
        assert read_terms(output, "fr", "en") == [pair[::-1] for pair in TERMS]


def test_pruning_settings(results):
    def sources(**settings):
        return {entry.source for entry in export_glossary(results, settings=GlossarySettings(**settings))}

    assert sources(neural_drop=0.4) == {"file", "user account"}
    assert "kiwi" not in sources(min_count=1)
    assert "kiwi" in sources(min_count=1, significance=-0.1)


def test_glossary_of_a_bare_table(phraseloom, tmp_path):
    rows = [
        ("house", "maison", 9, 9, 9, -1.0),
        ("house ,", "maison ,", 5, 5, 5, -1.0),
        ("a", "b", 1, 1, 1, -1.0),
    ]
    phraseloom("glossary", write_table(tmp_path / "t.parquet", rows), "-o", tmp_path / "g.tsv")
    assert read_terms(tmp_path / "g.tsv", "en", "fr") == [("house", "maison")]
    assert (
        ".xlsx" in phraseloom("glossary", tmp_path / "t.parquet", "-o", tmp_path / "g.doc", fails=True).stderr
    )


def test_formulas_stay_text(tmp_path):
    pairs = [("=SUM(A1)", "+1"), ("-x", "@y"), ("'=", '"quoted" <&>'), ("007", "#N/A")]
    for kind in ("tsv", "xlsx", "tmx"):
        write_glossary(
            [TermPair(*pair, 1.0, 1.0, 2, -1.5) for pair in pairs], ("en", "fr"), tmp_path / f"g.{kind}"
        )
        assert read_terms(tmp_path / f"g.{kind}", "en", "fr") == pairs
    assert "\n'=SUM(A1)\t'+1\t1.0\t1.0\t2\t-1.5\n" in (tmp_path / "g.tsv").read_text()
    sheet = openpyxl.load_workbook(tmp_path / "g.xlsx").active
    assert {cell.data_type for cell in (*sheet["A"], *sheet["B"])} == {"s"}


@pytest.mark.parametrize(
    "first",
    [
        ("Trash", "Corbeille"),
        ("English", "Anglais"),
        ("source code", "code source"),
        ("text", "texte"),
        ("translation", "traduction"),
        ("Source", "Source"),
        ("On", "En marche"),
    ],
)
def test_a_glossary_without_a_header_keeps_its_first_row(tmp_path, first):
    (tmp_path / "g.tsv").write_text("\t".join(first) + "\nalone\t\nfile\tfichier\n")
    assert read_terms(tmp_path / "g.tsv", "en", "fr") == [first, ("file", "fichier")]
