"""The units and the whole model against the paper's equations, read plainly in NumPy."""

import numpy as np
import pytest
import torch

from phraseloom.neural.data.batches import on_device
from phraseloom.neural.data.vocabulary import Vocabulary
from phraseloom.neural.layers import Dropout, dropout_seed
from phraseloom.neural.models.encoder_decoder import EncoderDecoder
from phraseloom.neural.models.prefixes import shared_prefixes
from phraseloom.neural.models.softmax import FactoredSoftmax
from phraseloom.neural.models.units import UNITS, GatedUnit, Lstm, TorchGru

WORDS = list("abcdefghijklmnopq")
PAIRS = [
    ("a b c", "d e"),
    ("a b", "d e q"),
    ("a b c", "d"),
    ("q", "p p p o n"),
    ("", "a"),
    ("z a", ""),
    ("a b", "z"),
]


def randomised(module):
    torch.manual_seed(0)
    for parameter in module.parameters():
        parameter.data.normal_(std=0.5)
    return module.eval()


def arrays(module):
    return {name: value.double().numpy() for name, value in module.state_dict().items()}


def sigmoid(x):
    return 1 / (1 + np.exp(-x))


def softmax(x):
    return np.exp(x) / np.exp(x).sum()


def gated_step(wx, u_gates, u, h):
    (wx_r, wx_z, wx), (u_r, u_z) = np.split(wx, 3), np.split(u_gates.T, 2)
    r = sigmoid(wx_r + u_r @ h)
    z = sigmoid(wx_z + u_z @ h)
    return z * h + (1 - z) * np.tanh(wx + u.T @ (r * h))


def word_probability(p, s, word, starts):
    logits = p["decoder.softmax.vectors.weight"] @ s + p["decoder.softmax.bias"]
    if not starts:
        return softmax(logits)[word]
    head, *classes = np.split(logits, starts)
    first = softmax(np.r_[head, p["decoder.softmax.class_vectors"] @ s + p["decoder.softmax.class_bias"]])
    return np.concatenate(
        [first[: len(head)], *(first[len(head) + k] * softmax(c) for k, c in enumerate(classes))]
    )[word]


def log_probability(p, source, target, starts):
    def linear(name, x):
        return p[f"{name}.weight"] @ x + p.get(f"{name}.bias", 0)

    def step(side, wx, h):
        return gated_step(wx, p[f"{side}.unit.u_gates"], p[f"{side}.unit.u_candidate"], h)

    def ids(text):
        return [WORDS.index(word) + 2 if word in WORDS else 1 for word in text.split()] + [0]

    h = np.zeros(len(p["encoder.v.bias"]))
    for word in ids(source):
        h = step("encoder", linear("encoder.w", p["encoder.embedding.weight"][word]), h)
    c = np.tanh(linear("encoder.v", h))
    h, e, total = np.tanh(linear("decoder.v", c)), 0 * p["decoder.embedding.weight"][0], 0
    for word in ids(target):
        h = step("decoder", linear("decoder.w", e) + linear("decoder.c", c), h)
        s = (
            (linear("decoder.o_h", h) + linear("decoder.o_y", e) + linear("decoder.o_c", c))
            .reshape(2, -1)
            .max(0)
        )
        total += np.log(word_probability(p, linear("decoder.reduce", s), word, starts))
        e = p["decoder.embedding.weight"][word]
    return total


@pytest.fixture
def build(small):
    def network_and_batch(**changes):
        vocabulary = Vocabulary(WORDS)
        settings = small(hidden=7, embedding=5, maxout=4, **changes)
        network = randomised(EncoderDecoder(settings, {"source": vocabulary, "target": vocabulary}))
        examples = tuple(vocabulary.encode(side) for side in zip(*PAIRS, strict=True))
        return network, on_device(examples, torch.device("cpu"))

    return network_and_batch


