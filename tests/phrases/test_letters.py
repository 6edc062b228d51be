import math
import random

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from phraseloom.errors import UserError
from phraseloom.ids.vocabulary import Text
from phraseloom.phrases.letters import LetterModel, score_letters
from phraseloom.phrases.table import add_columns, write_table


def runs(word):
    return [word[i:j] for j in range(len(word) + 1) for i in range(j) if 2 <= j - i <= 6 and word.isalpha()]


def by_definition(corpus, source, target):
    text = [word for _, line in corpus for word in line.split()]
    counted = [run for word in text for run in runs(word)]

    def lift(stem, word):
        beside = [line for s, line in corpus if stem in [one[:5].lower() for one in s.split()]]
        seen = [sum(run in line for line in beside) for run in runs(word)]
        chance = [sum(run in line for _, line in corpus) / len(corpus) for run in runs(word)]
        return sum(max(n - len(beside) * p, 0) for n, p in zip(seen, chance, strict=True)) / (len(beside) + 3)

    words = target.split()
    return [
        -sum(len(word) for word in words if word.isalpha()) / 5,
        sum(1 - math.exp(-counted.count(run) * 8 / len(text)) for word in words for run in runs(word)) / 5,
        sum(max(lift(one[:5].lower(), word) for one in source.split()) for word in words) / 5,
    ]


@pytest.mark.parametrize("seed", range(3))
def test_the_scores_are_those_of_the_definition(seed):
    generator = random.Random(seed)

    def line(letters):
        words = ["".join(generator.choices(letters, k=generator.randint(1, 7))) for _ in range(3)]
        return " ".join(generator.sample([*words, "."], generator.randint(1, 4)))

    corpus, pairs = ([(line("aAb"), line("xyé")) for _ in range(count)] for count in (40, 15))
    pairs += [("never", "seen"), *corpus[:5]]
    model = LetterModel(*map(Text.from_lines, zip(*corpus, strict=True)))
    found = model.scores(*map(Text.from_lines, zip(*pairs, strict=True)))
    np.testing.assert_allclose(found, [by_definition(corpus, *pair) for pair in pairs], atol=1e-5)


def test_a_form_of_the_right_word_beats_a_chance_neighbour(tmp_path):
    source, target, table, columns = (tmp_path / name for name in ("s", "t", "table.parquet", "c.parquet"))
    source.write_text("house\nhouses\nthe house\nstone\nstones\nwater\n\n")
    target.write_text("utaxa\nutanaka\nutaru qalaru\nqalaxa\nqalanaka\numaxa\n\n")
    write_table(pa.table({"source": ["house", "house"], "target": ["qalaru", "utaru"]}), table)
    score_letters(table, source, target, columns)
    add_columns(table, [columns], tmp_path / "joined.parquet")
    wrong, right = pq.read_table(tmp_path / "joined.parquet")["letters_lift"].to_pylist()
    assert right > wrong
    target.write_text("utaxa\n")
    with pytest.raises(UserError, match="line for line"):
        score_letters(table, source, target, columns)
