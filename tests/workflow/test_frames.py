import math
import subprocess
import sys

import pyarrow.parquet as pq
import pytest

from phraseloom import UserError, read_scores, read_table


def test_the_table_as_a_frame(results):
    rows = pq.read_table(results / "table/phrase_table.parquet").to_pylist()
    assert len(read_table(results / "systems/rnn")) == len(rows)
    wanted = [{"target": row["target"], "rnn": row["rnn"]} for row in rows if row["source"] == "dog"]
    assert (
        wanted and read_table(results, columns=["target", "rnn"], source="dog").to_dict("records") == wanted
    )
    assert set(read_table(results, source=["cat.", "no such"])["source"]) == {"cat ￭."}
    assert read_table(results, source=[]).empty
    with pytest.raises(UserError, match="Did you mean 'count'"):
        read_table(results, columns="counts")


def test_the_scores_as_a_frame(tmp_path):
    (tmp_path / "scores.tsv").write_text(
        "system\tset\tbleu\tgain\nNA\t2024\t1.50\t\n007\t2024\t2.00\t+0.50\n"
    )
    first, second = read_scores(tmp_path).to_dict("records")
    assert second == {"system": "007", "set": "2024", "bleu": 2, "gain": 0.5}
    assert first["system"] == "NA" and math.isnan(first["gain"])


def test_a_lookup_imports_no_large_library(results):
    command = [sys.executable, "-X", "importtime", "-m", "phraseloom", "lookup", results, "dog"]
    done = subprocess.run(command, capture_output=True, encoding="utf-8", check=True)
    imported = {line.split()[-1] for line in done.stderr.splitlines()}
    assert "→" in done.stdout and "pyarrow" in imported and not imported & {"pandas", "numba", "torch"}
