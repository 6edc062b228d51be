from dataclasses import replace

import numpy as np
import pytest

from phraseloom.decode.features import Layout
from phraseloom.decode.hypotheses import Hypotheses
from phraseloom.ids.vocabulary import Text
from phraseloom.translate.search.cascade import fit_thresholds, reranked

LAYOUT = Layout(dict.fromkeys("abcd", 1))
WEIGHTS, SIZE = {"a": [1.0], "b": [0.5], "c": [1.0], "d": [0.4]}, 20


def lists(sentences, seed):
    """Hypotheses named by their numbers, with two features of the decoder and two that follow those."""
    features, rows = np.random.default_rng(seed).normal(size=(sentences * SIZE, 4)), sentences * SIZE
    features[:, 2] += 2 * features[:, 1]
    text, steps = Text.from_lines(map(str, range(rows))), np.zeros((rows, 5), int)
    offsets = np.arange(0, rows + 1, SIZE)
    return Hypotheses(text.take(offsets[:-1]), offsets, features, text, steps, np.arange(rows + 1), LAYOUT)


def choose(found, thresholds):
    asked = []

    def scorer(column):
        return lambda rows: asked.append(rows) or found.features[rows, column]

    early = replace(found, features=found.features[:, :2], layout=Layout({"a": 1, "b": 1}))
    ranked = reranked(early, {"c": scorer(2), "d": scorer(3)}, WEIGHTS, thresholds)
    return np.array(ranked.text.take(ranked.lists[:-1]).lines(), int), asked


@pytest.mark.parametrize("seed", range(3))
def test_thresholds_spare_most_of_the_scoring_and_keep_nearly_every_winner(seed):
    new = lists(500, seed + 100)
    winners = (new.features @ LAYOUT.vector(WEIGHTS)).reshape(-1, SIZE).argmax(axis=1) + new.lists[:-1]
    assert (choose(new, ())[0] == winners).all()
    chosen, asked = choose(new, fit_thresholds(lists(500, seed), WEIGHTS, "cd"))
    assert (chosen == winners).mean() > 0.96
    assert len(asked[1]) < len(asked[0]) < len(new.features) / 3
    assert set(new.lists[:-1]) <= set(asked[1])


def test_a_few_lists_give_no_thresholds():
    assert fit_thresholds(lists(30, 0), WEIGHTS, "cd") == []
