"""Explaining a network's translations, against the decoder's own derivations."""

import random
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pytest

from phraseloom.decode.batch import Forced
from phraseloom.decode.decoder import Decoder
from phraseloom.decode.features import LM_AT, UNKNOWN_AT, WORDS_AT
from phraseloom.decode.indexing import build_index
from phraseloom.decode.settings import DecodeSettings
from phraseloom.decode.widen import widened
from phraseloom.ids.vocabulary import Text
from phraseloom.lm.estimate import estimate
from phraseloom.lm.model import LanguageModel
from phraseloom.phrases.table import REORDERING_COLUMNS, SCORE_COLUMNS
from phraseloom.translate.write.explain import explained

PAIRS = [
    ("a", "w"),
    ("a", "x"),
    ("a b", "y x"),
    ("b", "y"),
    ("b", "x z"),
    ("c", "z"),
    ("b c", "w"),
    ("c", "w w"),
]


def make_decoder(seed=0, **settings):
    rng = random.Random(seed)
    columns = *REORDERING_COLUMNS, *SCORE_COLUMNS
    rows = [
        {"source": s, "target": t, **{name: rng.uniform(0.3, 1) for name in columns}}
        for s, t in sorted(PAIRS)
    ]
    text = Text.from_lines(" ".join(rng.choices("wxyz", k=5)) for _ in range(40))
    model = LanguageModel.from_ngrams(estimate(text, 3), text.vocabulary)
    index = build_index(pa.Table.from_pylist(rows))
    return Decoder(
        index, model, (), DecodeSettings(**settings), lambda word: (word, True) if "%" in word else None
    )


def widen(decoder, sources, own, forced=()):
    weights = decoder.layout.first_weights()
    return widened(
        decoder, decoder.decode(decoder.prepare(Text.from_lines(sources), forced), weights), own, weights
    )


@pytest.mark.parametrize("seed", range(6))
def test_what_the_decoder_could_make_gets_the_decoders_features(seed):
    decoder = make_decoder(seed, beam=1e6, pop_limit=10_000)
    source = " ".join(random.Random(seed).sample("abc", 3))
    listed = decoder.decode(decoder.prepare(Text.from_lines([source])), decoder.layout.first_weights(), 200)
    found = widen(decoder, ["", source], [[], listed.text.lines()])
    assert found.text.lines()[1:] == listed.text.lines() and len(listed.features) > 20
    np.testing.assert_allclose(found.features[1:], np.pad(listed.features, ((0, 0), (0, 2))), atol=1e-4)


def test_unexplained_words_are_counted_shown_and_can_be_forbidden():
    decoder = make_decoder()
    found = widen(decoder, ["a q c"], [["x new z", "z q x"]])
    assert found.features[1, -2:].tolist() == [-1, -1] and found.features[1, WORDS_AT] == -3
    assert found.features[1, UNKNOWN_AT] == found.features[0, UNKNOWN_AT] == -100
    assert found.features[1, LM_AT] == pytest.approx(
        decoder.language_model.score(Text.from_lines(["x new z"]))[0]
    )
    shown = [(p.source, p.target, p.origin) for p in explained(["a", "q", "c"], found[1], decoder, True)]
    assert shown == [("a", "x", "table"), ("", "new", "network"), ("c", "z", "table"), ("q", "", "network")]
    strict = replace(decoder, settings=DecodeSettings(table_only=True))
    assert widen(strict, ["a q c"], [["x new z", "q w w x"]]).text.lines()[1:] == ["q w w x"]


def test_placeholders_and_terms_must_come_through():
    own = ["new %s T %d", "new %d T %s", "new %s T", "new %s T %d %d", "new %s y %d"]
    found = widen(make_decoder(), ["a %s b %d"], [own], [Forced(0, 2, 3, ["T"])])
    assert found.text.lines()[1:] == own[:1]


def test_coverage_reaches_beyond_one_machine_word():
    found = widen(make_decoder(), ["a " * 99 + "c", "a " * 200], [["x " * 98 + "z"], ["x"]])
    assert np.diff(found.lists).tolist() == [2, 1]
    assert found.features[1, -2:].tolist() == [-1, 0]
