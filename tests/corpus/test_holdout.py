"""The test set of a catalogue stands for its next release."""

import random
from string import ascii_lowercase

import pytest

from phraseloom.corpus.holdout import choose, source_hash

SIZES = {"dev": 1000, "test": 1000}


@pytest.mark.parametrize("seed", range(5))
def test_each_kind_of_string_has_its_share_whatever_the_seed(seed):
    """One source in four has a word of its own. The second half is four times as long, so counts double."""
    rng, sources, kinds = random.Random(0), {}, {}
    for number in range(1200):
        word = "".join(rng.choices(ascii_lowercase, k=5)) if number % 4 == 0 else "known"
        sources[key := source_hash(str(number), seed)] = f"{word} " * (1 if number < 600 else 4)
        kinds[key] = number % 4 == 0, number >= 600
    plain, chosen = choose(list(sources), SIZES), choose(list(sources), SIZES, sources=sources)
    assert list(chosen.items())[:100] == list(plain.items())[:100]  # dev is as for any corpus
    test = [kinds[key] for key, name in chosen.items() if name == "test"]
    assert len(test) == 100
    assert [sum(column) for column in zip(*test, strict=True)] == pytest.approx([25, 67], abs=2.5)


def test_repeated_and_unfit_sources_come_last_or_never():
    hashes = [source_hash(f"string {number}", 1) for number in range(100)]
    chosen = choose([*hashes, *hashes[:50]], SIZES, hashes[50:85], dict.fromkeys(hashes, "some text"))
    assert len(chosen) == 20 and set(hashes[85:]) < chosen.keys() and chosen.keys().isdisjoint(hashes[50:85])
