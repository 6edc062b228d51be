import json
import shutil

import pytest
import torch

from phraseloom.errors import UserError
from phraseloom.pretrained import folder
from phraseloom.pretrained.folder import fetch, read_pretrained
from phraseloom.pretrained.model import HuggingFaceModel
from phraseloom.pretrained.settings import PretrainedSettings


@pytest.fixture
def fetched(tiny_models, tmp_path):
    def copy(model, target="fr", **settings):
        chosen = PretrainedSettings(str(tiny_models.get(model, model)), **settings)
        fetch("en", target, tmp_path / "copy", chosen)
        return tmp_path / "copy"

    return copy


@pytest.mark.parametrize(
    ("family", "target", "settings", "direction"),
    [
        ("t5", "fr_CA", {}, ("to French: ", "", "")),
        ("t5", "pl", {"prefix": "to Polish: "}, ("to Polish: ", "", "")),
        ("nllb", "fr", {}, ("", "eng_Latn", "fra_Latn")),
        ("nllb", "zh_TW", {}, ("", "eng_Latn", "zho_Hant")),
        ("nllb", "oc", {"target_code": "fra_Latn"}, ("", "eng_Latn", "fra_Latn")),
        ("marian", "fr", {}, ("", "", "")),
        ("marian", "oc", {"target_code": "fr"}, ("", "", "")),
        ("marian-many", "es", {}, (">>spa<< ", "", "")),
    ],
)
def test_each_family_is_told_the_languages_in_its_own_way(fetched, family, target, settings, direction):
    assert read_pretrained(fetched(family, target, **settings)).direction == direction


@pytest.mark.parametrize("family", ["t5", "nllb", "marian", "marian-many"])
def test_a_language_that_the_model_lacks_is_refused(fetched, family, tmp_path):
    with pytest.raises(UserError, match=r"does not know .*pl.* It knows .*fr"):
        fetched(family, "pl")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("family", ["t5", "nllb", "marian"])
def test_scores_are_the_librarys_own_loss_whatever_the_batch(fetched, family):
    model = HuggingFaceModel(fetched(family))
    pairs = [("a dog", "un chien"), ("the black cat sees", "le chat"), ("a dog", "un"), ("a", "")]
    for (source, target), score in zip(pairs, model.score(*zip(*pairs, strict=True)), strict=True):
        alone = model.tokenizer(
            model.record.direction.prefix + source, text_target=target, return_tensors="pt"
        )
        assert score == pytest.approx(-model.network(**alone).loss.item() * alone.labels.numel(), abs=1e-3)


@pytest.mark.parametrize("family", ["t5", "nllb", "marian"])
@pytest.mark.parametrize("size", [1, 3])
def test_a_model_that_has_learnt_two_sentences_gives_them_back(fetched, family, size):
    model = HuggingFaceModel(fetched(family, translations=size))
    sources, targets = ["dddddd", "a"], ["chien", "un"]
    texts = [model.record.direction.prefix + source for source in sources]
    batch = model.tokenizer(texts, text_target=targets, padding=True, return_tensors="pt")
    batch.labels[batch.labels == model.tokenizer.pad_token_id] = -100
    optimizer = torch.optim.Adam(model.network.parameters(), 0.02)
    for _ in range(500):
        optimizer.zero_grad()
        (loss := model.network(**batch).loss).backward()
        optimizer.step()
        if loss < 0.05:
            break
    found = model.translate([*sources, "", "far too long " * 50])
    assert [some[:1] for some in found] == [["chien"], ["un"], [], []]


def test_only_data_is_copied_and_only_safetensors_are_read(fetched, tiny_models, tmp_path):
    own = shutil.copytree(tiny_models["t5"], tmp_path / "own")
    (own / "modeling.py").touch()
    (own / "pytorch_model.bin").touch()
    assert {path.suffix for path in fetched(own).iterdir()} == {".json", ".safetensors"}
    (own / "model.safetensors").unlink()
    with pytest.raises(UserError, match="has no safetensors weights"):
        fetched(own)


def test_weights_in_several_files_must_all_be_there(fetched, tiny_models, tmp_path):
    own = shutil.copytree(tiny_models["t5"], tmp_path / "own")
    (own / "model.safetensors").unlink()
    folder.load_network(tiny_models["t5"]).save_pretrained(own, max_shard_size="2KB")
    assert len(list(fetched(own).glob("*.safetensors"))) > 1
    next(own.glob("*.safetensors")).unlink()
    with pytest.raises(UserError, match="no safetensors file of its own"):
        fetched(own)


def test_a_model_that_needs_its_own_code_is_refused(fetched, tiny_models, tmp_path):
    own = shutil.copytree(tiny_models["t5"], tmp_path / "own")
    (own / "config.json").write_text(json.dumps({"model_type": "own", "auto_map": {"AutoConfig": "own.Own"}}))
    with pytest.raises(UserError, match="needs no code of its own"):
        fetched(own)


def test_a_name_is_recorded_with_its_commit(fetched, tiny_models, tmp_path, monkeypatch):
    snapshot = shutil.copytree(tiny_models["t5"], tmp_path / "snapshots" / "0123abc")
    monkeypatch.setattr("huggingface_hub.snapshot_download", lambda name, **_: {"some/model": snapshot}[name])
    assert read_pretrained(fetched("some/model"))[:2] == ("some/model", "0123abc")
    with pytest.raises(UserError, match="no/model: is no folder, and cannot be downloaded"):
        fetched("no/model")


def test_without_transformers_the_message_names_the_extra(tmp_path, monkeypatch):
    monkeypatch.setattr(folder, "find_spec", lambda _: None)
    with pytest.raises(UserError, match=r"pip install '\.\[pretrained\]'"):
        fetch("en", "fr", tmp_path / "copy", PretrainedSettings("some/model"))
