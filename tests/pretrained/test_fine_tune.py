import logging

import pytest
import safetensors.torch
import torch

from phraseloom.corpus.folder import CorpusFolder
from phraseloom.errors import UserError
from phraseloom.neural.records import read_curve
from phraseloom.pretrained import training
from phraseloom.pretrained.examples import Pair, examples, sample_pairs
from phraseloom.pretrained.fine_tune import fine_tune
from phraseloom.pretrained.folder import read_pretrained
from phraseloom.pretrained.lessons import Lessons
from phraseloom.pretrained.plain import Request
from phraseloom.pretrained.settings import PretrainedSettings
from phraseloom.text.markup.style import Style
from phraseloom.text.pipeline import TextPipeline

PIPELINE = TextPipeline("en", "fr", style=Style())
PAIRS = [Pair(f"dog {number}", f"chien {number}") for number in range(100)]


def write_corpus(path, pairs):
    (corpus := CorpusFolder(path)).memory.mkdir(parents=True, exist_ok=True)
    PIPELINE.save(corpus.pipeline)
    corpus.source.write_text("".join(f"{source}\n" for source, _ in pairs))
    corpus.target.write_text("".join(f"{target}\n" for _, target in pairs))
    return corpus


@pytest.fixture
def tuned(fetched, tmp_path, caplog):
    """Fine-tunes, and gives the weights and what was logged."""
    model = fetched("t5")

    def run(pairs=PAIRS, checkpoint="checkpoint", **changes):
        settings = PretrainedSettings(**{"epochs": 2, "batch_symbols": 200, "learning_rate": 0.02} | changes)
        corpus = write_corpus(tmp_path / "corpus", pairs).path
        caplog.clear()
        with caplog.at_level(logging.INFO, "phraseloom"):
            fine_tune(model, corpus, tmp_path / "tuned", settings, tmp_path / checkpoint, threads=1)
        return (tmp_path / "tuned/model.safetensors").read_bytes(), caplog.text

    run.original, run.folder = (model / "model.safetensors").read_bytes(), tmp_path / "tuned"
    return run


def test_a_killed_run_resumes_and_ends_the_same(tuned, monkeypatch):
    whole, _ = tuned(checkpoint="other")
    step, left = training.FineTuner._step, iter(range(5))
    with monkeypatch.context() as patch, pytest.raises(StopIteration):
        patch.setattr(training.FineTuner, "_step", lambda *given: (next(left), step(*given))[1])
        tuned()
    resumed, log = tuned()
    assert "Resuming" in log and resumed == whole != tuned.original


def test_a_few_more_pairs_go_on_from_the_earlier_model(tuned):
    first, _ = tuned()
    curve = read_curve(tuned.folder)
    assert tuned() == (first, "")
    second, log = tuned([*PAIRS, Pair("cat 1", "Ächat 1")])
    assert "on 1 new pairs, for 2 steps" in log and second != first
    assert read_curve(tuned.folder)["points"] == curve["points"] and curve["points"][-1]["epoch"] == 2
    assert read_pretrained(tuned.folder).characters == "Ä"


@pytest.mark.parametrize(
    ("pairs", "changes"),
    [
        (PAIRS[1:], {}),
        ([*PAIRS[1:], Pair("dog 0", "chat 0")], {}),
        ([*PAIRS, *(Pair(f"cat {n}", f"chat {n}") for n in range(20))], {}),
        (PAIRS, {"epochs": 1}),
    ],
    ids=["deleted", "edited", "many more", "other settings"],
)
def test_after_any_other_change_nothing_of_the_earlier_model_is_left(tuned, pairs, changes):
    tuned()
    assert tuned(pairs, **changes)[0] == tuned(pairs, checkpoint="other", **changes)[0]


def test_the_model_is_kept_as_it_came_if_that_is_better(tuned, monkeypatch):
    loss = training._loss
    monkeypatch.setattr(
        training, "_loss", lambda *given: loss(*given) * (-1 if torch.is_grad_enabled() else 1)
    )
    weights, log = tuned([*PAIRS, Pair("Ä", "Ä")])
    assert weights == tuned.original and "kept as it came" in log
    assert read_pretrained(tuned.folder)[4:7] == (False, "", False)


@pytest.mark.parametrize("size", [0, 5])
def test_too_little_text_leaves_the_model_as_it_came(tuned, size):
    weights, log = tuned(PAIRS[:size])
    assert weights == tuned.original and "too little text" in log


def test_the_length_follows_the_corpus_up_to_a_limit(tuned):
    def steps(pairs, **changes):
        tuned(pairs, batch_symbols=50, **changes)
        return read_curve(tuned.folder)["points"][-1]["step"]

    assert steps(PAIRS) > 1.7 * steps(PAIRS[50:]) > steps(PAIRS, max_steps=7) == 7


def test_the_weights_end_a_quarter_of_the_way_back(tuned, monkeypatch):
    mixed = safetensors.torch.load(tuned()[0])
    monkeypatch.setattr(training, "WAY_BACK", 0)
    last, first = map(safetensors.torch.load, (tuned(checkpoint="other")[0], tuned.original))
    assert [name for name in first if first[name].equal(last[name])] == ["shared.weight"]
    assert all(mixed[name].allclose(0.75 * last[name] + 0.25 * first[name], atol=1e-6) for name in first)


def test_divergence_names_the_setting(tuned, monkeypatch):
    monkeypatch.setattr(training, "held_out_loss", lambda *_: float("nan"))
    with pytest.raises(UserError, match=r"Lower 'pretrained\.learning_rate'"):
        tuned()


def test_a_held_out_source_is_not_trained_on_with_another_target(tmp_path):
    pairs = [
        *PAIRS,
        *(Pair(source.title(), "chat") for source, _ in PAIRS),
        Pair("{x} dog", "chien"),
        PAIRS[0],
    ]
    sample = sample_pairs(write_corpus(tmp_path, pairs), 1000, 1)
    new, old, held_out = Lessons.first("", sample).divide(sample)
    assert (len(new), old, len(held_out)) == (190, [], 10)
    assert {source.lower() for source, _ in new}.isdisjoint(source.lower() for source, _ in held_out)


def test_an_example_shows_the_closest_other_pair_and_teaches_a_swap():
    pairs = [
        Pair("the dog {x} sees {x2} now", "{x2} est vu de {x}"),
        Pair("the dog {x} sees {x2} now", "autre {x} {x2}"),
        Pair("the dog {x} sees now", "{x} voit"),
        Pair("a cat", "un chat"),
    ]
    found = examples(pairs, pairs, PIPELINE)
    assert found[0] == (Request("The dog X1 sees X2 now", "X1 voit"), "X2 est vu de X1")
    assert found[3] == (Request("A cat"), "Un chat")
