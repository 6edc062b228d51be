"""The one training loop."""

import dataclasses
import math
import time
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import torch
from torch.optim import Optimizer

from phraseloom.arrays import Floats
from phraseloom.errors import UserError
from phraseloom.neural import store
from phraseloom.neural.data.dataset import Dataset, Examples, Stream, take
from phraseloom.neural.devices import Hardware, worker_pool
from phraseloom.neural.network import Network
from phraseloom.neural.run.scoring import Runner
from phraseloom.neural.settings import NetworkSettings
from phraseloom.neural.train import adaptation
from phraseloom.neural.train.checkpoint import Checkpoint, History, Point
from phraseloom.neural.train.cuda_graphs import GraphedGradients
from phraseloom.neural.train.curriculum import side_steps_before, weighted_pairs
from phraseloom.neural.train.distributed import Workers
from phraseloom.neural.train.gradients import GpuGradients, Gradients, ShardedGradients
from phraseloom.neural.train.muon import Muon, hidden_matrices
from phraseloom.progress import Progress

WARM_UP = 0.03  # share of the steps over which the rate rises
_VARY = 4  # a random stream beside those of `dataset`


def make_optimiser(network: Network, settings: NetworkSettings, threads: int = 1) -> Optimizer:
    if settings.optimiser == "adadelta":
        return torch.optim.Adadelta(network.parameters(), lr=1.0, rho=0.95, eps=1e-6)
    adam: dict[str, Any] = {"lr": settings.learning_rate, "betas": (0.9, 0.998), "fused": True}
    hidden = hidden_matrices(network) if settings.optimiser == "muon" else {}
    others = [p for p in network.parameters() if p not in hidden]
    groups = [
        {"params": [p for p in others if p.dim() > 1], "weight_decay": settings.weight_decay},
        {"params": [p for p in others if p.dim() <= 1], "weight_decay": 0.0},
    ]
    if not hidden:
        return torch.optim.AdamW(groups, **adam)
    first = {"params": list(hidden), "weight_decay": settings.weight_decay}
    return Muon([first, *groups], worker_pool(threads).map if threads > 1 else map, **adam)


def planned_steps(settings: NetworkSettings, steps_per_epoch: float) -> int:
    steps = max(settings.steps, settings.min_epochs * steps_per_epoch)
    return math.ceil(min(steps, settings.max_epochs * steps_per_epoch))


def batch_size(settings: NetworkSettings, dataset: Dataset) -> int:
    """Fewer examples where they are long, so that a step costs about the same on any corpus."""
    fitting = settings.batch_symbols / dataset.train[-1].lengths.mean()
    return min(settings.batch, max(int(fitting), 1)) if settings.batch_symbols else settings.batch


def _gradients_for(network: Network, hardware: Hardware, threads: int, cuda_graphs: bool) -> Gradients:
    if hardware.is_gpu:
        return (GraphedGradients if cuda_graphs else GpuGradients)(network, hardware)
    if cuda_graphs:
        raise UserError("CUDA graphs need a GPU, and this training is on the CPU. Leave --cuda-graphs out.")
    return ShardedGradients(network, hardware, threads)


def _reseed(seed: int, *stream: int) -> None:
    torch.manual_seed(int(np.random.SeedSequence(seed, spawn_key=stream).generate_state(1)[0]))


