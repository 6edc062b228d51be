"""The GPU path: on the CPU with stand-ins for what only CUDA has, and on a GPU if there is one."""

import numpy as np
import pytest
import torch
from torch._subclasses import FakeTensorMode

from phraseloom.errors import UserError
from phraseloom.neural.devices import DeviceExamples, Hardware, choose_hardware
from phraseloom.neural.network import Network
from phraseloom.neural.run.scoring import Runner
from phraseloom.neural.train.gradients import GraphedGradients, ShardedGradients
from phraseloom.neural.train.training import train
from phraseloom.scorers import SCORERS, load_scorer

CPU = Hardware(torch.device("cpu"))
ROWS = np.arange(0, 500, 10)
needs_cuda = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA GPU")


@pytest.fixture(params=[kind for kind in SCORERS if kind != "attention_reverse"])
def prepared(request, table, target_text, small, small_cslm, tiny):
    """A network without dropout, and its training examples."""
    papers = {"rnn": small(dropout=0), "cslm": small_cslm(dropout=0, embedding_dropout=0)}
    settings = papers.get(request.param) or tiny(request.param)
    network_class = SCORERS[request.param].network_class()
    dataset = network_class.read(target_text if request.param == "cslm" else table, settings, 1)
    torch.manual_seed(0)
    network = network_class(settings, dataset.vocabularies)
    network.initialise()
    return network, dataset.train


def outcome(gradients, rows):
    loss = gradients(rows)
    return [
        loss.cpu(),
        *(parameter.grad.to("cpu", copy=True) for parameter in gradients.network.parameters()),
    ]


def replaying(work):
    work()  # as the warm-up does, this spoils the gradients
    return work


def refusing(work):
    work()
    raise RuntimeError("operation not permitted when stream is capturing")


def out_of_memory():
    raise torch.OutOfMemoryError


def limit_memory(network, most):
    def check(_network, arguments):
        if len(arguments[0][0]) > most:
            out_of_memory()

    network.register_forward_pre_hook(check)


@pytest.mark.parametrize(("record", "memory"), [(replaying, 99), (refusing, 99), (replaying, 20)])
def test_replay_fallback_and_halving_all_give_the_cpus_gradients(prepared, record, memory):
    network, examples = prepared
    if memory < len(ROWS) and type(network).score is not Network.score:
        pytest.skip("its objective compares the examples of a pass, so halving changes it")
    batches = [ROWS, ROWS + 1]
    expected = [outcome(ShardedGradients(network, examples, CPU, 1), rows) for rows in batches]
    limit_memory(network, memory)
    gradients = GraphedGradients(network, examples, CPU, record)
    torch.testing.assert_close([outcome(gradients, rows) for rows in batches], expected, atol=1e-5, rtol=1e-4)
    assert bool(gradients.recordings) == (record is replaying)
    assert gradients.part == (13 if memory == 20 else 64)


def test_the_recorded_pass_never_looks_at_its_data(prepared):
    """Fake tensors have shapes and no values, so whatever would break a CUDA graph's capture raises."""
    network, examples = prepared
    held = DeviceExamples(examples, CPU.device)
    with FakeTensorMode(allow_non_fake_inputs=True):
        scores = network(held.cut(torch.zeros(50, dtype=torch.int64), held.widths(ROWS)), fixed_shapes=True)
    assert scores.shape == (50,)


def test_scoring_halves_its_batch_until_it_fits(prepared):
    network, examples = prepared
    expected, score = Runner(network, CPU, 1)(examples), network.score
    network.score = lambda columns: score(columns) if len(columns[0]) <= most else out_of_memory()
    most = 100
    np.testing.assert_allclose(Runner(network, CPU, 1)(examples), expected, atol=1e-4, rtol=1e-5)
    most = 0
    with pytest.raises(UserError, match="does not fit"):
        Runner(network, CPU, 1)(examples)


def test_bfloat16_stays_close_to_float32(prepared):
    network, examples = prepared
    mixed = Hardware(CPU.device, bfloat16=True)
    exact = outcome(ShardedGradients(network, examples, CPU, 1), ROWS)
    for rough in (
        outcome(ShardedGradients(network, examples, mixed, 1), ROWS),
        outcome(GraphedGradients(network, examples, mixed, replaying), ROWS),
    ):
        assert rough[0].item() == pytest.approx(exact[0].item(), rel=0.01)
        one, other = (torch.cat([part.flatten() for part in parts[1:]]) for parts in (exact, rough))
        assert 0 < (one - other).norm() < 0.15 * one.norm()


def test_falling_back_to_the_cpu_is_announced(monkeypatch, caplog):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    assert choose_hardware("cuda") == CPU
    assert "using the CPU" in caplog.text


@needs_cuda
def test_a_cuda_graph_gives_the_cpus_gradients(prepared):
    network, examples = prepared
    expected = [outcome(ShardedGradients(network, examples, CPU, 1), rows) for rows in (ROWS, ROWS + 1)]
    gradients = GraphedGradients(network.cuda(), examples, Hardware(torch.device("cuda")))
    torch.testing.assert_close(
        [outcome(gradients, rows) for rows in (ROWS, ROWS + 1)], expected, atol=1e-4, rtol=1e-3
    )
    assert gradients.recordings


@needs_cuda
@pytest.mark.parametrize("trained_on", ["cpu", "cuda"])
def test_models_move_between_devices(table, small, tmp_path, trained_on):
    train("rnn", table, tmp_path / "model", small(steps=60, device=trained_on))
    pairs = ["the cat", "dog"], ["le chat", "noir"]
    on_cpu, on_gpu = (
        load_scorer(tmp_path / "model", device=device).score(*pairs) for device in ("cpu", "cuda")
    )
    np.testing.assert_allclose(on_gpu, on_cpu, rtol=0.05, atol=0.1)
