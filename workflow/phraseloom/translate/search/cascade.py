"""Cascaded reranking: each scorer is spared the hypotheses that are already far behind."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import zip_longest
from typing import NamedTuple

import numpy as np

from phraseloom.arrays import Floats, Ints, best_of, offsets_of, owners
from phraseloom.decode.features import Weights, model_scores
from phraseloom.decode.hypotheses import Hypotheses

KEPT_WINNERS = 0.99  # the share of dev's best hypotheses that each threshold lets through
FEWEST_LISTS = 100  # that thresholds are fitted on


class Threshold(NamedTuple):
    """Prunes a list before a scorer: `weights` guess the final score from the features so far, and a
    hypothesis more than `margin` behind the best is dropped."""

    weights: Sequence[float]
    margin: float


def _behind(scores: Floats, lists: Ints) -> Floats:
    return np.maximum.reduceat(scores, lists[:-1])[owners(lists)] - scores


def _fit_threshold(features: Floats, lists: Ints, weights: Floats, known: int) -> Threshold:
    """The scores to come are guessed by least squares, from how the first `known` features vary in a list."""
    means = np.add.reduceat(features, lists[:-1]) / np.diff(lists)[:, None]
    early, late = np.hsplit(features - means[owners(lists)], [known])
    squares = np.einsum("hi,hj->ij", early, early) + np.eye(known)
    slopes = np.linalg.solve(squares, np.einsum("hi,h->i", early, model_scores(late, weights[known:])))
    guess = (weights[:known] + slopes).round(6)
    winners = _behind(model_scores(early, guess), lists)[best_of(model_scores(features, weights), lists)]
    return Threshold(
        guess.tolist(), round(float(np.quantile(winners, KEPT_WINNERS, method="higher")) + 1e-4, 6)
    )


def fit_thresholds(dev: Hypotheses, weights: Weights, rerankers: Iterable[str]) -> list[Threshold]:
    """One before each reranker; none if there are too few lists to judge by."""
    if len(dev.lists) <= FEWEST_LISTS:
        return []
    features, vector = dev.features.astype(float), dev.layout.vector(weights)
    return [_fit_threshold(features, dev.lists, vector, dev.layout.starts[name]) for name in rerankers]


def reranked(
    found: Hypotheses,
    scorers: Mapping[str, Callable[[Ints], Floats]],
    weights: Weights,
    thresholds: Sequence[Threshold] = (),
) -> Hypotheses:
    """`found` with a feature from each scorer, which is asked for hypotheses by number, and best first.

    The decoder's own best is never pruned, since it is sure to have room for the markup.
    """
    rows, lists, features = np.arange(len(found.features)), found.lists, found.features.astype(np.float32)
    for score, threshold in zip_longest(scorers.values(), thresholds):
        if threshold:
            kept = _behind(model_scores(features, np.array(threshold.weights)), lists) <= threshold.margin
            kept[lists[:-1]] = True
            rows, features, lists = rows[kept], features[kept], offsets_of(np.bincount(owners(lists)[kept]))
        features = np.column_stack([features, score(rows)])
    layout = found.layout.extended(list(scorers))
    return replace(found.take(rows, lists), features=features, layout=layout).ranked(weights)
