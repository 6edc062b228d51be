"""A corpus in several blocks: what they learn from each other, and that shards change nothing."""

import random
from collections import Counter
from itertools import pairwise

import numpy as np
import pytest

from phraseloom import UserError, align_files
from phraseloom.align import sharing
from phraseloom.align.block import align_text
from phraseloom.align.counts import CountedPairs
from phraseloom.align.gold import read_gold, score_links
from phraseloom.align.links import link_text
from phraseloom.align.settings import AlignSettings
from phraseloom.align.stage import align_shard, count_shard, gather_links
from phraseloom.ids.blocks import even_bounds
from phraseloom.ids.vocabulary import read_text
from phraseloom.shards import Shard


def test_a_block_is_told_the_sums_of_its_own_pairs(tmp_path):
    rng, words = random.Random(0), ["", "a", "b", "é", "NULL", "f", "g"]
    blocks, counts = [], []
    for number in range(4):
        names = rng.sample(words, 5), rng.sample(words, 4)
        ends = rng.sample([(i, j) for i in range(5) for j in range(4)], 12)
        links = [rng.choice([1 / 64, 0.5, 3.25]) for _ in ends]
        blocks.append(CountedPairs(names, tuple(np.array(ends).T)))
        counts.append(
            Counter({(names[0][i], names[1][j]): n for (i, j), n in zip(ends, links, strict=True) if n > 0.1})
        )
        sharing.write_counts({"words": (blocks[-1], np.array(links))}, number, tmp_path)
    sums = sharing.Sums([tmp_path], tmp_path, 1000)
    for number, pairs in enumerate(blocks):
        everywhere = sum(counts, Counter())
        for tally, expected in zip(
            sums.summed(number, "words", pairs), (everywhere, everywhere - counts[number]), strict=True
        ):
            spelt = zip(*(np.take(names, ends) for names, ends in zip(*pairs, strict=True)), strict=True)
            assert tally.pairs.tolist() == [expected[pair] for pair in spelt]
            for side, names in enumerate(pairs.names):
                totals = [sum(n for pair, n in expected.items() if pair[side] == name) for name in names]
                assert tally.totals[side].tolist() == totals


@pytest.mark.parametrize("model", ["hmm", "fast_align"])
def test_blocks_that_share_make_fewer_errors_than_blocks_alone(shared, tmp_path, model):
    *files, gold = (shared / f"data/hansards/test.{suffix}" for suffix in ("en", "fr", "links"))
    settings, (source, target) = AlignSettings(model=model, block=0.04), map(read_text, files)
    parts = [np.arange(*ends) for ends in pairwise(even_bounds(source.lengths * target.lengths, 40_000))]
    lines = (link_text(align_text(source.take(part), target.take(part), settings)).lines() for part in parts)
    alone = score_links([line for some in lines for line in some], read_gold(gold, *files))
    together = align_files(*files, tmp_path / "links", settings, gold=gold)
    assert len(parts) > 3 and together.error_rate < alone.error_rate - 0.015


@pytest.fixture
def files(tmp_path, toy_pairs, write_lines):
    """The last block has no cell."""
    sides = zip(*toy_pairs(400), ("a " * 70, "un " * 70), ("", "rien"), strict=True)
    return [write_lines(tmp_path / name, lines) for name, lines in zip("st", sides, strict=True)]


@pytest.mark.parametrize("model", ["hmm", "fast_align"])
def test_neither_shards_nor_threads_change_a_link(files, tmp_path, model):
    settings = AlignSettings(model=model, block=0.005)
    align_files(*files, tmp_path / "whole", settings, threads=2)
    for shards, counted in (2, 0), (3, 9):
        counts = [tmp_path / f"counts {number}" for number in range(counted)]
        for number, folder in enumerate(counts):
            count_shard(*files, folder, settings, 1, Shard(number, counted))
        parts = [tmp_path / str(number) for number in range(shards)]
        for number, folder in enumerate(parts):
            align_shard(*files, folder, settings, 1, Shard(number, shards), counts)
        assert len(list(parts[0].glob("*.links"))) > 1
        gather_links(parts, tmp_path / "gathered")
        assert (tmp_path / "gathered").read_text() == (tmp_path / "whole").read_text()
    assert (tmp_path / "whole").read_text().count("\n") == 402
    assert not list(tmp_path.glob(".partial*"))


def test_counts_must_be_whole_and_of_this_text(files, tmp_path):
    settings, counts = AlignSettings(block=0.005), [tmp_path / "counts"]
    count_shard(*files, counts[0], settings, 1, Shard(0, 2))
    for texts, message in (files, "lack block 2 of"), (files[::-1], "counts: is not from this text"):
        with pytest.raises(UserError, match=message):
            align_shard(*texts, tmp_path / "links", settings, 1, Shard(0, 2), counts)
