import random
from itertools import combinations
from types import SimpleNamespace

import numpy as np
import pytest
from sacrebleu.metrics import BLEU

from phraseloom.decode.features import Layout
from phraseloom.ids.vocabulary import Text
from phraseloom.tune.bleu import References, bleu
from phraseloom.tune.loop import OPTIMIZERS, fit, tune_decoder
from phraseloom.tune.mert import line_search, make_axis
from phraseloom.tune.pool import Pool, merge, pool_score
from phraseloom.tune.risk import risk
from phraseloom.tune.settings import TuneSettings


def sentences(rng, count, shortest=0):
    return [" ".join(rng.choices("aabc", k=rng.randint(shortest, 10))) for _ in range(count)]


@pytest.mark.parametrize("seed", range(6))
def test_bleu_is_sacrebleus(seed):
    rng = random.Random(seed)
    references, hypotheses = [sentences(rng, 12, 1) for _ in range(1 + seed % 3)], sentences(rng, 12)
    totals = References(references).statistics(Text.from_lines(hypotheses), np.arange(13)).sum(axis=0)
    expected = BLEU(tokenize="none").corpus_score(hypotheses, references)
    assert totals.tolist() == [*expected.counts, *expected.totals, expected.ref_len]
    assert bleu(totals) == pytest.approx(expected.score)


def random_pool(seed, count=8, size=6):
    rng, lists = random.Random(seed), np.arange(count + 1) * size
    statistics = References([sentences(rng, count, 4)]).statistics(
        Text.from_lines(sentences(rng, count * size)), lists
    )
    features = np.random.default_rng(seed).normal(size=(count * size, 3)).astype(np.float32)
    features[:, 0] = features[:, 0].round()  # parallel lines
    return Pool(lists, features, statistics)


@pytest.mark.parametrize("seed", range(8))
def test_the_line_search_finds_the_best_of_all_intervals(seed):
    pool, weights, feature = random_pool(seed), np.array([0.3, -0.5, 0.2]), seed % 3
    scores, slopes, direction = pool.features @ weights, pool.features[:, feature], np.eye(3)[feature]
    pairs = [(a, b) for first in pool.lists[:-1] for a, b in combinations(range(first, first + 6), 2)]
    crossings = np.unique(
        [(scores[a] - scores[b]) / (slopes[b] - slopes[a]) for a, b in pairs if slopes[a] != slopes[b]]
    )
    steps = [crossings[0] - 1, *(crossings[1:] + crossings[:-1]) / 2, crossings[-1] + 1]
    step, value = line_search(pool, make_axis(pool, feature), scores)
    assert value == pytest.approx(max(pool_score(pool, weights + each * direction) for each in steps))
    assert pool_score(pool, weights + step * direction) == pytest.approx(value)


@pytest.mark.parametrize("name", OPTIMIZERS)
def test_an_optimizer_finds_the_feature_that_tells_quality(name):
    pool = random_pool(1, count=100, size=10)
    pool.features[:, 2] = pool.statistics[:, :4].sum(axis=1) / 4
    start, truth = np.array([0.5, 0.5, -0.1]), np.array([0, 0, 1.0])
    found = [
        OPTIMIZERS[name](pool, start, np.random.default_rng(1), TuneSettings(), threads) for threads in (1, 2)
    ]
    assert pool_score(pool, found[0]) > pool_score(pool, truth) - 1 > pool_score(pool, start) + 10
    assert found[0].tolist() == found[1].tolist()


def test_of_two_like_features_the_one_with_the_wider_prior_gets_the_weight():
    pool = random_pool(1, count=100, size=10)
    pool.features[:, 0] = pool.features[:, 1] = pool.statistics[:, :4].sum(axis=1)
    priors = np.array([1, 4, 0.25, 1])  # the first is for the fixed weight of unknown words
    weights, _ = fit(pool, np.ones(4), None, TuneSettings(optimizer="risk"), 1, priors)
    assert weights[1] == pytest.approx(16**2 * weights[2], rel=0.01) and weights[1] > 0


