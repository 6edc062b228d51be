"""Fragments, negations, inflected forms and placeholders, on a corpus and a table written out by hand."""

import csv

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from phraseloom.corpus.examples import write_examples
from phraseloom.glossary.export import export_glossary
from phraseloom.glossary.lookup import lookup
from phraseloom.glossary.settings import GlossarySettings
from phraseloom.glossary.terms import read_terms
from phraseloom.text.markup.style import Style
from phraseloom.text.pipeline import TextPipeline

# A pair's tokens, the text that each of its sentences has, and whether it belongs in the glossary.
PAIRS = [
    ("file", "Datei", "file", "Datei", True),
    ("files", "Dateien", "files", "Dateien", True),
    ("e", "E", "e-mail", "E-Mail", False),
    ("mail", "Mail", "e-mail", "E-Mail", False),
    ("e ￭-￭ mail", "E ￭-￭ Mail", "e-mail", "E-Mail", True),
    ("example", "B", "example", "B", False),
    ("untranslated", "übersetzte", "untranslated", "nicht übersetzte", False),
    ("mismatched", "passende", "mismatched", "nicht passende", False),
    ("can’t", "darf", "can’t", "darf es nicht", False),
    ("failed", "nie gelungen", "failed", "nie gelungen", True),
    ("publish", "veröffentlichen", "publish", "veröffentlichen", True),
    ("unpublish", "Veröffentlichung", "unpublish", "Veröffentlichung", False),
    ("valid", "gültig", "valid", "gültig", True),
    ("invalid", "ungültig", "invalid", "ungültig", True),
    ("port", "Port", "port", "Port", True),
    ("import", "Import", "import", "Import", True),
    ("child", "Unterseite", "child page", "Unterseite", False),
    ("child page", "Unterseite", "child page", "Unterseite", True),
    ("delete {x}", "{x} löschen", "delete “%(name)s”", "„%(name)s“ löschen", False),
    ("delete {x}", "löschen", "drop", "weg", False),
    ("{other} pages", "{other} Seiten", "pages", "Seiten", False),
    ("{x} pages", "{x} Seiten", "pages", "Seiten", False),
    ("{x} in {x2}", "{x2} mit {x}", "in", "mit", False),
    ("{x} of {x}", "{x} von {x}", "%d of %d", "%d von %d", False),
]


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    folder, pipeline = (
        tmp_path_factory.mktemp("results"),
        TextPipeline("en", "de", style=Style(forms=["one", "other"])),
    )
    pipeline.save(folder / "corpus/pipeline.json")
    shares = {"count": 4, "source_count": 4, "target_count": 4, "p_source_given_target": 1.0}
    rows = [{"source": s, "target": t, **shares, "p_target_given_source": 1.0} for s, t, *_ in sorted(PAIRS)]
    (folder / "table").mkdir()
    pq.write_table(pa.Table.from_pylist(rows), folder / "table/phrase_table.parquet")
    texts = dict.fromkeys(pair[2:4] for pair in PAIRS)
    sentences = [(f"{n} {source} {n}", f"{n} {target} {n}") for source, target in texts for n in range(4)]
    tokens = [(*pair, *map(" ".join, pipeline.tokenize_pair(*pair))) for pair in sentences]
    write_examples(folder / "corpus/examples.parquet", [tokens])
    return folder


def test_junk_is_dropped_and_forms_are_grouped(results, tmp_path):
    export_glossary(results, tmp_path / "g.tsv", settings=GlossarySettings(neural_drop=0))
    wanted = {(source, target) for _, _, source, target, belongs in PAIRS if belongs}
    assert set(read_terms(tmp_path / "g.tsv", "en", "de")) == wanted - {("files", "Dateien")}
    with (tmp_path / "g.tsv").open(encoding="utf-8-sig") as stream:
        rows = {row["en"]: row for row in csv.DictReader(stream, delimiter="\t")}
    assert list(rows["file"])[2:] == [
        *("probability", "reverse_probability", "count", "significance", "source_example", "target_example"),
        *("source_forms", "target_forms"),
    ]
    assert [rows["file"][name] for name in ("count", "source_forms", "target_forms")] == [
        "8",
        "files",
        "Dateien",
    ]
    assert rows["port"]["source_forms"] == ""


@pytest.mark.parametrize(
    ("typed", "translation", "count"),
    [
        ("Delete %s", "%s löschen", 4),
        ('Delete "{title}"?', "{title} löschen", 4),
        ("<b>Delete %1$s</b>", "%1$s löschen", 4),
        ("%(count)d pages", "%(count)d Seiten", 8),
        ("{0} of {1}", "{0} von {1}", 4),
        ("„%s“ löschen", "delete %s", 4),
        ("&File", "Datei", 4),
    ],
)
def test_a_phrase_with_markup_is_found_and_shown_as_typed(results, typed, translation, count):
    assert [(one.translation, one.count) for one in lookup(results, typed)] == [(translation, count)]


def test_an_example_keeps_its_own_markup(results):
    assert "„%(name)s“ löschen" in lookup(results, "Delete %s")[0].examples[0].translation
