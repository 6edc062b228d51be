"""A model's folder: JSON and safetensors, so that loading one runs no code."""

import dataclasses
from collections.abc import Mapping
from pathlib import Path

import safetensors
import safetensors.torch
import torch
from torch import Tensor, nn

from phraseloom.files import PathLike, damaged, write_record
from phraseloom.neural.data.vocabulary import load_vocabularies, save_vocabularies
from phraseloom.neural.network import Network
from phraseloom.neural.records import MODEL, MODEL_FORMAT, read_model
from phraseloom.neural.registry import Scorer, find_scorer
from phraseloom.settings import build

WEIGHTS, TEXT = "weights.safetensors", "text.json"


def _stored(network: nn.Module) -> dict[str, Tensor]:
    """The parameters, tied ones once, and the persistent buffers."""
    persistent = network.state_dict().keys()
    buffers = {name: buffer for name, buffer in network.named_buffers() if name in persistent}
    return {**dict(network.named_parameters()), **buffers}


def weights_of(network: nn.Module) -> dict[str, Tensor]:
    """A copy of the weights on the CPU."""
    return {name: weight.detach().to("cpu", copy=True) for name, weight in _stored(network).items()}


def set_weights(network: nn.Module, weights: Mapping[str, Tensor]) -> None:
    for name, weight in _stored(network).items():
        if name in weights:  # a model may predate the storing of buffers
            weight.data.copy_(weights[name])


def save_model(folder: Path, kind: str, network: Network) -> None:
    folder.mkdir()
    settings = dataclasses.asdict(network.settings)
    write_record(folder / MODEL, *MODEL_FORMAT, {"kind": kind, "settings": settings})
    save_vocabularies(folder, network.vocabularies)
    # Written by Python, so that a full disk is an OSError like any other.
    (folder / WEIGHTS).write_bytes(safetensors.torch.save(weights_of(network)))


def load_model(folder: PathLike) -> tuple[Scorer, Network]:
    """The network in `folder`, on the CPU and in evaluation mode, whichever device trained it."""
    folder = Path(folder)
    kind, settings = read_model(folder)
    scorer = find_scorer(kind, folder / MODEL)
    built = build(scorer.settings, {**scorer.settings.formerly, **settings})
    with torch.random.fork_rng(devices=[]):  # layers draw weights as they are made
        network = scorer.network_class()(built, load_vocabularies(folder))
    try:
        weights = safetensors.torch.load((folder / WEIGHTS).read_bytes())
    except (safetensors.SafetensorError, FileNotFoundError):
        raise damaged(folder / WEIGHTS) from None
    shapes = {name: weight.shape for name, weight in _stored(network).items()}
    missing = dict(network.named_parameters()).keys() - weights.keys()
    if missing or any(weight.shape != shapes.get(name) for name, weight in weights.items()):
        raise damaged(folder / WEIGHTS)
    set_weights(network, weights)
    return scorer, network.eval().requires_grad_(False)
