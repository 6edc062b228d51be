"""What a model's translations do to the search. The model here is a dictionary, so the answers are known."""

import json
import random
import runpy
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

from phraseloom import Segment, Translator
from phraseloom.pretrained.plain import Plain, Request
from phraseloom.text.markup.style import Style
from phraseloom.text.pipeline import TextPipeline
from phraseloom.translate.engine import Tuning
from phraseloom.translate.pretrained import Pretrained

PIPELINE = TextPipeline("en", "fr", style=Style())
markup = SimpleNamespace(**runpy.run_path(Path(__file__).parents[1] / "systems/random_markup.py"))


class Answers:
    """It thinks little of any translation but its own."""

    def __init__(self, answers):
        self.answer = answers if callable(answers) else lambda text: answers.get(text, [])
        self.asked, self.scored = [], []

    def translate(self, requests):
        self.asked += requests
        return [{text: -rank for rank, text in enumerate(self.answer(one.text))} for one in requests]

    def score(self, requests, targets):
        self.scored += zip(requests, targets, strict=True)
        return np.array([-50.0 * (one not in self.whole) for one in targets])

    whole = ("Le chien voit un chat. La loutre voit un cheval.",)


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
    """A translator that takes phrases from the model; or, if it `trusts` it, prefers its whole drafts."""

    def make(answers, trusts=False, **arguments):
        translator = Translator(results, settings={"rerank_size": 1} if trusts else None, **arguments)
        model = answering(answers, translator.engine.models.pipeline)
        rerankers = {"pretrained": model} if trusts else {}
        models = replace(
            translator.engine.models, pretrained=model, rerankers=rerankers, drafts_compete=trusts
        )
        engine = replace(translator.engine, models=models)
        weights = engine.layout.named(engine.layout.first_weights()) | {"Letters0": [0], "pretrained": [1]}
        translator.engine, translator.model = replace(engine, tuning=Tuning(weights)), model._model
        return translator

    return make


@pytest.mark.parametrize(
    ("source", "asked", "answer", "expected"),
    [
        ("You see the dog.", "You see the dog.", "Vous vous voyez un chien.", None),
        (
            "The <b>otter</b> sees %s.",
            "The otter sees X1.",
            "X1 est vu de la loutre.",
            "%s est vu de la <b>loutre</b>.",
        ),
        ("The dog sees.", "The dog sees.", "Voici le Chien qui voit.", None),
        ("{a} sees {b}.", "X1 sees X2.", "X2 est vu par X1.", "{b} est vu par {a}."),
        ("{a} sees {b}.", "X1 sees X2.", "X2 voit X1.", "{b} voit {a}."),
        ("{a} sees {b}.", "X1 sees X2.", "Oh, X1 a vu X2.", "Oh, {a} a vu {b}."),
        (Segment("%d otters", form="other"), "X1 otters", "X1 loutres", "%d loutres"),
    ],
)
def test_a_draft_stands_as_it_is_with_its_markup(advised, source, asked, answer, expected):
    (found,) = next(advised({asked: [answer]}, trusts=True).nbest([source]))
    assert found.text == (expected or answer)


@pytest.mark.parametrize(
    ("source", "answer"),
    [
        ("%s sees %d.", "X2 est vu par X1."),
        ("The dog sees a cat.", "Le chien voit un chat un chat."),
        ("The dog sees a cat.", "Le chien voit un chatatatatat."),
        ("The dog sees a cat.", "Le chien ne voit pas un chat."),
        ("The dog sees a cat.", "Le chien voit un chat {0}."),
        ("The dog sees a cat, the horse finds a bird, a red cat follows the dog.", "Le chien voit un chat."),
        (
            "The dog sees a cat, the horse finds a bird, a red cat follows the dog.",
            "Le chien voit un chat, un chat rouge suit le chien.",
        ),
    ],
)
def test_a_faulty_draft_gives_way_to_the_table(advised, source, answer):
    assert advised(lambda _: [answer], trusts=True).translate(source) == advised({}).translate(source)


def test_a_draft_that_skips_a_sentence_is_made_again_sentence_by_sentence(advised):
    sources, targets = ["The dog sees a cat.", "The otter sees a horse."], Answers.whole[0].split(". ")
    answers = {sources[0]: [f"{targets[0]}."], sources[1]: [targets[1]]}
    answers[" ".join(sources)] = ["Le chien voit un chat qui est là, oui."]
    assert advised(answers, trusts=True).translate(" ".join(sources)) == Answers.whole[0]


