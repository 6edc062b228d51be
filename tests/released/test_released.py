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
