"""What a model's translations do to the search. The model here is a dictionary, so the answers are known."""

import json
import random
from dataclasses import replace

import pytest

from phraseloom import Translator
from phraseloom.pretrained.plain import Plain
from phraseloom.text.markup.style import Style
from phraseloom.text.pipeline import TextPipeline
from phraseloom.translate.engine import Tuning
from phraseloom.translate.sentence_models import Pretrained

PIPELINE = TextPipeline("en", "fr", style=Style())


class Answers(dict):
    def translate(self, sources):
        return [self.get(source, []) for source in sources]

    def score(self, sources, targets):
        return list(zip(sources, targets, strict=True))


@pytest.fixture(scope="module")
def results(tmp_path_factory, toy_pairs, build_system):
    path = tmp_path_factory.mktemp("advice") / "corpus.jsonl"
    pairs = [[side.capitalize().replace(" .", ".") for side in pair] for pair in toy_pairs(300)]
    pairs += [["Open the door.", "Ouvrir la porte."]]
    path.write_text("".join(json.dumps({"en": en, "fr": fr}) + "\n" for en, fr in pairs))
    return build_system(path.parent / "results", train=str(path))


def answering(answers, pipeline):
    model = Pretrained(None, pipeline)
    vars(model)["_model"] = Answers(answers)
    return model


@pytest.fixture
def advised(results):
    def make(answers, role="phrase_proposer", **arguments):
        translator = Translator(results, **arguments)
        models = translator.engine.models
        engine = replace(
            translator.engine, models=replace(models, **{role: answering(answers, models.pipeline)})
        )
        translator.engine = replace(engine, tuning=Tuning(engine.layout.named(engine.layout.first_weights())))
        return translator

    return make


def test_the_same_model_can_propose_whole_translations(advised):
    answers = {"The otter sees X1.": ["La loutre regarde X1.", "La loutre regarde."]}
    (found,) = advised(answers, role="proposer").nbest(["The otter sees %(who)s."], 1000)
    assert [one.text for one in found if one.origin == "network"] == ["La loutre regarde %(who)s."]


def test_a_word_that_the_table_lacks_comes_from_the_model(advised):
    model = advised({"The otter sees a red dog.": ["Le loutre regarde un chien rouge."]})
    found = model.explain("The otter sees a red dog.")
    assert found.text == "Le loutre voit un chien rouge."  # and `voit` is still the corpus's word
    assert (found.origin, found.flags) == ("network", ("unknown-word",))


def test_advice_on_one_sentence_leaves_the_others_alone(advised):
    model = advised({"The otter sees a dog.": ["Le loutre voit un chien."]})
    assert model.translate(["The otter sees a dog.", "The otter finds a cat.", ""]) == [
        "Le loutre voit un chien.",
        "Le otter trouve un chat.",
        "",
    ]


def test_markup_comes_through(advised):
    model = advised({"The otter sees X1 and X2.": ["Le loutre voit X1 et X2."]})
    assert (
        model.translate("The <b>otter</b> sees %(who)s and {0}.") == "Le <b>loutre</b> voit %(who)s et {0}."
    )


@pytest.mark.parametrize("ending", ["X1.", "X2 et X1.", "X1 et X1.", "X1 et X2 et X2."])
def test_a_translation_that_spoils_a_placeholder_is_not_used(advised, ending):
    model = advised({"The otter sees X1 and X2.": [f"Le loutre voit {ending}"]})
    assert model.translate("The otter sees %(a)s and %(b)s.") == "Le otter voit %(a)s and %(b)s."


def test_numbers_are_kept(advised):
    assert "12" in advised({"12 otters": ["13 loutres"]}).translate("12 otters")


def test_the_memory_terms_and_corrections_win(advised):
    answers = {
        "Open the door.": ["Ouvrez le portail."],
        "The otter sees a dog.": ["Le loutre voit un chien."],
    }
    assert advised(answers).translate("Open the door.") == "Ouvrir la porte."
    with_term = advised(answers, glossary={"otter": "castor"})
    assert with_term.translate("The otter sees a dog.") == "Le castor voit un chien."
    taught = advised(answers)
    taught.learn("A red bird follows the otter.", "Un oiseau rouge suit le castor.", save=False)
    assert taught.translate("The otter sees a dog.") == "Le castor voit un chien."


def test_the_scorer_gets_sentences_without_tokens_or_stand_ins():
    assert answering({}, PIPELINE).score(["open {x} ￭, {code} ￭."], ["ouvrir {code} (￭ {x} ￭)"]) == [
        ("Open X1, X2.", "Ouvrir X2 (X1)")
    ]


def test_aliases_lead_back_to_their_stand_ins():
    rng = random.Random(1)
    for _ in range(200):
        text = " ".join(rng.choices(["%s", "{name}", "`a.b`", "X1", "XY2", "dog", "7", "<br/>"], k=12))
        tokens = PIPELINE.tokenize(text, "source")
        plain = Plain.of(tokens, PIPELINE)
        assert "{" not in plain.text
        assert plain.restored(PIPELINE.tokenize(plain.text, "target")) == tokens
