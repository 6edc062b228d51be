"""Batch k-best MIRA (Cherry and Foster 2012).

For each sentence in turn, the weights move from a hypothesis that is likely and bad (the fear) towards
one that is likely and good (the hope). A sentence's BLEU is taken inside a decaying background corpus.
"""

from typing import NamedTuple

import numpy as np

from phraseloom.arrays import Floats, Ints
from phraseloom.kernels import inline, kernel
from phraseloom.tune.metric import quality, reference_words
from phraseloom.tune.pool import Pool, pool_score
from phraseloom.tune.settings import TuneSettings

DECAY = 0.999


class _Learner(NamedTuple):
    weights: Floats
    summed_weights: Floats  # over every step, for the average
    background: Floats
    scratch: Floats


@inline
def _gain(learner: _Learner, statistics: Ints) -> float:
    """BLEU of the background with one more sentence, in units of reference words."""
    for column in range(len(learner.background)):
        learner.scratch[column] = learner.background[column] + statistics[column]
    return quality(learner.scratch) / 100 * reference_words(learner.scratch)


@inline
def _score(weights: Floats, features: Floats) -> float:
    total = 0.0
    for feature in range(len(weights)):
        total += weights[feature] * features[feature]
    return total


@inline
def _hope_fear_and_best(pool: Pool, learner: _Learner, sentence: int) -> tuple[int, int, int]:
    hope = fear = best = pool.lists[sentence]
    highest_hope = highest_fear = highest = -np.inf
    for hypothesis in range(pool.lists[sentence], pool.lists[sentence + 1]):
        score = _score(learner.weights, pool.features[hypothesis])
        gain = _gain(learner, pool.statistics[hypothesis])
        if score + gain > highest_hope:
            hope, highest_hope = hypothesis, score + gain
        if score - gain > highest_fear:
            fear, highest_fear = hypothesis, score - gain
        if score > highest:
            best, highest = hypothesis, score
    return hope, fear, best


@kernel
def _epoch(pool: Pool, learner: _Learner, sentences: Ints, step_limit: float) -> None:
    for sentence in sentences:
        hope, fear, best = _hope_fear_and_best(pool, learner, sentence)
        loss = _gain(learner, pool.statistics[hope]) - _gain(learner, pool.statistics[fear])
        distance = 0.0
        for feature in range(len(learner.weights)):
            difference = pool.features[hope, feature] - pool.features[fear, feature]
            loss -= learner.weights[feature] * difference
            distance += difference * difference
        step = min(step_limit, loss / distance) if loss > 0 and distance > 0 else 0.0
        for feature in range(len(learner.weights)):
            learner.weights[feature] += step * (pool.features[hope, feature] - pool.features[fear, feature])
            learner.summed_weights[feature] += learner.weights[feature]
        for column in range(len(learner.background)):
            learner.background[column] = DECAY * learner.background[column] + pool.statistics[best, column]


def mira(
    pool: Pool, weights: Floats, random: np.random.Generator, settings: TuneSettings, threads: int
) -> Floats:
    """The averaged weights of the epoch whose average has the best BLEU. Runs on one thread."""
    width = pool.statistics.shape[1]
    learner = _Learner(weights.copy(), np.zeros_like(weights), np.ones(width), np.empty(width))
    sentences = len(pool.lists) - 1
    averages = []
    for epoch in range(1, settings.epochs + 1):
        _epoch(pool, learner, random.permutation(sentences), float(settings.step_limit))
        averages.append(learner.summed_weights / (epoch * sentences))
    return max(averages, key=lambda average: pool_score(pool, average))
