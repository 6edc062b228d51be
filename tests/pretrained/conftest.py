"""Tiny models with random weights, in each family's own format, so that no test downloads anything."""

import json

import pytest

SIZES = {
    "d_model": 8,
    **{f"{side}_layers": 1 for side in ("encoder", "decoder")},
    **{f"{side}_attention_heads": 2 for side in ("encoder", "decoder")},
    **{f"{side}_ffn_dim": 8 for side in ("encoder", "decoder")},
}
LETTERS = "▁abcdefghijklmnopqrstuvwxyzçABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789.:"


def _t5(transformers, folder):
    pieces = [(piece, -1.0) for piece in ("<pad>", "</s>", "<unk>", *LETTERS)]
    tokenizer = transformers.T5Tokenizer(vocab=pieces, extra_ids=0)
    config = transformers.T5Config(
        vocab_size=len(tokenizer), d_model=8, d_kv=4, d_ff=8, num_layers=1, num_heads=2
    )
    config.decoder_start_token_id = 0
    config.task_specific_params = {"translation_en_to_fr": {"prefix": "to French: "}}
    return tokenizer, config


def _nllb(transformers, folder):
    vocabulary = {piece: at for at, piece in enumerate(("<s>", "<pad>", "</s>", "<unk>", *LETTERS))}
    codes = ["eng_Latn", "fra_Latn", "zho_Hans", "zho_Hant"]
    tokenizer = transformers.NllbTokenizer(vocab=vocabulary, merges=[], extra_special_tokens=codes)
    return tokenizer, transformers.M2M100Config(vocab_size=len(tokenizer), **SIZES)


def _marian(transformers, folder, codes=()):
    sentencepiece = pytest.importorskip("sentencepiece")
    with (pieces := folder / "pieces").open("wb") as stream:
        sentencepiece.SentencePieceTrainer.train(
            sentence_iterator=iter([LETTERS[1:]]), model_writer=stream, model_type="char", minloglevel=2
        )
    vocabulary = {piece: at for at, piece in enumerate(("</s>", "<unk>", "<pad>", *codes, *LETTERS))}
    (folder / "vocabulary").write_text(json.dumps(vocabulary))
    files = map(str, (pieces, pieces, folder / "vocabulary"))
    tokenizer = transformers.MarianTokenizer(*files, source_lang="en", target_lang="fr")
    marks = {"pad_token_id": 2, "decoder_start_token_id": 2, "eos_token_id": 0}
    return tokenizer, transformers.MarianConfig(vocab_size=len(vocabulary), **marks, **SIZES)


FAMILIES = {
    "t5": _t5,
    "nllb": _nllb,
    "marian": _marian,
    "marian-many": lambda *arguments: _marian(*arguments, codes=[">>fra<<", ">>spa<<"]),
}


@pytest.fixture(scope="session")
def tiny_models(tmp_path_factory):
    """A folder for each family."""
    transformers, folders = pytest.importorskip("transformers"), {}
    transformers.set_seed(1)
    for family, make in FAMILIES.items():
        folder = folders[family] = tmp_path_factory.mktemp(family)
        tokenizer, config = make(transformers, folder)
        tokenizer.save_pretrained(folder)
        transformers.AutoModelForSeq2SeqLM.from_config(config).save_pretrained(folder)
    return folders
