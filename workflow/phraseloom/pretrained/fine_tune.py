"""The `fine-tune` stage: a model and a corpus in, the model as it has learnt that corpus out."""

import json
import shutil
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import torch

from phraseloom.checksums import files_in, fingerprint
from phraseloom.corpus.folder import CorpusFolder
from phraseloom.corpus.holdout import MIN_SOURCES
from phraseloom.files import PathLike, atomic, check_output, copy_files, write_record
from phraseloom.neural.devices import choose_hardware, torch_threads
from phraseloom.neural.records import CURVE, CURVE_FORMAT, read_curve
from phraseloom.neural.train.checkpoint import Checkpoint
from phraseloom.pretrained.examples import Example, Pair, examples, sample_pairs
from phraseloom.pretrained.folder import KIND, data_files, read_pretrained
from phraseloom.pretrained.lessons import Lessons
from phraseloom.pretrained.network import PretrainedNetwork, save_weights
from phraseloom.pretrained.plain import Request
from phraseloom.pretrained.settings import TRAINING, PretrainedSettings
from phraseloom.pretrained.training import Batch, FineTuner, Row, encode, held_out_loss, one_pass
from phraseloom.progress import duration, log
from phraseloom.text.pipeline import TextPipeline

REVISION = 1  # raise it when earlier weights and checkpoints should no longer be gone on from
SHORTEST_PAIR = 8  # target subwords, for guessing how many pairs the steps can read
FEWEST_MATCHES = 30  # to learn their use from
# Only T5's was measured. The other is cautious: it comes to 0.00005 for weights of size 0.05.
T5_RATE, RATE = 0.006, 0.001
REPLAYED, GOING_ON_RATE = 4, 0.3  # learnt pairs for each new one, and the share of the learning rate

Curve = dict[str, Any]


def _add_characters(network: PretrainedNetwork, taught: Sequence[Example]) -> None:
    subwords = network.subwords()
    lacking = subwords.lacking(set().union(*(one.request.text for one in taught)) - {" "}, "source")
    lacking |= subwords.lacking(set().union(*(one.target for one in taught)) - {" "}, "target")
    if characters := "".join(sorted(lacking)):
        log.info("Adding %d characters to the vocabulary: %s", len(characters), characters[:40])
        network.add_characters(characters)


def _course(
    new: Sequence[Row], old: Sequence[Row], settings: PretrainedSettings, seed: int
) -> tuple[list[Batch], float]:
    """The batches, and how many passes they make over `new`. Some `old` rows keep it from forgetting."""
    random, course = np.random.default_rng(seed), list[Batch]()
    for passes in range(1, settings.epochs + 1):
        replayed = [old[at] for at in random.permutation(len(old))[: REPLAYED * len(new)]]
        course += one_pass([*new, *replayed], settings.batch_symbols, random)
        if len(course) >= settings.max_steps:
            return course[: settings.max_steps], passes * settings.max_steps / len(course)
    return course, settings.epochs