def test_merging_adds_only_what_is_new():
    old, new = random_pool(1), random_pool(2)
    merged = merge(merge(old, new), old)
    assert merged.lists.tolist() == (old.lists * 2).tolist()
    np.testing.assert_array_equal(merged.features[12:24], np.vstack([old.features[6:12], new.features[6:12]]))


def test_fitting_to_a_moses_list_beats_its_own_weights(reference, phraseloom):
    done = phraseloom("optimize", reference / "output.nbest.gz", reference / "input.fr")
    assert float(done.stderr.split()[-1]) > 27.21
    assert [len(line.split()) - 1 for line in done.stdout.splitlines()] == [1, 1, 4, 6, 1, 1]


@pytest.mark.parametrize("seed", range(3))
def test_the_risks_gradient_is_its_slope(seed):
    pool, weights = random_pool(seed), np.random.default_rng(seed).normal(size=3)
    arguments = pool.features.astype(float), pool
    slopes = [
        (risk(weights + step, *arguments)[0] - risk(weights - step, *arguments)[0]) / 2e-6
        for step in np.eye(3) * 1e-6
    ]
    np.testing.assert_allclose(risk(weights, *arguments)[1], slopes, atol=1e-6)


class Reranker:
    """A decoder that chooses from fixed lists."""

    layout = Layout({"UnknownWordPenalty0": 1, "quality": 1, "noise": 1})

    def __init__(self, lines, features):
        self.lines, self.features = np.array(lines), features  # [sentence, hypothesis, ...]

    def prepare(self, source):
        return source

    def decode(self, batch, weights, size, threads):
        kept = np.array(batch)[:, None], np.argsort(-(self.features[batch] @ weights))[:, :size]
        return SimpleNamespace(
            lists=np.arange(len(batch) + 1) * kept[1].shape[1],
            features=self.features[kept].reshape(-1, 3),
            text=Text.from_lines(self.lines[kept].ravel()),
        )


def tuned(informative=True, parts=(range(40),), **settings):
    """Each sentence has ten hypotheses, with none to nine of its ten words right."""
    words = list("abcdefghij")
    lines = [[" ".join(words[:right] + ["x"] * (10 - right)) for right in range(10)]] * 40
    features = np.zeros((40, 10, 3))
    if informative:
        features[..., 1], features[..., 2] = np.arange(10), np.random.default_rng(0).normal(0, 9, (40, 10))
    else:
        lines = [["a b c d x"] * 10] * 40
    references = References([[" ".join(words[: 10 - number % 2]) for number in range(40)]])
    return tune_decoder(Reranker(lines, features), parts, references, 1, TuneSettings(nbest=5, **settings))


def test_a_round_that_goes_bad_is_recovered_from(monkeypatch, caplog):
    monkeypatch.setitem(OPTIMIZERS, "mira", lambda pool, weights, *_: np.array([-0.02, 0.2]))
    monkeypatch.setattr("phraseloom.tune.loop.pool_score", lambda *_: 100)  # the lists promise much
    history = tuned().history
    assert history[1] < 0.9 * history[0] and max(history) > 85
    assert "untuned" not in caplog.text


def test_after_a_bad_round_only_half_of_a_step_is_taken(monkeypatch):
    ends = {"mira": np.array([-0.02, 0.2]), "mert": np.array([1.0, 0.0])}
    for name, end in ends.items():
        monkeypatch.setitem(OPTIMIZERS, name, lambda *_, end=end: end)
    monkeypatch.setattr("phraseloom.tune.loop.pool_score", lambda *_: 100)
    assert tuned(rounds=2).weights.tolist() == [1, 0.75, 0.25]  # from the first weights, which are equal


def test_decoding_the_dev_set_in_parts_changes_nothing():
    whole, parted = tuned(), tuned(parts=[range(7), range(7, 30), range(30, 40)])
    assert whole.history == parted.history and (whole.weights == parted.weights).all()


def test_an_optimizer_that_finds_nothing_is_not_the_last_word(monkeypatch):
    monkeypatch.setitem(OPTIMIZERS, "mira", lambda pool, weights, *_: weights)
    assert tuned().score > 85


def test_ending_on_the_first_weights_is_a_warning(caplog):
    tuned(informative=False, rounds=0)
    assert not caplog.text
    tuned(informative=False)
    assert "untuned" in caplog.text
