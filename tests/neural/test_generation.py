import itertools
import math
from collections import Counter

import numpy as np
import pytest
import torch

from phraseloom.neural import store
from phraseloom.neural.data.vocabulary import Vocabulary
from phraseloom.neural.models.encoder_decoder import EncoderDecoder
from phraseloom.neural.run import phrase_search as search
from phraseloom.neural.run.generation import best_targets, sampled_targets
from phraseloom.neural.train.stage import train
from phraseloom.scorers import load_scorer

WORDS = list("abcdefg")
SOURCES = ["a b", "c", "g g e", "a b"]


@pytest.fixture
def untrained(small, tmp_path):
    def scorer(**changes):
        network = EncoderDecoder(
            small(hidden=6, embedding=5, **changes), dict.fromkeys(["source", "target"], Vocabulary(WORDS))
        )
        torch.manual_seed(2)
        for parameter in network.parameters():
            parameter.data.normal_(std=0.5)
        store.save_model(tmp_path / "model", "rnn", network)
        return load_scorer(tmp_path / "model")

    return scorer


def brute_force(scorer, source, longest):
    targets = [" ".join(words) for n in range(1, longest + 1) for words in itertools.product(WORDS, repeat=n)]
    scores = scorer.score([source] * len(targets), targets).tolist()
    return sorted(zip(targets, scores, strict=True), key=lambda pair: -pair[1])


@pytest.mark.parametrize(
    ("unit", "head_words", "margin"), [("gated", 0, math.inf), ("gated", 3, 4), ("lstm", 1, math.inf)]
)
def test_a_wide_beam_equals_brute_force(untrained, unit, head_words, margin):
    scorer = untrained(unit=unit, head_words=head_words)
    for source, found in zip(SOURCES, best_targets(scorer, SOURCES, 400, 3, margin), strict=True):
        ranked = brute_force(scorer, source, 3)
        expected = {target: score for target, score in ranked if score >= ranked[0][1] - margin}
        assert dict(found) == pytest.approx(expected, abs=1e-4)
        assert [score for _, score in found] == sorted(dict(found).values(), reverse=True)


@pytest.mark.parametrize("width", [1, 2, 3])
def test_pruning_loses_nothing_that_a_plain_narrow_beam_finds(untrained, width):
    scorer = untrained(head_words=5)
    network = scorer.network

    def prefix_score(source, words):
        c = network.summaries(torch.tensor(network.vocabularies["source"].encode([source]).ids[None]).long())
        state, total = network.decoder.first(c), 0
        for previous, word in itertools.pairwise([0, *(WORDS.index(word) + 2 for word in words)]):
            state, features = network.decoder.step(
                state, torch.tensor([previous]), network.decoder.project_summary(c)
            )
            total += network.decoder.softmax.distribution(features)[0, word].item()
        return -total

    for source, found in zip(SOURCES, best_targets(scorer, SOURCES, width, 3), strict=True):
        beam, finished = [()], set()
        for _ in range(3):
            extended = [(*words, word) for words in beam for word in WORDS]
            beam = [
                words
                for _, words in sorted((prefix_score(source, words), words) for words in extended)[:width]
            ]
            finished |= {" ".join(words) for words in beam}
        assert [target for target, _ in found] == [
            t for t, _ in brute_force(scorer, source, 3) if t in finished
        ][:width]


def test_samples_follow_the_model_and_the_seed(model):
    scorer = load_scorer(model)
    found = sampled_targets(scorer, "cat", 3000, 6, seed=4)
    assert (
        found
        == sampled_targets(scorer, "cat", 3000, 6, seed=4)
        != sampled_targets(scorer, "cat", 3000, 6, seed=5)
    )
    targets, scores = zip(*found, strict=True)
    np.testing.assert_allclose(scores, scorer.score(["cat"] * len(found), targets), atol=1e-4)

    network = scorer.network
    c = network.summaries(torch.tensor([[*network.vocabularies["source"].spell("cat"), 0]])).expand(4000, -1)
    draws = search.sample(network.decoder, c, 6, 1.0, torch.Generator().manual_seed(1))
    counts = Counter(map(network.vocabularies["target"].decode, draws.symbols.tolist()))
    np.testing.assert_allclose(
        [counts[target] / 4000 for target in targets[:3]], np.exp(scores[:3]), atol=0.03
    )


def test_subword_targets_are_whole_words_with_the_score_of_their_pair(table, small, tmp_path):
    train("rnn", table, tmp_path / "model", small(vocabulary="subwords", merges=12, steps=40, shards=1))
    scorer = load_scorer(tmp_path / "model")
    targets, scores = zip(*best_targets(scorer, ["the cat"], 20, 3)[0], strict=True)
    assert len(set(targets)) == len(targets) and max(len(target.split(" ")) for target in targets) <= 3
    np.testing.assert_allclose(scores, scorer.score(["the cat"] * len(targets), targets), atol=1e-4)
