"""The `train` stage: data in, a model's folder out."""

import dataclasses
import json
import math
import shutil
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import torch

from phraseloom.files import atomic, check_output, write_record
from phraseloom.neural import store
from phraseloom.neural.data.sharding import sharded
from phraseloom.neural.devices import choose_hardware, torch_threads
from phraseloom.neural.records import CURVE, CURVE_FORMAT, MODEL_FORMAT
from phraseloom.neural.registry import find_scorer
from phraseloom.neural.sequences import UNKNOWN
from phraseloom.neural.settings import NetworkSettings
from phraseloom.neural.train import adaptation
from phraseloom.neural.train.checkpoint import Checkpoint, History
from phraseloom.neural.train.distributed import launched_workers
from phraseloom.neural.train.gradients import threads_per_shard
from phraseloom.neural.train.training import Trainer
from phraseloom.progress import duration, log
from phraseloom.settings import warn_of_idle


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


def _copy_model(model: Path, output: Path, text: Path | None) -> None:
    with atomic(output, MODEL_FORMAT[0]) as folder:
        shutil.copytree(model, folder)
        if text:
            shutil.copyfile(text, folder / store.TEXT)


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
    background: Path | None = None,
    start: Path | None = None,
) -> None:
    """Train the scorer `kind` on `data`, and store it in the folder `output`.

    A run that was killed resumes from the folder `checkpoint`. `text` is the corpus's text pipeline, which
    is kept with the model so that it can take phrases as they are typed. An attention model with few
    sentences also trains on the phrase pairs of their `table`. `cuda_graphs` needs a GPU.

    `background` is more data like `data`, and `start` a model that was trained on it alone. That model is
    adapted, unless `data` is the larger: then its words matter more, and a new model learns from both.
    """
    scorer = find_scorer(kind)
    settings = settings or scorer.settings()
    warn_of_idle(settings, scorer.idle(settings))
    check_output(output, MODEL_FORMAT[0], filter(None, [data, checkpoint, table, background, start]))
    network_class, name = scorer.network_class(), output.name
    threads = threads or torch.get_num_threads()
    own_rows = adaptation.count_rows(data, settings) if background else 0
    if not (background and own_rows <= adaptation.count_rows(background, settings)):
        start = None
    with ExitStack() as stack:
        workers = stack.enter_context(launched_workers(settings.device))
        if start and own_rows < adaptation.FEWEST_ROWS:
            log.info("There is too little text of your own to adapt %s to.", name)
            return _copy_model(start, output, text) if workers.is_main else None
        hardware = choose_hardware(settings.device, settings.precision)
        if settings.device == "auto" and not hardware.is_gpu:
            log.info("No GPU was found: training %s on the CPU.", name)
        scratch = output.resolve().parent / f".partial.{name}.shards.{workers.rank}"
        if background and not start:
            data = stack.enter_context(adaptation.together(data, background, settings, scratch))
        data = stack.enter_context(sharded(data, settings, seed, scratch))
        earlier = store.load_model(start)[1] if start else None
        dataset = (
            adaptation.own_dataset(earlier, data, settings, seed)
            if earlier
            else network_class.read(data, settings, seed)
        )
        stack.enter_context(torch_threads(threads_per_shard(threads, settings.shards)))
        stack.enter_context(torch.random.fork_rng(devices=[]))
        network = network_class(settings, dataset.vocabularies)
        if earlier:
            store.set_weights(network, store.weights_of(earlier))
        trainer = Trainer(network, dataset, hardware, seed, threads, table, cuda_graphs, start and background)
        digests = dataset.summary.digest + (trainer.side.dataset.summary.digest if trainer.side_steps else "")
        identity = json.dumps([kind, scorer.revision, dataclasses.asdict(settings), seed, digests])
        saved = Checkpoint(checkpoint, identity) if checkpoint else None
        budget = duration(settings.seconds) if trainer.settings.seconds else f"up to {trainer.steps:,} steps"
        log.info("Training %s on %s examples, for %s.", name, f"{trainer.draws.size:,}", budget)
        if trainer.side_steps:
            side = "the background" if start else "the table's phrase pairs"
            log.info("Of those steps, %s are on %s.", f"{trainer.side_steps:,}", side)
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
