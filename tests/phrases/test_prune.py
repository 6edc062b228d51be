import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from phraseloom import UserError, prune
from phraseloom.phrases.settings import PruneSettings


def write(path, counts, scores):
    size = len(counts)
    columns = {
        "source": [f"{n // 4:03}" for n in range(size)],
        "target": [f"{n:03}" for n in range(size)],
        "count": counts,
    }
    pq.write_table(
        pa.table(columns | {"source_count": [99] * size, "target_count": counts, "rnn": scores}), path
    )
    return path


def kept(table, share, scorer):
    prune(table, table.with_name("pruned"), PruneSettings(share), scorer)
    return list(map(int, pq.read_table(table.with_name("pruned"))["target"].to_pylist()))


def test_the_network_overrules_a_small_lead_in_counts(tmp_path):
    table = write(tmp_path / "table", [1, 2, 1, 50], [-1.0, -30.0, -20.0, -2.0])
    assert kept(table, 0.5, None) == [1, 3]
    assert kept(table, 0.5, "rnn") == [0, 3]
    assert kept(table, 1, "rnn") == [0, 1, 2, 3]
    with pytest.raises(UserError, match="no column 'other'"):
        kept(table, 0.5, "other")


def test_ties_are_kept_evenly_across_blocks(tmp_path, monkeypatch):
    monkeypatch.setattr("phraseloom.phrases.table.ROW_GROUP", 7)
    assert kept(write(tmp_path / "table", [1] * 50, [-1.0] * 50), 0.1, "rnn") == [9, 19, 29, 39, 49]
