import gzip
import random
import re

import numpy as np
import pyarrow.parquet as pq
import pytest

from phraseloom.errors import UserError
from phraseloom.neural.devices import Hardware
from phraseloom.rescoring import moses_lines
from phraseloom.rescoring.rescore import rescore
from phraseloom.scorers import load_scorer

# `@` marks the place of the new score.
MOSES = [
    ("\ufeffthe cat ||| le chat ||| 0.5 1e-05@ ||| 0-0 1-1 ||| 2 2 1 ||| |||\r\n", "the cat", "le chat"),
    ("it&apos;s &#124; ||| c&apos;est &#124; ||| .5 1@\n", "it's |", "c'est |"),
    ("\n", None, None),
    (
        "&lt;unk&gt;  dog|||&lt;s&gt; chien|||1\t2@  ||| ||| ||| a 1 ||| {{Tree [X]}}\n",
        "<unk> dog",
        "<s> chien",
    ),
    ("big ||| ||| 1 1@\r\n", "big", ""),
    ("zèbre ||| gros ||| 1 2.718@", "zèbre", "gros"),
]


def test_scores_do_not_depend_on_company_or_threads(model, rows):
    sources, targets = zip(
        *((row["source"], row["target"]) for row in random.Random(0).choices(rows, k=2500)), strict=True
    )
    scorer = load_scorer(model, threads=1)
    together = scorer.score(sources, targets)
    alone = [scorer.score([sources[row]], [targets[row]])[0] for row in range(0, 2500, 100)]
    np.testing.assert_allclose(together[::100], alone, atol=1e-4)
    assert load_scorer(model, threads=3).score(sources, targets).tolist() == together.tolist()


def test_parquet_gains_a_column_in_row_order(model, table, tmp_path, monkeypatch):
    monkeypatch.setattr("phraseloom.phrases.table.ROW_GROUP", 250)
    rescore(table, model, tmp_path / "whole.parquet")
    rescore(tmp_path / "whole.parquet", model, tmp_path / "whole.parquet")  # replaces its own column
    rescore(table, model, tmp_path / "column.parquet", name="other", column_only=True)
    before, after = pq.read_table(table), pq.read_table(tmp_path / "whole.parquet")
    assert after.drop_columns("rnn").equals(before)
    assert after.schema.field("rnn").type == "float"
    np.testing.assert_allclose(
        after["rnn"], load_scorer(model).score(before["source"], before["target"]), atol=1e-4
    )
    assert pq.read_table(tmp_path / "column.parquet").to_pydict() == {"other": after["rnn"].to_pylist()}


def test_moses_lines_gain_a_probability_and_keep_every_other_byte(model, tmp_path):
    (tmp_path / "in").write_bytes(
        gzip.compress("".join(line for line, *_ in MOSES).replace("@", "").encode())
    )
    rescore(tmp_path / "in", model, tmp_path / "out.gz")
    written = gzip.decompress((tmp_path / "out.gz").read_bytes()).splitlines(keepends=True)
    scorer = load_scorer(model)
    for line, (template, source, target) in zip(map(bytes.decode, written), MOSES, strict=True):
        before, _, after = template.partition("@")
        assert line.startswith(before) and line.endswith(after)
        if source:
            added = line[len(before) : len(line) - len(after)]
            assert added == " " + added.strip()
            assert np.log(float(added)) == pytest.approx(scorer.score([source], [target])[0], abs=1e-4)


def test_the_kernel_reads_any_line_as_a_pattern_does(tmp_path):
    generator, path = random.Random(1), tmp_path / "table"
    phrases = ["a", " é b ", "", "|", "\t", "\ufeffa", "| |"]
    scores = ["1", " 1.", " .5", "\t-2e-3", " +1E5", " ", " ", ".", "e", "-", "\r", "\v", "|", "x"]
    phrase, number = rb"((?:(?!\|\|\|).)*)\|\|\|", rb"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?"
    sound = re.compile(
        rb"(%s%s[ \t]*%s)((?:[ \t\r\n]\s*)?(?:\|\|\|.*)?)" % (phrase, phrase, number), re.DOTALL
    )
    accepted = 0
    for _ in range(1500):
        fields = [
            *generator.choices(phrases, k=2),
            "".join(generator.choices(scores, k=generator.randint(1, 4))),
            "0-0 |||",
        ]
        line = (
            "|||".join(fields[: generator.choice([2, 3, 3, 4, 4])]) + generator.choice(["", "\n"])
        ).encode()
        path.write_bytes(b"a ||| b ||| 1\n \n" + line)
        if not (plain := sound.fullmatch(line)):
            with pytest.raises(UserError, match="line 3"):
                list(moses_lines.moses_blocks(path))
            continue
        (block,) = moses_lines.moses_blocks(path)
        pair = block.sources[1].as_py(), block.targets[1].as_py()
        before, source, target, after = plain.groups()
        assert pair == (source.decode("utf-8-sig").replace("\t", " "), target.decode().replace("\t", " "))
        assert block.with_scores(np.array([1, 0.123456789])).endswith(before + b" 0.123457" + after)
        accepted += 1
    assert accepted > 50


