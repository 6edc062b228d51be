"""The HMMs against an enumeration of every path, and against gold links."""

from itertools import product

import numpy as np
import pytest

from phraseloom import UserError, align_files
from phraseloom.align.gold import read_gold, score_links
from phraseloom.align.lexicon import stem
from phraseloom.align.settings import AlignSettings
from phraseloom.align.trellis import ALL_JUMPS, REACH, TALLIES, TAPS, hmm, make_jumps, make_trellis


def paths(weights, nulls, jumps):
    """Each way to link the predicted words, with its weight. Position 0 is NULL."""
    given, stay = weights.shape[1], jumps.null_probability

    def chance(start, end):
        def weight(to):
            return jumps.far + (jumps.near[REACH + to - start] if abs(to - start) <= REACH else 0)

        return (1 - stay) * weight(end) / sum(map(weight, range(1, given + 2)))

    for path in product(range(given + 1), repeat=len(weights)):
        state, total, widths = 0, 1.0, []
        for word, position in enumerate(path):
            total *= chance(state, position) * weights[word, position - 1] if position else stay * nulls[word]
            widths += [position - state] * bool(position)
            state = position or state
        yield path, total * chance(state, given + 1), widths


@pytest.mark.parametrize(("predicted", "given"), [(1, 1), (4, 3), (3, 11), (2, 19)])
def test_posteriors_and_jumps_are_the_sums_over_paths(predicted, given):
    random = np.random.default_rng(given)
    weights, nulls = (
        random.uniform(0.2, 1, shape).astype(np.float32) for shape in ((predicted, given), predicted)
    )
    jumps = make_jumps(random.uniform(0.1, 1, TAPS), 0.1, 0.2)
    expected, counts = np.zeros((predicted, given + 1)), np.zeros(TAPS + 1)
    for path, weight, widths in paths(weights, nulls, jumps):
        expected[range(predicted), path] += weight
        np.add.at(counts, [REACH + width if abs(width) <= REACH else TAPS for width in widths], weight)
    total, tallies = expected[0].sum(), np.zeros(TALLIES)
    hmm(make_trellis(20), weights, nulls, jumps, tallies)
    np.testing.assert_allclose(np.column_stack([nulls, weights]), expected / total, atol=1e-5)
    np.testing.assert_allclose(tallies[:TAPS] * (jumps.near + jumps.far), counts[:TAPS] / total, atol=1e-3)
    assert tallies[ALL_JUMPS] == pytest.approx(counts.sum() / total, abs=1e-3)


def test_stems():
    assert [stem(word, 4) for word in ("Élection", "elections￭", "12345", "电脑")] == [
        "elec",
        "elec",
        "12345",
        "电脑",
    ]


def test_it_beats_fast_aligns_model_on_gold_links(shared, tmp_path):
    text = shared / "data/hansards"
    hmms, fast_align = (
        align_files(
            text / "test.en",
            text / "test.fr",
            tmp_path / "links",
            AlignSettings(model=model),
            gold=text / "test.links",
        )
        for model in ("hmm", "fast_align")
    )
    assert hmms.error_rate < 0.15 and fast_align.error_rate > 0.25


@pytest.fixture
def text(tmp_path, write_lines):
    return write_lines(tmp_path / "s", ["a b c", "", "d"]), write_lines(tmp_path / "t", ["x y", "", "z"])


def test_a_worked_error_rate(text, tmp_path, write_lines):
    gold = read_gold(write_lines(tmp_path / "gold", ["0-0 1-1 2p1", "", "0-0", ""]), *text)
    # Of four links, one is sure and one possible; three were sure.
    assert score_links(["0-0 2-1 1-0 2-0", "", ""], gold) == pytest.approx((1 - 3 / 7, 2 / 4, 1 / 3, 3))


def test_the_command_prints_its_score(text, tmp_path, write_lines, phraseloom):
    done = phraseloom(
        "align", *text, "--gold", write_lines(tmp_path / "gold", ["0-0"]), "-o", tmp_path / "links"
    )
    assert done.stdout.startswith("error rate ") and done.stdout.endswith("on 1 sentence pairs\n")


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        (["0-0", "0:0"], "line 2: '0:0'"),
        (["0-2"], "line 1: has a link beyond"),
        (["0-0"] * 4, "more lines"),
        (["0p0"], "no sure"),
    ],
)
def test_bad_gold_links_are_named_before_aligning(text, tmp_path, write_lines, lines, message):
    with pytest.raises(UserError, match=message):
        align_files(*text, tmp_path / "links", gold=write_lines(tmp_path / "gold", lines))
    assert not (tmp_path / "links").exists()
