"""Each family through fine-tuning, conversion and translation, checked against transformers."""

import random
from itertools import product

import pytest
import torch

from phraseloom.corpus.folder import CorpusFolder
from phraseloom.pretrained.convert import convert
from phraseloom.pretrained.fine_tune import fine_tune
from phraseloom.pretrained.model import ConvertedModel, load_model
from phraseloom.pretrained.network import PretrainedNetwork, save_weights
from phraseloom.pretrained.plain import Request
from phraseloom.pretrained.settings import PretrainedSettings
from phraseloom.text.markup.style import Style
from phraseloom.text.pipeline import TextPipeline

FAMILIES = ["t5", "flan-t5", "marian", "marian-many", "m2m100", "nllb", "mbart", "mbart-25"]


@pytest.mark.parametrize("family", FAMILIES)
def test_subwords_and_scores_are_those_of_transformers(fetched, family, monkeypatch):
    monkeypatch.setattr("phraseloom.pretrained.convert.QUANTIZATION", "float32")
    network, model = PretrainedNetwork(folder := fetched(family)), load_model(folder)
    tokenizer, opening = network.tokenizer, len(network.spelling.opening)
    pairs = [("a dog", "un chien"), ("the black cat sees 12.", "le chat"), ("a dog", "un"), ("a", "ça")]
    scores = model.score([Request(source) for source, _ in pairs], [target for _, target in pairs])
    for (source, target), score in zip(pairs, scores, strict=True):
        alone = tokenizer(network.record.direction.prefix + source, text_target=target, return_tensors="pt")
        assert model.subwords.source(source) == tokenizer.convert_ids_to_tokens(alone.input_ids[0])
        logits = network.module(**alone).logits[
            0, :, : -1 if "marian" in family else None
        ]  # less its padding
        chances = logits.log_softmax(-1).gather(1, alone.labels.T)
        written = chances[opening : -1 if family == "mbart-25" else None]
        assert score == pytest.approx(written.sum().item(), abs=1e-3)


@pytest.mark.parametrize("family", FAMILIES)
def test_a_model_learns_a_corpus_with_characters_that_it_lacked(fetched, family, tmp_path):
    """`Ä` is unknown to it, and its tokeniser would write `…` as three stops."""
    (corpus := CorpusFolder(tmp_path / "corpus")).path.mkdir()
    TextPipeline("en", "fr", style=Style()).save(corpus.pipeline)
    pairs = [
        (f"{en} {n}", fr) for (en, fr), n in product([("dog", "Ä chien"), ("cat", "Chat ￭…")], range(20))
    ]
    for path, lines in zip((corpus.source, corpus.target), zip(*pairs, strict=True), strict=True):
        path.write_text("".join(f"{line}\n" for line in lines))
    settings = PretrainedSettings(epochs=60, learning_rate=0.1, dropout=0)
    fine_tune(fetched(family), corpus.path, tmp_path / "tuned", settings, tmp_path / "checkpoint", threads=1)
    convert(tmp_path / "tuned", tmp_path / "converted", 2)
    model = ConvertedModel(tmp_path / "converted")
    assert model.record.characters == "Ä…"
    requests = [Request(text) for text in ("Dog 3", "Cat 14", "", "dog " * 300, "Dog Ж")]
    found = model.translate(requests)
    assert [list(some)[:1] for some in found] == [["Ä chien"], ["Chat…"], [], [], []]
    again = model.score(requests[:2], ["Ä chien", "Chat…"])
    assert [found[0]["Ä chien"], found[1]["Chat…"]] == pytest.approx(again, rel=0.02, abs=0.02)


@pytest.mark.parametrize("family", FAMILIES)
def test_new_characters_leave_the_other_tokens_as_they_were(fetched, family):
    network, tokens = PretrainedNetwork(fetched(family)), torch.tensor([[5, 6, 7]])
    before = network.module(input_ids=tokens, decoder_input_ids=tokens).logits
    network.add_characters("ÄÖ")
    assert (
        network.module(input_ids=tokens, decoder_input_ids=tokens)
        .logits[..., :-2]
        .allclose(before, atol=1e-4)
    )


@pytest.mark.parametrize("family", ["marian", "mbart"])
def test_a_translation_that_never_ends_is_not_given_an_end(fetched, family):
    """These families' settings tell transformers to force one."""
    network = PretrainedNetwork(folder := fetched(family))
    network.module.final_logits_bias[0, network.vocabulary.index("a")] = 100
    network.module.final_logits_bias[0, network.vocabulary.index("</s>")] = -100
    save_weights(network.module, folder)
    assert load_model(folder).translate([Request("a dog")]) == [{}]


@pytest.mark.parametrize("family", ["t5", "marian", "nllb"])
def test_any_text_comes_back_from_its_subwords(fetched, family):
    network, rng = PretrainedNetwork(fetched(family)), random.Random(1)
    bits = [
        "dog",
        "chat",
        "a",
        " ",
        " ",
        "Ä",
        "…",
        "，",
        "\u00a0",
        "\ue000",
        "犬",
        "]",
        "</s>",
        "fra_Latn",
        "7",
    ]
    texts = [" ".join(filter(None, "".join(rng.choices(bits, k=9)).split(" "))) for _ in range(300)]
    network.add_characters("".join(network.subwords().lacking(set("".join(bits)) - {" "}, "target")))
    subwords = network.subwords()
    assert [subwords.text(subwords.target(text)) for text in texts] == texts
