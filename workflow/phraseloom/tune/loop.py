"""Fitting weights to n-best lists, once or in rounds of decoding."""

from typing import NamedTuple

import numpy as np

from phraseloom.arrays import Floats, Ints
from phraseloom.decode.decoder import Decoder
from phraseloom.decode.features import UNKNOWN_AT
from phraseloom.ids.vocabulary import Text
from phraseloom.progress import log
from phraseloom.tune.bleu import References, bleu
from phraseloom.tune.mert import mert
from phraseloom.tune.mira import mira
from phraseloom.tune.pool import Pool, merge, pool_bleu
from phraseloom.tune.risk import minimum_risk
from phraseloom.tune.settings import TuneSettings

OPTIMIZERS = {"mert": mert, "mira": mira, "risk": minimum_risk}


class Tuned(NamedTuple):
    weights: Floats
    bleu: float  # on the dev set's tokens
    history: list[float]  # the same, for each round


def make_pool(lists: Ints, features: Floats, statistics: Ints) -> Pool:
    """A pool without the penalty for unknown words, which is never tuned."""
    return Pool(lists, np.delete(features, UNKNOWN_AT, axis=1).astype(np.float32, order="C"), statistics)


def fit(
    pool: Pool, weights: Floats, random: np.random.Generator, settings: TuneSettings, threads: int
) -> tuple[Floats, float]:
    """Better weights for the pool, and the BLEU that they reach in it."""
    tunable = OPTIMIZERS[settings.optimizer](pool, np.delete(weights, UNKNOWN_AT), random, settings, threads)
    return np.insert(tunable, UNKNOWN_AT, weights[UNKNOWN_AT]), pool_bleu(pool, tunable)


def tune_decoder(
    decoder: Decoder,
    source: Text,
    references: References,
    seed: int,
    settings: TuneSettings,
    threads: int = 1,
) -> Tuned:
    """Decode, merge the lists, fit, and repeat. Returns the weights that decoded best."""
    random, batch = np.random.default_rng(seed), decoder.prepare(source)
    weights, pool = decoder.layout.first_weights(), None
    tried, history = [], []
    for round_ in range(settings.rounds + 1):
        last = round_ == settings.rounds
        found = decoder.decode(batch, weights, 1 if last else settings.nbest, threads)
        new = make_pool(found.lists, found.features, references.statistics(found.text, found.lists))
        tried.append(weights)
        history.append(float(bleu(new.statistics[new.lists[:-1]].sum(axis=0))))
        log.info(
            "Tuning, seed %d, round %d of at most %d: dev BLEU %.2f",
            seed,
            round_,
            settings.rounds,
            history[-1],
        )
        merged = new if pool is None else merge(pool, new)
        if last or (pool is not None and len(merged.features) == len(pool.features)):
            break
        pool = merged
        weights, promised = fit(pool, weights, random, settings, threads)
        if promised < max(history) + settings.min_gain:
            break
    best = int(np.argmax(history))
    return Tuned(tried[best], history[best], history)
