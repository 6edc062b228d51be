"""Link posteriors of one sentence pair in one direction: by IBM model 1, and by an HMM (Vogel et al. 1996).

The HMM's state is the given position last linked to, 0 at the start and then from 1. A predicted word either
jumps to a position, or comes from NULL and leaves the state as it is. A last jump goes to the sentence's end.
"""

from typing import NamedTuple

import numpy as np

from phraseloom.arrays import Floats
from phraseloom.kernels import inline

REACH = 7  # wider jumps all have one weight
TAPS = 2 * REACH + 1
# A direction's tallies: of each jump within reach, of all jumps, and of the positions that were out of reach.
ALL_JUMPS, FAR_POSITIONS, TALLIES = TAPS, TAPS + 1, TAPS + 2


class Jumps(NamedTuple):
    """A jump by `d` has the weight `far + near[REACH + d]`."""

    near: Floats
    mirrored: Floats  # `near`, backwards
    far: float
    null_probability: float


class Trellis(NamedTuple):
    """Scratch memory. State `i` is in column `i`."""

    forward: Floats  # [predicted words so far, state], each row scaled to sum to one
    scales: Floats  # [predicted word]
    backward: Floats  # [state]
    shares: Floats  # [state]: 1 / the summed weights of the jumps from it
    padded: Floats  # [REACH + state], with zeros on both sides
    sums: Floats  # [state]


def make_trellis(longest: int) -> Trellis:
    rows = (np.zeros(longest + 2 + TAPS, np.float32) for _ in range(5))
    return Trellis(np.empty((longest + 1, longest + 1), np.float32), *rows)


@inline
def model_one(weights: Floats, nulls: Floats, null_probability: float) -> None:
    """Turn `weights` [predicted, given] and `nulls` [predicted] from probabilities into posteriors."""
    for word in range(len(weights)):
        row = weights[word]
        nulls[word] *= len(row) * null_probability / (1 - null_probability)
        share = 1 / (row.sum() + nulls[word])
        nulls[word] *= share
        for position in range(len(row)):
            row[position] *= share


@inline
def _spread(trellis: Trellis, states: int, taps: Floats, far: float) -> None:
    """Set `sums[i]` to the sum over `k` of `padded`'s state `k`, times `far + taps[REACH + k - i]`."""
    padded, sums = trellis.padded, trellis.sums
    base = np.float32(far * padded[REACH : REACH + states].sum())
    for state in range(states):
        total = base
        for tap in range(TAPS):
            total += taps[tap] * padded[np.uint64(state + tap)]
        sums[state] = total


@inline
def _find_shares(trellis: Trellis, given: int, jumps: Jumps) -> None:
    trellis.padded[: given + 2 + TAPS] = 0
    trellis.padded[REACH + 1 : REACH + given + 2] = 1
    _spread(trellis, given + 2, jumps.near, jumps.far)
    for state in range(given + 1):
        trellis.shares[state] = (1 - jumps.null_probability) / trellis.sums[state]
    trellis.padded[REACH + given + 1] = 0


@inline
def _go_forward(trellis: Trellis, weights: Floats, nulls: Floats, jumps: Jumps) -> None:
    predicted, given = weights.shape
    trellis.forward[0, : given + 1] = 0
    trellis.forward[0, 0] = 1
    for word in range(predicted):
        before, after, row = trellis.forward[word], trellis.forward[word + 1], weights[word]
        for state in range(given + 1):
            trellis.padded[REACH + state] = before[state] * trellis.shares[state]
        _spread(trellis, given + 1, jumps.mirrored, jumps.far)
        nulls[word] *= jumps.null_probability
        after[0] = before[0] * nulls[word]
        for position in range(given):
            after[position + 1] = (
                before[position + 1] * nulls[word] + row[position] * trellis.sums[position + 1]
            )
        scale = trellis.scales[word] = np.float32(1) / after[: given + 1].sum()
        for state in range(given + 1):
            after[state] = max(after[state] * scale, np.float32(1e-15))  # clear of slow, subnormal numbers


@inline
def _tally(trellis: Trellis, before: Floats, given: int, jumps: Jumps, tallies: Floats) -> None:
    """Count the jumps from the states in `before` to those in `padded`, without the jumps' own weights."""
    for state in range(given + 1):
        leaving = before[state] * trellis.shares[state]
        mass = leaving * trellis.sums[state]
        if mass > 1e-4:
            for tap in range(TAPS):
                tallies[tap] += leaving * trellis.padded[np.uint64(state + tap)]
            tallies[ALL_JUMPS] += mass
            tallies[FAR_POSITIONS] += mass * (max(state - 1 - REACH, 0) + max(given + 1 - state - REACH, 0))


@inline
def _go_backward(trellis: Trellis, weights: Floats, nulls: Floats, jumps: Jumps, tallies: Floats) -> None:
    predicted, given = weights.shape
    backward, total = trellis.backward, 0.0
    for state in range(given + 1):
        jump = given + 1 - state
        backward[state] = trellis.shares[state] * (
            jumps.far + (jumps.near[REACH + jump] if jump <= REACH else 0)
        )
        total += backward[state] * trellis.forward[predicted, state]
    for state in range(given + 1):
        backward[state] /= total
    for word in range(predicted - 1, -1, -1):
        before, after, row = trellis.forward[word], trellis.forward[word + 1], weights[word]
        scale = trellis.scales[word]
        staying, trellis.padded[REACH] = nulls[word] * scale, 0
        stayed = before[0] * staying * backward[0]
        for position in range(given):
            state = position + 1
            trellis.padded[REACH + state] = row[position] * backward[state] * scale
            null = before[state] * staying * backward[state]
            row[position] = max(after[state] * backward[state] - null, 0)
            stayed += null
        nulls[word] = stayed
        _spread(trellis, given + 1, jumps.near, jumps.far)
        _tally(trellis, before, given, jumps, tallies)
        for state in range(given + 1):
            backward[state] = backward[state] * staying + trellis.sums[state] * trellis.shares[state]


@inline
def hmm(trellis: Trellis, weights: Floats, nulls: Floats, jumps: Jumps, tallies: Floats) -> None:
    """As `model_one`, and add the expected jumps to `tallies`."""
    _find_shares(trellis, weights.shape[1], jumps)
    _go_forward(trellis, weights, nulls, jumps)
    _go_backward(trellis, weights, nulls, jumps, tallies)


def make_jumps(weights: Floats, far: float, null_probability: float) -> Jumps:
    """From the whole weight of each jump within reach."""
    near = (np.maximum(weights, far) - far).astype(np.float32)
    return Jumps(near, near[::-1].copy(), float(far), float(null_probability))


def refitted(jumps: Jumps, tallies: Floats) -> Jumps:
    """The weights that `tallies` suggest, drawn towards the present ones while there are few."""
    weights = jumps.near + jumps.far
    counts = tallies[:TAPS] * weights
    beyond = max(tallies[ALL_JUMPS] - counts.sum(), 0)
    far = (beyond + jumps.far) / (tallies[FAR_POSITIONS] + 1)
    return make_jumps((counts + weights) / (tallies[ALL_JUMPS] + 1), max(far, 1e-5), jumps.null_probability)
