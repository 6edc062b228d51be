"""Choosing and scoring the translation options of a batch under given weights."""

from typing import NamedTuple

import numpy as np

from phraseloom.arrays import Floats, Ints, Records, offsets_of, owners, ranges
from phraseloom.decode.batch import Batch
from phraseloom.decode.chart import MONOTONE, OPTION, WORD, Options
from phraseloom.decode.features import COLUMNS_AT, LM_AT, NEXT_AT, PREVIOUS_AT
from phraseloom.decode.index import hash_rows
from phraseloom.lm.model import LanguageModel
from phraseloom.lm.query import score_spans


def _best_of_each(values: Floats, lists: Ints, limit: int) -> tuple[Ints, Ints]:
    """The `limit` highest of each list, highest first, and the offsets of the lists that they form."""
    sizes = np.minimum(np.diff(lists), limit) if limit else np.diff(lists)
    return np.lexsort((-values, owners(lists)))[ranges(lists[:-1], sizes)], offsets_of(sizes)


class _Choice(NamedTuple):
    """The choices of a batch that become options, with what is known of each."""

    numbers: Ints
    lists: Ints
    scores: Floats
    estimates: Floats  # with the language model's score of the phrase alone
    words: Records


def _choose(batch: Batch, model: LanguageModel, weights: Floats, limit: int) -> _Choice:
    targets = batch.targets
    lm_words = model.ids(targets.vocabulary)[targets.words]
    alone = score_spans(model.automaton, lm_words, targets.offsets, False)
    scores = np.zeros(len(targets))
    # Column by column: a matrix product may round a row differently in another batch.
    for feature in (*range(PREVIOUS_AT), *range(COLUMNS_AT, len(weights))):
        scores += weights[feature] * batch.features[:, feature]
    estimates = scores + weights[LM_AT] * alone.totals
    kept, lists = _best_of_each(estimates, batch.lists, limit)
    for feature in (PREVIOUS_AT + MONOTONE, NEXT_AT + MONOTONE):
        estimates += weights[feature] * batch.features[:, feature]
    chosen = kept[_best_of_each(estimates[kept], lists, 0)[0]]

    positions = ranges(targets.offsets[chosen], targets.lengths[chosen])
    words = np.empty(len(positions), WORD)
    fields = {"output": targets.words, "lm": lm_words, "state": alone.states, "rest": alone.rests}
    for name, values in fields.items():
        words[name] = values[positions]
    return _Choice(chosen, lists, scores[chosen], estimates[chosen], words)


def choose_options(batch: Batch, model: LanguageModel, weights: Floats, limit: int) -> tuple[Options, Ints]:
    """The options, and the choice in the batch that each one is.

    As in Moses, a phrase keeps its `limit` best targets by score and language-model estimate. Their
    order, and the future cost, also count on a monotone step before and after.
    """
    chosen, lists, scores, estimates, words = _choose(batch, model, weights, limit)
    offsets = offsets_of(batch.targets.lengths[chosen])
    features = batch.features[chosen]
    options = np.empty(len(chosen), OPTION)
    options["score"], options["estimate"] = scores, estimates
    options["previous"] = features[:, PREVIOUS_AT:NEXT_AT] * weights[PREVIOUS_AT:NEXT_AT]
    options["next"] = features[:, NEXT_AT:COLUMNS_AT] * weights[NEXT_AT:COLUMNS_AT]
    options["first_word"], options["end_word"] = offsets[:-1], offsets[1:]
    options["last_state"] = np.append(0, words["state"])[offsets[1:]]
    options["next_class"] = np.unique(hash_rows(options["next"]), return_inverse=True)[1]
    return Options(options, words, lists, features), chosen
