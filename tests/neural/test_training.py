import dataclasses
import json
import logging
import random
import shutil
from pathlib import Path

import numpy as np
import pytest
import torch
import yaml

from phraseloom.errors import UserError
from phraseloom.neural.data.dataset import Draws
from phraseloom.neural.data.pairs import pair_dataset
from phraseloom.neural.models.encoder_decoder import EncoderDecoder
from phraseloom.neural.settings import RnnSettings
from phraseloom.neural.train.stage import train
from phraseloom.neural.train.training import Trainer, make_optimiser, planned_steps
from phraseloom.scorers import SCORERS, load_scorer
from phraseloom.settings import build

PRESETS = yaml.safe_load((Path(__file__).parents[2] / "workflow/schemas/presets.yaml").read_text())


def weights(folder):
    return (folder / "weights.safetensors").read_bytes()


def curve(folder):
    return json.loads((folder / "curve.json").read_text())


def texts(dataset, examples, rows):
    sides = zip(dataset.vocabularies.values(), examples, strict=True)
    return list(zip(*([v.decode(c.take([row]).flat()) for row in rows] for v, c in sides), strict=True))


def drawn(path, settings, steps=30):
    dataset = pair_dataset(path, settings, seed=3)
    draws = Draws(dataset, settings.batch, seed=3)
    return texts(dataset, dataset.train, np.concatenate([draws.rows(step) for step in range(steps)]))


def killed(monkeypatch, at, *arguments, **options):
    step = Trainer.step

    def dying(self, number):
        if number == at:
            raise KeyboardInterrupt
        return step(self, number)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Trainer, "step", dying)
        train(*arguments, **options)


def test_the_network_learns_to_translate_unseen_phrases(model):
    record = curve(model)
    assert record["points"][-1]["valid_loss"] < 0.5 < record["points"][0]["valid_loss"]
    right, wrong = load_scorer(model).score(["big cat eats"] * 2, ["gros chat mange", "gros chien mange"])
    assert right > wrong + 2


def test_draws_depend_on_neither_counts_nor_row_order_nor_repeats(rows, table, write_rows, small, tmp_path):
    other = [row | {"count": 1 + number % 50} for number, row in enumerate(rows + rows[:99])]
    random.Random(0).shuffle(other)
    assert drawn(write_rows(other, tmp_path / "other.parquet"), small()) == drawn(table, small())


def test_an_epoch_draws_each_pair_once_and_no_held_out_source(rows, table, small):
    dataset = pair_dataset(table, small(), seed=3)
    held = texts(dataset, dataset.valid, range(dataset.valid[0].size))
    epoch = drawn(table, small())[: dataset.train[0].size]
    assert sorted(epoch + held) == [(row["source"], row["target"]) for row in rows]
    assert held and not {source for source, _ in held} & {source for source, _ in epoch}


def test_sampling_by_frequency_follows_the_counts(rows, table, small):
    counts = {(row["source"], row["target"]): row["count"] for row in rows}
    sample = [counts[pair] for pair in drawn(table, small(sampling="frequency"), steps=60)]
    ratio = (sample.count(9) / list(counts.values()).count(9)) / (
        sample.count(1) / list(counts.values()).count(1)
    )
    assert ratio == pytest.approx(9, rel=0.15)
    assert small(sampling="frequency").trains_on() == "table"


def test_the_seed_decides_the_weights_and_the_threads_do_not(table, small, tmp_path):
    for name, seed, threads in [("a", 1, 1), ("b", 1, 2), ("c", 2, 1)]:
        train("rnn", table, tmp_path / name, small(), seed, threads)
    assert weights(tmp_path / "a") == weights(tmp_path / "b") != weights(tmp_path / "c")


@pytest.mark.parametrize("optimiser", ["adam", "adadelta"])
def test_a_killed_run_resumes_to_the_same_bits(table, small, tmp_path, monkeypatch, caplog, optimiser):
    settings = small(optimiser=optimiser, validate_every=3)
    train("rnn", table, tmp_path / "whole", settings)
    killed(monkeypatch, 7, "rnn", table, tmp_path / "resumed", settings, checkpoint=tmp_path / "saved")
    assert not (tmp_path / "resumed").exists()
    with caplog.at_level(logging.INFO):
        train("rnn", table, tmp_path / "resumed", settings, checkpoint=tmp_path / "saved")
    assert "step 6." in caplog.text
    assert weights(tmp_path / "resumed") == weights(tmp_path / "whole")
    losses = [
        [(p["train_loss"], p["valid_loss"]) for p in curve(tmp_path / run)["points"]]
        for run in ("whole", "resumed")
    ]
    assert losses[0] == losses[1]


@pytest.mark.parametrize("change", ["data", "settings", "damage"])
def test_a_foreign_or_damaged_checkpoint_is_ignored(
    rows, table, write_rows, small, tmp_path, monkeypatch, change
):
    settings, saved = small(steps=4, validate_every=2), tmp_path / "saved"
    earlier = write_rows(rows[1:], tmp_path / "other.parquet") if change == "data" else table
    rate = 0.01 if change == "settings" else settings.learning_rate
    killed(
        monkeypatch,
        3,
        "rnn",
        earlier,
        tmp_path / "a",
        dataclasses.replace(settings, learning_rate=rate),
        checkpoint=saved,
    )
    if change == "damage":
        (file,) = saved.iterdir()
        file.write_bytes(file.read_bytes()[:-100])
    train("rnn", table, tmp_path / "a", settings, checkpoint=saved)
    train("rnn", table, tmp_path / "b", settings)
    assert weights(tmp_path / "a") == weights(tmp_path / "b")


