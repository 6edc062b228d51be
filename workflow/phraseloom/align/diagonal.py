"""IBM model 2 with a prior that favours the diagonal (Dyer et al. 2013), trained by variational Bayes.

One direction explains each word of the *predicted* side by one word of the *given* side, or by NULL.
"""

import math
from typing import NamedTuple

import numpy as np

from phraseloom.align.cells import Cells
from phraseloom.align.counts import Counted, CountedPairs, LinkCounts, Shared
from phraseloom.align.links import Links
from phraseloom.align.settings import AlignSettings
from phraseloom.arrays import Floats, Ints, offsets_of, owners, ranges, run_sums
from phraseloom.ids.vocabulary import Text
from phraseloom.kernels import inline, kernel
from phraseloom.progress import Progress

PROBABILITY, COUNT = 0, 1  # the two columns of a table, side by side for the cache's sake
NULL = -1
TENSION_RANGE = 0.1, 14.0
KINDS = "forwards", "backwards"  # of counts, by whether the source is the predicted side


class _Direction(NamedTuple):
    cells: Cells
    reverse: bool  # whether the source is the predicted side
    given_offsets: Ints
    predicted_offsets: Ints
    predicted_words: Ints


class _Model(NamedTuple):
    pairs: Floats  # [word pair, PROBABILITY or COUNT]
    nulls: Floats  # [predicted word, PROBABILITY or COUNT]
    null_probability: float
    tension: float


@inline
def _fill_prior(prior: Floats, length: int, place: float, tension: float) -> float:
    """Set `prior[i]` to exp(-tension * |(i + 1) / length - place|), and return the sum."""
    step = math.exp(-tension / length)
    below = min(int(place * length), length)
    total = 0.0
    weight = math.exp(-tension * (place - below / length))
    for position in range(below - 1, -1, -1):
        prior[position] = weight
        total += weight
        weight *= step
    weight = math.exp(-tension * ((below + 1) / length - place))
    for position in range(below, length):
        prior[position] = weight
        total += weight
        weight *= step
    return total


@kernel
def _expect(direction: _Direction, model: _Model, weights: Floats, best: Ints) -> float:
    """Add the posterior link counts to `model`, and put each word's likeliest link in `best`.

    Returns the links' summed distance from the diagonal, from which the tension is estimated.
    """
    distance = 0.0
    for sentence in range(len(direction.given_offsets) - 1):
        given = direction.given_offsets[sentence + 1] - direction.given_offsets[sentence]
        first = direction.predicted_offsets[sentence]
        predicted = direction.predicted_offsets[sentence + 1] - first
        stride, predicted_stride = (1, given) if direction.reverse else (predicted, 1)
        for index in range(predicted if given else 0):
            cell = direction.cells.offsets[sentence] + index * predicted_stride
            scale = (1 - model.null_probability) / _fill_prior(
                weights, given, (index + 1) / predicted, model.tension
            )
            word = direction.predicted_words[first + index]
            total = top = null = model.nulls[word, PROBABILITY] * model.null_probability / scale
            best[first + index] = NULL
            for position in range(given):
                weights[position] *= model.pairs[direction.cells.pair[cell + position * stride], PROBABILITY]
                total += weights[position]
                if weights[position] > top:
                    top, best[first + index] = weights[position], position
            share, step, place = 1 / total, 1 / given, index / predicted
            model.nulls[word, COUNT] += null * share
            for position in range(given):
                posterior = weights[position] * share
                model.pairs[direction.cells.pair[cell + position * stride], COUNT] += posterior
                distance += posterior * abs((position + 1) * step - place)
    return distance


@inline
def _exp_digamma(value: float) -> float:
    """exp(digamma(value)), by the recurrence and then the asymptotic series."""
    shift = 0.0
    while value < 4:
        shift += 1 / value
        value += 1
    value -= 0.5
    return (value + 1 / (24 * value) - 37 / (5760 * value**3)) * math.exp(-shift)


@kernel
def _maximise(table: Floats, given: Ints, totals: Floats, alpha: float) -> None:
    """Turn the counts into the mean-field probabilities, and clear them."""
    for entry in range(len(table)):
        totals[given[entry]] += table[entry, COUNT] + alpha
    for word in range(len(totals)):
        totals[word] = _exp_digamma(totals[word]) if totals[word] else 1.0
    for entry in range(len(table)):
        probability = _exp_digamma(table[entry, COUNT] + alpha) / totals[given[entry]]
        table[entry, PROBABILITY], table[entry, COUNT] = max(probability, 1e-300), 0.0


