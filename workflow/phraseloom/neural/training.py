"""The one training loop, and the `train` stage around it."""

import dataclasses
import json
import math
import shutil
import time
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch.optim import Optimizer

from phraseloom.errors import UserError
from phraseloom.files import atomic, write_record
from phraseloom.neural import store
from phraseloom.neural.checkpoint import Checkpoint, History, Point
from phraseloom.neural.dataset import Dataset, Draws
from phraseloom.neural.devices import Hardware, choose_hardware, torch_threads
from phraseloom.neural.gradients import gradients_for, threads_per_shard
from phraseloom.neural.network import Network
from phraseloom.neural.scoring import Runner
from phraseloom.neural.sequences import Sequences
from phraseloom.neural.settings import NetworkSettings
from phraseloom.progress import Progress, duration, log
from phraseloom.scorers import find_scorer

WARM_UP = 0.03  # share of the steps over which Adam's rate rises


def make_optimiser(network: Network, settings: NetworkSettings) -> Optimizer:
    if settings.optimiser == "adadelta":
        return torch.optim.Adadelta(network.parameters(), lr=1.0, rho=0.95, eps=1e-6)
    groups = [
        {"params": [p for p in network.parameters() if p.dim() > 1], "weight_decay": settings.weight_decay},
        {"params": [p for p in network.parameters() if p.dim() <= 1], "weight_decay": 0.0},
    ]
    return torch.optim.AdamW(groups, lr=settings.learning_rate, betas=(0.9, 0.998), fused=True)


def planned_steps(settings: NetworkSettings, steps_per_epoch: float) -> int:
    steps = max(settings.steps, settings.min_epochs * steps_per_epoch)
    return math.ceil(min(steps, settings.max_epochs * steps_per_epoch))


def _reseed(seed: int, *stream: int) -> None:
    torch.manual_seed(int(np.random.SeedSequence(seed, spawn_key=stream).generate_state(1)[0]))


class Trainer:
    """Trains in rounds, each ending in a validation.

    A round depends only on the weights, the optimiser's state, the seed and its first step. That is why a
    run resumed from a checkpoint ends exactly as an uninterrupted one does.
    """

    def __init__(
        self, network: Network, dataset: Dataset, hardware: Hardware, seed: int, threads: int
    ) -> None:
        self.settings: NetworkSettings = network.settings
        self.dataset, self.hardware, self.seed = dataset, hardware, seed
        _reseed(seed)
        network.initialise()
        self.network = network.to(hardware.device)
        self.optimiser = make_optimiser(network, self.settings)
        self.draws = Draws(dataset, self.settings.batch, seed)
        self.gradients = gradients_for(network, dataset.train, hardware, threads)
        self.runner = Runner(network, hardware, threads)
        # Cut loose from the training text, which would otherwise go to the device with them.
        self.valid = tuple(Sequences.packed(column.flat(), column.lengths) for column in dataset.valid)
        self.steps_per_epoch = self.draws.size / self.draws.batch
        self.steps = planned_steps(self.settings, self.steps_per_epoch)
        self.round_steps = math.ceil(min(self.settings.validate_every or math.inf, self.steps_per_epoch))

    def step(self, number: int) -> tuple[torch.Tensor, int]:
        """Make one update. Returns the batch's summed loss, and how many symbols it predicted."""
        if self.settings.optimiser == "adam":
            rising, falling = (number + 1) / (WARM_UP * self.steps), 1 - number / self.steps
            for group in self.optimiser.param_groups:
                group["lr"] = self.settings.learning_rate * min(rising, falling)
        rows = self.draws.rows(number)
        loss = self.gradients(rows)
        torch.nn.utils.clip_grad_norm_(self.network.parameters(), self.settings.clip_norm, foreach=True)
        self.optimiser.step()
        return loss, int(self.dataset.train[-1].lengths[rows].sum())

    def _round(self, steps: range, progress: Progress, note: str) -> float:
        """Train for `steps`, and return the mean loss."""
        _reseed(self.seed, steps.start)
        self.network.train()
        total, symbols = torch.zeros((), dtype=torch.float64, device=self.hardware.device), 0
        for number in steps:
            loss, predicted = self.step(number)
            total, symbols = total + loss, symbols + predicted
            progress.advance(note=note)
        return total.item() / symbols

    def _validate(self) -> float:
        self.network.eval()
        scores = self.runner(self.valid)
        return -float(scores.sum(dtype=np.float64) / self.dataset.valid[-1].lengths.sum())

    def run(self, name: str, checkpoint: Checkpoint | None = None) -> History:
        """Train until the steps or the patience run out, and leave the best weights in the network."""
        history = checkpoint.restore(self.network, self.optimiser) if checkpoint else History()
        progress = Progress(f"train {name}, steps", self.steps, history.step)
        started = time.monotonic() - history.seconds
        while history.step < self.steps and history.validations_since_best < self.settings.patience:
            steps = range(history.step, min(history.step + self.round_steps, self.steps))
            note = f"held-out loss {history.points[-1]['valid_loss']:.3f}" if history.points else ""
            train_loss, valid_loss = self._round(steps, progress, note), self._validate()
            if not math.isfinite(train_loss + valid_loss):
                raise UserError(f"training {name} diverged by step {steps.stop}. Lower 'learning_rate'.")
            point = Point(
                step=steps.stop,
                epoch=steps.stop / self.steps_per_epoch,
                seconds=time.monotonic() - started,
                train_loss=train_loss,
                valid_loss=valid_loss,
            )
            history.add(point, self.network)
            if checkpoint:
                checkpoint.save(self.network, self.optimiser, history)
        store.set_weights(self.network, history.best_weights)
        return history


