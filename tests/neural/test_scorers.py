"""What must hold of every registered scorer, and of one that another package adds."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import torch

from phraseloom.neural.devices import Hardware
from phraseloom.neural.models.prefixes import shared_prefixes, unroll
from phraseloom.neural.models.recurrence import scan
from phraseloom.neural.models.units import GatedUnit
from phraseloom.neural.rivals.socher import Autoencoder
from phraseloom.neural.run.sentence_search import best_translations
from phraseloom.neural.run.translate import own_translations
from phraseloom.neural.train.stage import train
from phraseloom.scorers import SCORERS, load_scorer

NEWER = [name for name in SCORERS if name not in ("rnn", "cslm")]
SOURCES = ["the cat sees fish", "big dog", "black cat eats", "dog", "it's the big fish"]


@pytest.fixture(scope="module")
def trained(table, tiny, tmp_path_factory):
    folder = tmp_path_factory.mktemp("scorers")

    def scorer(kind):
        if not (folder / kind).exists():
            train(kind, table, folder / kind, tiny(kind, steps=200 if kind == "attention" else 90), threads=1)
        return load_scorer(folder / kind, threads=1)

    return scorer


def scores(scorer, sources, targets):
    return (scorer.score if scorer.kind == "phrase" else scorer.score_sentences)(sources, targets)


@pytest.mark.parametrize("kind", NEWER)
def test_a_scorer_prefers_the_translation_whatever_else_is_in_its_batch(trained, lexicon, kind):
    scorer = trained(kind)
    right = [" ".join(map(lexicon.get, source.split())) for source in SOURCES]
    wrong = [" ".join(["x@@", "|", "<s>", "|"][: len(source.split())]) for source in SOURCES]
    sources, targets = [*SOURCES, *SOURCES, "", "the " * 30], [*right, *wrong, "", "never seen " * 9]
    together = scores(scorer, sources, targets)
    assert (together[:5] > together[5:10]).all() and np.isfinite(together).all() and (together <= 0).all()
    alone = [scores(scorer, [source], [target])[0] for source, target in zip(sources, targets, strict=True)]
    np.testing.assert_allclose(together, alone, rtol=1e-4, atol=1e-3)


def test_the_written_out_gradient_is_autograds():
    torch.manual_seed(0)
    unit = GatedUnit(5).double()
    unit.initialise()
    prefixes = shared_prefixes(
        torch.tensor([[2, 3, 4], [2, 3, 5], [2, 4, -1], [6, -1, -1]]), torch.zeros(4).long()
    )
    inputs = torch.randn(len(prefixes.symbol), 15, dtype=torch.float64, requires_grad=True)
    outputs = scan(unit, prefixes, inputs), unroll(unit, prefixes, inputs, inputs.new_zeros(1, 5))
    weights = torch.randn_like(outputs[0])
    ours, plain = (
        [h, *torch.autograd.grad((h * weights).sum(), [inputs, *unit.parameters()])] for h in outputs
    )
    torch.testing.assert_close(ours, plain)


def test_the_beam_translates_and_agrees_with_scoring(trained, lexicon):
    scorer = trained("attention")
    found = own_translations(scorer, [*SOURCES, "", "cat " * 300], 4)
    assert [own[:1] for own in found] == [[" ".join(map(lexicon.get, s.split()))] for s in SOURCES] + [[], []]
    scorer.runner.hardware = Hardware(torch.device("cpu"), bfloat16=True)  # as on a GPU
    assert own_translations(scorer, SOURCES[:1], 4)[0][0] == found[0][0]
    vocabulary = scorer.network.vocabularies["source"]
    source = torch.tensor(vocabulary.encode(SOURCES[:1]).ids)[None].long()
    (beam,) = best_translations(scorer.network, source, 4)
    for score, symbols in beam:
        assert scorer.network((source, torch.tensor([[*symbols, 0]]))).item() == pytest.approx(
            score, abs=1e-3
        )


def test_devlins_windows_centre_on_the_translation(trained):
    network = trained("devlin").network
    source, target = (
        torch.tensor(network.vocabularies[side].encode([text]).ids)[None].long()
        for side, text in (("source", "cat eats fish"), ("target", "poisson mange chat"))
    )
    assert network.affiliations(source, target).tolist() == [[2, 1, 0, 3]]
    assert (network.contexts(source, target)[0, 0, 3:] - network.words).tolist() == [0] * 3 + source[
        0
    ].tolist() + [0] * 4


def test_sochers_tree_is_the_greedy_one():
    torch.manual_seed(0)
    coder, phrases = Autoencoder(9, 6), [[2, 3, 4, 5, 6], [7], [8, 2, 3]]
    vectors, errors = coder(torch.tensor([[*words, 0] + [-1] * (5 - len(words)) for words in phrases]), False)
    for words, vector, error in zip(phrases, vectors, errors, strict=True):
        nodes, total = (
            [coder.embedding.weight[word] / coder.embedding.weight[word].norm() for word in words],
            0,
        )
        while len(nodes) > 1:
            merges = [coder._merge(torch.cat(nodes[at : at + 2])[None]) for at in range(len(nodes) - 1)]
            at = min(range(len(merges)), key=lambda at: merges[at][1])
            nodes[at : at + 2], total = merges[at][0], total + merges[at][1].item()
        torch.testing.assert_close(vector, nodes[0])
        assert error.item() == pytest.approx(total, abs=1e-5)


def test_a_budget_of_time_replaces_the_steps(table, tiny, tmp_path, monkeypatch):
    ticks = iter(range(10**6))
    monkeypatch.setattr(
        "phraseloom.neural.train.training.time", type("Clock", (), {"monotonic": lambda: next(ticks)})
    )
    train("zou", table, tmp_path / "model", tiny("zou", steps=2, seconds=30))
    assert 20 < json.loads((tmp_path / "model/curve.json").read_bytes())["points"][-1]["step"] < 31


def test_the_documented_plug_in_works(table, tmp_path):
    page = (Path(__file__).parents[2] / "docs/architecture.md").read_text(encoding="utf-8")
    (code,) = re.findall(r"```python\n(# my_scorer.py\n.*?)```", page, re.DOTALL)
    assert code.count("\n") <= 30
    (tmp_path / "my_scorer.py").write_text(code)
    (info := tmp_path / "mine-1.dist-info").mkdir()
    (info / "METADATA").write_text("Name: mine\nVersion: 1\n")
    (info / "entry_points.txt").write_text(
        "[phraseloom.scorers]\nmean = my_scorer:scorer\nbroken = nowhere:scorer\n"
    )
    script = f"""
from pathlib import Path
from phraseloom import PhraseModel
from phraseloom.neural.train.stage import train
from phraseloom.planning.plan.plan import Plan

plan = Plan(dict(corpus=dict(train="builtin:demo"), preset="tiny", systems=["mean"], mean=dict(steps=60)))
assert plan.phrase_scorers == ["mean"]
train("mean", Path({str(table)!r}), Path("model"), plan.networks["mean"].checked_settings(), threads=1)
print(*PhraseModel("model").score([("cat", "chat"), ("cat", "voit")]))
"""
    environment = os.environ | {"PYTHONPATH": str(tmp_path)}
    done = subprocess.run(
        [sys.executable, "-c", script], cwd=tmp_path, env=environment, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    right, wrong = map(float, done.stdout.split())
    assert right > wrong and "'broken' (nowhere:scorer) is left out" in done.stderr