class Trainer:
    """Trains in rounds, each ending in a validation.

    A round depends only on the weights, the optimiser's state, the seed and its first step. That is why a
    run resumed from a checkpoint ends exactly as an uninterrupted one does.
    """

    def __init__(
        self,
        network: Network,
        dataset: Dataset,
        hardware: Hardware,
        seed: int,
        threads: int,
        table: Path | None = None,
        cuda_graphs: bool = False,
        replay: Path | None = None,
    ) -> None:
        """Some steps are on the pairs of `table`, or on the `replay` of what the network has learnt."""
        self.settings: NetworkSettings = adaptation.adapting(network.settings) if replay else network.settings
        self.dataset, self.hardware, self.seed = dataset, hardware, seed
        _reseed(seed)
        if not replay:
            network.initialise()
            network.observe(dataset.train)
        self.network = network.to(hardware.device)
        self.optimiser = make_optimiser(network, self.settings, 1 if hardware.is_gpu else threads)
        self.draws = Stream(dataset, batch_size(self.settings, dataset), seed, network.sorted_batches)
        self.gradients = _gradients_for(network, hardware, threads, cuda_graphs)
        self.workers, self.started = Workers.joined(), time.monotonic()
        self.share_done = 0.0
        self.runner = Runner(network, hardware, threads)
        own_steps = planned_steps(self.settings, self.draws.size / self.draws.batch)
        self.side_steps, self.side = 0, self.draws
        if replay:
            self.side_steps, self.side = (
                own_steps,
                self._side_stream(adaptation.sample_rows(replay, self.settings)),
            )
        elif table and (steps := self.settings.phrase_steps(own_steps)):
            self.side_steps, self.side = steps, self._side_stream(*weighted_pairs(table))
        self.steps = own_steps + self.side_steps
        self.steps_per_epoch = self.draws.size / self.draws.batch * (self.steps / own_steps)
        self.round_steps = math.ceil(min(self.settings.validate_every or math.inf, self.steps_per_epoch))

    def _side_stream(self, rows: pa.Table, weights: Floats | None = None) -> Stream:
        """Other rows than the dataset's, in batches of as many symbols as its own have."""
        examples = self.network.examples(rows, self.dataset.vocabularies, self.settings)
        symbols = self.draws.batch * self.dataset.train[-1].lengths.mean()
        batch = math.ceil(symbols / np.average(examples[-1].lengths, weights=weights))
        side = dataclasses.replace(self.dataset, train=examples, weights=weights, further=())
        return Stream(side, batch, self.seed, self.network.sorted_batches)

    def _batch(self, number: int) -> Examples:
        before, after = (side_steps_before(n, self.side_steps, self.steps) for n in (number, number + 1))
        stream, turn = (self.side, before) if after > before else (self.draws, number - before)
        rows = stream.rows(turn)  # it may load another shard
        return self.network.varied(
            take(stream.examples, rows), np.random.default_rng([self.seed, _VARY, number])
        )

    def _goes_on(self, number: int) -> bool:
        """Whether step `number` is within the budget of steps or of time."""
        if self.settings.seconds:
            self.share_done = self.workers.broadcast(
                (time.monotonic() - self.started) / self.settings.seconds
            )
            return self.share_done < 1 or not number
        return number < self.steps

    def _rate(self, number: int) -> float:
        if self.settings.seconds:
            rising, falling = self.share_done / WARM_UP + 0.01, max(1 - self.share_done, 0)
        else:
            rising, falling = (number + 1) / (WARM_UP * self.steps), 1 - number / self.steps
        return self.settings.learning_rate * min(rising, falling)

    def step(self, number: int) -> tuple[torch.Tensor, int]:
        """Make one update. Returns the batch's summed loss, and how many symbols it predicted."""
        if self.settings.optimiser != "adadelta":
            for group in self.optimiser.param_groups:
                group["lr"] = self._rate(number)
        batch = self._batch(number)
        loss = self.workers.gradients(self.gradients, self.network, batch)
        torch.nn.utils.clip_grad_norm_(self.network.parameters(), self.settings.clip_norm, foreach=True)
        self.optimiser.step()
        return loss, int(batch[-1].lengths.sum())

    def _round(self, first: int, progress: Progress, note: str) -> tuple[int, float]:
        """Train from step `first` to the next validation. Returns the step after, and the mean loss."""
        _reseed(self.seed, first, *([self.workers.rank] if self.workers.rank else []))
        self.network.train()
        total, symbols = torch.zeros((), dtype=torch.float64, device=self.hardware.device), 0
        number = first
        while number == first or (number < first + self.round_steps and self._goes_on(number)):
            loss, predicted = self.step(number)
            total, symbols, number = total + loss, symbols + predicted, number + 1
            progress.advance(note=note)
        return number, total.item() / symbols

    def _validate(self) -> float:
        self.network.eval()
        total = self.runner(self.dataset.valid, objective=True).sum(dtype=np.float64)
        return self.workers.broadcast(-float(total / self.dataset.valid[-1].lengths.sum()))

    def run(self, name: str, checkpoint: Checkpoint | None = None) -> History:
        """Train until the steps or the patience run out, and leave the best weights in the network."""
        history = checkpoint.restore(self.network, self.optimiser) if checkpoint else History()
        progress = Progress(
            f"train {name}, steps", None if self.settings.seconds else self.steps, history.step
        )
        self.started = time.monotonic() - history.seconds
        while self._goes_on(history.step) and history.validations_since_best < self.settings.patience:
            note = f"held-out loss {history.points[-1]['valid_loss']:.3f}" if history.points else ""
            (step, train_loss), valid_loss = self._round(history.step, progress, note), self._validate()
            if not math.isfinite(train_loss + valid_loss):
                raise UserError(f"training {name} diverged by step {step}. Lower 'learning_rate'.")
            point = Point(
                step=step,
                epoch=step / self.steps_per_epoch,
                seconds=time.monotonic() - self.started,
                train_loss=train_loss,
                valid_loss=valid_loss,
            )
            history.add(point, self.network)
            if checkpoint and self.workers.is_main:
                checkpoint.save(self.network, self.optimiser, history)
        store.set_weights(self.network, history.best_weights)
        return history
