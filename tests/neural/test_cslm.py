import numpy as np
import pytest

from phraseloom.errors import UserError
from phraseloom.neural.models.cslm import Cslm
from phraseloom.neural.train.stage import train
from phraseloom.scorers import load_scorer

HYPOTHESES = [
    "le chat mange le gros poisson noir fin .",
    "le chat mange le gros poisson noir",
    "",
    "zèbre <s>",
    "le",
]


def plain_score(network, sentence):
    p = {name: value.double().numpy() for name, value in network.state_dict().items()}
    words = network.vocabularies["target"].words
    ids = [0] * 6 + [words.index(word) + 2 if word in words else 1 for word in sentence.split()] + [0]
    total = 0
    for at in range(6, len(ids)):
        x = p["embedding.weight"][ids[at - 6 : at]].ravel()
        for layer in ("layers.1", "layers.4"):
            x = np.maximum(p[f"{layer}.weight"] @ x + p[f"{layer}.bias"], 0)
        logits = p["softmax.vectors.weight"] @ x + p["softmax.bias"]
        total += logits[ids[at]] - np.logaddexp.reduce(logits)
    return total


def test_sentence_scores_follow_the_plain_model(target_text, small_cslm, tmp_path):
    train("cslm", target_text, tmp_path / "model", small_cslm(steps=10, tied=False, head_words=0))
    scorer = load_scorer(tmp_path / "model")
    expected = [plain_score(scorer.network, sentence) for sentence in HYPOTHESES]
    np.testing.assert_allclose(scorer.score_sentences([""] * 5, HYPOTHESES), expected, rtol=1e-5)
    assert scorer.score_sentences([], []).shape == (0,)


def test_it_learns_word_order(cslm):
    right, wrong = load_scorer(cslm).score_sentences(["", ""], ["le chat fin .", "le fin chat ."])
    assert right > wrong + 5


def test_each_distinct_ngram_is_scored_once(cslm):
    scorer, sizes = load_scorer(cslm), []
    scorer.network.register_forward_hook(lambda _module, _inputs, scores: sizes.append(len(scores)))
    scores = scorer.score_sentences([""] * 100, HYPOTHESES[:2] * 50)
    assert sum(sizes) == 10 + 1  # the second hypothesis adds only its end
    assert len(set(scores)) == 2


def test_copies_of_a_held_out_line_are_not_trained_on(small_cslm, tmp_path):
    path = tmp_path / "text"
    path.write_text("".join(f"w{number}\n" for number in range(40)) * 3)
    dataset = Cslm.read(path, small_cslm(), seed=1)
    train_words, valid_words = (set(part[1].flat()) - {0} for part in (dataset.train, dataset.valid))
    assert (len(train_words), len(valid_words), len(train_words | valid_words)) == (36, 4, 40)


def test_the_wrong_kind_of_model_or_too_little_text_is_refused(cslm, tmp_path):
    with pytest.raises(UserError, match="is a sentence scorer"):
        load_scorer(cslm).score(["a"], ["b"])
    (tmp_path / "text").write_text("\nune ligne\n")
    with pytest.raises(UserError, match="too few"):
        train("cslm", tmp_path / "text", tmp_path / "model")
