"""MERT beside batch MIRA, on the dev set of a finished run. No test set is read.

Each is tuned on one half of dev and scored on the other, both ways round. That shows how well its
weights carry over to new text, which BLEU on the sentences that it saw does not.
"""

import argparse
import statistics
import time
from pathlib import Path

import numpy as np

from phraseloom.corpus.folder import DEV, read_set
from phraseloom.ids.vocabulary import Text
from phraseloom.systems.store import System
from phraseloom.tune.bleu import References, bleu
from phraseloom.tune.loop import OPTIMIZERS, tune_decoder
from phraseloom.tune.settings import TuneSettings


def half(dev, parity):
    references = References([lines[parity::2] for lines in dev.reference_tokens])
    return Text.from_lines(dev.source_tokens[parity::2]), references


def counts(decoder, weights, source, references, threads):
    found = decoder.decode(decoder.prepare(source), weights, 1, threads)
    return references.statistics(found.text, found.lists).sum(axis=0)


def cross_validate(decoder, dev, settings, seed, threads):
    """BLEU on the halves that were tuned on, and on the others."""
    halves = [half(dev, parity) for parity in (0, 1)]
    weights = [tune_decoder(decoder, [text], own, seed, settings, threads).weights for text, own in halves]
    return [
        bleu(
            np.sum([counts(decoder, w, *own, threads) for w, own in zip(weights, order, strict=True)], axis=0)
        )
        for order in (halves, halves[::-1])
    ]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path)
    parser.add_argument("--decoder", default="baseline", help="a folder in work/index")
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--threads", type=int, default=2)
    options = parser.parse_args()
    corpus, index = options.results / "corpus", options.results / "work" / "index" / options.decoder
    decoder = System.of_corpus(corpus, index, options.results / "language_model").models().decoder
    dev = read_set(corpus, DEV)
    print("| Optimiser | BLEU, tuned half | BLEU, other half | Seconds a run |\n| --- | --- | --- | --- |")
    for name in OPTIMIZERS:
        started, seeds = time.perf_counter(), range(1, options.seeds + 1)
        runs = [cross_validate(decoder, dev, TuneSettings(name), seed, options.threads) for seed in seeds]
        cells = [
            f"{statistics.mean(all_):.2f} ± {statistics.stdev(all_):.2f}" for all_ in zip(*runs, strict=True)
        ]
        seconds = (time.perf_counter() - started) / (2 * options.seeds)
        print(f"| {name} | {' | '.join(cells)} | {seconds:.1f} |", flush=True)


if __name__ == "__main__":
    main()