@dataclass(frozen=True)
class _Run:
    start: Path  # the model as it came, or as an earlier run left it
    corpus: CorpusFolder
    settings: PretrainedSettings
    seed: int
    checkpoint: Checkpoint

    def train(
        self, new: list[Pair], old: list[Pair], held_out: list[Pair]
    ) -> tuple[PretrainedNetwork, Curve]:
        settings, hardware = self.settings, choose_hardware()
        pipeline = TextPipeline.load(self.corpus.pipeline)
        network = PretrainedNetwork(self.start, dropout=settings.dropout, dropout_rate=settings.dropout)
        memory = [*new, *old] if self.corpus.memory.exists() else []
        taught = examples(new, memory, pipeline)
        if old:
            curve = read_curve(self.start)
        else:
            rows = encode(network, examples(held_out, [], pipeline))
            curve = {"points": [], "seconds": 0, "first_loss": held_out_loss(network, rows, hardware)}
            matched = sum(bool(one.request.match) for one in taught)
            network.record = network.record._replace(fine_tuned=True, reads_matches=matched >= FEWEST_MATCHES)
        if not network.record.reads_matches:
            memory, taught = [], [Example(Request(request.text), target) for request, target in taught]
        torch.manual_seed(self.seed)
        _add_characters(network, taught)
        old_rows, held_rows = (encode(network, examples(part, memory, pipeline)) for part in (old, held_out))
        course, passes = _course(encode(network, taught), old_rows, settings, self.seed)
        news = f"{len(new):,} {'new ' * bool(old)}pairs, for {len(course):,} steps, on {hardware.name}"
        log.info("Fine-tuning %s on %s.", network.record.model, news)
        tuner = FineTuner(network, held_rows, hardware)
        rate = settings.learning_rate or (T5_RATE if "t5" in network.module.config.model_type else RATE)
        history = tuner.run(course, rate * GOING_ON_RATE if old else rate, self.seed, self.checkpoint)
        loss = tuner.settle()
        return network, curve | {
            "last_loss": loss,
            # The few steps of a rerun would only be noise at the end of the curve.
            "points": curve["points"] or [one | {"epoch": passes * one["epoch"]} for one in history.points],
            "valid_log_likelihood": -loss * np.mean([len(r.target) - 1 for r in held_rows]),
            "seconds": curve["seconds"] + history.seconds,
            "parameters": sum(weight.numel() for weight in network.module.parameters()),
            "device": hardware.name,
        }


def _store(model: Path, network: PretrainedNetwork, curve: Curve, folder: Path) -> None:
    """The fine-tuned network, unless the `model` as it came is better."""
    first, last = curve["first_loss"], curve["last_loss"]
    log.info(
        "Fine-tuned for %s in all: held-out loss %.3f, from %.3f.", duration(curve["seconds"]), last, first
    )
    if last < first:
        copy_files(data_files(model), folder)
        save_weights(network.module, folder)
        network.record.save(folder)
    else:
        log.warning("warning: fine-tuning made the model worse, so it is kept as it came.")
        copy_files(files_in(model), folder)
    write_record(folder / CURVE, *CURVE_FORMAT, curve)


def fine_tune(
    model: Path,
    corpus: Path,
    output: PathLike,
    settings: PretrainedSettings,
    checkpoint: Path,
    text: Path | None = None,
    seed: int = 1,
    threads: int | None = None,
) -> None:
    """Train the `model` from `fetch` on a corpus's training pairs, or on a selection of them in `text`.

    The folder `checkpoint` lets a killed run resume. It also keeps a copy of the result, from which a later
    run goes on if the corpus has only gained a few pairs.
    """
    check_output(output, KIND, [model, corpus, checkpoint])
    folder, earlier = CorpusFolder(corpus), checkpoint / "model"
    readable = max(settings.max_steps * settings.batch_symbols // SHORTEST_PAIR, 2 * MIN_SOURCES)
    pairs = sample_pairs(CorpusFolder(text or corpus), readable, seed)
    chosen = [getattr(settings, name) for name in TRAINING]
    identity = json.dumps([REVISION, fingerprint(model), chosen, seed, folder.memory.exists()])
    lessons = Lessons.read(earlier)
    if not (lessons and lessons.lead_to(identity, pairs) and read_pretrained(earlier).fine_tuned):
        if lessons:
            shutil.rmtree(earlier)
        lessons = Lessons.first(identity, pairs)
    new, old, held_out = lessons.divide(pairs)
    start = earlier if old else model
    if len(new + old) < MIN_SOURCES:
        log.info("There is too little text of your own to fine-tune on.")
    elif new:
        saved = Checkpoint(
            checkpoint, json.dumps([identity, lessons.trained, [pair.digest for pair in pairs]])
        )
        with torch_threads(threads), torch.random.fork_rng(devices=[]):
            network, curve = _Run(start, folder, settings, seed, saved).train(new, old, held_out)
        with atomic(start := earlier, KIND) as unfinished:
            _store(model, network, curve, unfinished)
            replace(lessons, trained=[pair.digest for pair in new + old]).save(unfinished)
        saved.remove()
    with atomic(output, KIND) as unfinished:
        copy_files(files_in(start), unfinished)
