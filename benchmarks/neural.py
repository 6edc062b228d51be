"""Speed of the encoder-decoder beside plain PyTorch, on the same data, device and threads.

    python benchmarks/neural.py --table results/table/phrase_table.parquet [--preset cpu] [--threads 2]

Weights are untrained, which does not change the work. Snakemake is not needed.
"""

import argparse
import dataclasses
import itertools
import resource
import statistics
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import torch
from torch import Tensor, nn
from torch.nn.functional import dropout

from phraseloom.neural.data.batches import on_device
from phraseloom.neural.data.dataset import Dataset, Draws, take
from phraseloom.neural.data.pairs import pair_dataset
from phraseloom.neural.devices import Hardware, choose_hardware, torch_threads
from phraseloom.neural.models.encoder_decoder import EncoderDecoder
from phraseloom.neural.run.scoring import GPU_FACTOR, Runner
from phraseloom.neural.sequences import END, PAD
from phraseloom.neural.settings import DEVICES, RnnSettings
from phraseloom.neural.train.gradients import threads_per_shard
from phraseloom.neural.train.training import Trainer
from phraseloom.phrases.table import SIDES
from phraseloom.settings import build

PRESETS = Path(__file__).parents[1] / "workflow/schemas/presets.yaml"
RUN = 1024  # neighbouring rows of the table that are scored together


class PlainLoop(nn.Module):
    """The same weights and function, written the obvious way: padded, with everything in the time loop.

    With `every_word`, each step computes the whole distribution. Without, it borrows our softmax, which
    opens only the classes that it needs.
    """

    def __init__(self, network: EncoderDecoder, every_word: bool) -> None:
        super().__init__()
        self.network, self.every_word = network, every_word

    def forward(self, columns: tuple[Tensor, ...]) -> Tensor:
        source, target = columns
        encoder, decoder = self.network.encoder, self.network.decoder
        rows = torch.arange(len(source), device=source.device)

        def drop(x: Tensor) -> Tensor:
            return dropout(x, self.network.settings.dropout, self.training)

        h = torch.zeros(len(source), encoder.unit.size, device=source.device)
        for word in source.T:
            following = encoder.unit(encoder.w(drop(encoder.embedding(word.clamp(min=END)))), h)
            h = torch.where((word != PAD)[:, None], following, h)
        c = torch.tanh(encoder.v(h))
        h, total = torch.tanh(decoder.v(c)), torch.zeros(len(source), device=source.device)
        e = torch.zeros(len(source), decoder.embedding.embedding_dim, device=source.device)
        for word in target.T:
            h = decoder.unit(decoder.w(e) + decoder.c(c), h)
            s = torch.maximum(*(decoder.o_h(h) + decoder.o_y(e) + decoder.o_c(c)).chunk(2, dim=1))
            scores = decoder.softmax(decoder.reduce(drop(s)), rows, word.clamp(min=END), self.every_word)
            total, e = total + scores * (word != PAD), drop(decoder.embedding(word.clamp(min=END)))
        return total


class LibraryGru(nn.Module):
    """The same sizes around `torch.nn.GRU`, which is cuDNN's on a GPU.

    It does less work than the paper's model, as the summary does not enter its decoder's gates.
    """

    def __init__(self, network: EncoderDecoder) -> None:
        super().__init__()
        self.network, sizes = network, (network.settings.embedding, network.settings.hidden)
        self.read, self.write = nn.GRU(*sizes, batch_first=True), nn.GRU(*sizes, batch_first=True)

    def forward(self, columns: tuple[Tensor, ...]) -> Tensor:
        source, target = columns
        encoder, decoder, words = self.network.encoder, self.network.decoder, target.clamp(min=END)
        states, _ = self.read(encoder.embedding(source.clamp(min=END)))
        c = torch.tanh(
            encoder.v(states[torch.arange(len(source), device=source.device), (source != PAD).sum(1) - 1])
        )
        e = nn.functional.pad(decoder.embedding(words[:, :-1]), (0, 0, 1, 0))
        h, _ = self.write(e, torch.tanh(decoder.v(c))[None])
        s = torch.maximum(*(decoder.o_h(h) + decoder.o_y(e) + decoder.o_c(c)[:, None]).chunk(2, dim=2))
        scores = decoder.softmax.distribution(decoder.reduce(s).flatten(0, 1)).gather(1, words.view(-1, 1))
        return (scores.view(target.shape) * (target != PAD)).sum(dim=1)