def test_gated_unit_follows_the_paper_and_not_torch():
    unit, other = randomised(GatedUnit(6)), TorchGru(6)
    other.load_state_dict(unit.state_dict(), strict=False)
    wx, h, p = torch.randn(3, 18), torch.randn(3, 6), arrays(unit)
    expected = [gated_step(wx[i].numpy(), p["u_gates"], p["u_candidate"], h[i].numpy()) for i in range(3)]
    np.testing.assert_allclose(unit(wx, h).detach(), expected, atol=1e-5)
    assert not np.allclose(other(wx, h).detach(), expected, atol=0.01)


@torch.no_grad()
def test_variants_are_torchs_own_cells():
    x, h, c = torch.randn(3, 3, 4).unbind()

    cell, unit = torch.nn.GRUCell(4, 4), TorchGru(4)
    cell.bias_hh[:8] = 0
    unit.u_gates[:], unit.u_candidate[:] = cell.weight_hh.T.split(8, dim=1)
    unit.bias[:] = cell.bias_hh[8:]
    torch.testing.assert_close(unit(x @ cell.weight_ih.T + cell.bias_ih, h), cell(x, h))

    cell, unit = torch.nn.LSTMCell(4, 4, bias=False), Lstm(4)
    unit.u[:] = cell.weight_hh.T
    torch.testing.assert_close(
        unit(x @ cell.weight_ih.T, torch.cat([h, c], 1)), torch.cat(cell(x, (h, c)), 1)
    )

    cell, unit = torch.nn.RNNCell(4, 4, bias=False), UNITS["tanh"](4)
    unit.u[:] = cell.weight_hh.T
    torch.testing.assert_close(unit(x @ cell.weight_ih.T, h), cell(x, h))


@pytest.mark.parametrize("fixed_shapes", [False, True])
@pytest.mark.parametrize(("head_words", "tied", "starts"), [(0, False, []), (3, True, [3, 6, 12])])
def test_whole_model_follows_the_paper(build, head_words, tied, starts, fixed_shapes):
    network, batch = build(head_words=head_words, tied=tied)
    expected = [log_probability(arrays(network), *pair, starts) for pair in PAIRS]
    np.testing.assert_allclose(network(batch, fixed_shapes).detach(), expected, rtol=1e-5)


@pytest.mark.parametrize("unit", UNITS)
def test_sharing_prefixes_changes_no_gradient(build, unit):
    network, batch = build(unit=unit)
    shared, padded = (
        torch.autograd.grad(network(batch, fixed).sum(), list(network.parameters()))
        for fixed in (False, True)
    )
    for one, other in zip(shared, padded, strict=True):
        torch.testing.assert_close(one.to_dense(), other.to_dense(), atol=1e-4, rtol=1e-4)


def test_there_is_one_state_for_each_distinct_prefix():
    random = np.random.default_rng(0)
    ids, roots = random.integers(0, 3, (60, 5)), random.integers(0, 2, 60)
    ids[np.arange(5) >= random.integers(1, 6, (60, 1))] = -1
    prefixes = shared_prefixes(torch.tensor(ids), torch.tensor(roots))
    seen = {(roots[b], *ids[b, : t + 1]): prefixes.node[b, t].item() for b, t in np.argwhere(ids >= 0)}
    assert sorted(seen.values()) == list(range(len(prefixes.symbol)))


@pytest.mark.parametrize(("words", "head"), [(2, 4), (5, 4), (6, 4), (100, 3), (100, 0)])
def test_factored_softmax_sums_to_one(words, head):
    layer, features = randomised(FactoredSoftmax(words, 5, head)), torch.randn(2, 5)
    scores = layer(features, torch.arange(2).repeat_interleave(words), torch.arange(words).repeat(2)).view(
        2, -1
    )
    torch.testing.assert_close(scores.exp().sum(1), torch.ones(2))
    torch.testing.assert_close(scores, layer.distribution(features))


def test_dropout_drops_its_share_and_keeps_the_mean():
    with dropout_seed(1):
        kept = Dropout(0.25)(torch.ones(20_000, 8))
    np.testing.assert_allclose((kept == 0).float().mean(0), 0.25, atol=0.015)
    assert kept.mean().item() == pytest.approx(1, abs=0.01)
