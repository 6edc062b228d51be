"""The one training loop, and the `train` stage around it."""

import dataclasses
import json
import math
import shutil
import time
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch.optim import Optimizer

from phraseloom.errors import UserError
from phraseloom.files import atomic, check_output, write_record
from phraseloom.neural import store
from phraseloom.neural.data.dataset import Dataset, Examples, Stream, take
from phraseloom.neural.data.sharding import sharded
from phraseloom.neural.devices import Hardware, choose_hardware, torch_threads, worker_pool
from phraseloom.neural.network import Network
from phraseloom.neural.records import CURVE, CURVE_FORMAT, MODEL_FORMAT
from phraseloom.neural.registry import find_scorer
from phraseloom.neural.run.scoring import Runner
from phraseloom.neural.sequences import UNKNOWN
from phraseloom.neural.settings import NetworkSettings
from phraseloom.neural.train.checkpoint import Checkpoint, History, Point
from phraseloom.neural.train.cuda_graphs import GraphedGradients
from phraseloom.neural.train.curriculum import phrase_steps_before, weighted_pairs
from phraseloom.neural.train.distributed import Workers, launched_workers
from phraseloom.neural.train.gradients import GpuGradients, Gradients, ShardedGradients, threads_per_shard
from phraseloom.neural.train.muon import Muon, hidden_matrices
from phraseloom.progress import Progress, duration, log
from phraseloom.settings import warn_of_idle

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
    ) -> None:
        self.settings: NetworkSettings = network.settings
        self.dataset, self.hardware, self.seed = dataset, hardware, seed
        _reseed(seed)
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
        self.phrase_steps = self.settings.phrase_steps(own_steps) if table else 0
        self.phrases = self._phrase_stream(table) if table and self.phrase_steps else self.draws
        self.steps = own_steps + self.phrase_steps
        self.steps_per_epoch = self.draws.size / self.draws.batch * (self.steps / own_steps)
        self.round_steps = math.ceil(min(self.settings.validate_every or math.inf, self.steps_per_epoch))

    def _phrase_stream(self, table: Path) -> Stream:
        """The table's pairs, in batches of as many symbols as the others have."""
        pairs, weights = weighted_pairs(table)
        examples = self.network.examples(pairs, self.dataset.vocabularies, self.settings)
        symbols = self.draws.batch * self.dataset.train[-1].lengths.mean()
        batch = math.ceil(symbols / np.average(examples[-1].lengths, weights=weights))
        phrases = dataclasses.replace(self.dataset, train=examples, weights=weights, further=())
        return Stream(phrases, batch, self.seed, self.network.sorted_batches)

    def _batch(self, number: int) -> Examples:
        before, after = (phrase_steps_before(n, self.phrase_steps, self.steps) for n in (number, number + 1))
        stream, turn = (self.phrases, before) if after > before else (self.draws, number - before)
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


def learning_curve(trainer: Trainer, history: History) -> dict[str, Any]:
    """The content of `curve.json`.

    `valid_log_likelihood` shares the unknown symbol's probability equally among the words it stands for.
    Otherwise a shorter shortlist would always look better, and could not be compared with subwords.
    """
    dataset = trainer.dataset
    examples, symbols = dataset.valid[-1].size, int(dataset.valid[-1].lengths.sum())
    unknown = int((dataset.valid[-1].flat() == UNKNOWN).sum())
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
    table: Path | None = None,
    cuda_graphs: bool = False,
) -> None:
    """Train the scorer `kind` on `data`, and store it in the folder `output`.

    A run that was killed resumes from the folder `checkpoint`. `text` is the corpus's text pipeline, which
    is kept with the model so that it can take phrases as they are typed. An attention model with few
    sentences also trains on the phrase pairs of their `table`. `cuda_graphs` needs a GPU.
    """
    scorer = find_scorer(kind)
    settings = settings or scorer.settings()
    warn_of_idle(settings, scorer.idle(settings))
    check_output(output, MODEL_FORMAT[0], filter(None, [data, checkpoint, table]))
    network_class, name = scorer.network_class(), output.name
    threads = threads or torch.get_num_threads()
    with ExitStack() as stack:
        workers = stack.enter_context(launched_workers(settings.device))
        hardware = choose_hardware(settings.device, settings.precision)
        if settings.device == "auto" and not hardware.is_gpu:
            log.info("No GPU was found: training %s on the CPU.", name)
        scratch = output.resolve().parent / f".partial.{name}.shards.{workers.rank}"
        data = stack.enter_context(sharded(data, settings, seed, scratch))
        dataset = network_class.read(data, settings, seed)
        stack.enter_context(torch_threads(threads_per_shard(threads, settings.shards)))
        stack.enter_context(torch.random.fork_rng(devices=[]))
        network = network_class(settings, dataset.vocabularies)
        trainer = Trainer(network, dataset, hardware, seed, threads, table, cuda_graphs)
        digests = dataset.summary.digest + (
            trainer.phrases.dataset.summary.digest if trainer.phrase_steps else ""
        )
        identity = json.dumps([kind, scorer.revision, dataclasses.asdict(settings), seed, digests])
        saved = Checkpoint(checkpoint, identity) if checkpoint else None
        budget = duration(settings.seconds) if settings.seconds else f"up to {trainer.steps:,} steps"
        log.info("Training %s on %s examples, for %s.", name, f"{trainer.draws.size:,}", budget)
        if trainer.phrase_steps:
            log.info("Of those steps, %s are on the table's phrase pairs.", f"{trainer.phrase_steps:,}")
        if workers.size > 1:
            log.info("Each batch is shared out, in %d processes.", workers.size)
        history = trainer.run(name, saved)
    if not workers.is_main:
        return
    with atomic(output, MODEL_FORMAT[0]) as folder:
        store.save_model(folder, kind, trainer.network)
        write_record(folder / CURVE, *CURVE_FORMAT, learning_curve(trainer, history))
        if text:
            shutil.copyfile(text, folder / store.TEXT)
    if saved:
        saved.remove()
    loss, step = history.best["valid_loss"], history.best["step"]
    log.info("Trained %s in %s: held-out loss %.3f at step %d.", name, duration(history.seconds), loss, step)
