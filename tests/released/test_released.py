"""What earlier releases stored still opens, and gives what it gave.

Each archive was made from the tests' toy grammar, and has that release's answers in `expected.json`.
Versions 1 and 2 are packed systems. Version 3 is a results folder, with a memory and two corrections.
"""

import json
import tarfile
from pathlib import Path

import pytest

from phraseloom import PhraseModel, Segment, Translator, lookup, pack


def unpacked(version, folder):
    with tarfile.open(Path(__file__).with_name(f"version-{version}.tar.xz")) as stored:
        stored.extractall(folder, filter="data")
    return folder, json.loads((folder / "expected.json").read_bytes())


@pytest.mark.parametrize("version", [1, 2, 3])
def test_a_stored_system_gives_its_answers(version, tmp_path):
    old, expected = unpacked(version, tmp_path / "old")
    pack(old, tmp_path / "new")
    for system in old, tmp_path / "new":
        found = Translator(system).nbest(expected["translations"], 3)
        for ours, theirs in zip(found, expected["translations"].values(), strict=True):
            assert [[one.text, pytest.approx(one.score, abs=1e-3)] for one in ours] == theirs
        assert lookup(system, "horse")[0].translation == "cheval"
    scores = PhraseModel(old / "models/rnn").score(expected["pairs"])
    assert scores == pytest.approx(expected["scores"], abs=1e-3)


def test_a_stored_memory_and_corrections_give_their_answers_and_take_more(tmp_path):
    results, expected = unpacked(3, tmp_path)
    translator, before = Translator(results), (results / "corrections.jsonl").read_bytes()
    found = (best for best, *_ in translator.nbest(expected["verdicts"]))
    assert [[one.text, one.origin, one.match, one.confidence, list(one.flags)] for one in found] == list(
        expected["verdicts"].values()
    )
    translator.learn("Open", "Ouvrir", context="action")
    assert (results / "corrections.jsonl").read_bytes().startswith(before)
    found = Translator(results).segments([Segment("Open", "state"), Segment("Open", "action")])
    assert [one.text for one in found] == ["Ouvert", "Ouvrir"]


def test_results_have_the_fields_that_the_docs_show(tmp_path):
    results, _ = unpacked(3, tmp_path)
    phrase = Translator(results).explain("zebra").phrases[0]
    assert vars(phrase) == {
        "source": "zebra",
        "target": "zebra",
        "start": 0,
        "end": 1,
        "origin": "copied",
        "scores": {},
    }
    match = lookup(results, "horse", limit=3)[0]
    assert match.translation == "cheval" and 0.5 < match.probability <= 1 and match.examples
    model = PhraseModel(results / "models/rnn")
    assert model.generate("a dog", n=5)[0]._fields == ("target", "score", "in_table")
    assert model.neighbours("dog")[0]._fields == ("text", "cosine")


def test_a_stored_system_keeps_markup_whole_and_learns(tmp_path):
    translator = Translator(unpacked(2, tmp_path)[0])
    assert translator.translate("• The <b>red</b> dog sees %[1]s") == "• Le chien <b>rouge</b> voit %[1]s"
    translator.learn("The zebra", "Le zèbre")
    assert Translator(tmp_path).translate("The zebra") == "Le zèbre"


def test_the_size_of_an_attention_models_lists_can_be_changed(tmp_path, caplog):
    translator = Translator(unpacked(2, tmp_path / "2")[0], settings={"attention_size": 3})
    assert translator.engine.list_size(1) == 3
    assert not caplog.text
    Translator(unpacked(1, tmp_path / "1")[0], settings={"attention_size": 3})
    assert "'attention_size' does not apply" in caplog.text
