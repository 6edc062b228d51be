import random
import subprocess
import sys
from collections import Counter

import pytest

from phraseloom.neural.data.vocabulary import (
    Vocabulary,
    count_unknown,
    count_words,
    load_vocabularies,
    save_vocabularies,
)
from phraseloom.neural.sequences import END, RESERVED, UNKNOWN

AWKWARD = [
    "|||",
    "<s>",
    "<unk>",
    "NULL",
    "@@",
    "x@@",
    "</w>",
    "a</w>b",
    "￭",
    "%3C",
    "%",
    "\\1",
    "a\u00a0b",
    "\t",
    "\r",
    "\u2028",
    "猫",
]


def spelled(vocabulary, texts):
    encoded = vocabulary.encode(texts)
    return [encoded.take([row]).flat().tolist() for row in range(encoded.size)]


def test_a_shortlist_keeps_the_most_frequent_words():
    counts = count_words(["b a c", "b c", "", "b  d"])
    assert counts == Counter(b=3, c=2, a=1, d=1)
    assert spelled(Vocabulary.shortlist(counts, 3), ["a b d", "", " c "]) == [
        [4, 2, UNKNOWN, END],
        [END],
        [3, END],
    ]
    assert Vocabulary.shortlist(counts, 9, min_count=2).words == ["b", "c"]


def test_words_are_counted_as_by_splitting():
    """Some long words have one key, and there are more words than the kernel first has room for."""
    generator = random.Random(0)
    words = [*AWKWARD, "", "\0", "\0a", "a", "a1234567b", "b1234567a"]
    texts = [" ".join(generator.choices(words, k=generator.randrange(6))) for _ in range(500)]
    texts.append(" ".join(map(str, range(40_000))))
    assert count_words(texts) == Counter(word for text in texts for word in text.split(" ") if word)
    vocabulary = Vocabulary(["", "a b", *AWKWARD[::2], "a", "a1234567b", "a"])
    expected = [[vocabulary.spell(word)[0] for word in text.split(" ") if word] + [END] for text in texts]
    assert spelled(vocabulary, texts) == expected
    assert spelled(Vocabulary([]), ["a"]) == [[UNKNOWN, END]] and not vocabulary.encode([]).size
    assert count_words(["", " "]) == count_words([""]) == Counter()


@pytest.mark.parametrize("merges", [None, 1, 30, 500])
def test_any_word_comes_back_from_a_stored_vocabulary(merges, tmp_path):
    generator = random.Random(merges)
    words = AWKWARD + ["".join(generator.choices(AWKWARD, k=3)) for _ in range(60)]
    texts = [" ".join(generator.choices(words, k=4)) for _ in range(100)] + AWKWARD
    counts = count_words(texts)
    save_vocabularies(
        tmp_path,
        {"target": Vocabulary.subwords(counts, merges) if merges else Vocabulary.shortlist(counts, 999)},
    )
    vocabulary = load_vocabularies(tmp_path)["target"]
    if merges:
        texts += ["".join(generator.choices(AWKWARD, k=4))[::-1] for _ in range(50)]  # words never seen
    for text, ids in zip(texts, spelled(vocabulary, texts), strict=True):
        assert min(ids[:-1]) >= RESERVED
        assert vocabulary.decode(ids) == text


def test_subwords_merge_what_is_frequent_and_cope_with_nothing_to_merge():
    vocabulary = Vocabulary.subwords({"low": 9, "lower": 1}, 2)
    assert len(vocabulary.spell("low")) == 1 < len(vocabulary.spell("lower"))
    assert Vocabulary.subwords({"猫": 2, "犬": 1}, 10).spell("猫") == [RESERVED]


def test_the_word_penalty_counts_words_unknown_to_any_network(tmp_path):
    for name, words in [("one", ["a", "b"]), ("two", ["b", "c"])]:
        save_vocabularies(tmp_path / name, {"target": Vocabulary(words)})
    hypotheses = ["a b c <unk>", "", "b b", "a a"]
    assert count_unknown([tmp_path / "one"], hypotheses).tolist() == [2, 0, 0, 0]
    assert count_unknown([tmp_path / "one", tmp_path / "two"], hypotheses).tolist() == [3, 0, 0, 2]
    assert count_unknown([tmp_path / "one"], []).tolist() == []


def test_the_registry_and_the_word_penalty_do_not_import_torch():
    light = "phraseloom.cli, phraseloom.scorers, phraseloom.neural.data.vocabulary"
    code = f"import sys, {light}; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"torch", "numba"} & set(modules)
