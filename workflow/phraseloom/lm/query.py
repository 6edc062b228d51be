"""A language model as an automaton: `(state, word) -> (log probability, state)`.

A state is the longest suffix of the history that can still change a later probability.
"""

import math
from typing import NamedTuple

import numpy as np

from phraseloom.arrays import Allocate, Floats, Ints, Records, table_size
from phraseloom.kernels import inline, kernel, scramble
from phraseloom.lm.ngrams import BEGIN, END, ROOT, Ngrams

LN_10 = math.log(10)
EMPTY = ROOT  # the root's arcs are not hashed, so no slot in use has it as its state

# `followers` has bit `word % 64` set for each word with an arc, which spares most failing probes.
STATE = np.dtype([("followers", np.int64), ("backoff", np.float32), ("shorter", np.int32)])
ARC = np.dtype([("state", np.int32), ("word", np.int32), ("score", np.float32), ("next", np.int32)])


class Automaton(NamedTuple):
    """Scores are natural logs."""

    states: Records
    unigrams: Records  # the root's arcs, by word
    arcs: Records  # all others, open-addressed by (state, word)


@inline
def _slot(arcs: Records, state: int, word: int) -> int:
    """Where the arc is, or where it would go."""
    slot = scramble(state, word) & (len(arcs) - 1)
    while arcs[slot].state != EMPTY and (arcs[slot].state != state or arcs[slot].word != word):
        slot = (slot + 1) & (len(arcs) - 1)
    return slot


@inline
def advance(model: Automaton, state: int, word: int) -> tuple[float, int]:
    score = 0.0
    while state != ROOT:
        context = model.states[state]
        if context.followers >> (word & 63) & 1:
            arc = model.arcs[_slot(model.arcs, state, word)]
            if arc.state != EMPTY:
                return score + arc.score, arc.next
        score += context.backoff
        state = context.shorter
    return score + model.unigrams[word].score, model.unigrams[word].next


@inline
def first_state(model: Automaton) -> int:
    return model.unigrams[BEGIN].next


@kernel
def _link(ngrams: Ngrams, state_of: Ints, model: Automaton) -> None:
    """Add the n-grams from the lowest order up, so that each can query the model for its own suffix."""
    for node in range(1, len(ngrams.word)):
        context, word = state_of[ngrams.context[node]], ngrams.word[node]
        if context == ROOT:
            arc, backed_off, shorter = model.unigrams[word], 0.0, ROOT
        else:
            backed_off, shorter = advance(model, model.states[context].shorter, word)
            backed_off += model.states[context].backoff
            arc = model.arcs[_slot(model.arcs, context, word)]
            model.states[context].followers |= 1 << (word & 63)
        listed = ngrams.log10_probability[node]
        arc.state, arc.word = context, word
        arc.score = backed_off if np.isnan(listed) else listed * LN_10
        arc.next = shorter
        if state_of[node] != ROOT:
            arc.next = state_of[node]
            model.states[arc.next].backoff = ngrams.log10_backoff[node] * LN_10
            model.states[arc.next].shorter = shorter


@kernel
def _number_states(ngrams: Ngrams, state_of: Ints) -> int:
    """Number the nodes that are a context or back off, and return how many they are. The others get ROOT."""
    for context in ngrams.context:
        state_of[context] = 1
    states = 0
    for node in range(len(state_of)):
        if state_of[node] or (node < ngrams.offsets[-2] and ngrams.log10_backoff[node] != 0):
            state_of[node], states = states, states + 1
    return states


def build_automaton(ngrams: Ngrams, allocate: Allocate = np.zeros) -> Automaton:
    state_of, unigrams = allocate(len(ngrams.word), np.int32), int(ngrams.offsets[1]) - 1
    states = allocate(_number_states(ngrams, state_of), STATE)
    model = Automaton(states, np.zeros(unigrams, ARC), allocate(table_size(len(ngrams.word) - unigrams), ARC))
    _link(ngrams, state_of, model)
    return model


class Scored(NamedTuple):
    totals: Floats  # of each span
    rests: Floats  # for each word, the score of the words after it in its span
    states: Ints  # after each word


@kernel
def _score(model: Automaton, words: Ints, offsets: Ints, whole: bool, out: Scored) -> None:
    for span in range(len(offsets) - 1):
        total, state = 0.0, first_state(model) if whole else ROOT
        for position in range(offsets[span], offsets[span + 1]):
            score, state = advance(model, state, words[position])
            total += score
            out.rests[position], out.states[position] = total, state
        for position in range(offsets[span], offsets[span + 1]):
            out.rests[position] = total - out.rests[position]
        out.totals[span] = total + advance(model, state, END)[0] if whole else total


def score_spans(model: Automaton, words: Ints, offsets: Ints, whole: bool) -> Scored:
    """Score runs of word ids: as `whole` sentences with both ends, or as phrases without context."""
    out = Scored(np.empty(len(offsets) - 1), np.empty(len(words)), np.empty(len(words), np.int32))
    _score(model, words.astype(np.int32), offsets, whole, out)
    return out
