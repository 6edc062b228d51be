from pathlib import Path

import pytest

from phraseloom.errors import UserError
from phraseloom.home import HOME
from phraseloom.planning.config.read import located, read_config
from phraseloom.planning.config.resolve import resolve
from phraseloom.planning.plan.plan import Plan
from phraseloom.planning.schema import PRESET_NAMES, SECTIONS, generated_files
from phraseloom.settings import ConfigError, build

DEMO = {"corpus": {"train": "builtin:demo"}}


def test_the_generated_files_are_current():
    for path, content in generated_files().items():
        assert (HOME / path).read_text(encoding="utf-8") == content, (
            "run python -m phraseloom.planning.schema"
        )


@pytest.mark.parametrize("preset", PRESET_NAMES)
def test_every_preset_is_valid_and_yields_to_the_user(preset):
    config = resolve({"preset": preset, "rnn": {"hidden": 7, "learning_rate": "1e-3"}, "tune": None})
    settings = {name: build(kind, config[name]) for name, kind in SECTIONS.items()}
    assert (settings["rnn"].hidden, settings["rnn"].learning_rate) == (7, 0.001)


def test_the_paper_preset_has_the_papers_values():
    config = resolve({"preset": "paper"})
    rnn = {"hidden": 1000, "embedding": 100, "maxout": 500, "shortlist": 15000, "batch": 64, "clip_norm": 1}
    rnn |= {"optimiser": "adadelta", "initialisation": "paper", "unit": "gated", "sampling": "unique"}
    cslm = {"order": 7, "embedding": 512, "first_layer": 1536, "second_layer": 1024, "patience": 10}
    assert rnn.items() <= config["rnn"].items() and cslm.items() <= config["cslm"].items()
    assert config["tune"]["optimizer"] == "mert"


@pytest.mark.parametrize("path", sorted(HOME.glob("benchmarks/configs/*.yaml")), ids=lambda path: path.stem)
def test_the_experiments_configurations_are_valid(path):
    assert Plan(read_config(path) | DEMO).targets


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"sytems": []}, "unknown key 'sytems'. Did you mean 'systems'"),
        ({"seed": "one"}, "'seed' cannot be 'one'. Make it a whole number"),
        ({"target": False}, "Put it in quotes"),
        ({"preset": "gpus"}, "Did you mean 'gpu'"),
        ({"corpus": {"train": ["a", 5]}}, "'corpus.train' cannot hold 5. Put it in quotes"),
        ({"corpus": {"test": {"news": []}}}, "'corpus.test.news' cannot be \\[\\]. Fill it"),
        ({"corpus": {"test": {2024: 5}}}, "'corpus.test' cannot hold 5"),
        ({"output": "a\0"}, "Remove the null character"),
        ({"systems": {"my own": []}}, "'systems' cannot hold 'my own'. Use only letters"),
        ({"systems": [{"mine\n": []}]}, "Use only letters"),
        ({"scorers": {1: {"type": "rnn"}}}, "'scorers' cannot hold 1. Put it in quotes"),
        ({"scorers": {"big": {}}}, "'scorers.big' cannot be {}. Add the key 'type'"),
        ({"scorers": {"big": {"type": "rn"}}}, "Did you mean 'rnn'"),
        ({"lm": {3: 1}}, "unknown key 'lm.3'"),
        ({"corpus": {"train": "nowhere"}}, "'corpus.train': nowhere"),
        ({"corpus": {}}, "'corpus.train' is missing"),
        ({"given": {"links": "nowhere"}}, "'given.links': there is no file"),
        ({"systems": ["rnn_cslm"]}, "unknown system 'rnn_cslm'"),
        ({"systems": {"mine": ["wp"]}}, "'systems.mine' counts the words"),
        ({"systems": {"mine": ["attention_reverse", "own_translations"]}}, "no network that makes them"),
        ({"systems": {"mine": ["zou", "extended"]}}, "generates nothing"),
        ({"systems": {"mine": ["pruned"]}}, "must have one phrase scorer"),
        ({"systems": ["attention"], "attention": {"heads": 5}}, "do not divide"),
        ({"scorers": {"count": {"type": "rnn"}}}, "'count' is taken"),
        ({"scorers": {"big": {"type": "rnn", "hiden": 9}}}, "unknown key 'scorers.big.hiden'"),
    ],
)
def test_a_mistake_is_named(keys, message):
    with pytest.raises(UserError, match=message):
        Plan(DEMO | keys)


def test_a_mistake_is_located(tmp_path, write_lines):
    path = write_lines(tmp_path / "config.yaml", ["seed: 1", "lm:", "  prune: 0", "  order: many"])
    with pytest.raises(ConfigError) as caught:
        resolve(read_config(path))
    assert "line 4: 'lm.order' cannot be 'many'" in str(located(caught.value, path))


def test_systems_share_their_decoders():
    plan = Plan(DEMO | {"systems": ["rnn", "cslm", "cslm_rnn_wp", "baseline"]})
    assert list(plan.decoders) == ["baseline", "rnn"]
    assert plan.system_inputs("cslm_rnn_wp")["runs"] == plan.system_inputs("rnn")["runs"]
    assert [Path(folder).name for folder in plan.system_folders] == ["baseline", "rnn", "cslm", "cslm_rnn_wp"]


def test_with_a_background_endings_take_the_place_of_the_reverse_model():
    corpus = DEMO["corpus"] | {"background": "builtin:apps"}
    plan = Plan(DEMO | {"corpus": corpus, "systems": ["best"]})
    assert list(plan.systems["best"].rerankers) == ["endings", "cslm", "attention"]


def test_a_users_scorer_keeps_a_name_that_we_use_too():
    plan = Plan(
        DEMO | {"scorers": {name: {"type": "rnn"} for name in ("best", "zou")}, "systems": ["best", "zou"]}
    )
    assert [plan.networks[name].type for name in plan.used_networks] == ["rnn", "rnn"]


def test_a_file_that_is_not_yaml_is_located(tmp_path, write_lines):
    with pytest.raises(UserError, match="line 2: this is not valid YAML"):
        read_config(write_lines(tmp_path / "config.yaml", ["corpus:", "\ttrain: x"]))


@pytest.mark.parametrize(("name", "message"), [("corpus/a.tsv", "would be lost"), ("{a}.tsv", "braces")])
def test_an_input_that_snakemake_would_mistreat_is_refused(tmp_path, write_lines, name, message):
    (tmp_path / "corpus").mkdir()
    with pytest.raises(UserError, match=message):
        Plan({"corpus": {"train": str(write_lines(tmp_path / name, ["a\tb"]))}, "output": str(tmp_path)})
