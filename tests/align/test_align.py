import math
import random
from collections import defaultdict

import pytest

from phraseloom.align.cells import number_cells
from phraseloom.align.diagonal import align_direction
from phraseloom.align.given import adopt_links
from phraseloom.align.links import link_text
from phraseloom.align.settings import AlignSettings
from phraseloom.align.stage import align_files, symmetrize
from phraseloom.ids.vocabulary import Text, read_text
from phraseloom.text.lines import read_lines


def link_sets(lines):
    return [set(line.split()) for line in lines]


def agreement(ours, theirs):
    pairs = list(zip(link_sets(ours), link_sets(theirs), strict=True))
    return 2 * sum(len(a & b) for a, b in pairs) / sum(len(a) + len(b) for a, b in pairs)


def test_merging_gives_the_reference_links(reference, tmp_path):
    symmetrize(reference / "forward.links.gz", reference / "reverse.links.gz", tmp_path / "links")
    assert list(read_lines(tmp_path / "links")) == list(
        read_lines(reference / "grow-diag-final-and.links.gz")
    )


def test_merging_a_worked_example(tmp_path, write_lines):
    # 1-2 grows from 1-1; 3-4 joins two unlinked words; 3-0 touches nothing and target 0 is taken.
    forward = write_lines(tmp_path / "forward", ["0-0 1-1 1-2 3-4", ""])
    reverse = write_lines(tmp_path / "reverse", ["0-0 1-1 3-0", ""])
    symmetrize(forward, reverse, tmp_path / "links")
    assert (tmp_path / "links").read_text() == "0-0 1-1 1-2 3-4\n\n"


@pytest.mark.parametrize("name", ["forward", "reverse"])
def test_each_direction_agrees_with_fast_align(reference, name):
    source, target = read_text(reference / "train.en.gz"), read_text(reference / "train.fr.gz")
    links = align_direction(source, target, number_cells(source, target), name == "reverse", AlignSettings())
    assert agreement(link_text(links).lines(), read_lines(reference / f"{name}.links.gz")) > 0.98


def digamma(x):
    return (math.lgamma(x * 1.0001) - math.lgamma(x * 0.9999)) / (0.0002 * x)


def plain_model_two(pairs, iterations):
    """Variational EM under a fixed tension of 4, straight from the paper."""
    table = defaultdict(lambda: 1.0)
    for _ in range(iterations):
        counts, links = defaultdict(float), []
        for source, target in pairs:
            links.append([])
            for j, word in enumerate(target):
                prior = [
                    math.exp(-4 * abs((i + 1) / len(source) - (j + 1) / len(target)))
                    for i in range(len(source))
                ]
                weights = [0.08 * table[None, word]]
                weights += [
                    0.92 * p / sum(prior) * table[s, word] for p, s in zip(prior, source, strict=True)
                ]
                for given, weight in zip([None, *source], weights, strict=True):
                    counts[given, word] += weight / sum(weights)
                if best := weights.index(max(weights)):
                    links[-1].append(f"{best - 1}-{j}")
        totals = defaultdict(float)
        for (given, _), count in counts.items():
            totals[given] += count + 0.01
        table = {
            key: math.exp(digamma(count + 0.01) - digamma(totals[key[0]])) for key, count in counts.items()
        }
    return [" ".join(line) for line in links]


def test_the_kernel_follows_the_equations():
    rng = random.Random(3)
    pairs = [
        [rng.choices("abcdefghijklmnop", k=rng.choice(sizes)) for sizes in ([3, 7], [5, 11])]
        for _ in range(60)
    ]
    source, target = (Text.from_lines(map(" ".join, side)) for side in zip(*pairs, strict=True))
    links = align_direction(source, target, number_cells(source, target), False, AlignSettings(iterations=2))
    assert link_text(links).lines() == plain_model_two(pairs, 2)


def test_links_depend_on_neither_threads_nor_empty_lines(tmp_path, toy_pairs, write_lines):
    pairs = [("the red dog sees a cat .", "le chien rouge voit un chat ."), ("", "rien"), ("nothing", "")]
    sides = zip(*pairs, *toy_pairs(300), strict=True)
    source, target = (write_lines(tmp_path / name, lines) for name, lines in zip("st", sides, strict=True))
    for threads in (1, 2):
        align_files(source, target, tmp_path / str(threads), threads=threads)
    assert (tmp_path / "1").read_text() == (tmp_path / "2").read_text()
    assert (tmp_path / "1").read_text().startswith("0-0 1-2 2-1 3-3 4-4 5-5 6-6\n\n\n")


def test_given_links_follow_their_pairs_through_cleaning(tmp_path, write_lines):
    original = [("a b", "x y"), ("dropped", ""), ("a  b", "x y"), ("c", "z")]
    links = write_lines(tmp_path / "given", ["0-0", "", "1-1", "0-0"])
    source, target = (
        write_lines(tmp_path / "s", ["a b", "a b", "c"]),
        write_lines(tmp_path / "t", ["x y", "x y", "z"]),
    )
    adopt_links(links, original, source, target, tmp_path / "links")
    assert (tmp_path / "links").read_text() == "0-0\n1-1\n0-0\n"


@pytest.mark.parametrize(("target", "message"), [(["x"], "has 2 lines but"), (["", ""], "is empty")])
def test_bad_text_gives_one_message_and_no_output(phraseloom, tmp_path, write_lines, target, message):
    files = write_lines(tmp_path / "s", ["a", "b"]), write_lines(tmp_path / "t", target)
    assert message in phraseloom("align", *files, "-o", tmp_path / "links", fails=True).stderr
    assert not (tmp_path / "links").exists()
