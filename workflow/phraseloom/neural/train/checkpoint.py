"""The state of a training run, in one safetensors file that is replaced at each validation."""

import json
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypedDict

import safetensors
import safetensors.torch
from torch import Tensor, nn
from torch.optim import Optimizer

from phraseloom.files import write_bytes
from phraseloom.neural.store import set_weights, weights_of
from phraseloom.progress import log


class Point(TypedDict):
    """One validation. Losses are in nats per predicted symbol."""

    step: int
    epoch: float
    seconds: float
    train_loss: float
    valid_loss: float


@dataclass
class History:
    """The learning curve so far, and the weights at its lowest point."""

    points: list[Point] = field(default_factory=list)
    best_weights: dict[str, Tensor] = field(default_factory=dict)

    @property
    def step(self) -> int:
        return self.points[-1]["step"] if self.points else 0

    @property
    def seconds(self) -> float:
        return self.points[-1]["seconds"] if self.points else 0.0

    @property
    def best(self) -> Point:
        return min(self.points, key=lambda point: point["valid_loss"])

    @property
    def validations_since_best(self) -> int:
        return len(self.points) - 1 - self.points.index(self.best) if self.points else 0

    def add(self, point: Point, network: nn.Module) -> None:
        self.points.append(point)
        if self.best is point:
            self.best_weights = weights_of(network)


class Checkpoint:
    """Belongs to the run that `identity` describes: one written by any other run is ignored."""

    def __init__(self, folder: Path, identity: str) -> None:
        self.path, self.identity = folder / "checkpoint.safetensors", identity

    def save(self, network: nn.Module, optimiser: Optimizer, history: History) -> None:
        groups = {"weights": weights_of(network), "best": history.best_weights}
        groups |= {str(number): state for number, state in optimiser.state_dict()["state"].items()}
        tensors = {f"{group}/{name}": each.cpu() for group in groups for name, each in groups[group].items()}
        notes = {"identity": self.identity, "points": json.dumps(history.points)}
        with write_bytes(self.path) as stream:
            stream.write(safetensors.torch.save(tensors, notes))

    def restore(self, network: nn.Module, optimiser: Optimizer) -> History:
        """Put the network and the optimiser where the run stopped, if it has started."""
        if not self.path.exists():
            return History()
        groups: dict[str, dict[str, Tensor]] = defaultdict(dict)
        try:
            with safetensors.safe_open(self.path, "pt") as file:
                notes = file.metadata() or {}
                if notes.get("identity") != self.identity:
                    log.info("%s is from other data or settings: starting afresh.", self.path)
                    return History()
                for key in file.keys():  # noqa: SIM118 (not a dict)
                    group, name = key.split("/")
                    groups[group][name] = file.get_tensor(key).clone()
        except safetensors.SafetensorError:
            log.warning("%s is damaged: starting afresh.", self.path)
            return History()
        set_weights(network, groups.pop("weights"))
        history = History(json.loads(notes["points"]), groups.pop("best", {}))
        state = {int(number): tensors for number, tensors in groups.items()}
        optimiser.load_state_dict({**optimiser.state_dict(), "state": state})
        log.info("Resuming from the checkpoint at step %d.", history.step)
        return history

    def remove(self) -> None:
        self.path.unlink(missing_ok=True)
