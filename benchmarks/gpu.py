"""Train and score every kind of network on CUDA, check each against the CPU, and time the paper's model.

    python benchmarks/gpu.py [--scorers NAME ...]
    python benchmarks/gpu.py --cuda-graphs      # the same with CUDA graphs, to compare with the run above
    python benchmarks/gpu.py --device cpu       # the same steps at toy sizes, to try the script itself

It needs only torch, numba, pyarrow and safetensors; phraseloom itself need not be installed. It makes up its
own text. The exit status is 1 if there is no GPU, if a check fails, or if time runs out after 8 minutes.
"""

import argparse
import dataclasses
import faulthandler
import json
import logging
import sys
import tempfile
import time
import traceback
from collections.abc import Callable
from functools import partial
from pathlib import Path
from types import SimpleNamespace
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
import torch

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "workflow"))

from neural import Bench, LibraryGru

from phraseloom import rescore
from phraseloom.arrays import ranges
from phraseloom.neural.devices import choose_hardware
from phraseloom.neural.settings import NetworkSettings
from phraseloom.neural.train.stage import train
from phraseloom.progress import log
from phraseloom.scorers import SCORERS, load_scorer

TIME_LIMIT = 465  # seconds, which leaves 15 of the 8 minutes for importing torch
TOLERANCE = 0.02  # of a loss or a score, as a share of the CPU's
COMPARED = 300  # pairs that the CPU scores too
SIDES = ["source", "target"]

# The `paper` preset's model. Reading the preset would need PyYAML.
PAPER = {"hidden": 1000, "embedding": 100, "maxout": 500, "tied": False, "head_words": 0, "dropout": 0.0}
PAPER |= {"initialisation": "paper", "optimiser": "adadelta", "batch": 64, "shards": 1}
TOY = dict.fromkeys(["hidden", "embedding", "maxout", "first_layer", "second_layer", "batch"], 8)


class Scale(NamedTuple):
    words: int  # of each language
    table: int  # phrase pairs for the paper's model; the other networks get a tenth
    sentences: int
    steps: int  # that the CPU and the device both take
    seconds: float  # of each timed training; the paper's model gets three times as long
    changes: dict[str, Any]  # to every network's settings


SCALES = {
    "cuda": Scale(20_000, 1_000_000, 20_000, 20, 8.0, {"validation": 200, "validate_every": 100}),
    "cpu": Scale(40, 600, 30, 2, 0.01, TOY | {"shards": 1, "validate_every": 1}),
}


