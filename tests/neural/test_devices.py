"""The GPU path: on the CPU with stand-ins for what only CUDA has, and on a GPU if there is one."""

import random
from dataclasses import dataclass

import numpy as np
import pytest
import torch
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves, tree_map_only

from phraseloom.errors import UserError
from phraseloom.neural.data.batches import padded, sent
from phraseloom.neural.data.dataset import take
from phraseloom.neural.data.vocabulary import Vocabulary
from phraseloom.neural.devices import Hardware, choose_hardware
from phraseloom.neural.layers import Dropout
from phraseloom.neural.models.encoder_decoder import EncoderDecoder, PhraseEncoder
from phraseloom.neural.models.prefixes import prefixes_of
from phraseloom.neural.network import Network
from phraseloom.neural.run.scoring import Runner
from phraseloom.neural.sequences import END
from phraseloom.neural.train import cuda_graphs
from phraseloom.neural.train.cuda_graphs import GraphedGradients, recorded_width
from phraseloom.neural.train.gradients import GpuGradients, ShardedGradients
from phraseloom.neural.train.stage import train
from phraseloom.neural.train.training import Trainer
from phraseloom.phrases.table import SIDES
from phraseloom.scorers import SCORERS, load_scorer


@dataclass(frozen=True)
class AsGpu(Hardware):
    is_gpu = True


CPU, META = Hardware(torch.device("cpu")), torch.device("meta")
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


def outcome(gradients, examples, rows=ROWS):
    loss = gradients(take(examples, rows))
    return [
        loss.cpu(),
        *(parameter.grad.to("cpu", copy=True) for parameter in gradients.network.parameters()),
    ]


class Tape(TorchDispatchMode):
    """Stands in for a CUDA graph: notes torch's operations, and repeats them without the Python around them.

    So, as in a graph, a replay sees new data only if that was written to a tensor that the recording read.
    """

    def __init__(self):
        super().__init__()
        self.steps = []

    def __torch_dispatch__(self, operation, types, arguments=(), options=None):
        result = operation(*arguments, **options or {})
        self.steps.append((operation, (arguments, options or {}), result))
        return result

    @torch.no_grad()
    def replay(self, wanted):
        made = {}
        for operation, given, result in self.steps:
            arguments, options = tree_map_only(torch.Tensor, lambda old: made.get(id(old), old), given)
            anew = operation(*arguments, **options)
            made.update(zip(map(id, tree_leaves(result)), tree_leaves(anew), strict=True))
        return wanted.copy_(made[id(wanted)])


def replaying(work):
    with Tape() as tape:  # as the warm-up does, this spoils the gradients
        result = work()
    return lambda: tape.replay(result)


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


@pytest.fixture
def gpu_branches(monkeypatch):
    """Layers ask a tensor whether it is on the CPU. Returns a switch that makes every tensor deny it."""
    return lambda: monkeypatch.setattr(torch.Tensor, "is_cpu", False, raising=False)


@pytest.fixture
def record_with(monkeypatch):
    return lambda record: monkeypatch.setattr(cuda_graphs, "cuda_recorder", lambda: record)


@pytest.mark.parametrize(("kind", "memory"), [(GpuGradients, 99), (GpuGradients, 20), (GraphedGradients, 99)])
def test_eager_halved_and_replayed_passes_give_the_cpus_gradients(
    prepared, kind, memory, gpu_branches, record_with
):
    network, examples = prepared
    if memory < len(ROWS) and type(network).score is not Network.score:
        pytest.skip("its objective compares the examples of a pass, so halving changes it")
    expected = [outcome(ShardedGradients(network, CPU, 1), examples, rows) for rows in (ROWS, ROWS + 1)]
    limit_memory(network, memory)
    gpu_branches()
    record_with(replaying)
    gradients = kind(network, CPU)
    found = [outcome(gradients, examples, rows) for rows in (ROWS, ROWS + 1)]
    torch.testing.assert_close(found, expected, atol=1e-5, rtol=1e-4)
    assert (gradients.part == 13) == (memory == 20)


@pytest.fixture
def trainer(table, small, gpu_branches):
    gpu_branches()
    settings = small(dropout=0, batch=32)
    dataset = EncoderDecoder.read(table, settings, 1)
    network = EncoderDecoder(settings, dataset.vocabularies)
    return lambda hardware=None, **options: Trainer(
        network, dataset, hardware or AsGpu(CPU.device), 1, 1, **options
    )


def test_graphs_are_off_unless_asked_for_and_never_fall_back(trainer, record_with):
    record_with(refusing)
    assert trainer().step(0)[0].isfinite()
    with pytest.raises(UserError, match=r"could not record .*capturing.*--cuda-graphs"):
        trainer(cuda_graphs=True).step(0)
    with pytest.raises(UserError, match="need a GPU"):
        trainer(CPU, cuda_graphs=True)


def test_every_shape_is_recorded_once(trainer, record_with):
    recorded = []
    record_with(lambda work: recorded.append(work) or work)
    graphed = trainer(cuda_graphs=True)
    for size in [*range(1, 21)] * 2:
        graphed.gradients(take(graphed.dataset.train, np.arange(size)))
    assert len(recorded) == 20
    assert [recorded_width(width) for width in (3, 8, 9, 32, 33, 64, 65, 129)] == [
        3,
        8,
        12,
        32,
        40,
        64,
        80,
        160,
    ]


