import math
import random
from collections import Counter, defaultdict
from itertools import product

import numpy as np
import pyarrow.parquet as pq
import pytest

from phraseloom.align.stage import align_files
from phraseloom.errors import UserError
from phraseloom.phrases.dedupe import dedupe
from phraseloom.phrases.extract import extract
from phraseloom.phrases.settings import ExtractSettings
from phraseloom.phrases.table import REORDERING_COLUMNS, SCORE_COLUMNS
from phraseloom.text.lines import read_lines


def spans(length, longest):
    return [
        (start, end) for start in range(length) for end in range(start + 1, min(start + longest, length) + 1)
    ]


def turn(corners, diagonal, opposite):
    return {(True, False): 0, (False, True): 1}.get((diagonal in corners, opposite in corners), 2)


def occurrences(corpus, longest):
    """Every box that holds a link and that no link leaves, by trying them all."""
    for source, target, links in corpus:
        corners = {*links, (-1, -1), (len(source), len(target))}
        for (a, b), (c, d) in product(spans(len(source), longest), spans(len(target), longest)):
            touching = [(i, j) for i, j in links if a <= i < b or c <= j < d]
            if touching and all(a <= i < b and c <= j < d for i, j in touching):
                inside = tuple(sorted((j - c, i - a) for i, j in touching))
                turns = turn(corners, (a - 1, c - 1), (b, c - 1)), 3 + turn(corners, (b, d), (a - 1, d))
                yield (
                    (" ".join(source[a:b]), " ".join(target[c:d])),
                    " ".join(f"{i}-{j}" for j, i in inside),
                    turns,
                )


def lexical_weight(corpus):
    """lex(target | source), as a function of a pair and its links."""
    counts = Counter()
    for source, target, links in corpus:
        counts.update((source[i], target[j]) for i, j in links)
        counts.update((None, word) for j, word in enumerate(target) if j not in {j for _, j in links})
        counts.update((word, None) for i, word in enumerate(source) if i not in {i for i, _ in links})

    def w(given, word):
        return counts[given, word] / sum(n for (other, _), n in counts.items() if other == given)

    return lambda source, target, links: math.prod(
        np.mean([w(source[i], word) for i, k in links if k == j] or [w(None, word)])
        for j, word in enumerate(target)
    )


def random_corpus(seed):
    rng = random.Random(seed)
    for _ in range(40):
        source = rng.choices(["a", "ab", "NULL", "|||", "a\x01"][: 4 + seed % 2], k=rng.randrange(7))
        target = rng.choices(["x", "é", "<s>"], k=rng.randrange(7))
        yield (
            source,
            target,
            [cell for cell in product(range(len(source)), range(len(target))) if rng.random() < 0.2],
        )


@pytest.mark.parametrize("seed", range(4))
def test_extraction_equals_trying_every_box(seed, tmp_path, write_lines):
    corpus = list(random_corpus(seed))
    columns = zip(*((s, t, [f"{i}-{j}" for i, j in links]) for s, t, links in corpus), strict=True)
    files = [
        write_lines(tmp_path / name, map(" ".join, lines)) for name, lines in zip("stl", columns, strict=True)
    ]
    extract(*files, tmp_path / "table", ExtractSettings(4), threads=1 + seed % 2)
    rows = pq.read_table(tmp_path / "table").to_pylist()

    alignments, turns = defaultdict(Counter), defaultdict(Counter)
    for pair, alignment, own_turns in occurrences(corpus, 4):
        alignments[pair][alignment] += 1
        turns[pair].update(own_turns)
    forward = lexical_weight(corpus)
    backward = lexical_weight([(t, s, [(j, i) for i, j in links]) for s, t, links in corpus])
    assert [(row["source"], row["target"]) for row in rows] == sorted(alignments)
    for row in rows:
        pair = row["source"], row["target"]
        count = alignments[pair].total()
        totals = [
            sum(seen.total() for other, seen in alignments.items() if other[n] == pair[n]) for n in (0, 1)
        ]
        assert [row["count"], row["source_count"], row["target_count"]] == [count, *totals]
        assert alignments[pair][row["alignment"]] == max(alignments[pair].values())
        links = [tuple(map(int, link.split("-"))) for link in row["alignment"].split()]
        source, target = (side.split(" ") for side in pair)
        lexical = backward(target, source, [link[::-1] for link in links]), forward(source, target, links)
        expected = [count / totals[1], lexical[0], count / totals[0], lexical[1]]
        expected += [(turns[pair][n] + 0.5) / (count + 1.5) for n in range(6)]
        assert [row[name] for name in (*SCORE_COLUMNS, *REORDERING_COLUMNS)] == pytest.approx(
            expected, rel=1e-5
        )


