"""What lets the attention model learn from little text: copying, subword dropout, drills and Muon."""

import random
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
import torch

from phraseloom.neural.data.subword_dropout import SubwordDropout
from phraseloom.neural.data.vocabulary import Vocabulary
from phraseloom.neural.models.attention import Attention
from phraseloom.neural.run.sentence_search import extensions
from phraseloom.neural.run.translate import own_translations
from phraseloom.neural.train.checkpoint import Checkpoint
from phraseloom.neural.train.curriculum import side_steps_before
from phraseloom.neural.train.muon import Muon, orthogonalised
from phraseloom.neural.train.stage import train
from phraseloom.scorers import load_scorer


def words(generator, count, letters="abcé<%\\"):
    return ["".join(generator.choices(letters, k=generator.randint(1, 7))) for _ in range(count)]


def untrained(settings, seed=0):
    torch.manual_seed(seed)
    vocabulary = Vocabulary.subwords(Counter(words(random.Random(0), 50)), 10)
    network = Attention(settings, {"source": vocabulary, "target": vocabulary})
    network.initialise()
    return network.eval(), len(vocabulary)


def test_copying_and_writing_sum_to_one(tiny):
    network, size = untrained(tiny("attention"))
    source = torch.tensor([[2, 5, 2, 7, 0], [4, 0, -1, -1, -1]])
    every = source.repeat_interleave(size, dim=0), torch.arange(size).repeat(2)[:, None]
    torch.testing.assert_close(network(every).view(2, size).exp().sum(dim=1), torch.ones(2))
    torch.testing.assert_close(network(every, fixed_shapes=True), network(every))


@pytest.mark.parametrize("copy", [True, False])
@pytest.mark.parametrize(("head_words", "width"), [(0, 3), (2, 4), (4, 1), (8, 3), (4, 9)])
@torch.no_grad()
def test_the_beam_finds_the_extensions_that_scoring_every_symbol_does(tiny, copy, head_words, width):
    network, size = untrained(replace(tiny("attention"), copy=copy, head_words=head_words), seed=width)
    source = torch.randint(2, size, (6, 5))
    source[:3, 3:] = torch.tensor([0, -1])
    memories, prefixes = network.encode(source), torch.randint(2, size, (6 * width, 1))
    states, _ = network.step(torch.zeros(6 * width, 2, 24), prefixes[:, 0] * 0, memories)
    _, features = network.step(states, prefixes[:, 0], memories)
    sources, before = source.repeat_interleave(width, dim=0), torch.randn(6, width)
    pointing = network.copying(features, prefixes[:, 0], memories)
    scores, rows, symbols = extensions(network.softmax, features, *pointing, before, [1])

    longer = [network((sources, torch.cat([prefixes, prefixes * 0 + n], dim=1))) for n in range(size)]
    every = torch.stack(longer, dim=1) + (before.flatten() - network((sources, prefixes)))[:, None]
    every[:, 1] = -torch.inf
    torch.testing.assert_close(scores, every.view(6, -1).topk(width).values)
    torch.testing.assert_close(scores, every[rows, symbols])


@pytest.mark.parametrize("seed", range(5))
def test_cut_subwords_spell_the_same_text(seed):
    generator = random.Random(seed)
    known = words(generator, 200)
    vocabulary = Vocabulary.subwords(Counter(known), 60)
    texts = [" ".join(generator.choices(known, k=generator.randint(0, 5))) for _ in range(40)]
    whole, cut = vocabulary.encode(texts), SubwordDropout(vocabulary)
    sizes = []
    for share in 0, 0.3, 1:
        found = cut(whole, share, np.random.default_rng(seed))
        assert [vocabulary.decode(found.take([row]).flat().tolist()) for row in range(40)] == texts
        sizes.append(found.lengths.sum())
    assert whole.lengths.sum() == sizes[0] < sizes[1] < sizes[2]


@pytest.mark.parametrize(("drills", "steps"), [(0, 9), (1, 2), (3, 100), (750, 1000), (99, 100)])
def test_drills_come_early_and_add_up(drills, steps):
    taken = np.diff([side_steps_before(step, drills, steps) for step in range(steps + 1)])
    assert set(taken) <= {0, 1} and taken.sum() == drills
    assert taken[: steps // 2].sum() >= taken[steps // 2 :].sum()


@pytest.fixture
def few_sentences(tmp_path, lexicon):
    """Text that never says `fish` or `black`, though it has their letters."""
    generator, seen = random.Random(1), ["the", "cat", "dog", "eats", "sees", "big"]
    sources = [generator.choices(seen, k=3) for _ in range(150)]
    (tmp_path / "train.source").write_text("".join(" ".join(s) + "\n" for s in sources) + "f k p r\n")
    targets = (" ".join(map(lexicon.get, s)) + "\n" for s in sources)
    (tmp_path / "train.target").write_text("".join(targets) + "f k p r\n")
    return tmp_path


def test_drills_teach_what_only_the_table_has(few_sentences, table, tiny):
    def translation(**arguments):
        settings = tiny("attention", steps=150, max_epochs=20, layers=1)
        train("attention", few_sentences, few_sentences / "model", settings, threads=1, **arguments)
        return own_translations(load_scorer(few_sentences / "model", 1), ["fish"], 2)[0][:1]

    assert translation(table=table) == ["poisson"] != translation()


def test_a_killed_run_with_drills_and_muon_ends_with_the_same_bits(few_sentences, table, tiny, monkeypatch):
    def weights(name, **arguments):
        settings = tiny("attention", steps=12, max_epochs=2, validate_every=4)
        train("attention", few_sentences, few_sentences / name, settings, threads=1, table=table, **arguments)
        return (few_sentences / name / "weights.safetensors").read_bytes()

    def save_and_die(*arguments, save=Checkpoint.save):
        save(*arguments)
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Checkpoint, "save", save_and_die)
        weights("resumed", checkpoint=few_sentences / "saved")
    assert weights("resumed", checkpoint=few_sentences / "saved") == weights("whole")


@pytest.mark.parametrize("shape", [(8, 24), (24, 8), (16, 16)])
def test_orthogonalising_keeps_the_singular_vectors(shape):
    torch.manual_seed(1)
    matrix = torch.randn(shape)
    left, _, right = torch.linalg.svd(matrix, full_matrices=False)
    values = left.T @ orthogonalised(matrix) @ right.T
    assert values.diagonal().min() > 0.6 and values.diagonal().max() < 1.25
    assert (values - values.diagonal().diag()).abs().max() < 0.1


@pytest.mark.skipif(not hasattr(torch.optim, "Muon"), reason="this torch has no Muon to compare with")
def test_muon_steps_as_torchs_does():
    torch.manual_seed(0)
    ours, theirs, bias = (torch.nn.Parameter(torch.ones(shape)) for shape in ((6, 18), (6, 18), 3))
    optimisers = (
        Muon([{"params": [ours]}, {"params": [bias]}], map, lr=0.1, weight_decay=0.1),
        torch.optim.Muon([theirs], 0.1, 0.1, momentum=0.9, adjust_lr_fn="match_rms_adamw"),
    )
    for _ in range(3):
        ours.grad = torch.randn(6, 18)
        theirs.grad, bias.grad = ours.grad.clone(), torch.ones(3)
        for optimiser in optimisers:
            optimiser.step()
    torch.testing.assert_close(ours, theirs, atol=0.01, rtol=0)
    assert (bias < 0.71).all()