def test_the_recorded_pass_never_looks_at_its_data(prepared, monkeypatch):
    """The meta device has shapes and no values, so whatever would break a CUDA graph's capture raises."""
    network, examples = prepared
    monkeypatch.setattr(torch, "is_autocast_enabled", lambda *_: True)  # as on a GPU; meta has no answer
    for layer in network.modules():
        if isinstance(layer, Dropout):
            layer.dropped = 64
    columns = sent(padded(take(examples, ROWS), META), META)
    scores = network.to(META).train()(columns, fixed_shapes=True)
    scores.sum().backward()
    assert scores.shape == (50,) and any(parameter.grad is not None for parameter in network.parameters())


@pytest.mark.parametrize("fixed_shapes", [False, True])
def test_dropout_has_one_mask_for_each_word_type(small, fixed_shapes):
    torch.manual_seed(0)
    encoder, source = PhraseEncoder(small(dropout=0.5), 9), torch.tensor([[5, 7, 5, END]] * 2)
    c, summary = encoder(source, fixed_shapes)
    torch.testing.assert_close(c[summary[0]], c[summary[1]])
    assert not torch.allclose(c[0], encoder.eval()(source, fixed_shapes)[0][0])
    prefixes = prefixes_of(source, torch.arange(2), fixed_shapes)
    assert (
        prefixes.symbols[prefixes.symbol[prefixes.node]].equal(source) and len(prefixes.symbol.unique()) == 3
    )


@pytest.mark.parametrize("seed", range(4))
def test_a_gpus_way_of_rescoring_gives_the_same_scores_and_never_waits(small, seed):
    generator, words = random.Random(seed), list("abcdefgh")
    torch.manual_seed(seed)
    network = EncoderDecoder(small(), dict.fromkeys(SIDES, Vocabulary(words))).eval()
    network.initialise()
    pairs = [
        [" ".join(generator.choices("abz", k=generator.randint(0, 4))) for _ in SIDES] for _ in range(300)
    ]
    pairs = sorted(pairs) if seed % 2 else pairs[: 1 + 100 * seed]
    examples = tuple(network.vocabularies["source"].encode(side) for side in zip(*pairs, strict=True))
    held = padded(examples, META)
    with torch.no_grad():
        expected = network(held, fixed_shapes=True)
    np.testing.assert_allclose(Runner(network, AsGpu(CPU.device), 1)(examples), expected, atol=1e-4)
    trie_sizes = network.trie_sizes(tuple(matrix.numpy() for matrix in held))
    assert network.to(META).score_on_gpu(sent(held, META), trie_sizes).shape == (len(pairs),)
    if seed % 2:  # sorted rows share all that they can
        states = {(source, *target.split()[:end]) for source, target in pairs for end in range(5)}
        assert sum(trie_sizes.target_levels) == len(states)


def test_scoring_halves_its_batch_until_it_fits(prepared):
    network, examples = prepared
    expected, score = Runner(network, CPU, 1)(examples), network.score
    network.score = lambda columns: score(columns) if len(columns[0]) <= most else out_of_memory()
    most = 100
    np.testing.assert_allclose(Runner(network, CPU, 1)(examples), expected, atol=1e-4, rtol=1e-5)
    most = 0
    with pytest.raises(UserError, match="does not fit"):
        Runner(network, CPU, 1)(examples)


def test_bfloat16_stays_close_to_float32(prepared, record_with):
    record_with(replaying)
    network, examples = prepared
    mixed = Hardware(CPU.device, bfloat16=True)
    exact = outcome(ShardedGradients(network, CPU, 1), examples)
    for rough in (
        outcome(ShardedGradients(network, mixed, 1), examples),
        outcome(GpuGradients(network, mixed), examples),
        outcome(GraphedGradients(network, mixed), examples),
    ):
        assert rough[0].item() == pytest.approx(exact[0].item(), rel=0.01)
        one, other = (torch.cat([part.flatten() for part in parts[1:]]) for parts in (exact, rough))
        assert 0 < (one - other).norm() < 0.15 * one.norm()


def test_falling_back_to_the_cpu_is_announced(monkeypatch, caplog):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    assert choose_hardware("cuda") == CPU
    assert "using the CPU" in caplog.text


@needs_cuda
@pytest.mark.parametrize("kind", [GpuGradients, GraphedGradients])
def test_a_gpu_gives_the_cpus_gradients(prepared, kind):
    network, examples = prepared
    expected = [outcome(ShardedGradients(network, CPU, 1), examples, rows) for rows in (ROWS, ROWS + 1)]
    gradients = kind(network.cuda(), Hardware(torch.device("cuda")))
    torch.testing.assert_close(
        [outcome(gradients, examples, rows) for rows in (ROWS, ROWS + 1)], expected, atol=1e-4, rtol=1e-3
    )


@needs_cuda
@pytest.mark.parametrize("trained_on", ["cpu", "cuda"])
def test_models_move_between_devices(table, small, tmp_path, trained_on):
    train("rnn", table, tmp_path / "model", small(steps=60, device=trained_on))
    pairs = ["the cat", "dog"], ["le chat", "noir"]
    on_cpu, on_gpu = (
        load_scorer(tmp_path / "model", device=device).score(*pairs) for device in ("cpu", "cuda")
    )
    np.testing.assert_allclose(on_gpu, on_cpu, rtol=0.05, atol=0.1)
