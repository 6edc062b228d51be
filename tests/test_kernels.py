import random

import numpy as np
import pytest

from phraseloom.errors import UserError
from phraseloom.files import atomic, read_record, write_record, write_text
from phraseloom.ids.ngrams import rank_ngrams
from phraseloom.ids.vocabulary import Text
from phraseloom.kernels import thread_map


@pytest.mark.parametrize("seed", range(5))
def test_ranks_sort_ngrams_as_a_dictionary_would(seed):
    words = np.random.default_rng(seed).choice([0, 2, 3, 7], 60).astype(np.int32)
    ranks = rank_ngrams(words, 4)
    circle = np.tile(words, 2).tolist()
    keyed = {(ranks[n - 1, at], n): tuple(circle[at : at + n]) for at in range(60) for n in range(1, 5)}
    assert [keyed[key] for key in sorted(keyed)] == sorted(set(keyed.values()))


def test_words_are_split_only_at_spaces_and_tabs():
    rng = random.Random(1)
    words = ["a", "é", "<s>", "|||", "x\u00a0y", "\u2028", "\x0c", "中文", "ab", "\x01"]
    sentences = [rng.choices(words, k=rng.randrange(6)) for _ in range(200)]
    text = Text.from_lines(
        rng.choice([" ", "  ", "\t"]).join(sentence) + rng.choice(["", " "]) for sentence in sentences
    )
    assert text.vocabulary == sorted(words)
    assert text.lines() == [" ".join(sentence) for sentence in sentences]


def test_a_vocabulary_can_outgrow_its_first_table():
    line = " ".join(map(str, range(150_000)))
    assert Text.from_lines([line]).lines() == [line]


def test_thread_map_keeps_the_order():
    assert list(thread_map(lambda n: n * n, range(50), 3)) == [n * n for n in range(50)]


def test_a_failed_write_leaves_the_earlier_file(tmp_path):
    write_text(tmp_path / "out", "earlier")
    with pytest.raises(RuntimeError), atomic(tmp_path / "out") as scratch:
        scratch.write_text("half")
        raise RuntimeError
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("out", "earlier")]


def test_a_newer_format_is_refused(tmp_path):
    write_record(tmp_path / "thing.json", "thing", 2, {})
    with pytest.raises(UserError, match=r"format version 2.*Upgrade"):
        read_record(tmp_path / "thing.json", "thing", 1)