@dataclasses.dataclass
class Bench:
    dataset: Dataset
    pairs: pa.Table
    settings: RnnSettings
    hardware: Hardware
    threads: int
    seconds: float

    def network(self) -> EncoderDecoder:
        torch.manual_seed(1)
        network = EncoderDecoder(self.settings, self.dataset.vocabularies)
        network.initialise()
        return network.to(self.hardware.device)

    def rate(self, work: Callable[[], object], items: int) -> float:
        """Items a second, by the median of the calls that fit in the time, after one to warm up."""
        times: list[float] = []
        while len(times) < 2 or sum(times[1:]) < self.seconds:
            started = time.perf_counter()
            work()
            if self.hardware.is_gpu:
                torch.cuda.synchronize()
            times.append(time.perf_counter() - started)
        return items / statistics.median(times[1:])

    def our_training(self) -> float:
        with torch_threads(threads_per_shard(self.threads, self.settings.shards)):
            trainer, steps = (
                Trainer(self.network(), self.dataset, self.hardware, 1, self.threads),
                itertools.count(),
            )
            return self.rate(lambda: trainer.step(next(steps)), trainer.draws.batch)

    def plain_training(self, model: nn.Module) -> float:
        model.to(self.hardware.device).train()
        optimiser = (torch.optim.AdamW if self.settings.optimiser == "adam" else torch.optim.Adadelta)(
            model.parameters()
        )
        draws, steps = Draws(self.dataset, self.settings.batch, 1), itertools.count()
        examples, device = self.dataset.train, self.hardware.device

        def step() -> None:
            optimiser.zero_grad()
            with self.hardware.precision():
                loss = -model(on_device(take(examples, draws.rows(next(steps))), device)).mean()
            loss.backward()
            nn.utils.clip_grad_norm_(model.parameters(), self.settings.clip_norm)
            optimiser.step()

        return self.rate(step, draws.batch)

    def sample(self, runs: int) -> list[pa.Array]:
        """Runs of neighbouring pairs from all over the table, so that they share as its pairs do."""
        runs, run = (runs, RUN * GPU_FACTOR) if self.hardware.is_gpu else (runs, RUN)
        starts = ((np.arange(runs) + 0.5) / runs * max(len(self.pairs) - run, 0)).astype(int)
        rows = np.unique((starts[:, None] + np.arange(run)).clip(max=len(self.pairs) - 1))
        return [self.pairs[side].take(rows).combine_chunks() for side in SIDES]

    def our_scores(self, network: EncoderDecoder, texts: list[pa.Array]) -> np.ndarray:
        return network.score_texts(*texts, Runner(network.eval(), self.hardware, self.threads))

    @torch.inference_mode()
    def plain_scores(self, model: nn.Module, texts: list[pa.Array]) -> np.ndarray:
        encoded = tuple(
            self.dataset.vocabularies[side].encode(text) for side, text in zip(SIDES, texts, strict=True)
        )
        batch = 8192 if self.hardware.is_gpu else 256
        with self.hardware.precision():
            parts = (take(encoded, slice(at, at + batch)) for at in range(0, len(texts[0]), batch))
            scores = [model(on_device(part, self.hardware.device)) for part in parts]
        return torch.cat(scores).cpu().numpy()

    def our_scoring(self, texts: list[pa.Array]) -> float:
        network = self.network()
        return self.rate(lambda: self.our_scores(network, texts), len(texts[0]))

    def plain_scoring(self, model: nn.Module, texts: list[pa.Array]) -> float:
        model.to(self.hardware.device).eval()
        return self.rate(lambda: self.plain_scores(model, texts), len(texts[0]))


def report(task: str, ours: float, peers: dict[str, float]) -> None:
    print(f"\n{task:<54} {'pairs/s':>10} {'we are':>8}\n  {'phraseloom':<52} {ours:>10,.0f}")
    for name, rate in peers.items():
        print(f"  {name:<52} {rate:>10,.0f} {ours / rate:>7.2f}x", flush=True)


def beside_plain_loops(bench: Bench, preset: str) -> None:
    loops = {"plain loop": True, "plain loop, with our way through the softmax": False}
    network, texts = bench.network(), bench.sample(8)
    few = [side[:200] for side in texts]
    plain = bench.plain_scores(PlainLoop(network, every_word=True).eval(), few)
    np.testing.assert_allclose(
        bench.our_scores(network, few), plain, rtol=0.05 if bench.hardware.bfloat16 else 1e-4
    )
    peers = {name: bench.plain_training(PlainLoop(bench.network(), every)) for name, every in loops.items()}
    report(f"Training, {preset} preset (target: 2x)", bench.our_training(), peers)
    peers = {name: bench.plain_scoring(PlainLoop(network, every), texts) for name, every in loops.items()}
    report(f"Rescoring, {preset} preset (target: 3x)", bench.our_scoring(texts), peers)


def beside_library_gru(bench: Bench) -> None:
    name = "torch.nn.GRU" + (" (cuDNN)" if bench.hardware.is_gpu else "")
    texts = bench.sample(8 if bench.hardware.is_gpu else 2)
    peer = LibraryGru(bench.network())
    report("Training, paper preset (target: 1x)", bench.our_training(), {name: bench.plain_training(peer)})
    report(
        "Rescoring, paper preset (target: 1 M/s on an H100)",
        bench.our_scoring(texts),
        {name: bench.plain_scoring(peer, texts)},
    )


def main() -> None:
    import yaml  # here, as gpu.py borrows the peer above and must run without PyYAML and click

    from phraseloom.cli.options import available_cores

    presets = yaml.safe_load(PRESETS.read_text())
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--table", type=Path, required=True, help="a Parquet phrase table, or its pairs")
    parser.add_argument(
        "--preset", choices=presets, default="cpu", help="the model to set beside plain loops"
    )
    parser.add_argument("--threads", type=int, default=available_cores())
    parser.add_argument("--device", choices=DEVICES, default="auto")
    parser.add_argument("--seconds", type=float, default=2.5, help="the least time for each measurement")
    arguments = parser.parse_args()

    torch.set_num_threads(arguments.threads)
    hardware, pairs = choose_hardware(arguments.device), pq.read_table(arguments.table, columns=SIDES)
    precision = "bfloat16" if hardware.bfloat16 else "float32"
    print(f"{len(pairs):,} pairs; {hardware.name}, {precision}, {arguments.threads} threads")

    def bench(preset: str) -> Bench:
        settings = build(RnnSettings, presets[preset]["rnn"])
        return Bench(
            pair_dataset(arguments.table, settings, 1),
            pairs,
            settings,
            hardware,
            arguments.threads,
            arguments.seconds,
        )

    beside_plain_loops(bench(arguments.preset), arguments.preset)
    beside_library_gru(bench("paper"))
    print(
        f"\nPeak memory, peers included: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024:,.0f} MB"
    )
    if hardware.is_gpu:
        print(f"Peak GPU memory: {torch.cuda.max_memory_allocated() / 2**20:,.0f} MB")


if __name__ == "__main__":
    main()
