"""Reranking that spares each scorer the hypotheses that are already out of the running."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from phraseloom.arrays import Floats, Ints, best_of, offsets_of, owners
from phraseloom.decode.features import model_scores
from phraseloom.decode.hypotheses import Hypotheses

KEPT_WINNERS = 0.99  # the share of dev's best hypotheses that each cut lets through
FEWEST_LISTS = 100  # that cuts are fitted on


class Cut(NamedTuple):
    """Before a scorer: a guess at the final score from the features so far, and how far behind is too far."""

    weights: Sequence[float]
    margin: float


def _behind(scores: Floats, lists: Ints) -> Floats:
    return np.maximum.reduceat(scores, lists[:-1])[owners(lists)] - scores


def _fit_cut(features: Floats, lists: Ints, weights: Floats, known: int) -> Cut:
    """The scores to come are guessed by least squares, from how the first `known` features vary in a list."""
    means = np.add.reduceat(features, lists[:-1]) / np.diff(lists)[:, None]
    early, late = np.hsplit(features - means[owners(lists)], [known])
    squares = np.einsum("hi,hj->ij", early, early) + np.eye(known)
    slopes = np.linalg.solve(squares, np.einsum("hi,h->i", early, model_scores(late, weights[known:])))
    guess = (weights[:known] + slopes).round(6)
    winners = _behind(model_scores(early, guess), lists)[best_of(model_scores(features, weights), lists)]
    return Cut(guess.tolist(), round(float(np.quantile(winners, KEPT_WINNERS, method="higher")) + 1e-4, 6))


def fit_cuts(dev: Hypotheses, weights: Floats, scorers: int) -> list[Cut]:
    """A cut before each of the last `scorers` features; none if there are too few lists to judge by."""
    stages = range(len(weights) - scorers, len(weights)) if len(dev.lists) > FEWEST_LISTS else ()
    return [_fit_cut(dev.features.astype(float), dev.lists, weights, known) for known in stages]


def reranked(
    found: Hypotheses, scorers: Sequence[Callable[[Ints], Floats]], weights: Floats, cuts: Sequence[Cut] = ()
) -> Hypotheses:
    """`found` with a feature from each scorer, which is asked for hypotheses by number, and best first.

    The decoder's own best passes every cut, since it is sure to have room for the markup.
    """
    rows, lists, features = np.arange(len(found.features)), found.lists, found.features.astype(np.float32)
    for stage, score in enumerate(scorers):
        if cuts:
            passes = (
                _behind(model_scores(features, np.array(cuts[stage].weights)), lists) <= cuts[stage].margin
            )
            passes[lists[:-1]] = True
            rows, features, lists = (
                rows[passes],
                features[passes],
                offsets_of(np.bincount(owners(lists)[passes])),
            )
        features = np.column_stack([features, score(rows)])
    return replace(found.take(rows, lists), features=features).ranked(model_scores(features, weights))
