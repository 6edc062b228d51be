"""Converting a model for CTranslate2, with weights of 8 bits."""

import json
import shutil
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import torch
from ctranslate2.converters import TransformersConverter

from phraseloom.files import PathLike, atomic
from phraseloom.neural.records import CURVE
from phraseloom.pretrained.folder import KIND
from phraseloom.pretrained.network import PretrainedNetwork, loading

QUANTIZATION = "int8"


class _Converter(TransformersConverter):
    """Converts a network as it is loaded, with our vocabulary: its tokeniser lacks the added characters."""

    def __init__(self, folder: Path, network: PretrainedNetwork) -> None:
        super().__init__(str(folder))
        self.network = network

    def load_model(self, *_: Any, **__: Any) -> Any:
        return self.network.module

    def load_tokenizer(self, *_: Any, **__: Any) -> Any:
        vocabulary, spelling = self.network.vocabulary, self.network.spelling
        return SimpleNamespace(
            get_vocab=lambda: {token: number for number, token in enumerate(vocabulary)},
            convert_ids_to_tokens=lambda _: spelling.start,
            special_tokens_map={},
            unk_token=spelling.unknown,
            **dict.fromkeys(["bos_token", "pad_token", "eos_token"], spelling.end),
        )


def _put_padding_last(network: PretrainedNetwork) -> None:
    """The converter takes a Marian model's last embedding for the padding's, and drops it."""
    at, module = network.vocabulary.index(network.tokenizer.pad_token), network.module
    network.vocabulary.append(network.vocabulary.pop(at))
    order = torch.tensor([*range(at), *range(at + 1, len(network.vocabulary)), at])
    for rows in network.tables:
        rows.data = rows.data[order]
    module.final_logits_bias = module.final_logits_bias[:, order]


def convert(model: Path, output: PathLike, translations: int) -> None:
    """From a folder of `fetch` or `fine_tune`, write one that makes so many `translations` of a sentence."""
    network = PretrainedNetwork(model)
    config = network.module.config
    if config.model_type == "marian":
        _put_padding_last(network)
    config.normalize_before = config.model_type != "bart"  # transformers no longer has this setting
    with atomic(output, KIND, [model]) as folder:
        with loading(network.record.model):
            _Converter(model, network).convert(str(folder), quantization=QUANTIZATION)
        if config.model_type != "marian":
            settings = json.loads((path := folder / "config.json").read_bytes())
            path.write_text(json.dumps(settings | {"decoder_start_token": network.spelling.start}))
        for name, content in network.files.items():
            (folder / name).write_bytes(content)
        if (model / CURVE).is_file():
            shutil.copyfile(model / CURVE, folder / CURVE)
        network.record._replace(spelling=network.spelling, translations=translations).save(folder)
