"""What earlier releases stored still opens, and gives what it gave.

Each archive is a packed system of the tests' toy grammar, with that release's answers in `expected.json`.
"""

import json
import tarfile
from pathlib import Path

import pytest

from phraseloom import PhraseModel, Translator, lookup, pack


@pytest.mark.parametrize(
    "archive", sorted(Path(__file__).parent.glob("*.tar.xz")), ids=lambda path: path.name
)
def test_a_stored_system_gives_its_answers(archive, tmp_path):
    with tarfile.open(archive) as stored:
        stored.extractall(tmp_path / "old", filter="data")
    expected = json.loads((tmp_path / "old/expected.json").read_bytes())
    pack(tmp_path / "old", tmp_path / "new")
    for system in tmp_path / "old", tmp_path / "new":
        found = Translator(system).nbest(expected["translations"], 3)
        for ours, theirs in zip(found, expected["translations"].values(), strict=True):
            assert [[one.text, pytest.approx(one.score, abs=1e-3)] for one in ours] == theirs
        assert PhraseModel(system / "models/rnn").score(expected["pairs"]) == pytest.approx(
            expected["scores"], abs=1e-3
        )
        assert lookup(system, "horse")[0].translation == "cheval"


def test_a_stored_system_keeps_markup_whole_and_learns(tmp_path):
    with tarfile.open(Path(__file__).with_name("version-2.tar.xz")) as stored:
        stored.extractall(tmp_path, filter="data")
    translator = Translator(tmp_path)
    assert translator.translate("• The <b>red</b> dog sees %[1]s") == "• Le chien <b>rouge</b> voit %[1]s"
    translator.learn("The zebra", "Le zèbre")
    assert Translator(tmp_path).translate("The zebra") == "Le zèbre"


def test_the_size_of_an_attention_models_lists_can_be_changed(tmp_path, caplog):
    for version in 1, 2:
        with tarfile.open(Path(__file__).with_name(f"version-{version}.tar.xz")) as stored:
            stored.extractall(tmp_path / str(version), filter="data")
    assert Translator(tmp_path / "2", settings={"attention_size": 3}).system.decoder.settings.rerank_size == 3
    assert not caplog.text
    Translator(tmp_path / "1", settings={"attention_size": 3})
    assert "'attention_size' does not apply" in caplog.text
