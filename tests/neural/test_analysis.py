import numpy as np
import pyarrow.parquet as pq
import pytest
import torch

from phraseloom.analysis import paper as analysis
from phraseloom.analysis.gates import measure_units
from phraseloom.files import read_record
from phraseloom.neural.models.encoder_decoder import PhraseEncoder
from phraseloom.neural.train.stage import train
from phraseloom.rescoring.rescore import rescore


def analysed(model, table, tmp_path):
    analysis.analyse(model, table, tmp_path / "analysis.json")
    assert "NaN" not in (tmp_path / "analysis.json").read_text()
    return read_record(tmp_path / "analysis.json", "analysis", 1)


@torch.no_grad()
def test_spans_of_units_built_to_forget_at_known_rates(small):
    """With no recurrent matrices, a word at distance `d` weighs `(1 - z) z^d` in the last state."""
    encoder, z = PhraseEncoder(small(hidden=3), 20).eval(), torch.tensor([0.1, 0.5, 0.9])
    encoder.w.weight[:6], encoder.w.bias[:3], encoder.w.bias[3:6] = 0, 0, z.logit()
    words = torch.randint(2, 20, (2, 4000, 5), generator=torch.Generator().manual_seed(0))
    measures = measure_units(encoder, torch.nn.functional.pad(words[0], (0, 1)), words[1])
    weights = z.numpy() ** np.arange(1, 6)[:, None]
    np.testing.assert_allclose(measures.span, np.arange(1, 6) @ weights / weights.sum(0), atol=0.05)
    np.testing.assert_allclose(torch.stack(measures.gates), [[0.5] * 3, z], atol=1e-3)


def test_the_record_agrees_with_the_table(model, scored, lexicon, tmp_path, monkeypatch):
    monkeypatch.setattr(analysis, "MAP_POINTS", 60)
    record = analysed(model, scored, tmp_path)
    assert record.keys() == analysis.Analysis.__annotations__.keys()
    rows = {(row["source"], row["target"]): row for row in pq.read_table(scored).to_pylist()}

    scatter = record["scatter"]
    points = [rows[pair] for pair in zip(scatter["source"], scatter["target"], strict=True)]
    np.testing.assert_allclose(scatter["network"], [row["rnn"] for row in points], atol=1e-4)
    np.testing.assert_allclose(
        np.exp(scatter["table"]), [row["p_target_given_source"] for row in points], rtol=1e-3
    )

    examples = record["examples"]
    assert [(each["group"], each["count"]) for each in examples] == [("frequent", 9)] * 8 + [("rare", 1)] * 8
    for example in examples:
        assert len(example["source"].split()) == 4
        assert example["by_table"][0]["target"] == " ".join(map(lexicon.get, example["source"].split()))
        for found in example["generated"]:
            assert (found["table"] is not None) == ((example["source"], found["target"]) in rows)

    assert set(record["source_words"]["text"]) == set(lexicon)
    assert len(set(zip(record["phrases"]["x"], record["phrases"]["y"], strict=True))) == 60
    units = record["units"]
    assert units["length"] == 4 and all(1 <= span <= 4 for span in units["span"])
    assert units["update_correlation"] == pytest.approx(
        np.corrcoef(units["span"], units["update"])[0, 1], abs=0.01
    )


def test_a_tiny_table_and_a_unit_without_gates(rows, write_rows, small, tmp_path):
    table = write_rows([row for row in rows if row["source"] in ("cat", "dog")], tmp_path / "table.parquet")
    train("rnn", table, tmp_path / "model", small(unit="tanh", steps=2))
    rescore(table, tmp_path / "model", table)
    record = analysed(tmp_path / "model", table, tmp_path)
    assert (record["long_words"], record["units"]["reset"], len(record["units"]["span"])) == (1, None, 32)
    assert [each["target"] for each in record["examples"][0]["by_table"]] == ["chat", "le chat"]
