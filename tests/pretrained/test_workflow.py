import json
import shutil

import pytest
import yaml

from phraseloom import Translator, pack
from phraseloom.errors import UserError
from phraseloom.planning.plan.plan import Plan

DEMO = {"corpus": {"train": "builtin:demo"}}


def test_best_uses_a_model_only_if_one_is_given(tiny_models):
    assert not Plan(DEMO | {"systems": ["best"]}).pretrained.used
    plan = Plan(DEMO | {"systems": ["baseline", "best"], "pretrained": {"model": "some/model"}})
    assert [system.decoder.pretrained for system in plan.systems.values()] == [False, True]
    assert "pretrained" in plan.systems["best"].rerankers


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


def test_a_run_gives_a_system_that_can_be_packed(tiny_models, toy_pairs, phraseloom, tmp_path):
    model, results = shutil.copytree(tiny_models["t5"], tmp_path / "model"), tmp_path / "results"
    rows = (json.dumps({"en": en, "fr": fr}) + "\n" for en, fr in toy_pairs(150))
    (tmp_path / "corpus.jsonl").write_text("".join(rows))
    config = {
        "preset": "tiny",
        "corpus": {"train": "corpus.jsonl"},
        "pretrained": {"model": "model", "translations": 2},
        "systems": ["pretrained"],
        "tune": {"runs": 1},
    }
    (tmp_path / "config.yaml").write_text(yaml.safe_dump(config))
    phraseloom("run", "config.yaml", "--until", "system", cwd=tmp_path)
    system = results / "systems/pretrained"
    record = json.loads((system / "system.json").read_text())
    assert "PretrainedWords0" in record["weights"] and "pretrained" in record["rerank_weights"]

    pack(system, tmp_path / "packed")
    sources = json.loads((results / "corpus/sets/test.json").read_text())["source"]
    scored = (system / "test.txt").read_text().splitlines()
    (results / "models/pretrained/config.json").write_text("{}")
    with pytest.raises(UserError, match="was tuned with another"):
        Translator(system)
    shutil.rmtree(results)
    shutil.rmtree(model)
    packed = Translator(tmp_path / "packed", as_scored=True)
    assert packed.translate(sources) == scored
    assert len(list((tmp_path / "packed").rglob("*.safetensors"))) == 1