def moses_rows(path):
    return {tuple(fields[:2]): fields[2:] for fields in (line.split(" ||| ") for line in read_lines(path))}


def numbers(rows, pairs):
    return np.array([rows[pair][0].split() for pair in pairs], float)


def test_the_exported_tables_are_those_of_moses(reference, phraseloom, tmp_path):
    inputs = (reference / f"{name}.gz" for name in ("train.en", "train.fr", "grow-diag-final-and.links"))
    phraseloom("extract", *inputs, "-o", tmp_path / "table.parquet")
    phraseloom("export", tmp_path / "table.parquet", "--moses", tmp_path)
    ours, theirs = (moses_rows(folder / "phrase-table.gz") for folder in (tmp_path, reference))
    assert {pair: row[2] for pair, row in ours.items()} == {pair: row[2] for pair, row in theirs.items()}
    close = np.isclose(numbers(ours, theirs), numbers(theirs, theirs), rtol=1e-3, atol=0)
    assert close[:, ::2].all()
    # In 157 pairs two alignments tie, and Moses may even break a tie differently for each lexical weight.
    differing = [
        p for p, same in zip(theirs, close.all(axis=1), strict=True) if not same or ours[p][1] != theirs[p][1]
    ]
    assert len(differing) <= 157
    assert all(int(ours[pair][2].split()[2]) > 1 for pair in differing)
    ours, theirs = (moses_rows(folder / "reordering-table.gz") for folder in (tmp_path, reference))
    assert ours.keys() == theirs.keys()
    np.testing.assert_allclose(numbers(ours, theirs), numbers(theirs, theirs), rtol=1e-5)


def test_repeating_sentences_changes_neither_the_pairs_nor_the_model(
    phraseloom, tmp_path, toy_pairs, write_lines
):
    once = toy_pairs(60)
    for name, pairs in {"once": once, "often": once + once[:5] * 30}.items():
        folder = tmp_path / name
        folder.mkdir()
        sides = [
            write_lines(folder / side, lines)
            for side, lines in zip("st", zip(*pairs, strict=True), strict=True)
        ]
        align_files(*sides, folder / "links")
        extract(*sides, folder / "links", folder / "table")
        dedupe(folder / "table", folder / "pairs")
        settings = '{"hidden": 8, "embedding": 8, "maxout": 8, "steps": 5, "min_epochs": 0, "device": "cpu"}'
        phraseloom("train", "rnn", folder / "pairs", "-o", folder / "model", "--settings", settings)
    first, second = tmp_path / "once", tmp_path / "often"
    assert pq.read_table(first / "table")["count"] != pq.read_table(second / "table")["count"]
    assert pq.read_table(first / "pairs").column_names == ["source", "target"]
    assert (first / "pairs").read_bytes() == (second / "pairs").read_bytes()
    weights = [next(folder.glob("model/*.safetensors")).read_bytes() for folder in (first, second)]
    assert weights[0] == weights[1]


@pytest.mark.parametrize(
    ("links", "message"),
    [
        (["0-0", "0-5"], "line 2: link 0-5 lies outside"),
        (["0-0", "0:0"], "line 2: '0:0' is not a link"),
        (["0-0"], "has 2 lines but"),
        (["", ""], "no phrase pair"),
    ],
)
def test_bad_links_are_refused(tmp_path, write_lines, links, message):
    text = write_lines(tmp_path / "text", ["a", "b c"])
    with pytest.raises(UserError, match=message):
        extract(text, text, write_lines(tmp_path / "links", links), tmp_path / "table")
    assert not (tmp_path / "table").exists()
