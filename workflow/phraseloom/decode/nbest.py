"""The best distinct translations in a lattice, with the features of their derivations.

This is A* from the end of the sentence backwards. A hypothesis's score is exactly the best that can
precede it, so translations come out in order. Two paths that reach one hypothesis with the same words
behind them can only give the same translations, so the worse is dropped there.
"""

from typing import NamedTuple

import numpy as np

from phraseloom.arrays import Floats, Ints, Record, Records, table_size
from phraseloom.decode.chart import NONE, Options, continue_with, orientation
from phraseloom.decode.features import DISTORTION_AT, LM_AT, NEXT_AT, PREVIOUS_AT
from phraseloom.decode.heap import ENTRY, pop, push
from phraseloom.decode.lattice import ROOT, Lattice
from phraseloom.kernels import inline, kernel, scramble
from phraseloom.lm.ngrams import END
from phraseloom.lm.query import Automaton, advance, first_state

OUT_OF_ROOM = -1

# The end of a derivation: a hypothesis, the suffix that follows it, and a hash of that suffix's words.
SUFFIX = np.dtype([("words", np.int64), ("hypothesis", np.int32), ("then", np.int32)])
VISIT = np.dtype([("words", np.int64), ("hypothesis", np.int32), ("search", np.int32)])
STEP = np.dtype([("option", np.int32), ("start", np.int32), ("end", np.int32)])


class Trail(NamedTuple):
    """Scratch memory of the backward search."""

    suffixes: Records
    queue: Records
    visits: Records  # open-addressed; a slot is free unless it bears the present search's number


class Derivations(NamedTuple):
    steps: Records  # the phrases of each derivation, in target order
    lengths: Ints
    features: Floats  # [derivation, feature]


def make_trail(size: int) -> Trail:
    return Trail(np.empty(size, SUFFIX), np.empty(size, ENTRY), np.zeros(table_size(size), VISIT))


@inline
def _first_visit(visits: Records, search: int, hypothesis: int, words: int) -> bool:
    slot = scramble(words, hypothesis) & (len(visits) - 1)
    while visits[slot].search == search:
        if visits[slot].words == words and visits[slot].hypothesis == hypothesis:
            return False
        slot = (slot + 1) & (len(visits) - 1)
    visits[slot].words, visits[slot].hypothesis, visits[slot].search = words, hypothesis, search
    return True


@inline
def _prepend(options: Options, option: Record, words: int) -> int:
    for position in range(option.end_word - 1, option.first_word - 1, -1):
        words = (words ^ words >> 29) * 0x5851F42D4C957F2D + options.words[position].output + 1
    return words


@inline
def _add_suffix(trail: Trail, count: int, hypothesis: int, then: int, words: int) -> int:
    suffix = trail.suffixes[count]
    suffix.hypothesis, suffix.then, suffix.words = hypothesis, then, words
    return count + 1


@inline
def replay(steps: Records, options: Options, model: Automaton, features: Floats) -> None:
    """Add up the features of one derivation."""
    features[:] = 0
    state, start, end, previous = first_state(model), NONE, 0, NONE
    for step in steps:
        own = options.features[step.option]
        for feature in range(len(features)):
            if not PREVIOUS_AT <= feature < NEXT_AT + 3:
                features[feature] += own[feature]
        turn = orientation(start, end, step.start, step.end)
        features[PREVIOUS_AT + turn] += own[PREVIOUS_AT + turn]
        if previous != NONE:
            features[NEXT_AT + turn] += options.features[previous, NEXT_AT + turn]
        features[DISTORTION_AT] -= abs(step.start - end)
        score, state = continue_with(model, options.words, state, options.options[step.option])
        features[LM_AT] += score
        start, end, previous = step.start, step.end, step.option
    features[LM_AT] += advance(model, state, END)[0]


@inline
def _copy_steps(lattice: Lattice, trail: Trail, suffix: int, steps: Records) -> int:
    length = 0
    while suffix != NONE and trail.suffixes[suffix].hypothesis != ROOT:
        hypothesis, step = lattice.hypotheses[trail.suffixes[suffix].hypothesis], steps[length]
        step.option, step.start, step.end = hypothesis.option, hypothesis.start, hypothesis.end
        suffix, length = trail.suffixes[suffix].then, length + 1
    return length


@kernel
def best_derivations(
    lattice: Lattice,
    best: int,
    options: Options,
    model: Automaton,
    trail: Trail,
    search: int,
    out: Derivations,
) -> int:
    """Fill `out` from the complete hypothesis `best`, and return how many were found, or OUT_OF_ROOM.

    `search` is positive, and differs from that of every earlier call with this trail.
    """
    count = _add_suffix(trail, 0, best, NONE, 0)
    queued = push(trail.queue, 0, lattice.hypotheses[best].score, 0)
    found = written = 0
    while queued and found < len(out.lengths):
        total, suffix = trail.queue[0].priority, trail.queue[0].number
        queued = pop(trail.queue, queued)
        complete = trail.suffixes[suffix].hypothesis == ROOT
        while not complete:
            if count + 2 > len(trail.suffixes):
                return OUT_OF_ROOM
            here = trail.suffixes[suffix]
            hypothesis = lattice.hypotheses[here.hypothesis]
            if hypothesis.rival != NONE:
                loss = hypothesis.score - lattice.hypotheses[hypothesis.rival].score
                queued = push(trail.queue, queued, total - loss, count)
                count = _add_suffix(trail, count, hypothesis.rival, here.then, here.words)
            words = _prepend(options, options.options[hypothesis.option], here.words)
            if not _first_visit(trail.visits, search, hypothesis.parent, words):
                break
            complete = hypothesis.parent == ROOT
            if not complete:
                suffix, count = count, _add_suffix(trail, count, hypothesis.parent, suffix, words)
        if complete:
            length = out.lengths[found] = _copy_steps(lattice, trail, suffix, out.steps[written:])
            replay(out.steps[written : written + length], options, model, out.features[found])
            found, written = found + 1, written + length
    return found