def learning_curve(trainer: Trainer, history: History) -> dict[str, Any]:
    """The content of `curve.json`.

    `valid_log_likelihood` shares the unknown symbol's probability equally among the words it stands for.
    Otherwise a shorter shortlist would always look better, and could not be compared with subwords.
    """
    dataset = trainer.dataset
    examples, symbols = dataset.valid[-1].size, int(dataset.valid[-1].lengths.sum())
    unknown = dataset.valid_unknown()
    nats = history.best["valid_loss"] * symbols + unknown * math.log(max(dataset.unknown_words, 1))
    return {
        "points": history.points,
        "valid_log_likelihood": -nats / examples,
        "valid_unknown_rate": unknown / symbols,
        "seconds": history.seconds,
        "parameters": sum(parameter.numel() for parameter in trainer.network.parameters()),
        "device": trainer.hardware.name,
    }


def train(
    kind: str,
    data: Path,
    output: Path,
    settings: NetworkSettings | None = None,
    seed: int = 1,
    threads: int | None = None,
    checkpoint: Path | None = None,
    text: Path | None = None,
) -> None:
    """Train the scorer `kind` on `data`, and store it in the folder `output`.

    A run that was killed resumes from the folder `checkpoint`. `text` is the corpus's text pipeline, which
    is kept with the model so that it can take phrases as they are typed.
    """
    scorer = find_scorer(kind)
    settings = settings or scorer.settings()
    store.check_replaceable(output)
    hardware = choose_hardware(settings.device, settings.precision)
    if settings.device == "auto" and not hardware.is_gpu:
        log.info("No GPU was found: training %s on the CPU.", kind)
    network_class = scorer.network_class()
    dataset = network_class.read(data, settings, seed)
    identity = json.dumps([kind, scorer.revision, dataclasses.asdict(settings), seed, dataset.digest()])
    saved = Checkpoint(checkpoint, identity) if checkpoint else None
    threads = threads or torch.get_num_threads()
    with torch_threads(threads_per_shard(threads, settings.shards)), torch.random.fork_rng(devices=[]):
        trainer = Trainer(network_class(settings, dataset.vocabularies), dataset, hardware, seed, threads)
        log.info(
            "Training %s on %s examples, for up to %s steps.",
            kind,
            f"{trainer.draws.size:,}",
            f"{trainer.steps:,}",
        )
        history = trainer.run(kind, saved)
    with atomic(output) as folder:
        store.save_model(folder, kind, trainer.network)
        write_record(folder / store.CURVE, "learning curve", 1, learning_curve(trainer, history))
        if text:
            shutil.copyfile(text, folder / store.TEXT)
    if saved:
        saved.remove()
    best = history.best
    log.info(
        "Trained %s in %s: held-out loss %.3f at step %d.",
        kind,
        duration(history.seconds),
        best["valid_loss"],
        best["step"],
    )
