import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from phraseloom.errors import UserError
from phraseloom.neural.run.generation import best_targets
from phraseloom.neural.settings import ProposalSettings
from phraseloom.phrases.table import SCORE_COLUMNS
from phraseloom.rescoring.proposal_columns import complete, constants_of
from phraseloom.rescoring.propose import propose
from phraseloom.rescoring.rescore import rescore
from phraseloom.scorers import load_scorer

SETTINGS = ProposalSettings(max_source_words=2, max_sources=20, beam=3, margin=20)


def by_pair(path):
    rows = pq.read_table(path).to_pylist()
    pairs = [(row["source"], row["target"]) for row in rows]
    assert pairs == sorted(set(pairs))
    return dict(zip(pairs, rows, strict=True))


def test_extending_keeps_every_row_and_adds_complete_ones(model, scored, tmp_path):
    propose(scored, model, tmp_path / "out.parquet", "extend", SETTINGS)
    assert pq.read_schema(tmp_path / "out.parquet") == pq.read_schema(scored).append(
        pa.field("generated", pa.float32())
    )
    old, rows = by_pair(scored), by_pair(tmp_path / "out.parquet")
    assert all(rows.pop(pair) == row | {"generated": 0} for pair, row in old.items())
    assert rows and all(row["generated"] == 1 and None not in row.values() for row in rows.values())
    assert all(0 < row[name] <= 1 for row in rows.values() for name in SCORE_COLUMNS)
    np.testing.assert_allclose(
        [row["rnn"] for row in rows.values()], load_scorer(model).score(*zip(*rows, strict=True)), atol=1e-4
    )


def test_replacing_keeps_only_generated_pairs_and_covers_every_word(model, scored, lexicon, tmp_path):
    without = pq.read_table(scored, filters=[("source", "!=", "cat")])
    pq.write_table(without, tmp_path / "in.parquet")
    propose(tmp_path / "in.parquet", model, tmp_path / "out.parquet", "replace", SETTINGS)
    old, rows = by_pair(tmp_path / "in.parquet"), by_pair(tmp_path / "out.parquet")
    sources = sorted({source for source, _ in rows})
    assert {source for source in sources if " " not in source} == set(lexicon)
    assert [
        old[source, " ".join(map(lexicon.get, source.split()))]["count"]
        for source in sources
        if " " in source
    ] == [9] * 20
    found = best_targets(load_scorer(model), sources, 3, 7, 20)
    assert set(rows) == {
        (source, target) for source, each in zip(sources, found, strict=True) for target, _ in each
    }
    assert all(row["generated"] == (pair not in old) for pair, row in rows.items())


def test_columns_of_a_new_pair_by_hand(scored):
    new = pa.table(
        {"source": ["cat", "black cat"], "target": ["chat chat", "chat zèbre noir"], "rnn": [-1.0, -3.0]}
    )
    table = pq.read_table(scored)
    one, two = complete(new, table, "rnn", constants_of([table])).to_pylist()
    word = 30 / 32
    assert [one[name] for name in SCORE_COLUMNS] == pytest.approx(
        [0.5 / (one["target_count"] + 1), word, 0.5 / 33, word**2]
    )
    assert (one["count"], one["source_count"], one["next_swap"]) == (0, 32, 0.125)
    assert [two[name] for name in SCORE_COLUMNS[1::2]] == pytest.approx([word**2, word**2 * 1e-4])
    assert two["alignment"] == "1-0 0-2"


def test_an_imported_table_with_one_score_and_no_counts(model, tmp_path):
    (tmp_path / "in").write_text("cat ||| chat ||| 0.5\nthe dog ||| le chien ||| 0.25\n")
    rescore(tmp_path / "in", model, tmp_path / "in.parquet")
    propose(tmp_path / "in.parquet", model, tmp_path / "out.parquet", "extend", SETTINGS)
    assert by_pair(tmp_path / "out.parquet")["dog", "chien"]["score_0"] == 0.25


def test_a_table_without_the_networks_column_is_refused(model, table, tmp_path):
    with pytest.raises(UserError, match=r"no column 'rnn'.*rescore"):
        propose(table, model, tmp_path / "out.parquet", "extend")
