"""Rows read from a file, against slices of the array that was saved."""

import os
import random

import numpy as np
import pyarrow as pa
import pytest

from phraseloom.decode import rows
from phraseloom.decode.batch import gather
from phraseloom.decode.features import Layout
from phraseloom.decode.index import PhraseIndex
from phraseloom.decode.indexing import build_index
from phraseloom.decode.rows import Rows
from phraseloom.errors import UserError
from phraseloom.ids.vocabulary import Text


@pytest.fixture(autouse=True, params=[0, 1 << 30], ids=["read", "mapped"])
def _either_way(request, monkeypatch):
    monkeypatch.setattr(rows, "DENSE", request.param)


@pytest.mark.parametrize("shape", [(50,), (50, 6), (50, 0)])
@pytest.mark.parametrize("order", "CF")
def test_runs_are_the_arrays_slices(tmp_path, shape, order):
    array = np.asarray(np.random.default_rng(1).random(shape), np.float32, order)
    np.save(path := tmp_path / "array.npy", array)
    stored = Rows(array, path)
    found = stored.runs(np.array([47, 0, 9, 1]), np.array([3, 2, 0, 1], np.int32))
    assert found.tolist() == array[[47, 48, 49, 0, 1, 1]].tolist()
    assert stored.run(48, 2).tolist() == array[48:].tolist()
    assert stored.take(np.zeros(0, int)).shape == (0, *shape[1:])


def test_a_file_that_is_replaced_is_still_read_and_one_cut_short_is_refused(tmp_path):
    np.save(path := tmp_path / "array.npy", array := np.arange(50))
    stored = Rows(array, path)
    old = path.rename(tmp_path / "old.npy")
    np.save(path, -array)
    assert stored.take(np.array([49, 3])).tolist() == [49, 3]
    os.truncate(old, old.stat().st_size - 1)
    with pytest.raises(UserError, match="damaged"):
        stored.take(np.array([49]))


def test_a_stored_index_gives_each_word_its_targets(tmp_path):
    rng = random.Random(1)
    table = {
        source: sorted({" ".join(rng.choices("wxyz", k=rng.randint(0, 3))) for _ in range(4)})
        for source in "abcdef"
    }
    pairs = [{"source": s, "target": t, "p_target_given_source": 0.5} for s in table for t in table[s]]
    build_index(pa.Table.from_pylist(pairs)).save(tmp_path)
    batch = gather(PhraseIndex.load(tmp_path), Layout.of(1), Text.from_lines(["f a d"]))
    targets = batch.targets.lines()
    found = [sorted(targets[slice(*batch.lists[n : n + 2])]) for n in batch.spans[:, 0]]
    assert found == [table[word] for word in "fad"]