@pytest.mark.parametrize("size", [1, 3])
def test_the_model_is_not_asked_what_the_memory_answers(advised, size):
    translator = advised({}, trusts=True)
    assert next(translator.nbest(["Open the door."], size))[0].origin == "memory"
    assert not translator.model.asked + translator.model.scored


def test_only_what_the_model_did_not_write_is_scored(advised):
    answers = {"The dog sees a otter.": ["Le chien voit un loutre."], "A otter sees.": []}
    (translator := advised(answers, trusts=True)).translate(list(answers))
    assert [request.text for request, _ in translator.model.scored] == ["A otter sees."]


def test_the_model_is_shown_a_correction_and_the_glossary_at_once(advised):
    translator = advised({}, trusts=True, glossary={"otter": "castor"})
    translator.learn("Please quit %(name)s at once!", "Quittez donc %(name)s!", save=False)
    translator.translate(["Please quit %(title)s at once", "An otter eats otters"])
    assert set(translator.model.asked) == {
        Request("Please quit X1 at once", "Quittez donc X1!"),
        Request("An castor eats castors"),
    }


def test_a_correction_gives_the_model_its_word_for_other_sentences(advised):
    translator = advised({"The dog sees the castor.": ["Là, le chien voit le castor."]}, trusts=True)
    translator.learn("A red bird follows the otter.", "Un oiseau rouge suit le castor.", save=False)
    assert translator.translate("The dog sees the otter.") == "Là, le chien voit le castor."


def test_a_term_takes_the_form_that_the_model_gives_it_but_a_name_does_not(advised):
    answers = {
        "The dog sees castors.": ["Là, il voit des castors."],
        "The dog sees Weblate.": ["Là, il voit Weblates."],
    }
    translator = advised(answers, trusts=True, glossary={"otter": "castor", "Weblate": "Weblate"})
    (plural,), (name,) = translator.nbest(["The dog sees otters.", "The dog sees Weblate."])
    assert plural.text == "Là, il voit des castors." and "term" not in plural.flags
    assert name.text.endswith("Weblate.")


def test_a_draft_without_the_glossarys_term_is_not_used(advised):
    answers = ["Là, une loutre voit un chien.", "Là, un castor voit un chien."]
    translator = advised(lambda _: answers, trusts=True, glossary={"otter": "castor"})
    assert translator.translate("The otter sees a dog.") == answers[1]


def test_random_markup_stays_whole_whatever_the_model_writes(advised, toy_pairs):
    rng = random.Random(1)

    def jumbled(text):
        words = [*text.split(), "loutre"]
        return [" ".join(rng.sample(words, len(words) - lost)) for lost in (0, 2)]

    cases = [markup.marked_up(source[:-2].split(), rng) for source, _ in toy_pairs(200, seed=5)]
    found = list(advised(jumbled, trusts=True).segments(Segment(text) for text, _ in cases))
    assert not any(
        markup.fault(text, one.text, parents) for (text, parents), one in zip(cases, found, strict=True)
    )
    assert sum("loutre" in one.text.lower() for one in found) > 30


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


@pytest.mark.parametrize("ending", ["X1.", "X1 et X1.", "X1 et X2 et X2."])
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
    source = "open {x} ￭, {code} ￭. go ￭."
    (model := answering({}, PIPELINE)).score([f"{source}\n{source}\n"], ["ouvrir {code} (￭ {x} ￭) ￭. va"])
    assert model._model.scored == [(Request("Open X1, X2. Go."), "Ouvrir X2 (X1). Va")]


@pytest.mark.parametrize(
    ("tokens", "text"),
    [
        ("{one} file", "1 file"),
        ("{few} files", "22 files"),
        ("{many} of 12 files in {x}", "13 of 12 files in X2"),
        ("{one} of 1", "X1 of 1"),
        ("{other} files", "X1 files"),  # Polish has it for fractions only
    ],
)
def test_a_plurals_count_is_a_number_of_its_category(tokens, text):
    assert Plain(tokens.split(), TextPipeline("en", "pl", style=Style())).text == text


def test_aliases_lead_back_to_their_placeholders():
    rng = random.Random(1)
    for _ in range(200):
        text = " ".join(rng.choices(["%s", "%d", "{name}", "`a.b`", "X1", "XY2", "dog", "1", "<br/>"], k=14))
        parsed = PIPELINE.parse(text, form=rng.choice(["", "one", "other"]))
        plain = Plain(parsed.tokens, PIPELINE)
        again = PIPELINE.parse(plain.with_placeholders(plain.text))
        assert "{" not in plain.text and list(again.slots) == list(parsed.slots)
        assert [slot.text for slot in again.slots.values()] == [f"{{{n}}}" for n in range(len(again.slots))]
