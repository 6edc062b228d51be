"""Minimum error rate training (Och 2003): exact line searches on corpus BLEU, from several starts.

Along one weight, each hypothesis's score is a line whose slope is that feature. A sentence's best
hypothesis changes only at the corners of the upper envelope of its lines.
"""

from typing import NamedTuple

import numpy as np

from phraseloom.arrays import Floats, Ints, Records, owners
from phraseloom.decode.features import model_scores
from phraseloom.kernels import inline, kernel, thread_map
from phraseloom.tune.metric import quality
from phraseloom.tune.pool import Pool
from phraseloom.tune.settings import TuneSettings

LEAST_GAIN = 1e-3  # in BLEU, for a step to be taken
NARROWEST = 1e-5  # an interval of steps; narrower ones come from rounding
OPEN_END = 0.1  # how far to step into an interval that has no end

# At `step`, a sentence's best hypothesis becomes `hypothesis`, instead of `before`.
CORNER = np.dtype([("step", np.float64), ("hypothesis", np.int32), ("before", np.int32)])
NONE = -1


class Axis(NamedTuple):
    """One feature's values, sorted within each list. The order never changes, so it is found once."""

    hypotheses: Ints
    slopes: Floats


def make_axis(pool: Pool, feature: int) -> Axis:
    bits = np.ascontiguousarray(pool.features[:, feature] + np.float32(0)).view(np.int32).astype(np.int64)
    ordered_bits = np.where(bits < 0, ~bits, bits + (1 << 31))
    order = np.argsort(owners(pool.lists) << 32 | ordered_bits, kind="stable").astype(np.uint32)
    return Axis(order, pool.features[order, feature])


@inline
def _envelope(axis: Axis, scores: Floats, first: int, end: int, corners: Records, hull: Floats) -> int:
    """Write one list's corners from left to right, and return their number."""
    size, place = 0, first
    while place < end:
        slope, line = np.float64(axis.slopes[place]), axis.hypotheses[place]
        place += 1
        while place < end and axis.slopes[place] == slope:
            if scores[axis.hypotheses[place]] > scores[line]:
                line = axis.hypotheses[place]
            place += 1
        score = scores[line]
        while size > 1 and hull[size - 1, 0] - score <= corners[size - 1].step * (slope - hull[size - 1, 1]):
            size -= 1
        corner = corners[size]
        corner.step = (hull[size - 1, 0] - score) / (slope - hull[size - 1, 1]) if size else -np.inf
        corner.hypothesis, corner.before = line, corners[size - 1].hypothesis if size else NONE
        hull[size, 0], hull[size, 1] = score, slope
        size += 1
    return size


@kernel
def _envelopes(axis: Axis, scores: Floats, lists: Ints, corners: Records, hull: Floats) -> int:
    count = 0
    for sentence in range(len(lists) - 1):
        count += _envelope(axis, scores, lists[sentence], lists[sentence + 1], corners[count:], hull)
    return count


@inline
def _step_into(left: float, right: float) -> float:
    if left < 0 < right:
        return 0.0
    if left == -np.inf:
        return right - OPEN_END
    return left + OPEN_END if right == np.inf else (left + right) / 2


@kernel
def _sweep(corners: Records, order: Ints, statistics: Ints, totals: Floats) -> tuple[float, float]:
    """The step with the highest BLEU, the shortest among equals, and that BLEU."""
    best_step, best = 0.0, -1.0
    for index in range(len(order)):
        corner = corners[order[index]]
        for column in range(len(totals)):
            totals[column] += statistics[corner.hypothesis, column]
            if corner.before != NONE:
                totals[column] -= statistics[corner.before, column]
        left, right = corner.step, corners[order[index + 1]].step if index + 1 < len(order) else np.inf
        if not right - left > NARROWEST:
            continue
        step, value = _step_into(left, right), quality(totals)
        if value > best or (value == best and abs(step) < abs(best_step)):
            best_step, best = step, value
    return best_step, best


def line_search(pool: Pool, axis: Axis, scores: Floats) -> tuple[float, float]:
    """The best change to the weight of `axis`, and the BLEU that it gives."""
    corners, hull = np.empty(len(scores), CORNER), np.empty((np.diff(pool.lists).max(), 2))
    corners = corners[: _envelopes(axis, scores, pool.lists, corners, hull)]
    return _sweep(corners, np.argsort(corners["step"]), pool.statistics, np.zeros(pool.statistics.shape[1]))


def _climb(pool: Pool, axes: list[Axis], start: Floats, order: Ints) -> tuple[float, Floats]:
    """Search along each weight in turn until none helps."""
    weights = start / (np.abs(start).sum() or 1.0)
    scores, best = model_scores(pool.features, weights), -1.0
    turn = idle = 0
    while idle < len(order):
        feature = order[turn % len(order)]
        step, value = line_search(pool, axes[feature], scores)
        turn, idle = turn + 1, idle + 1
        if value > best + LEAST_GAIN:
            weights[feature] += step
            _shift(scores, axes[feature], step)
            best, idle = value, 1
    return best, weights


@kernel
def _shift(scores: Floats, axis: Axis, step: float) -> None:
    for place in range(len(scores)):
        scores[axis.hypotheses[place]] += step * axis.slopes[place]


def mert(
    pool: Pool, weights: Floats, random: np.random.Generator, settings: TuneSettings, threads: int
) -> Floats:
    """The best weights found from `weights` and from random points around them."""
    axes = list(thread_map(lambda feature: make_axis(pool, feature), range(len(weights)), threads))
    spread = np.abs(weights).mean()
    starts = [weights, *(weights + random.normal(0, spread, (settings.restarts, len(weights))))]
    tasks = [(start, random.permutation(len(weights))) for start in starts]
    _, best = max(thread_map(lambda task: _climb(pool, axes, *task), tasks, threads), key=lambda end: end[0])
    return best / (np.abs(best).sum() or 1.0)
