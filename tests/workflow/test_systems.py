"""What users take away: the translator, a packed system, the glossary and the library."""

import gzip
import random
import re
import runpy
import shutil
import subprocess
import sys
from pathlib import Path

import pyarrow.parquet as pq
import pytest

import phraseloom as library
from phraseloom import Segment, Translator, UserError
from phraseloom.text.escape import unescape


@pytest.fixture(scope="module", params=["rnn", "best"])
def translator(results, request):
    return Translator(results / "systems" / request.param)


@pytest.mark.parametrize("system", ["cslm_rnn", "best"])
def test_a_line_for_a_line(results, phraseloom, system):
    text = "The red dog sees a cat.\r\n\n   \nA bird\u2028follows the boy.\nthe dog"
    done = phraseloom("translate", results / "systems" / system, "--explain", stdin=text)
    assert done.stdout == "Le chien rouge voit un chat.\n\n\nUn oiseau suit le garçon.\nle chien\n"
    assert re.search(r"→ .*chien.* p\(t\|s\) -?\d", done.stderr)
    assert bool(re.search(r" rnn -\d", done.stderr)) == (system == "cslm_rnn")


def test_each_line_is_answered_before_the_next_is_sent(results):
    command = [sys.executable, "-m", "phraseloom", "translate", results / "systems/baseline"]
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8"
    ) as process:
        for source, target in ("the cat", "le chat"), ("", ""), ("a horse", "un cheval"):
            print(source, file=process.stdin, flush=True)
            assert process.stdout.readline() == f"{target}\n"


@pytest.mark.parametrize(
    "kept", ["%s", "%(n)d", "{name}", '<a href="/the dog">', "https://example.org/the/Dog?a=1", "3.14", "007"]
)
def test_placeholders_come_through(translator, kept):
    assert translator.translate(f"The dog sees {kept}") == f"Le chien voit {kept}"


def test_random_markup_stays_whole(translator, toy_pairs):
    markup, rng = runpy.run_path(Path(__file__).parents[1] / "systems/random_markup.py"), random.Random(1)
    cases = [markup["marked_up"](source.split()[:-1], rng) for source, _ in toy_pairs(100, seed=7)]
    for (text, parents), best in zip(
        cases, translator.segments(Segment(text) for text, _ in cases), strict=True
    ):
        assert not markup["fault"](text, best.text, parents), (text, best.text)


def test_a_run_trains_on_corrections_and_keeps_them(copy, results, phraseloom, write_lines):
    reviewed = write_lines(copy / "reviewed.tsv", ["en\tfr", "A zebra sees a cat.\tUn zèbre voit un chat."])
    phraseloom("learn", copy / results.name, reviewed)
    learnt = (copy / results.name / "corrections.jsonl").read_bytes()
    phraseloom("run", "config.yaml", "--until", "corpus", cwd=copy)
    assert "zèbre" in (copy / results.name / "corpus/train.target").read_text(encoding="utf-8")
    assert (copy / results.name / "corrections.jsonl").read_bytes() == learnt


def test_awkward_words_are_ordinary(translator, awkward):
    for word in awkward:
        assert translator.translate(f"A boy finds the bird {word}") == f"Un garçon trouve le oiseau {word}"


def test_a_long_line_is_translated_in_pieces(results):
    line, expected = (
        " ".join([one] * 170) for one in ("The black cat follows a horse.", "Le chat noir suit un cheval.")
    )
    assert Translator(results / "systems/rnn").translate(line) == expected
    # The tiny attention models have seen nothing so long, and may misplace a word. They must lose none.
    assert sorted(Translator(results / "systems/best").translate(line)) == sorted(expected)


@pytest.mark.parametrize("system", ["cslm_rnn", "best"])
def test_a_glossary_overrides_the_table(results, tmp_path, write_lines, system):
    terms = write_lines(tmp_path / "terms.tsv", ["en\tfr", "red dog\tMédor"])
    best = Translator(results / "systems" / system, glossary=terms).explain("A cat sees the Red Dog")
    assert best.text == "Un chat voit le Médor"
    assert [phrase.target for phrase in best.phrases if phrase.origin == "glossary"] == ["Médor"]


def test_best_is_packed_with_its_networks(results, tmp_path):
    library.pack(results / "systems/best", tmp_path / "packed")
    assert (
        Translator(tmp_path / "packed").engine.models.proposer.folder == tmp_path / "packed/models/attention"
    )
    assert Translator(tmp_path / "packed", settings={"table_only": True}).translate("A bird") == "Un oiseau"


def test_a_packed_system_stands_alone_and_notices_damage(copy, results, tmp_path, phraseloom):
    phraseloom("pack", copy / results.name / "systems/cslm_rnn_wp", "-o", tmp_path / "packed")
    shutil.rmtree(copy)
    moved = (tmp_path / "packed").rename(tmp_path / "moved")
    assert Translator(moved).translate("A white bird") == "Un oiseau blanc"
    assert library.lookup(moved, "Horse")[0].translation == "cheval"
    files = [path for path in moved.rglob("*") if path.is_file()]
    assert {path.suffix for path in files} == {".json", ".npy", ".parquet", ".safetensors"}
    for pattern in (
        "system.json",
        "pipeline.json",
        "index/scores.npy",
        "language_model/*.npy",
        "models/cslm/weights.*",
    ):
        path = max(moved.glob(pattern), key=lambda path: path.stat().st_size)
        whole = path.read_bytes()
        path.write_bytes(whole[: len(whole) // 2])
        with pytest.raises(UserError, match=f"{path.name}: is truncated"):
            Translator(moved).translate("a dog")
        path.write_bytes(whole)


def test_an_exported_system_translates_alike(results, tmp_path, awkward):
    library.export(results / "systems/rnn", tmp_path)
    with gzip.open(tmp_path / "phrase-table.gz", "rt", encoding="utf-8") as table:
        assert {line.count("|||") for line in table} == {4}
    exported, translator = Translator(tmp_path / "moses.ini"), Translator(results / "systems/rnn")
    pipeline = translator.engine.models.pipeline
    for line in [
        "The green file opens a dog.",
        *(f"A cat sees the boy {word}" for word in awkward[:5] if "<" not in word),
    ]:
        ours, theirs = translator.explain(line), exported.explain(" ".join(pipeline.encode(line, "source")))
        assert unescape(theirs.text).split() == ours.tokens
        assert theirs.score == pytest.approx(ours.score, abs=1e-2)


def test_the_library(results, tmp_path):
    library.rescore(f"{results}/table/pairs.parquet", f"{results}/models/rnn", f"{tmp_path}/out.parquet")
    assert pq.read_table(tmp_path / "out.parquet").column_names == ["source", "target", "rnn"]
    model = library.PhraseModel(results / "models/rnn")
    right, wrong = model.score([("the black dog", "le chien noir"), ("the black dog", "suit un suit")])
    assert right > wrong
    assert model.generate("dog", n=3)[0].in_table is not None
    (match, *_) = library.lookup(results, "Garçon")
    assert (match.translation, match.reverse) == ("boy", True)
    assert "garçon" in match.examples[0].text
    assert "dog\tchien" in (results / "glossary.tsv").read_text(encoding="utf-8")
    assert all(getattr(library, name) for name in library.__all__)
