import random

import numpy as np
import pytest
from sacrebleu import corpus_bleu, corpus_chrf

from phraseloom.arrays import offsets_of
from phraseloom.ids.vocabulary import Text
from phraseloom.tune.chrf import chrf
from phraseloom.tune.loop import OPTIMIZERS
from phraseloom.tune.metric import quality, references_for
from phraseloom.tune.pool import Pool, pool_score
from phraseloom.tune.settings import TuneSettings

WORDS = ["a", "ab", "abab", "été", "文件", "Datei", "Dateien", "𝒳y"]


def lines(rng, count):
    return [" ".join(rng.choices(WORDS, k=rng.randint(0, 9))) for _ in range(count)]


def totals(metric, references, hypotheses):
    lists = np.arange(len(hypotheses) + 1)
    return (
        references_for([references], metric, False).statistics(Text.from_lines(hypotheses), lists).sum(axis=0)
    )


@pytest.mark.parametrize("seed", range(5))
def test_chrf_is_sacrebleus(seed):
    rng = random.Random(seed)
    references, hypotheses = lines(rng, 40), lines(rng, 40)
    assert chrf(totals("chrf", references, hypotheses)) == pytest.approx(
        corpus_chrf(hypotheses, [references]).score
    )


def test_both_is_the_mean_and_padding_does_not_pay():
    references, short = ["the cat sat on the mat today"], ["the cat sat on a mat"]
    mean = (corpus_chrf(short, [references]).score + corpus_bleu(short, [references]).score) / 2
    assert quality(totals("both", references, short)) == pytest.approx(mean)
    padded = ["the cat sat on a mat the rug today tomorrow"]
    assert chrf(totals("chrf", references, padded)) > chrf(totals("chrf", references, short))
    assert quality(totals("chrf", references, padded)) < quality(totals("chrf", references, short))


@pytest.mark.parametrize("metric", ["chrf", "both"])
@pytest.mark.parametrize("optimizer", OPTIMIZERS)
def test_each_optimizer_finds_the_feature_that_tells(optimizer, metric):
    rng, noise = random.Random(1), np.random.default_rng(1)
    references = [f"{line} the end of it" for line in lines(rng, 60)]
    hypotheses = [line for reference in references for line in (*lines(rng, 4), reference)]
    lists = offsets_of(np.full(60, 5))
    features = noise.normal(size=(300, 3)).astype(np.float32)
    features[4::5, 1] -= 9
    statistics = references_for([references], metric, False).statistics(Text.from_lines(hypotheses), lists)
    pool, first = Pool(lists, features, statistics), np.full(3, 0.2)
    assert pool_score(pool, first) < 50
    assert pool_score(pool, OPTIMIZERS[optimizer](pool, first, noise, TuneSettings(), 1)) > 95
