"""The test set of a catalogue stands for its next release."""

from itertools import groupby

import pytest

from phraseloom.corpus.holdout import RUN, choose, source_hash

SIZES = {"dev": 1000, "test": 1000}


@pytest.mark.parametrize("seed", range(5))
def test_runs_of_neighbours_and_the_longer_more_often(seed):
    hashes = [source_hash(f"string {number}", seed) for number in range(8000)]
    lengths = [10 if number < 4000 else 40 for number in range(8000)]
    plain, chosen = choose(hashes, SIZES), choose(hashes, SIZES, lengths=lengths)
    assert {number for number in chosen if chosen[number] == "dev"} == set(list(plain)[:400])
    is_test = [chosen.get(number) == "test" for number in hashes if chosen.get(number) != "dev"]
    assert sum(is_test) == 400 and sum(is_in for is_in, _ in groupby(is_test)) <= 400 / RUN + 1
    longer = sum(chosen.get(number) == "test" for number in hashes[4000:])
    assert longer / 400 == pytest.approx(0.8, abs=0.15)


def test_repeated_and_unfit_sources_come_last_or_never():
    hashes = [source_hash(f"string {number}", 1) for number in range(100)]
    chosen = choose([*hashes, *hashes[:50]], SIZES, hashes[50:85], [9] * 150)
    assert len(chosen) == 20 and set(hashes[85:]) < chosen.keys() and chosen.keys().isdisjoint(hashes[50:85])
