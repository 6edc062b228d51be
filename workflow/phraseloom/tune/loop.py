"""Fitting weights to n-best lists, once or in rounds of decoding."""

from dataclasses import replace
from typing import Any, NamedTuple, Protocol

import numpy as np

from phraseloom.arrays import Floats, Ints
from phraseloom.decode.decoder import NBest
from phraseloom.decode.features import UNKNOWN_AT, Layout
from phraseloom.decode.hypotheses import Hypotheses
from phraseloom.progress import log
from phraseloom.settings import warn_of_idle
from phraseloom.tune.bleu import References
from phraseloom.tune.mert import mert
from phraseloom.tune.metric import NAMES, quality
from phraseloom.tune.mira import mira
from phraseloom.tune.pool import Pool, merge, pool_bleu
from phraseloom.tune.risk import minimum_risk
from phraseloom.tune.settings import TuneSettings

OPTIMIZERS = {"mert": mert, "mira": mira, "risk": minimum_risk}
COLLAPSE = 0.9  # a round has gone bad if it reaches less than this share of the best BLEU so far


class Tuned(NamedTuple):
    weights: Floats
    bleu: float  # on the dev set's tokens
    history: list[float]  # the same, for each round


class Searcher(Protocol):
    """A `Decoder`, whose source is a `Text`, or something built on one."""

    @property
    def layout(self) -> Layout: ...

    def prepare(self, source: Any, /) -> Any: ...

    def decode(self, prepared: Any, weights: Floats, size: int, threads: int, /) -> NBest | Hypotheses: ...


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
    decoder: Searcher,
    source: Any,
    references: References,
    seed: int,
    settings: TuneSettings,
    threads: int = 1,
) -> Tuned:
    """Decode, merge the lists, fit, and repeat. Returns the weights that decoded best.

    After a round that goes bad, and before giving up on the first weights, the run goes on by MERT from the
    best weights so far. MIRA's steps follow differences in BLEU. Where that is low, a few 4-grams outweigh
    all else, and MIRA can return weights that are worse than it was given. MERT cannot.
    """
    warn_of_idle(settings)
    random, batch = np.random.default_rng(seed), decoder.prepare(source)
    weights, pool = decoder.layout.first_weights(), None
    tried, history, name = [], [], NAMES[references.metric]
    for round_ in range(settings.rounds + 1):
        last = round_ == settings.rounds
        found = decoder.decode(batch, weights, 1 if last else settings.nbest, threads)
        new = make_pool(found.lists, found.features, references.statistics(found.text, found.lists))
        tried.append(weights)
        history.append(float(quality(new.statistics[new.lists[:-1]].sum(axis=0))))
        log.info(
            "Tuning, seed %d, round %d of at most %d: dev %s %.2f",
            seed,
            round_,
            settings.rounds,
            name,
            history[-1],
        )
        merged = new if pool is None else merge(pool, new)
        if last or (pool is not None and len(merged.features) == len(pool.features)):
            break
        pool, best = merged, int(np.argmax(history))
        can_recover, wanted = settings.optimizer != "mert", history[best] + settings.min_gain
        if history[-1] < COLLAPSE * history[best]:
            log.info("That round went bad. Going on from the weights of round %d, by MERT.", best)
            settings, weights, can_recover = replace(settings, optimizer="mert"), tried[best], False
        weights, promised = fit(pool, weights, random, settings, threads)
        if promised < wanted <= 100 and best == 0 and can_recover:
            settings = replace(settings, optimizer="mert")
            weights, promised = fit(pool, tried[best], random, settings, threads)
        if promised < wanted:
            break
    best = int(np.argmax(history))
    if best == 0 and settings.rounds and history[0] < 100:
        log.warning(
            "warning: tuning with seed %d found nothing better than the first weights (dev %s %.2f), so "
            "this run is untuned. Check that the dev set is like the training text, or give a larger one.",
            seed,
            name,
            history[0],
        )
    return Tuned(tried[best], history[best], history)
