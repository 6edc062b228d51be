"""A model's folder: JSON and safetensors, so that loading one runs no code."""

import dataclasses
from collections.abc import Mapping
from pathlib import Path

import safetensors
import safetensors.torch
import torch
from torch import Tensor, nn

from phraseloom.errors import UserError
from phraseloom.files import PathLike, damaged, read_record, write_record
from phraseloom.neural.network import Network
from phraseloom.neural.vocabulary import load_vocabularies, save_vocabularies
from phraseloom.scorers import Scorer, find_scorer
from phraseloom.settings import build

MODEL, WEIGHTS, CURVE, TEXT = "model.json", "weights.safetensors", "curve.json", "text.json"
_KIND, _VERSION = "model", 1


def weights_of(network: nn.Module) -> dict[str, Tensor]:
    """A copy of the parameters on the CPU; tied ones appear once."""
    return {name: parameter.detach().to("cpu", copy=True) for name, parameter in network.named_parameters()}


def set_weights(network: nn.Module, weights: Mapping[str, Tensor]) -> None:
    for name, parameter in network.named_parameters():
        parameter.data.copy_(weights[name])


def save_model(folder: Path, kind: str, network: Network) -> None:
    folder.mkdir()
    settings = dataclasses.asdict(network.settings)
    write_record(folder / MODEL, _KIND, _VERSION, {"kind": kind, "settings": settings})
    save_vocabularies(folder, network.vocabularies)
    # Written by Python, so that a full disk is an OSError like any other.
    (folder / WEIGHTS).write_bytes(safetensors.torch.save(weights_of(network)))


def check_replaceable(folder: Path) -> None:
    """Refuse to put a model in the place of anything but an earlier model or an empty folder."""
    if folder.is_file() or (folder.is_dir() and any(folder.iterdir()) and not (folder / MODEL).exists()):
        raise UserError("exists and is not a model, so it will not be replaced. Name a new folder.", folder)


def load_model(folder: PathLike) -> tuple[Scorer, Network]:
    """The network in `folder`, on the CPU and in evaluation mode, whichever device trained it."""
    folder = Path(folder)
    record = read_record(folder / MODEL, _KIND, _VERSION)
    if not isinstance(record.get("kind"), str) or not isinstance(record.get("settings"), dict):
        raise damaged(folder / MODEL)
    scorer = find_scorer(record["kind"], folder / MODEL)
    with torch.random.fork_rng(devices=[]):  # layers draw weights as they are made
        network = scorer.network_class()(
            build(scorer.settings, record["settings"]), load_vocabularies(folder)
        )
    try:
        weights = safetensors.torch.load((folder / WEIGHTS).read_bytes())
    except (safetensors.SafetensorError, FileNotFoundError):
        raise damaged(folder / WEIGHTS) from None
    shapes = {name: parameter.shape for name, parameter in network.named_parameters()}
    if {name: weight.shape for name, weight in weights.items()} != shapes:
        raise damaged(folder / WEIGHTS)
    set_weights(network, weights)
    return scorer, network.eval().requires_grad_(False)