def test_blocks_that_overlap_on_a_gpu_keep_their_order_and_their_line_numbers(
    model, table, tmp_path, monkeypatch
):
    rescore(table, model, tmp_path / "in")
    rescore(tmp_path / "in", model, tmp_path / "whole")
    monkeypatch.setattr(moses_lines, "BLOCK_BYTES", 3000)
    monkeypatch.setattr(Hardware, "is_gpu", True)
    rescore(tmp_path / "in", model, tmp_path / "blocks.gz")
    texts = gzip.decompress((tmp_path / "blocks.gz").read_bytes()), (tmp_path / "whole").read_bytes()
    ours, theirs = (
        np.array([line.split(b"|||")[2].split() for line in text.splitlines()], float) for text in texts
    )
    np.testing.assert_allclose(ours, theirs, rtol=1e-3)
    with (tmp_path / "in").open("ab") as stream:
        stream.write(b"a ||| b\n")
    with pytest.raises(UserError, match=f"line {len(ours) + 1}:"):
        rescore(tmp_path / "in", model, tmp_path / "out")


def test_a_hopeless_pair_never_gets_probability_zero(model, tmp_path):
    (tmp_path / "in").write_text("cat ||| " + "chien noir " * 100 + "||| 1\n")
    rescore(tmp_path / "in", model, tmp_path / "out")
    assert 0 < np.float32((tmp_path / "out").read_text().split()[-1]) < 1e-36


def test_a_real_moses_table_is_untouched_but_for_the_score(model, reference, tmp_path):
    lines = gzip.decompress((reference / "phrase-table.gz").read_bytes()).splitlines(keepends=True)[::20]
    (tmp_path / "in").write_bytes(b"".join(lines))
    rescore(tmp_path / "in", model, tmp_path / "out")
    for line, written in zip(lines, (tmp_path / "out").read_bytes().splitlines(keepends=True), strict=True):
        fields = written.split(b" ||| ")
        fields[2], added = fields[2].rsplit(b" ", 1)
        assert b" ||| ".join(fields) == line and 0 < float(added) <= 1


def test_the_outputs_name_decides_its_format(model, table, tmp_path):
    rescore(table, model, tmp_path / "text")
    rescore(tmp_path / "text", model, tmp_path / "back.parquet")
    back = pq.read_table(tmp_path / "back.parquet")
    assert len(back) == pq.read_metadata(table).num_rows
    np.testing.assert_allclose(np.log(back["score_4"]), back["rnn"], atol=1e-3)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["back.parquet", "text"]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (b"a ||| b", "expected"),
        (b"a ||| b ||| 0,5 1", "'0,5'"),
        (b"a ||| b ||| 1", "this one has 1"),
        (b"\xe9 ||| b ||| 1 1", "UTF-8"),
    ],
)
def test_a_bad_line_is_named_and_leaves_no_output(model, tmp_path, line, cause):
    (tmp_path / "in").write_bytes(b"a ||| b ||| 1 1\n\n" + line + b"\n")
    with pytest.raises(UserError, match=f"in, line 3: .*{cause}"):
        rescore(tmp_path / "in", model, tmp_path / "out")
    assert [path.name for path in tmp_path.iterdir()] == ["in"]


def test_a_standard_column_is_not_overwritten(model, table, tmp_path):
    with pytest.raises(UserError, match="cannot be called 'count'"):
        rescore(table, model, tmp_path / "out.parquet", name="count")
