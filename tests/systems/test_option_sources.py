"""A source of options from outside the package, and the order of the features."""

import math

import pytest

from phraseloom import Segment, Translator
from phraseloom.decode.batch import Origin
from phraseloom.decode.features import TRANSLATION
from phraseloom.translate.engine import Tuning
from phraseloom.translate.search.options import SOURCES
from phraseloom.translate.search.options.source import Offer, OptionSource
from phraseloom.translate.search.searcher import Searcher


class WordList(OptionSource):
    features = ("Listed0",)

    def offers(self, queries, unknown):
        words = {"zebra": ("zèbre",), "12": ("douze",), "dog": ("toutou",)}
        for number, query in enumerate(queries):
            for at, word in enumerate(query.tokens):
                if word in words:
                    offer = Offer(words[word], 0.25, Origin.GUESSED, lexical=0.5, features={"Listed0": 1})
                    yield (number, at, at + 1), offer


def translate(results, text, weight=0.0, **arguments):
    engine = Translator(results, **arguments).engine
    searcher = Searcher(engine.models, [WordList, *SOURCES])
    tuning = Tuning({**engine.tuning.weights, "Listed0": [weight]})
    vars(engine).update(searcher=searcher, tuning=tuning)
    ((best,),) = engine.translate([Segment(text)], explain=True)
    return best, engine.layout.named(best.features)


def test_an_offer_is_searched_scored_explained_and_flagged(french_results):
    best, features = translate(french_results, "zebra")
    assert (best.text, best.phrases[0].origin, best.flags) == ("zèbre", "guessed", ("unknown-word",))
    assert features["Listed0"] == [1]
    assert features[TRANSLATION] == pytest.approx(list(map(math.log, [0.25, 0.125, 0.25, 0.125])))


def test_the_weight_of_its_own_feature_decides_against_the_table(french_results):
    assert translate(french_results, "dog sees dog", -50)[0].text == "chien voit chien"
    assert translate(french_results, "dog sees dog", 50)[0].text == "toutou voit toutou"


def test_no_offer_changes_a_number_or_a_term(french_results):
    assert translate(french_results, "12", 50)[0].text == "12"
    assert translate(french_results, "zebra", 50, glossary={"zebra": "okapi"})[0].text == "okapi"