@kernel
def _prior_distance(places: Floats, lengths: Ints, counts: Ints, tension: float, prior: Floats) -> float:
    """The summed distance from the diagonal that the prior alone expects."""
    distance = 0.0
    for case in range(len(places)):
        share = counts[case] / _fill_prior(prior, lengths[case], places[case], tension)
        for position in range(lengths[case]):
            distance += share * prior[position] * abs((position + 1) / lengths[case] - places[case])
    return distance


def _fit_tension(tension: float, distance: float, given: Text, predicted: Text, scratch: Floats) -> float:
    """Take gradient steps towards the tension at which the prior expects the observed `distance`."""
    shapes, counts = np.unique(given.lengths * len(scratch) + predicted.lengths, return_counts=True)
    lengths, words = np.divmod(shapes, len(scratch))
    words = np.where(lengths > 0, words, 0)
    places = ranges(np.ones_like(words), words) / np.repeat(words, words)
    cases = places, np.repeat(lengths, words), np.repeat(counts, words)
    for _ in range(8):
        gradient = (_prior_distance(*cases, tension, scratch) - distance) / len(predicted.words)
        tension = float(np.clip(tension + 20 * gradient, *TENSION_RANGE))
    return tension


def _word_pairs(source: Text, target: Text, cells: Cells) -> CountedPairs:
    return CountedPairs((source.vocabulary, target.vocabulary), (cells.source, cells.target))


def _train(
    source: Text,
    target: Text,
    cells: Cells,
    reverse: bool,
    settings: AlignSettings,
    elsewhere: LinkCounts | None,
) -> tuple[Ints, Floats]:
    """From the last pass, each predicted word's likeliest link and the expected links of each word pair."""
    given, predicted = (target, source) if reverse else (source, target)
    direction = _Direction(cells, reverse, given.offsets, predicted.offsets, predicted.words)
    pairs, nulls = (np.tile([1.0, 0.0], (size, 1)) for size in (len(cells.source), len(predicted.vocabulary)))
    scratch = np.empty(max(given.lengths.max(), predicted.lengths.max()) + 1)
    best = np.full(len(predicted.words), NULL, np.int32)
    tension, alpha = float(settings.tension), float(settings.alpha)
    given_words = cells.target if reverse else cells.source
    # `_maximise` sums over the pairs of this block. These are the links of each word in all other pairs.
    beyond = np.zeros(len(given.vocabulary))
    if elsewhere:
        beyond = np.maximum(
            elsewhere.totals[reverse] - np.bincount(given_words, elsewhere.pairs, len(beyond)), 0
        )
    progress = Progress(f"aligning {KINDS[reverse]}, passes", settings.iterations)
    for iteration in range(settings.iterations):
        model = _Model(pairs, nulls, float(settings.null_probability), tension)
        distance = _expect(direction, model, scratch, best)
        progress.advance()
        if iteration == settings.iterations - 1:
            break
        if iteration:
            tension = _fit_tension(tension, distance, given, predicted, scratch)
        if elsewhere:
            pairs[:, COUNT] += elsewhere.pairs
        _maximise(pairs, given_words, beyond.copy(), alpha)
        _maximise(nulls, np.zeros(len(nulls), np.uint32), np.zeros(1), alpha)
    return best, pairs[:, COUNT]


def count_direction(
    source: Text, target: Text, cells: Cells, reverse: bool, settings: AlignSettings
) -> Counted:
    """Train one direction, and give the counts that other blocks can learn from."""
    _, counts = _train(source, target, cells, reverse, settings, None)
    return {KINDS[reverse]: (_word_pairs(source, target, cells), counts)}


def align_direction(
    source: Text,
    target: Text,
    cells: Cells,
    reverse: bool,
    settings: AlignSettings,
    shared: Shared | None = None,
) -> Links:
    """Train one direction, and link each predicted word to its likeliest given word."""
    elsewhere = shared(KINDS[reverse], _word_pairs(source, target, cells)).elsewhere if shared else None
    best, _ = _train(source, target, cells, reverse, settings, elsewhere)
    predicted = source if reverse else target
    linked = best != NULL
    positions = (np.arange(len(best)) - predicted.offsets[owners(predicted.offsets)]).astype(np.int32)
    offsets = offsets_of(run_sums(linked.astype(np.int64), predicted.offsets))
    ends = best[linked], positions[linked]
    return Links(ends[reverse], ends[not reverse], offsets)
