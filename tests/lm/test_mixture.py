import math
import random

import numpy as np
import pytest

from phraseloom.ids.vocabulary import Text
from phraseloom.lm.endings import endings_model
from phraseloom.lm.estimate import estimate
from phraseloom.lm.mixture import interpolated, own_weight
from phraseloom.lm.model import LanguageModel
from phraseloom.lm.ngrams import BEGIN, END, UNKNOWN
from phraseloom.lm.query import score_spans
from phraseloom.translate.sentence_models import Endings


def lines(seed, count, words):
    rng = random.Random(seed)
    return [" ".join(rng.choices(words, k=rng.randint(1, 7))) for _ in range(count)]


def model(text, order=3, prune=0):
    text = Text.from_lines(text)
    return LanguageModel.from_ngrams(estimate(text, order, prune), text.vocabulary)


def probability(model, history, word):
    """`word` is a word, or a reserved id."""
    last = word if isinstance(word, int) else model.ids([word])[0]
    ids = np.array([BEGIN, *model.ids(history), last])
    return math.exp(score_spans(model.automaton, ids, np.array([0, len(ids)]), False).rests[-2])


@pytest.mark.parametrize(("seed", "order", "prune"), [(0, 1, 0), (1, 2, 0), (2, 3, 0), (3, 4, 0), (4, 4, 1)])
def test_the_mixture_is_exact_where_it_is_listed_and_sums_to_one(seed, order, prune):
    ours, theirs = lines(seed, 40, "aabcd"), lines(seed + 9, 300, "bcddefg")
    own, general = model(ours, order, prune), model(ours + theirs, order, prune)
    mixed = interpolated(own, general, 0.3)
    for history in (line.split() for line in lines(seed, 25, "abcdefgx")):
        total = sum(probability(mixed, history, word) for word in [*"abcdefg", END, UNKNOWN])
        assert total == pytest.approx(1, abs=1e-4)
    for *history, word in (line.split() for line in ours[:15] + theirs[:15] if not prune):
        wanted = 0.3 * probability(own, history, word) * (word in own.words)
        wanted += 0.7 * probability(general, history, word)
        assert probability(mixed, history, word) == pytest.approx(wanted, rel=1e-4)


def test_the_weight_is_the_one_that_suits_dev_best():
    ours, theirs = lines(0, 200, "aaabc"), lines(1, 2000, "abccddee")
    own, general, dev = model(ours), model(ours + theirs), lines(2, 60, "aaabc") + lines(3, 40, "abccddee")
    events = [(words[:at], word) for words in map(str.split, dev) for at, word in enumerate([*words, END])]
    p = np.array([[probability(one, *event) for one in (own, general)] for event in events])
    p[[word in ("d", "e") for _, word in events], 0] = 0
    best = max(np.arange(0.01, 1, 0.01), key=lambda weight: np.log(p @ [weight, 1 - weight]).sum())
    assert own_weight(own, general, Text.from_lines(dev)) == pytest.approx(best, abs=0.02)


def test_endings_know_agreement_between_words_that_never_met(tmp_path, write_lines):
    text = ["w nowej wersji", "dla starej kopii", "usuń nową wersję", "zapisz starą kopię"] * 5
    endings_model(write_lines(tmp_path / "text", text), tmp_path / "model", 1, 2000)
    right, wrong = Endings(tmp_path / "model").score(["", ""], ["usuń testową sesję", "usuń testowej sesję"])
    assert right > wrong + 2
