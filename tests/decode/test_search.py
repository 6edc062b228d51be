"""The decoder against an enumeration of every derivation."""

import math
import random

import numpy as np
import pyarrow as pa
import pytest

from phraseloom.decode import heap
from phraseloom.decode.batch import Forced
from phraseloom.decode.decoder import Decoder
from phraseloom.decode.indexing import build_index
from phraseloom.decode.settings import DecodeSettings
from phraseloom.ids.vocabulary import Text
from phraseloom.lm.estimate import estimate
from phraseloom.lm.model import LanguageModel
from phraseloom.phrases.table import REORDERING_COLUMNS, SCORE_COLUMNS

COLUMNS = (*REORDERING_COLUMNS, *SCORE_COLUMNS)


def phrase(rng, words, shortest, longest):
    return " ".join(rng.choices(words, k=rng.randint(shortest, longest)))


def make_decoder(rng, pairs, protection=None, **settings):
    rows = [
        {"source": s, "target": t, **{name: rng.uniform(0.05, 1) for name in COLUMNS}}
        for s, t in sorted(pairs)
    ]
    rows = [row | {"rnn": -rng.random()} for row in rows]
    text = Text.from_lines(phrase(rng, "wxyz", 1, 7) for _ in range(60))
    model = LanguageModel.from_ngrams(estimate(text, 3), text.vocabulary)
    index = build_index(pa.Table.from_pylist(rows))
    return rows, Decoder(index, model, ["rnn"], DecodeSettings(**settings), protection)


def random_decoder(rng, **settings):
    return make_decoder(
        rng, {(phrase(rng, "abc", 1, 2), phrase(rng, "wxyz", 0, 3)) for _ in range(13)}, **settings
    )


def derivations(words, rows, limit, covered=frozenset(), last_end=0):
    if len(covered) == len(words):
        yield []
        return
    gap = min(set(range(len(words))) - covered)
    for start in range(len(words)):
        for end in range(start + 1, len(words) + 1):
            if (
                covered & set(range(start, end))
                or abs(start - last_end) > limit
                or (start > gap and end - gap > limit)
            ):
                continue
            options = [row for row in rows if row["source"] == " ".join(words[start:end])]
            for row in options or [None] * (end == start + 1):
                for rest in derivations(words, rows, limit, covered | set(range(start, end)), end):
                    yield [(start, end, row), *rest]


def features_of(words, derivation):
    """All but the language model, in the order of the decoder's layout, and the translation."""
    features, output = np.zeros(16), []
    last_start, last_end, last_row = None, 0, None
    for start, end, row in derivation:
        output += row["target"].split() if row else [words[start]]
        turn = 0 if start == last_end else 1 if end == last_start else 2
        features[[0, 2, 3]] += -100 * (row is None), 1, -abs(start - last_end)
        if row:
            features[5 + turn] += math.log(row[COLUMNS[turn]])
            features[11:] += [*(math.log(row[name]) for name in SCORE_COLUMNS), row["rnn"]]
        if last_row:
            features[8 + turn] += math.log(last_row[COLUMNS[3 + turn]])
        last_start, last_end, last_row = start, end, row
    features[1] = -len(output)
    return features, " ".join(output)


@pytest.mark.parametrize("seed", range(25))
def test_an_unpruned_search_lists_the_best_distinct_translations(seed):
    rng = random.Random(seed)
    limit = rng.choice([0, 2, 3, 6, 62])
    rows, decoder = random_decoder(rng, pop_limit=20_000, beam=1e9, distortion_limit=limit, table_limit=0)
    words = phrase(rng, "aabbccq", 0, 5).split()
    weights = np.array([1, *(rng.uniform(-0.3, 1) for _ in range(15))])
    features, outputs = zip(
        *(features_of(words, one) for one in derivations(words, rows, limit)), strict=True
    )
    features = np.array(features)
    features[:, 4] = decoder.language_model.score(Text.from_lines(outputs))
    best = dict(sorted(zip(outputs, features @ weights, strict=True), key=lambda pair: pair[1]))

    found = decoder.decode(decoder.prepare(Text.from_lines([" ".join(words)])), weights, 30)
    scores = found.features @ weights
    assert len(set(found.text.lines())) == len(scores)
    np.testing.assert_allclose(scores, sorted(best.values(), reverse=True)[:30], atol=1e-4)
    np.testing.assert_allclose(scores, [best[output] for output in found.text.lines()], atol=1e-4)


def test_translations_depend_on_neither_threads_nor_batch():
    rng = random.Random(1)
    _, decoder = random_decoder(rng, pop_limit=20)
    lines, weights = [phrase(rng, "abcq", 0, 90) for _ in range(50)], decoder.layout.first_weights()

    def translate(some, threads):
        return decoder.decode(decoder.prepare(Text.from_lines(some)), weights, 3, threads).text.lines()

    assert (
        translate(lines, 1)
        == translate(lines, 3)
        == [text for line in lines for text in translate([line], 1)]
    )


def test_the_table_limit_keeps_the_best_targets():
    rows, decoder = make_decoder(random.Random(1), {("a", f"t{n}") for n in range(10)}, table_limit=3)
    found = decoder.decode(decoder.prepare(Text.from_lines(["a"])), decoder.layout.first_weights(), 10)
    rows.sort(key=lambda row: -row["rnn"] - sum(math.log(row[name]) for name in SCORE_COLUMNS))
    assert set(found.text.lines()) == {row["target"] for row in rows[:3]}


def test_protected_tokens_come_through_in_order():
    pairs = {("a", "x"), ("a", "x %d"), ("%s", "y"), ("%s a", "z"), ("%s a %d", "%d w %s"), ("a %d", "%d y")}
    _, decoder = make_decoder(
        random.Random(1), pairs, lambda word: (word, True) if "%" in word else None, beam=99
    )
    found = decoder.decode(decoder.prepare(Text.from_lines(["%s a %d"])), decoder.layout.first_weights(), 50)
    assert set(found.text.lines()) == {"%s x %d", "x %s %d", "%s %d x", "%s %d y"}


def test_a_forced_span_overrides_every_phrase_that_touches_it():
    pairs = {("a", "w"), ("b", "x"), ("c", "y"), ("a b", "z"), ("b c", "z z")}
    _, decoder = make_decoder(random.Random(1), pairs, distortion_limit=0)
    batch = decoder.prepare(Text.from_lines(["a b c a"]), [Forced(0, 1, 4, ["my", "term"])])
    assert decoder.decode(batch, decoder.layout.first_weights(), 9).text.lines() == ["w my term"]


def test_the_heap_gives_the_highest_first():
    values = np.random.default_rng(0).integers(0, 30, 100)
    entries, size, taken = np.zeros(100, heap.ENTRY).view(np.recarray), 0, []
    for item, value in enumerate(values):
        size = heap.push(entries, size, value, item)
    while size:
        taken.append(values[entries[0].number])
        size = heap.pop(entries, size)
    assert taken == sorted(values, reverse=True)
