import json
import shutil
import subprocess
import sys
import tarfile
from pathlib import Path

import pytest
import yaml

from phraseloom import Translator, pack
from phraseloom.errors import UserError
from phraseloom.planning.plan.plan import Plan
from phraseloom.pretrained.folder import read_pretrained

DEMO = {"corpus": {"train": "builtin:demo"}}
WITHOUT_TORCH = """
import json, sys
sys.modules.update(torch=None, transformers=None)
from phraseloom import Translator
print(json.dumps(Translator(sys.argv[1], as_scored=True).translate(sys.argv[2:])))
"""


def test_best_uses_a_model_only_if_one_is_given(tiny_models):
    assert not Plan(DEMO | {"systems": ["best"]}).pretrained.used
    plan = Plan(DEMO | {"systems": ["baseline", "best"], "pretrained": {"model": "some/model"}})
    assert [system.decoder.pretrained for system in plan.systems.values()] == [False, True]
    assert "pretrained" in plan.systems["best"].rerankers


def test_fine_tuning_is_on_unless_it_is_turned_off():
    keys = DEMO | {"systems": ["pretrained"]}
    assert Plan(keys | {"pretrained": {"model": "m"}}).pretrained.fine_tunes
    plan = Plan(keys | {"pretrained": {"model": "m", "fine_tune": False, "epochs": 2}})
    assert plan.pretrained.final == plan.pretrained.original and "learning" not in plan.figures
    assert "'pretrained.epochs' does not apply" in plan.warnings[0]


def test_a_model_that_no_system_uses_gets_a_warning():
    assert "'pretrained.model' does not apply" in Plan(DEMO | {"pretrained": {"model": "m"}}).warnings[0]


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"pretrained": None}, "'pretrained.model' is missing"),
        ({"corpus": {"train": "builtin:demo", "tokenized": True}}, "reads plain text"),
        ({"pretrained": {"model": "results/models/pretrained"}}, "would be lost"),
    ],
)
def test_mistakes_stop_the_run_before_it_starts(keys, message):
    with pytest.raises(UserError, match=message):
        Plan(DEMO | {"systems": ["pretrained"], "pretrained": {"model": "m"}} | keys)


def test_a_system_with_a_model_of_format_1_opens_and_is_left_as_it_is(tmp_path):
    """The archive is a packed system of the release before fine-tuning, with that release's answers."""
    with tarfile.open(Path(__file__).parents[1] / "released/version-3-pretrained.tar.xz") as stored:
        stored.extractall(old := tmp_path / "old", filter="data")
    expected, files = json.loads((old / "expected.json").read_bytes()), sorted(old.rglob("*"))
    pack(old, tmp_path / "new")
    for system in old, tmp_path / "new":
        found = [best for best, *_ in Translator(system).nbest(expected)]
        assert [[one.text, pytest.approx(one.features[-1], rel=0.05)] for one in found] == list(
            expected.values()
        )
    assert sorted(old.rglob("*")) == files


def test_a_run_gives_a_system_that_can_be_packed(tiny_models, toy_pairs, phraseloom, tmp_path):
    model, results = shutil.copytree(tiny_models["t5"], tmp_path / "model"), tmp_path / "results"
    rows = (json.dumps({"en": en, "fr": fr}) + "\n" for en, fr in toy_pairs(150))
    (tmp_path / "corpus.jsonl").write_text("".join(rows))
    config = {
        "preset": "tiny",
        "corpus": {"train": "corpus.jsonl"},
        "pretrained": {"model": "model", "learning_rate": 0.05},
        "systems": ["pretrained"],
        "tune": {"runs": 1},
    }
    (tmp_path / "config.yaml").write_text(yaml.safe_dump(config))
    phraseloom("run", "config.yaml", cwd=tmp_path)
    assert read_pretrained(results / "models/pretrained").fine_tuned
    assert "<th>pretrained</th>" in (results / "report.html").read_text()
    assert (results / "figures/learning.svg").is_file()
    system = results / "systems/pretrained"
    record = json.loads((system / "system.json").read_text())
    assert "PretrainedWords0" in record["weights"] and {"pretrained", "Drafted0"} <= set(
        record["rerank_weights"]
    )

    pack(system, tmp_path / "packed")
    sources = json.loads((results / "corpus/sets/test.json").read_text())["source"]
    scored = (system / "test.txt").read_text().splitlines()
    (results / "models/pretrained/config.json").write_text("{}")
    with pytest.raises(UserError, match="was tuned with another"):
        Translator(system)
    shutil.rmtree(results)
    shutil.rmtree(model)
    command = [sys.executable, "-c", WITHOUT_TORCH, tmp_path / "packed", *sources]
    assert json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout) == scored
    assert [path.name for path in (tmp_path / "packed/pretrained").glob("model.*")] == ["model.bin"]
