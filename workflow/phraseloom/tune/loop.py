"""Fitting weights to n-best lists, once or in rounds of decoding."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple, Protocol

import numpy as np

from phraseloom.arrays import Floats, Ints, offsets_of
from phraseloom.decode.decoder import NBest
from phraseloom.decode.features import UNKNOWN_AT, Layout, normalised
from phraseloom.decode.hypotheses import Hypotheses
from phraseloom.progress import log
from phraseloom.settings import warn_of_idle
from phraseloom.tune.bleu import References
from phraseloom.tune.mert import mert
from phraseloom.tune.metric import NAMES, quality
from phraseloom.tune.mira import mira
from phraseloom.tune.pool import Pool, merge, pool_score
from phraseloom.tune.risk import minimum_risk
from phraseloom.tune.settings import TuneSettings

OPTIMIZERS = {"mert": mert, "mira": mira, "risk": minimum_risk}
COLLAPSE = 0.9  # a round has gone bad if it reaches less than this share of the best score so far
DAMPED_RESTARTS = 2  # MERT's random starts in a damped run
PATIENCE = 2  # the rounds of a damped run that may gain nothing


class TuningResult(NamedTuple):
    weights: Floats
    score: float  # by the metric that was tuned for, on the dev set's tokens
    history: list[float]  # the same, for each round


class Tunable(Protocol):
    """A `Decoder`, whose part of the dev set is a `Text`, or something built on one."""

    @property
    def layout(self) -> Layout: ...

    def prepare(self, source: Any, /) -> Any: ...

    def decode(self, prepared: Any, weights: Floats, size: int, threads: int, /) -> NBest | Hypotheses: ...


def make_pool(lists: Ints, features: Floats, statistics: Ints) -> Pool:
    """A pool without the penalty for unknown words, which is never tuned."""
    return Pool(lists, np.delete(features, UNKNOWN_AT, axis=1).astype(np.float32, order="C"), statistics)


def fit(
    pool: Pool,
    weights: Floats,
    random: np.random.Generator,
    settings: TuneSettings,
    threads: int,
    priors: Floats | None = None,
) -> tuple[Floats, float]:
    """Better weights for the pool, and the score that they reach in it. Only minimum risk has `priors`."""
    optimizer = OPTIMIZERS[settings.optimizer]
    if priors is not None and optimizer is minimum_risk:
        optimizer = partial(minimum_risk, priors=np.delete(priors, UNKNOWN_AT))
    tunable = optimizer(pool, np.delete(weights, UNKNOWN_AT), random, settings, threads)
    return np.insert(tunable, UNKNOWN_AT, weights[UNKNOWN_AT]), pool_score(pool, tunable)


def _decode_pool(
    decoder: Tunable, batches: Sequence[Any], references: References, weights: Floats, size: int, threads: int
) -> Pool:
    """Of each batch's lists only the features and the metric's statistics are kept, which are far smaller."""
    pools: list[Pool] = []
    done = 0
    for batch in batches:
        found = decoder.decode(batch, weights, size, threads)
        before, done = done, done + len(found.lists) - 1
        lists = np.pad(found.lists, (before, len(references) - done), "edge")  # the other lists are empty
        pools.append(make_pool(found.lists, found.features, references.statistics(found.text, lists)))
    offsets, features, statistics = zip(*pools, strict=True)
    sizes = np.concatenate(list(map(np.diff, offsets)))
    return Pool(offsets_of(sizes), np.concatenate(features), np.concatenate(statistics))


def _halfway(start: Floats, end: Floats) -> Floats:
    between = (normalised(start) + normalised(end)) / 2
    between[UNKNOWN_AT] = start[UNKNOWN_AT]
    return between


def tune_decoder(
    decoder: Tunable,
    parts: Sequence[Any],
    references: References,
    seed: int,
    settings: TuneSettings,
    threads: int = 1,
) -> TuningResult:
    """Decode the dev set's `parts`, merge the lists, fit, and repeat. Returns the weights that decoded best.

    The n-best lists of long sentences hold only near copies of the best, so they say nothing of weights
    that are far off, and such weights can decode very badly. After a round like that the run is damped:
    it goes on from its best weights by MERT, with few random restarts, and takes half of each step.
    MERT also gets a turn before a run gives up on its first weights, since it cannot make them worse.
    """
    warn_of_idle(settings)
    random, batches = np.random.default_rng(seed), list(map(decoder.prepare, parts))
    weights, pool, damped, misses = decoder.layout.first_weights(), None, False, 0
    tried, history, name = [], [], NAMES[references.metric]
    for round_ in range(settings.rounds + 1):
        last = round_ == settings.rounds
        new = _decode_pool(decoder, batches, references, weights, 1 if last else settings.nbest, threads)
        tried.append(weights)
        history.append(score := float(quality(new.statistics[new.lists[:-1]].sum(axis=0))))
        log.info(
            "Tuning, seed %d, round %d of at most %d: dev %s %.2f", seed, round_, settings.rounds, name, score
        )
        best = int(np.argmax(history))
        if damped:
            misses += score < max(history[:-1]) + settings.min_gain
        elif damped := score < COLLAPSE * history[best]:
            log.info("That round went bad. Going on from the weights of round %d, in smaller steps.", best)
            settings = replace(settings, optimizer="mert", restarts=min(settings.restarts, DAMPED_RESTARTS))
        if last or misses == PATIENCE:
            break
        known, pool = len(pool.features) if pool else 0, merge(pool, new) if pool else new
        if len(pool.features) == known:
            break
        wanted = history[best] + settings.min_gain
        weights, promised = fit(pool, tried[best] if damped else weights, random, settings, threads)
        if promised < wanted <= 100 and best == 0 and settings.optimizer != "mert":
            settings = replace(settings, optimizer="mert")
            weights, promised = fit(pool, tried[best], random, settings, threads)
        if promised < wanted:
            break
        if damped:
            weights = _halfway(tried[best], weights)
    if best == 0 and settings.rounds and history[0] < 100:
        log.warning(
            "warning: tuning with seed %d found nothing better than the first weights (dev %s %.2f), so "
            "this run is untuned. Check that the dev set is like the training text, or give a larger one.",
            seed,
            name,
            history[0],
        )
    return TuningResult(tried[best], history[best], history)