def test_twenty_pairs_train_stop_early_and_keep_the_best_weights(rows, write_rows, small, tmp_path):
    path = write_rows(rows[::30][:20], tmp_path / "few.parquet")
    settings = small(steps=500, max_epochs=500, patience=3)
    train("rnn", path, tmp_path / "model", settings)
    record = curve(tmp_path / "model")
    losses = [point["valid_loss"] for point in record["points"]]
    assert np.argmin(losses) == len(losses) - 4
    dataset = pair_dataset(path, settings, seed=1)
    held = texts(dataset, dataset.valid, range(dataset.valid[0].size))
    scores = load_scorer(tmp_path / "model").score(*zip(*held, strict=True))
    assert scores.mean() == pytest.approx(record["valid_log_likelihood"], rel=1e-4)


def test_a_short_shortlist_does_not_flatter_the_likelihood(table, small, tmp_path):
    train("rnn", table, tmp_path / "model", small(shortlist=2, steps=30))
    record = curve(tmp_path / "model")
    assert record["valid_unknown_rate"] > 0.5
    assert record["valid_log_likelihood"] < -2 * np.log(10)  # two or more words, each one of ten


@pytest.mark.parametrize(
    "change",
    [{"unit": "tanh"}, {"unit": "torch_gru"}, {"unit": "lstm"}, {"vocabulary": "subwords", "merges": 8}],
)
def test_each_ablation_trains_and_loads(table, small, tmp_path, change):
    train("rnn", table, tmp_path / "model", small(steps=20, shards=1, **change))
    points = curve(tmp_path / "model")["points"]
    assert points[-1]["train_loss"] < points[0]["train_loss"]
    assert -40 < load_scorer(tmp_path / "model").score(["the cat"], ["le chat"])[0] < 0


def test_steps_are_kept_between_the_epoch_bounds():
    settings = RnnSettings(steps=100, min_epochs=1, max_epochs=10)
    assert [planned_steps(settings, per_epoch) for per_epoch in (2, 50, 400)] == [20, 100, 400]


def test_presets_hold_only_valid_changes():
    for preset in PRESETS.values():
        for kind in SCORERS.keys() & preset.keys():
            scorer = SCORERS[kind]
            build(scorer.settings, preset[kind])
            assert all(getattr(scorer.settings(), key) != value for key, value in preset[kind].items())


def test_the_paper_preset_is_the_papers(table):
    rnn, cslm = (build(SCORERS[kind].settings, PRESETS["paper"][kind]) for kind in ("rnn", "cslm"))
    assert (rnn.unit, rnn.hidden, rnn.embedding, rnn.maxout, rnn.shortlist) == (
        "gated",
        1000,
        100,
        500,
        15000,
    )
    assert (rnn.batch, rnn.clip_norm, rnn.sampling, rnn.dropout, rnn.head_words) == (64, 1, "unique", 0, 0)
    assert (cslm.order, cslm.embedding, cslm.first_layer, cslm.second_layer) == (7, 512, 1536, 1024)
    assert (cslm.initialisation, cslm.patience, cslm.validate_every) == ("paper", 10, 0)
    network = EncoderDecoder(dataclasses.replace(rnn, hidden=50), pair_dataset(table, rnn, 1).vocabularies)
    network.initialise()
    assert network.decoder.o_h.weight.std().item() == pytest.approx(0.01, rel=0.03)
    for u in (*network.encoder.unit.u_gates.chunk(2, dim=1), network.decoder.unit.u_candidate):
        torch.testing.assert_close(u.T @ u, torch.eye(50))
    optimiser = make_optimiser(network, rnn)
    assert isinstance(optimiser, torch.optim.Adadelta)
    assert [optimiser.defaults[key] for key in ("lr", "rho", "eps")] == [1, 0.95, 1e-6]


@pytest.mark.parametrize("name", ["weights.safetensors", "model.json", "vocabulary.json"])
def test_a_truncated_model_is_named(model, tmp_path, name):
    file = shutil.copytree(model, tmp_path / "model") / name
    file.write_bytes(file.read_bytes()[:-40])
    with pytest.raises(UserError, match=f"{name}: is truncated or damaged"):
        load_scorer(tmp_path / "model")


def test_mistakes_are_named_before_any_training(rows, table, write_rows, small, tmp_path):
    pairs = write_rows([{"source": row["source"], "target": "x"} for row in rows], tmp_path / "pairs.parquet")
    with pytest.raises(UserError, match="no column 'count'"):
        train("rnn", pairs, tmp_path / "model", small(sampling="frequency"))
    with pytest.raises(UserError, match="too few"):
        train("rnn", write_rows(rows[:1], tmp_path / "one.parquet"), tmp_path / "model", small())
    with pytest.raises(UserError, match="is not a model"):
        train("rnn", table, tmp_path, small())
    for values, wanted in [
        ({"unit": "gru"}, "one of gated"),
        ({"batch": 0}, "at least 1"),
        ({"hidden": "9"}, "whole"),
    ]:
        with pytest.raises(UserError, match=wanted):
            small(**values)
