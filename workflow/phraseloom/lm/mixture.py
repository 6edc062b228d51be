"""Two language models as one, by linear interpolation with a weight that is fitted on the dev set."""

import numpy as np

from phraseloom.arrays import Floats, Ints
from phraseloom.ids.vocabulary import Text
from phraseloom.kernels import kernel
from phraseloom.lm.estimate import bracket
from phraseloom.lm.model import LanguageModel
from phraseloom.lm.ngrams import BEGIN, RESERVED, ROOT, UNKNOWN, Ngrams
from phraseloom.lm.query import Automaton, advance

ROUNDS = 30  # of expectation maximisation
LEAST_WEIGHT = 0.05  # of either model, so that a small dev set cannot switch one off


@kernel
def _follow(model: Automaton, before: Ints, words: Ints, skipped: int, states: Ints, logs: Floats) -> None:
    """Score each word from the state that `model` has at the node `before` it.

    The first `skipped` nodes leave it without a history.
    """
    for node in range(1, len(words)):
        logs[node], state = advance(model, states[before[node]], words[node])
        states[node] = state if node >= skipped else ROOT


def _probabilities(
    model: LanguageModel, words: list[str], before: Ints, ids: Ints, skipped: int = 0
) -> Floats:
    """Of each node, whose id is reserved or numbers one of `words`. A word that the model lacks gets none."""
    own = np.append(np.arange(len(RESERVED)), model.ids(words)).astype(np.int32)[ids]
    logs = np.zeros(len(ids))
    _follow(model.automaton, before.astype(np.int32), own, skipped, np.zeros(len(ids), np.int32), logs)
    return np.where((own == UNKNOWN) & (ids != UNKNOWN), 0, np.exp(logs))


def own_weight(own: LanguageModel, general: LanguageModel, dev: Text) -> float:
    """The weight of `own` under which the words of `dev` that `general` knows are likeliest."""
    ids = np.append(UNKNOWN, bracket(dev))
    before = np.where(ids == BEGIN, ROOT, np.arange(len(ids)) - 1)
    ours, theirs = (_probabilities(model, dev.vocabulary, before, ids) for model in (own, general))
    counted = (ids > BEGIN) & (theirs > 0)
    ours, theirs, weight = ours[counted], theirs[counted], 0.5
    for _ in range(ROUNDS):
        weight = float(np.mean(weight * ours / (weight * ours + (1 - weight) * theirs)))
    return round(min(max(weight, LEAST_WEIGHT), 1 - LEAST_WEIGHT), 3)


def interpolated(own: LanguageModel, general: LanguageModel, weight: float) -> LanguageModel:
    """`general` must list every n-gram of `own`, as it does if it has read that text too.

    A listed n-gram gets the mixture's exact probability, and back-offs share out what is left.
    """
    context, word, _, _, offsets = general.ngrams

    def mixed(skipped: int) -> Floats:
        ours, theirs = (_probabilities(one, general.words, context, word, skipped) for one in (own, general))
        return weight * ours + (1 - weight) * theirs

    whole, without_first = mixed(0), mixed(int(offsets[1]))
    longer = slice(offsets[1], None)
    left, left_below = (
        np.maximum(1 - np.bincount(context[longer], values[longer], len(word)), 1e-9)
        for values in (whole, without_first)
    )
    logs = (np.log10(values).astype(np.float32) for values in (whole, left / left_below))
    return LanguageModel.from_ngrams(Ngrams(context, word, next(logs), next(logs), offsets), general.words)
