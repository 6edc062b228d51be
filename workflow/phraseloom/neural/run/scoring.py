"""Running a trained network over any number of examples."""

import sys
import threading
from collections.abc import Callable
from contextlib import nullcontext
from pathlib import Path
from typing import TypeVar

import numpy as np
import torch
from torch import Tensor

from phraseloom.arrays import Floats, Ints
from phraseloom.errors import UserError
from phraseloom.files import PathLike
from phraseloom.neural.data.batches import on_device, padded, sent
from phraseloom.neural.data.dataset import Examples, take
from phraseloom.neural.data.vocabulary import Texts, as_arrow
from phraseloom.neural.devices import Hardware, choose_hardware, halved, torch_threads, worker_pool
from phraseloom.neural.models.encoder_decoder import EncoderDecoder
from phraseloom.neural.network import Network
from phraseloom.neural.sequences import Sequences
from phraseloom.neural.store import load_model
from phraseloom.progress import Progress

T = TypeVar("T")
GPU_FACTOR = 32  # how much larger a GPU's batches start, which makes the cost of launching kernels small


class Runner:
    """Runs a network in batches, without gradients.

    On a CPU each thread takes whole batches, so the number of threads changes no result.
    """

    def __init__(self, network: Network, hardware: Hardware, threads: int) -> None:
        self.network, self.hardware = network, hardware
        self.threads = 1 if hardware.is_gpu else threads
        self._fitting = sys.maxsize  # no larger batch is tried, once one has run out of memory
        self._turn = threading.Lock()  # callers on several threads must not fill a GPU together

    def map(self, work: Callable[[Ints], T], size: int, batch: int, name: str = "scoring") -> list[T]:
        """`work(rows)` for consecutive batches of `range(size)`; smaller batches if memory runs out."""

        def run(rows: Ints) -> T:
            with torch.inference_mode(), self.hardware.precision():
                result = work(rows)
            progress.advance(len(rows))
            return result

        batch = min(batch * GPU_FACTOR if self.hardware.is_gpu else batch, self._fitting)
        while True:
            batches = [np.arange(start, min(start + batch, size)) for start in range(0, size, batch)]
            progress = Progress(name, size)
            try:
                with torch_threads(1):
                    if self.threads == 1 or len(batches) == 1:
                        return [run(rows) for rows in batches]
                    with worker_pool(self.threads) as pool:
                        return list(pool.map(run, batches))
            except torch.OutOfMemoryError:
                pass  # leaving the handler frees the failed pass's tensors
            batch = self._fitting = halved(min(batch, size))

    def __call__(self, examples: Examples, objective: bool = False) -> Floats:
        """The score of each example, or else what training maximises. A GPU is waited for only at the end."""
        network, device = self.network, self.hardware.device

        def score(rows: Ints) -> Tensor:
            held = padded(take(examples, slice(rows[0], rows[-1] + 1)), device)
            columns = sent(held, device)
            if objective:
                return network(columns)
            if self.hardware.is_gpu:
                sizes = network.trie_sizes(tuple(matrix.numpy() for matrix in held))
                return network.score_on_gpu(columns, sizes)
            return network.score(columns)

        with self._turn if self.hardware.is_gpu else nullcontext():
            scores = self.map(score, examples[0].size, network.scoring_batch)
            return torch.cat(scores).cpu().numpy() if scores else np.zeros(0, np.float32)


class TrainedScorer:
    """A model loaded from its folder. Texts are tokenised, and scores are natural logarithms."""

    def __init__(self, folder: PathLike, threads: int | None = None, device: str = "auto") -> None:
        self.folder = Path(folder)
        scorer, network = load_model(folder)
        hardware = choose_hardware(device, network.settings.precision)
        self.kind, self.network = scorer.kind, network.to(hardware.device)
        self.runner = Runner(self.network, hardware, threads or torch.get_num_threads())

    def require(self, kind: str) -> None:
        if self.kind != kind:
            raise UserError(f"is a {self.kind} scorer. Give the folder of a {kind} scorer.", self.folder)

    def encoder_decoder(self) -> EncoderDecoder:
        """The network, for the uses that only an encoder-decoder has."""
        if not isinstance(self.network, EncoderDecoder):
            raise UserError("is not an encoder-decoder. Give a folder such as models/rnn.", self.folder)
        return self.network

    def batch(self, sources: Sequences, rows: Ints) -> Tensor:
        """Some of the encoded `sources` as a padded matrix on the network's device."""
        return on_device((sources.take(rows),), self.runner.hardware.device)[0]

    def score(self, sources: Texts, targets: Texts) -> np.ndarray:
        """One score for each pair of phrases."""
        self.require("phrase")
        return self._score(sources, targets)

    def score_sentences(self, sources: Texts, hypotheses: Texts) -> np.ndarray:
        """One score for each hypothesis, given the source sentence at the same index."""
        self.require("sentence")
        return self._score(sources, hypotheses)

    def _score(self, sources: Texts, targets: Texts) -> np.ndarray:
        if len(sources) != len(targets):
            raise ValueError(f"{len(sources)} sources cannot be paired with {len(targets)} targets")
        return self.network.score_texts(as_arrow(sources), as_arrow(targets), self.runner)
