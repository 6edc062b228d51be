"""Training on shards of data, and in several processes."""

import dataclasses
import json
from collections import Counter

import numpy as np
import pyarrow.parquet as pq
import pytest
import safetensors.numpy

from phraseloom.analysis import paper as analysis
from phraseloom.neural.data.dataset import Stream
from phraseloom.neural.data.pairs import pair_dataset
from phraseloom.neural.data.sharding import sharded
from phraseloom.neural.train.stage import train
from phraseloom.neural.train.training import Trainer
from phraseloom.phrases import table as tables
from phraseloom.rescoring import propose
from phraseloom.rescoring.rescore import rescore
from phraseloom.shards import Shard


def weights(model):
    return safetensors.numpy.load_file(model / "weights.safetensors")


def texts(dataset, examples, rows):
    sides = (
        [dataset.vocabularies[side].decode(column.take([row]).flat()) for row in rows]
        for side, column in zip(("source", "target"), examples, strict=True)
    )
    return list(zip(*sides, strict=True))


@pytest.mark.parametrize("sorted_batches", [1, 3])
def test_an_epoch_over_shards_draws_every_pair(rows, write_rows, small, tmp_path, sorted_batches):
    settings = small(rows_in_memory=300)
    with sharded(
        write_rows(rows * 2, tmp_path / "twice.parquet"), settings, 1, tmp_path / "shards"
    ) as shards:
        dataset = pair_dataset(shards, settings, 1)
        stream, drawn = Stream(dataset, 1, 1, sorted_batches), Counter()
        for step in range(3 * int(stream.turns.sum())):
            chosen = stream.rows(step)
            drawn.update(texts(dataset, stream.examples, chosen))
    held = texts(dataset, dataset.valid, range(dataset.valid[0].size))
    assert len(dataset.further) > 2 and not (tmp_path / "shards").exists()
    assert sorted([*drawn, *held]) == [(row["source"], row["target"]) for row in rows]
    assert set(drawn.values()) == {3}


def test_a_run_over_shards_resumes_exactly(table, small, tmp_path, monkeypatch):
    settings = small(rows_in_memory=200, steps=30, validate_every=7)
    train("rnn", table, tmp_path / "unbroken", settings)
    step = Trainer.step
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(Trainer, "step", lambda self, number: step(self, number) if number < 17 else 1 / 0)
        train("rnn", table, tmp_path / "resumed", settings, checkpoint=tmp_path / "saved")
    train("rnn", table, tmp_path / "resumed", settings, checkpoint=tmp_path / "saved")
    np.testing.assert_equal(weights(tmp_path / "resumed"), weights(tmp_path / "unbroken"))
    assert not list(tmp_path.glob(".partial*"))


def test_two_processes_under_torchrun_train_as_one(table, small, tmp_path, phraseloom):
    settings = small(dropout=0, batch=63, optimiser="adadelta", rows_in_memory=400)
    train("rnn", table, tmp_path / "one", settings)
    options = "--settings", json.dumps(dataclasses.asdict(settings)), "--checkpoint", tmp_path / "saved"
    said = phraseloom("train", "rnn", table, *options, "--processes", 2, "-o", tmp_path / "two").stderr
    assert said.count("Trained two") == 1 and "in 2 processes" in said
    for name, weight in weights(tmp_path / "one").items():
        np.testing.assert_allclose(weights(tmp_path / "two")[name], weight, atol=1e-4)


@pytest.fixture
def grouped(scored, tmp_path):
    """The scored table in small row groups."""
    pq.write_table(pq.read_table(scored), tmp_path / "grouped.parquet", row_group_size=100)
    return tmp_path / "grouped.parquet"


def test_rescoring_in_shards_gives_the_same_column(grouped, model, tmp_path):
    rescore(grouped, model, tmp_path / "whole.parquet", column_only=True)
    parts = [tmp_path / f"{number}.parquet" for number in range(9)]
    for number, part in enumerate(parts):
        rescore(grouped, model, part, column_only=True, shard=Shard(number, len(parts)))
    tables.concatenate(parts, tmp_path / "gathered.parquet")
    assert (
        tables.open_table(tmp_path / "gathered.parquet").read()
        == tables.open_table(tmp_path / "whole.parquet").read()
    )


@pytest.mark.parametrize("mode", ["extend", "replace"])
def test_proposing_in_blocks_gives_the_same_table(grouped, model, tmp_path, monkeypatch, mode):
    propose.propose(grouped, model, tmp_path / "held.parquet", mode)
    monkeypatch.setattr(propose, "HELD_ROWS", 0)
    propose.propose(grouped, model, tmp_path / "streamed.parquet", mode)
    assert (tmp_path / "streamed.parquet").read_bytes() == (tmp_path / "held.parquet").read_bytes()


def test_a_large_table_is_analysed_by_a_sample_of_whole_sources(grouped, rows, monkeypatch):
    monkeypatch.setattr(analysis, "MOST_ROWS", 150)
    monkeypatch.setattr(analysis, "MAP_POINTS", 5)
    sample, whole = (
        Counter(analysis._rows(grouped, "rnn")["source"].to_pylist()),
        Counter(row["source"] for row in rows),
    )
    assert 50 < sample.total() < 200 and sample.items() <= whole.items()