def made_up_pairs(count: int, shortest: int, longest: int, words: int) -> pa.Table:
    """Sorted, distinct spans of a text with Zipf's frequencies, and of its word-for-word translation.

    The spans overlap, so they share beginnings as a table's phrases do. A target may be a word longer.
    """
    random, chances = np.random.default_rng(1), 1 / np.arange(1, words + 1)
    text = random.choice(words, count // 2 + longest + 1, p=chances / chances.sum())
    starts, lengths = random.integers(count // 2, size=count), random.integers(shortest, longest + 1, count)
    columns = {}
    for side, sizes in zip(SIDES, [lengths, lengths + random.integers(2, size=count)], strict=True):
        tokens = pa.array([f"{side[0]}{word}" for word in range(words)]).take(text[ranges(starts, sizes)])
        columns[side] = pc.binary_join(pa.ListArray.from_arrays(np.append(0, sizes.cumsum()), tokens), " ")
    return pa.table(columns).group_by(SIDES).aggregate([]).sort_by([(side, "ascending") for side in SIDES])


def keep_words_whole() -> None:
    """Stand in for subword-nmt, which may be absent. Made-up words have no parts worth finding."""
    splitter = SimpleNamespace(segment_tokens=list)
    library: Any = SimpleNamespace(learn_bpe=lambda *_, **__: None, BPE=lambda *_, **__: splitter)
    sys.modules.update(dict.fromkeys(["subword_nmt.learn_bpe", "subword_nmt.apply_bpe"], library))


def seconds_of(work: Callable[[], object]) -> float:
    """The time of a second call, as the first compiles kernels and sets libraries up."""
    work()
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def gap(found: Any, expected: Any) -> float:
    return float(np.abs(found - expected).mean() / np.abs(expected).mean())


def steps_a_second(curve: list[dict[str, float]]) -> float:
    """From the first validation on, since libraries are set up and any CUDA graphs recorded before it."""
    first, last = curve[0] if len(curve) > 1 else {"step": 0, "seconds": 0}, curve[-1]
    return (last["step"] - first["step"]) / (last["seconds"] - first["seconds"])


@dataclasses.dataclass
class Trial:
    """The data, in `folder`, and the runs on it. Each check prints its figures, and says if it passed."""

    folder: Path
    device: str
    scale: Scale
    cuda_graphs: bool

    def write_data(self) -> None:
        words, table = self.scale.words, self.scale.table
        for name, shape in {
            "paper": (table, 1, 6),
            "phrase": (table // 10, 1, 6),
            "sentence": (self.scale.sentences, 4, 24),
        }.items():
            pq.write_table(made_up_pairs(*shape, words), self.data(name), row_group_size=1 << 16)

    def data(self, name: str) -> Path:
        return self.folder / f"{name}.parquet"

    @property
    def model(self) -> Path:
        """The network that was trained last."""
        return self.folder / "model"

    def settings(self, kind: str, **changes: Any) -> NetworkSettings:
        """The kind's defaults, with those of the changes that apply to it."""
        scorer = SCORERS[kind]
        known = {field.name for field in dataclasses.fields(scorer.settings)} - set(scorer.ignores)
        changes = {"device": self.device, "patience": 10_000} | changes | self.scale.changes
        return scorer.settings(**{name: value for name, value in changes.items() if name in known})

    def train(self, kind: str, data: Path, settings: NetworkSettings) -> list[dict[str, float]]:
        """Returns the learning curve."""
        graphs = self.cuda_graphs and settings.device == self.device
        train(kind, data, self.model, settings, threads=min(torch.get_num_threads(), 4), cuda_graphs=graphs)
        return json.loads((self.model / "curve.json").read_text())["points"]

    def score(self, pairs: pa.Table) -> tuple[float, float]:
        """Pairs scored a second on the device, and how far its scores lie from the CPU's."""
        here, on_cpu = (load_scorer(self.model, device=device) for device in (self.device, "cpu"))
        method = "score" if here.kind == "phrase" else "score_sentences"
        work, sample = (
            partial(getattr(here, method), *pairs.columns),
            slice(0, None, -(-len(pairs) // COMPARED)),
        )
        expected = getattr(on_cpu, method)(*(column[sample] for column in pairs.columns))
        return len(pairs) / seconds_of(work), gap(work()[sample], expected)

    def loss_gap(self, kind: str, data: Path) -> float:
        """Between the devices' held-out losses, after the same steps from the same weights."""
        fields = dataclasses.fields(SCORERS[kind].settings)
        alike = {field.name: 0.0 for field in fields if field.name.endswith("dropout")}
        alike |= {"steps": self.scale.steps, "min_epochs": 0, "shards": 1, "precision": "float32"}
        runs = (self.settings(kind, **alike, device=device) for device in (self.device, "cpu"))
        return gap(*(self.train(kind, data, settings)[-1]["valid_loss"] for settings in runs))

    def check_scorer(self, kind: str) -> bool:
        data = self.data(SCORERS[kind].kind)
        loss_gap = self.loss_gap(kind, data)
        curve = self.train(kind, data, self.settings(kind, seconds=self.scale.seconds))
        rate, score_gap = self.score(pq.read_table(data))
        passed = loss_gap < TOLERANCE and score_gap < TOLERANCE
        figures = f"{steps_a_second(curve):,.0f} | {curve[-1]['valid_loss']:.2f} | {rate:,.0f}"
        print(f"| {kind} | {figures} | {loss_gap:.2%} | {score_gap:.2%} | {'yes' if passed else 'NO'} |")
        return passed

    def check_paper(self) -> bool:
        data, seconds = self.data("paper"), 3 * self.scale.seconds
        pairs, settings = pq.read_table(data), self.settings("rnn", **PAPER, seconds=seconds)
        training = steps_a_second(self.train("rnn", data, settings)) * settings.batch
        scoring, score_gap = self.score(pairs)
        column = self.data("column")
        whole = seconds_of(lambda: rescore(data, self.model, column, column_only=True, device=self.device))
        theirs = self.library_rates(data, settings)
        for task, ours, peer in zip(["Training", "Scoring"], [training, scoring], theirs, strict=True):
            print(f"| {task} | {ours:,.0f} | {peer:,.0f} | {ours / peer:.2f}x |")
        print(f"| `rescore` of {len(pairs):,} pairs, from file to file | {len(pairs) / whole:,.0f} | | |")
        print(f"\nIts scores lie {score_gap:.2%} from the CPU's.")
        return score_gap < TOLERANCE

    def library_rates(self, data: Path, settings: Any) -> tuple[float, float]:
        """Pairs a second in training and in scoring, for the same sizes around `torch.nn.GRU`."""
        dataset, pairs = SCORERS["rnn"].network_class().read(data, settings, 1), pq.read_table(data)
        bench = Bench(dataset, pairs, settings, choose_hardware(self.device), 1, self.scale.seconds)
        peer = LibraryGru(bench.network())
        return bench.plain_training(peer), bench.plain_scoring(peer, bench.sample(8))


class Warnings(logging.Handler):
    """Keeps phraseloom's warnings. A run that fell back, say to smaller batches, is no fair trial."""

    def __init__(self) -> None:
        super().__init__(logging.WARNING)
        self.messages: list[str] = []

    def emit(self, record: logging.LogRecord) -> None:
        self.messages.append(record.getMessage())


def faults(name: str, check: Callable[[], bool]) -> list[str]:
    """What went wrong in a check. An error ends only that check."""
    warnings = Warnings()
    log.addHandler(warnings)
    try:
        found = [] if check() else ["it differs from the CPU."]
    except Exception as error:
        traceback.print_exc()
        found = [repr(error)]
    log.removeHandler(warnings)
    return [f"{name}: {fault}" for fault in dict.fromkeys(found + warnings.messages)]


def print_header(*names: str) -> None:
    print(f"\n| {' | '.join(names)} |\n|{' --- |' * len(names)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--device", choices=SCALES, default="cuda")
    parser.add_argument("--scorers", nargs="+", choices=SCORERS, default=list(SCORERS), metavar="NAME")
    parser.add_argument("--cuda-graphs", action="store_true", help="train by replaying CUDA graphs")
    options = parser.parse_args()
    if options.cuda_graphs and options.device == "cpu":
        parser.error("--cuda-graphs needs a GPU.")
    if options.device == "cuda" and not torch.cuda.is_available():
        sys.exit(f"torch {torch.__version__} finds no GPU. `--device cpu` tries the script without one.")
    faulthandler.dump_traceback_later(TIME_LIMIT, exit=True)  # works even while a CUDA call hangs
    sys.stdout.reconfigure(line_buffering=True)
    keep_words_whole()
    hardware, started = choose_hardware(options.device), time.perf_counter()
    print(f"{hardware.name}, {'bfloat16' if hardware.bfloat16 else 'float32'}, torch {torch.__version__}")
    print("Training replays CUDA graphs." if options.cuda_graphs else "Training is eager.")
    if not hardware.is_gpu:
        print("These are toy sizes, and the CPU is compared with itself: the figures mean nothing.")
    with tempfile.TemporaryDirectory() as folder:
        trial = Trial(Path(folder), options.device, SCALES[options.device], options.cuda_graphs)
        trial.write_data()
        peer = "cuDNN's GRU" if hardware.is_gpu else "torch's GRU"
        print_header("The paper's model, pairs a second", "phraseloom", peer, "Ratio")
        found = faults("the paper's model", trial.check_paper)
        print_header(
            "Scorer", "Steps a second", "Loss", "Pairs scored a second", "Loss gap", "Score gap", "Agrees"
        )
        for kind in options.scorers:
            found += faults(kind, partial(trial.check_scorer, kind))
    if hardware.is_gpu:
        print(f"\nPeak GPU memory, the peer's included: {torch.cuda.max_memory_allocated() / 2**20:,.0f} MB")
    print(
        f"\nFinished in {time.perf_counter() - started:.0f} s.", *found or ["Every check passed."], sep="\n"
    )
    sys.exit(bool(found))


if __name__ == "__main__":
    main()
