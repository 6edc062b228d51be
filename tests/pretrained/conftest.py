"""Tiny models with random weights, in each family's own files, so that no test downloads anything."""

import json
import random

import pytest
import torch

from phraseloom.pretrained.fetch import fetch
from phraseloom.pretrained.settings import PretrainedSettings

SIZES = {
    "d_model": 32,
    **{f"{side}_layers": 1 for side in ("encoder", "decoder")},
    **{f"{side}_attention_heads": 2 for side in ("encoder", "decoder")},
    **{f"{side}_ffn_dim": 64 for side in ("encoder", "decoder")},
    **{"scale_embedding": True, "init_std": 0.2},
}
LETTERS = "abcdefghijklmnopqrstuvwxyzçABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789.,:"


def _sentencepiece(path, kind="unigram", **marks):
    """Write a model with SentencePiece's usual normalisation, and return its pieces."""
    sentencepiece, rng = pytest.importorskip("sentencepiece"), random.Random(1)
    lines = [" ".join(rng.sample([*LETTERS, *["dog", "cat", "chien", "chat"] * 9], 8)) for _ in range(200)]
    with path.open("wb") as stream:
        sentencepiece.SentencePieceTrainer.train(
            sentence_iterator=iter(lines),
            model_writer=stream,
            model_type=kind,
            vocab_size=90,
            hard_vocab_limit=False,
            character_coverage=1,
            minloglevel=2,
            **marks,
        )
    model = sentencepiece.SentencePieceProcessor(str(path))
    return [model.id_to_piece(number) for number in range(3, len(model))]


def _write(folder, name, content):
    (folder / name).write_text(json.dumps(content))


def _numbered(tokens):
    return {token: number for number, token in enumerate(tokens)}


def _t5(transformers, folder):
    """With more embeddings than tokens, and no tokenizer.json."""
    pieces = _sentencepiece(folder / "spiece.model", pad_id=0, eos_id=1, unk_id=2, bos_id=-1)
    sizes = {"d_model": 32, "d_kv": 16, "d_ff": 64, "num_layers": 1, "num_heads": 2}
    config = transformers.T5Config(vocab_size=len(pieces) + 110, decoder_start_token_id=0, **sizes)
    config.task_specific_params = {"translation_en_to_fr": {"prefix": "to French: "}}
    return config


def _marian(transformers, folder, codes=()):
    """As OPUS-MT's: the padding comes last, and an end is forced at the longest length."""
    pieces = [*_sentencepiece(folder / "source.spm"), *_sentencepiece(folder / "target.spm", "bpe")]
    vocabulary = _numbered(dict.fromkeys(["</s>", "<unk>", *codes, *pieces, "<pad>"]))
    _write(folder, "vocab.json", vocabulary)
    _write(folder, "tokenizer_config.json", {"source_lang": "en", "target_lang": "fr"})
    marks = dict.fromkeys(["pad_token_id", "decoder_start_token_id"], len(vocabulary) - 1)
    marks |= {"eos_token_id": 0, "forced_eos_token_id": 0, "activation_function": "swish"}
    return transformers.MarianConfig(vocab_size=len(vocabulary), **marks, **SIZES)


def _m2m100(transformers, folder):
    """Its hundred languages and eight spare embeddings are in no file of the vocabulary."""
    pieces = _sentencepiece(folder / "sentencepiece.bpe.model", "bpe")
    _write(folder, "vocab.json", _numbered(["<s>", "<pad>", "</s>", "<unk>", *pieces]))
    return transformers.M2M100Config(vocab_size=len(pieces) + 112, **SIZES)


def _nllb(transformers, folder):
    _sentencepiece(folder / "sentencepiece.bpe.model", "bpe")
    codes = ["ace_Latn", "eng_Latn", "fra_Latn", "kor_Hang", "zho_Hans", "zho_Hant"]
    tokenizer = transformers.NllbTokenizer.from_pretrained(folder, extra_special_tokens=codes)
    tokenizer.save_pretrained(folder)
    return transformers.M2M100Config(vocab_size=len(tokenizer) + 2, tokenizer_class="NllbTokenizer", **SIZES)


def _mbart(transformers, folder, name="MBart50Tokenizer"):
    _sentencepiece(folder / "sentencepiece.bpe.model")
    tokenizer = getattr(transformers, name).from_pretrained(folder)
    start = tokenizer.convert_tokens_to_ids("</s>" if "50" in name else "fr_XX")
    marks = {"decoder_start_token_id": start, "forced_eos_token_id": 2, "tokenizer_class": name}
    return transformers.MBartConfig(vocab_size=len(tokenizer), **marks, **SIZES)


FAMILIES = {
    "t5": _t5,
    "flan-t5": _t5,
    "marian": _marian,
    "marian-many": lambda *arguments: _marian(*arguments, codes=[">>fra<<", ">>spa<<"]),
    "m2m100": _m2m100,
    "nllb": _nllb,
    "mbart": _mbart,
    "mbart-25": lambda *arguments: _mbart(*arguments, name="MBartTokenizer"),
}
PICKLED = "marian", "m2m100"


@pytest.fixture(scope="session")
def tiny_models(tmp_path_factory):
    """A folder for each family."""
    transformers, folders = pytest.importorskip("transformers"), {}
    transformers.set_seed(1)
    for family, make in FAMILIES.items():
        folder = folders[family] = tmp_path_factory.mktemp(family)
        network = transformers.AutoModelForSeq2SeqLM.from_config(make(transformers, folder))
        if family == "flan-t5":  # whose output layer is not its embeddings
            network.lm_head.weight = torch.nn.Parameter(torch.randn_like(network.lm_head.weight))
        network.save_pretrained(folder)
        if family in PICKLED:
            (folder / "model.safetensors").unlink()
            torch.save(network.state_dict(), folder / "pytorch_model.bin")
    return folders


@pytest.fixture
def fetched(tiny_models, tmp_path):
    def copy(model, target="fr", **settings):
        fetch(
            "en",
            target,
            tmp_path / "copy",
            PretrainedSettings(str(tiny_models.get(model, model)), **settings),
        )
        return tmp_path / "copy"

    return copy
