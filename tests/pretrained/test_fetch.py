import json
import shutil
from pathlib import Path

import pytest
import torch

from phraseloom.errors import UserError
from phraseloom.pretrained import folder
from phraseloom.pretrained.folder import read_pretrained
from phraseloom.pretrained.network import load_weights


@pytest.fixture
def own(tiny_models, tmp_path):
    return lambda family: shutil.copytree(tiny_models[family], tmp_path / "own")


@pytest.mark.parametrize(
    ("family", "target", "settings", "direction"),
    [
        ("t5", "fr_CA", {}, ("to French: ", "", "")),
        ("t5", "pl", {"prefix": "to Polish: "}, ("to Polish: ", "", "")),
        ("nllb", "zh_TW", {}, ("", "eng_Latn", "zho_Hant")),
        ("nllb", "ko_KR", {}, ("", "eng_Latn", "kor_Hang")),
        ("nllb", "br", {"target_code": "fra_Latn"}, ("", "eng_Latn", "fra_Latn")),
        ("m2m100", "zh_CN", {}, ("", "en", "zh")),
        ("m2m100", "zh_TW", {"target_code": "zh"}, ("", "en", "zh")),
        ("mbart", "de_AT", {}, ("", "en_XX", "de_DE")),
        ("marian", "fr", {}, ("", "", "")),
        ("marian", "oc", {"target_code": "fr"}, ("", "", "")),
        ("marian-many", "es", {}, (">>spa<< ", "", "")),
    ],
)
def test_each_family_is_told_the_languages_in_its_own_way(fetched, family, target, settings, direction):
    assert read_pretrained(fetched(family, target, **settings)).direction == direction


@pytest.mark.parametrize(
    ("family", "target", "known"),
    [
        *[(family, "pl", "fr") for family in ("t5", "marian", "marian-many")],
        ("nllb", "br", "ace"),
        ("m2m100", "zh_TW", "zh"),
        ("m2m100", "sr@latin", "sr"),
        ("mbart", "zh_Hant", "zh_CN"),
    ],
)
def test_a_language_or_script_that_the_model_lacks_is_refused(fetched, family, target, known, tmp_path):
    with pytest.raises(UserError, match=rf"does not know .*{target}.* It knows (en to |>>)?{known}"):
        fetched(family, target)
    assert not list(tmp_path.iterdir())


def test_pickled_weights_are_stored_as_safetensors_and_only_data_is_copied(fetched, own):
    (model := own("marian")).joinpath("modeling.py").touch()
    copy = fetched(model)
    assert {path.suffix for path in copy.iterdir()} == {".json", ".safetensors", ".spm"}
    stored, pickled = load_weights(copy).state_dict(), torch.load(model / "pytorch_model.bin")
    assert stored.keys() == pickled.keys() and all(stored[name].equal(pickled[name]) for name in stored)


def test_a_pickle_that_would_run_code_is_refused(fetched, own, tmp_path):
    class Toucher:
        def __reduce__(self):
            return Path.touch, (tmp_path / "touched",)

    torch.save({"weight": Toucher()}, (model := own("marian")) / "pytorch_model.bin")
    with pytest.raises(UserError, match="cannot be loaded"):
        fetched(model)
    assert not (tmp_path / "touched").exists()


@pytest.mark.parametrize(
    ("family", "name", "message"),
    [
        ("t5", "spiece.model", r"has no tokeniser\. Copy its spiece\.model"),
        ("mbart", "sentencepiece.bpe.model", "has no tokeniser"),
        ("marian", "target.spm", "its tokeniser"),
        ("t5", "model.safetensors", "has neither model.safetensors nor"),
    ],
)
def test_a_missing_file_is_named(fetched, own, family, name, message):
    (model := own(family)).joinpath(name).unlink()
    with pytest.raises(UserError, match=message):
        fetched(model)


def test_missing_weights_are_not_made_up(fetched, own):
    weights = torch.load(path := own("marian") / "pytorch_model.bin")
    torch.save({name: one for name, one in weights.items() if "fc1" not in name}, path)
    with pytest.raises(UserError, match=r"lacks the weights .*fc1"):
        fetched(path.parent)


def test_weights_in_several_files_must_all_be_there(fetched, tiny_models, own):
    (model := own("t5")).joinpath("model.safetensors").unlink()
    load_weights(tiny_models["t5"]).save_pretrained(model, max_shard_size="20KB")
    assert load_weights(fetched(model)).shared.weight.equal(load_weights(tiny_models["t5"]).shared.weight)
    next(model.glob("*.safetensors")).unlink()
    with pytest.raises(UserError, match="no file of its own"):
        fetched(model)


def test_a_model_that_needs_its_own_code_is_refused(fetched, own):
    config = {"model_type": "own", "auto_map": {"AutoConfig": "own.Own"}}
    (model := own("t5")).joinpath("config.json").write_text(json.dumps(config))
    with pytest.raises(UserError, match="needs no code of its own"):
        fetched(model)


@pytest.mark.parametrize("family", ["t5", "marian"])
def test_a_name_is_recorded_with_its_commit(fetched, tiny_models, tmp_path, monkeypatch, family):
    def download(name, allow_patterns, **_):
        (snapshot := tmp_path / "0123abc").mkdir(exist_ok=True)
        for pattern in allow_patterns:
            for path in {"some/model": tiny_models[family]}[name].glob(pattern):
                shutil.copy(path, snapshot)
        return snapshot

    monkeypatch.setattr("huggingface_hub.snapshot_download", download)
    assert read_pretrained(fetched("some/model"))[:2] == ("some/model", "0123abc")
    with pytest.raises(UserError, match=r"^no/model: is no folder, and cannot be downloaded"):
        fetched("no/model")


def test_without_the_libraries_the_message_names_the_extra(fetched, monkeypatch):
    monkeypatch.setattr(folder, "find_spec", lambda _: None)
    with pytest.raises(UserError, match=r"pip install '\.\[pretrained\]'"):
        fetched("some/model")
