import gzip

import pyarrow as pa
import pytest

from phraseloom.errors import UserError
from phraseloom.moses.tables import import_table, read_moses_table, write_phrase_table, write_reordering_table
from phraseloom.phrases.table import SCORE_COLUMNS, write_table
from phraseloom.text.escape import escape, escape_words, unescape
from phraseloom.text.lines import read_lines


def test_escapes_are_those_of_moses():
    assert escape("a|b <s> [x] R&D l&apos;") == "a&#124;b &lt;s&gt; &#91;x&#93; R&amp;D l&apos;"
    assert unescape("&amp;lt; &#124; &quot;") == '&lt; | "'
    assert escape_words(["&", "&amp;"]) == ["&amp;", "&amp;amp;"]


@pytest.mark.parametrize(
    "lines",
    [
        ["a ||| x ||| 0.5", "b ||| y z ||| 0.25"],
        ["a ||| x ||| 0.5 0.25 1 1 2.718 ||| 0-0", "b |||  ||| 1 1 1 1 2.718"],
        ["a ||| x ||| 1 1 1 1 |||  ||| 3 2", "a &amp; ||| y ||| 1 1 1 1 ||| 0-0 ||| 3 2 1 ||| |||"],
        ["a ||| x ||| 1 0 ||| 0-0 ||| 1 1 1 ||| sparse 1 ||| {{Key a value}} ||| more", "b ||| y ||| 1 1"],
    ],
)
def test_a_table_comes_back_as_it_was(tmp_path, lines):
    (tmp_path / "in.gz").write_bytes(gzip.compress("\r\n".join(["\ufeff" + lines[1], "", lines[0]]).encode()))
    import_table(tmp_path / "in.gz", tmp_path / "table.parquet")
    write_phrase_table(tmp_path / "table.parquet", tmp_path / "out")
    assert list(read_lines(tmp_path / "out")) == lines


def test_reordering_scores_find_their_pairs(tmp_path, write_lines):
    table = write_lines(tmp_path / "table", ["b ||| y ||| 1", "a ||| x ||| 1", "c ||| z ||| 1"])
    turns = ["a ||| x ||| 0.5 0.25 0.25 1 0 0", "c ||| z ||| 1 0 0 0.5 0.25 0.25"]
    reordering = write_lines(tmp_path / "turns", [turns[1], "d ||| w ||| 1 1 1 1 1 1", turns[0]])
    import_table(table, tmp_path / "table.parquet", reordering)
    write_reordering_table(tmp_path / "table.parquet", tmp_path / "out")
    assert list(read_lines(tmp_path / "out")) == turns


def test_reserved_characters_survive_export_and_import(tmp_path):
    words = sorted(["|||", "<s>", "[X]", "&", "&amp;", "NULL", "@@"])
    table = {
        "source": words,
        "target": words,
        **{name: [1.0] * 7 for name in SCORE_COLUMNS},
        "rnn": [-500.0] * 7,
    }
    write_table(pa.table(table), tmp_path / "table.parquet")
    write_phrase_table(tmp_path / "table.parquet", tmp_path / "out")
    assert all(line.count("|") == 6 and float(line.split()[-1]) > 0 for line in read_lines(tmp_path / "out"))
    back = read_moses_table(tmp_path / "out", unescape=True)
    assert back["source"].to_pylist() == back["target"].to_pylist() == words


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("b ||| y", "expected `source"),
        ("b ||| y ||| 1", "expected 2 scores"),
        ("b ||| y ||| 1 0,5", "'0,5' is not a number"),
        ("b ||| y ||| 1 -2.3", "has a negative"),
        (" ||| y ||| 1 1", "has no source"),
    ],
)
def test_a_bad_line_is_named(tmp_path, write_lines, line, message):
    with pytest.raises(UserError, match=f"table, line 3: {message}"):
        read_moses_table(write_lines(tmp_path / "table", ["a ||| x ||| 1 1", "", line]))
