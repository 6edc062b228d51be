"""What the search is given: the translation options of each source span, and the weights."""

from typing import NamedTuple

import numpy as np

from phraseloom.arrays import Floats, Ints, Record, Records
from phraseloom.kernels import inline
from phraseloom.lm.query import Automaton, advance
from phraseloom.phrases.orientations import DISCONTINUOUS, MONOTONE, SWAP

NONE = -1
NO_ZONES = np.zeros((0, 2), np.int64)

OPTION = np.dtype(
    [
        ("score", np.float64),  # weighted features that need no context
        ("estimate", np.float64),  # with the language model and reordering guessed
        ("previous", np.float32, 3),  # weighted reordering scores, by orientation
        ("next", np.float32, 3),
        ("first_word", np.int32),
        ("end_word", np.int32),
        ("last_state", np.int32),  # of the language model after the phrase alone
        ("next_class", np.int32),  # equal for options whose `next` are equal
    ]
)
WORD = np.dtype(
    [
        ("output", np.int32),  # id in the batch's vocabulary
        ("lm", np.int32),
        ("state", np.int32),  # after this word, when the phrase has no context
        ("rest", np.float32),  # log probability of the phrase's later words from that state
    ]
)


class Options(NamedTuple):
    """The options of a batch of sentences, in lists that are sorted by estimate, best first."""

    options: Records
    words: Records
    lists: Ints  # list `n` is options lists[n]:lists[n + 1]
    features: Floats  # [option, feature]: the values that need no context, and all six of reordering


class Sentence(NamedTuple):
    spans: Ints  # [start, length - 1]: the span's list of options, or NONE
    last_ordered: Ints  # [position]: the last token up to here that must keep its order, or NONE
    zones: Ints = NO_ZONES  # [zone, start or end]; see zones.py


class Rules(NamedTuple):
    lm_weight: float
    distortion_weight: float
    distortion_limit: int
    pop_limit: int
    beam: float


@inline
def orientation(previous_start: int, previous_end: int, start: int, end: int) -> int:
    return MONOTONE if start == previous_end else SWAP if end == previous_start else DISCONTINUOUS


@inline
def continue_with(model: Automaton, words: Records, state: int, option: Record) -> tuple[float, int]:
    """Score an option's words after `state`, stopping as soon as that context no longer matters."""
    total = 0.0
    for position in range(option.first_word, option.end_word):
        word = words[position]
        score, state = advance(model, state, word.lm)
        total += score
        if state == word.state:
            return total + word.rest, option.last_state
    return total, state
