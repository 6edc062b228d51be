"""A translation never says the opposite of its source, nor nothing, and leaves names and keywords alone."""

import json
import random

import pyarrow as pa
import pytest

from phraseloom import Translator
from phraseloom.decode.decoder import Decoder
from phraseloom.decode.dictionary import Dictionary
from phraseloom.decode.faithfulness import Faithfulness
from phraseloom.decode.indexing import build_index
from phraseloom.ids.vocabulary import Text
from phraseloom.lm.model import LanguageModel
from phraseloom.phrases.table import SCORE_COLUMNS
from phraseloom.text.learnt_negation import learn_signs
from phraseloom.text.markup.style import Style
from phraseloom.text.negation import Negations, negations
from phraseloom.text.pipeline import TextPipeline

ROWS = [  # source, target, and all four scores
    *[
        ("after", "nach", 0.5),
        ("be deleted", "gelöscht werden", 0.2),
        ("be deleted", "nicht gelöscht werden", 0.8),
    ],
    *[("cannot", "kann", 0.6), ("cannot", "kann nicht", 0.4), ("deleted", "gelöscht", 0.9)],
    *[("done ￭.", "fertig", 0.6), ("done ￭.", "fertig ￭.", 0.4), ("failed", "nicht gelungen", 0.9)],
    *[("improve", "￭,", 0.9), ("not found", "fehlt", 0.2), ("not found", "gefunden", 0.3)],
    *[
        ("found", "gefunden", 0.9),
        ("not valid", "ungültig", 0.5),
        ("open", "kann", 0.02),
        ("valid", "gültig", 0.9),
    ],
    *[("feed address", "Feed", 0.001), ("feed address", "Feedadresse", 0.001), ("feed address", "URL", 0.1)],
]


@pytest.mark.parametrize(
    ("sentence", "phrase", "targets"),
    [
        ("it can be deleted", "be deleted", {"gelöscht werden"}),
        ("it cannot be deleted", "be deleted", {"gelöscht werden", "nicht gelöscht werden"}),
        ("it cannot be deleted", "cannot", {"kann nicht"}),
        ("it failed", "failed", {"nicht gelungen"}),
        ("not found", "not found", {"fehlt"}),
        ("not valid", "not valid", {"ungültig"}),
        ("done ￭. next", "done ￭.", {"fertig ￭."}),
        ("feed address", "feed address", {"Feedadresse", "URL"}),
        ("after", "after", {"nach"}),
        ("improve", "improve", {"improve"}),
        ("open", "open", {"open"}),
    ],
)
def test_which_rows_a_search_may_use(sentence, phrase, targets):
    rows = [{"source": s, "target": t} | dict.fromkeys(SCORE_COLUMNS, p) for s, t, p in sorted(ROWS)]
    index = build_index(pa.Table.from_pylist(rows))
    checks = Faithfulness(TextPipeline("en", "de", style=Style()), Dictionary(index))
    decoder = Decoder(index, LanguageModel.indifferent(), faithfulness=checks)
    batch = decoder.prepare(Text.from_lines([sentence, "it cannot be deleted", "be deleted"]))
    start, size = sentence.split().index(phrase.split()[0]), len(phrase.split())
    choices = range(*batch.lists[batch.spans[start, size - 1] :][:2])
    assert {" ".join(batch.targets.tokens(choice)) for choice in choices} == targets


@pytest.mark.parametrize(
    ("negate", "negated", "affirmed"),
    [
        (lambda verb: ["hapana", verb], "hapana", "kupata"),
        (lambda verb: [verb + "mez"], "silmez", "silir"),
    ],
    ids=["a word", "an ending"],
)
def test_negation_is_learnt_for_a_language_that_is_not_listed(negate, negated, affirmed):
    rng, pairs = random.Random(0), []
    for _ in range(400):
        verb, noun = ("".join(rng.choices("abcdfgh", k=5)) for _ in range(2))
        if rng.random() < 0.2:  # one verb comes almost only with a negation, as `found` does
            pairs.append((["x", "not", "y"], [noun, *negate(verb), *(["kupata"] * (rng.random() < 0.5))]))
        else:
            pairs.append((["x", "y"], [noun, verb + "ir", *(["kupata"] * (rng.random() < 0.02))]))
    learnt = Negations().with_signs(learn_signs(pairs, negations("en"), Negations()))
    assert learnt.is_word(negated) and not learnt.is_word(affirmed) and len(learnt.words) == 1


@pytest.fixture(scope="module")
def german(german_results):
    return Translator(german_results)


@pytest.mark.parametrize(
    ("source", "present", "absent"),
    [
        ("This user can be deleted.", "gelöscht", "nicht"),
        ("The page has been saved.", "gespeichert", "nicht"),
        ("You cannot delete this page", "nicht", None),
        ("It won't be displayed again.", "nicht", "won't"),
        ("Key filter", "schlüssel", None),
        ("Open {name}", "{name}", "kann"),
        ("Microsoft Word", "microsoft word", None),
        ("Apple", "apple", None),
        ("Use a-z or A-Z", "a-z oder a-z", None),
        ("Type DELETE to confirm", "delete", "lösch"),
        ("Do NOT delete the page.", "nicht", None),
        ("Delete 5 files", "5 dateien", None),
        ("Delete 1 file", "1 datei", None),
    ],
)
def test_real_catalogues(german, source, present, absent):
    ((found,),) = german.nbest([source], 1)
    assert present in found.text.lower() and not (absent and absent in found.text.lower())
    assert found.origin != "network"


@pytest.mark.parametrize("word", ["Improve", "Bar", "Ready"])
def test_a_word_alone_is_translated_or_copied(german, word):
    assert len(german.translate(word)) > 2 and german.translate(word) != "Lesen"


def test_a_name_keeps_its_order_in_every_alternative(french):
    (found,) = french.nbest(["the cat sees Adobe Acrobat Reader ."], 30)
    assert len(found) > 1 and all("Adobe Acrobat Reader" in one.text for one in found)


@pytest.mark.parametrize("emoji", [" 🎉", "👍🏽", " ❤️ ✅", " 🇫🇷"])
@pytest.mark.parametrize("line", ["The cat sees a dog", "The cat sees a dog."])
def test_an_emoji_at_the_end_stays_there_and_changes_nothing(french, line, emoji):
    assert french.translate(line + emoji) == french.translate(line) + emoji


def test_a_number_takes_the_phrases_of_a_count(tmp_path, toy_pairs, build_system):
    entries = [f'msgid "{en}"\nmsgstr "{pl}"\n' for en, pl in dict(toy_pairs(100)).items()]
    for verb, czasownik in ("Delete", "Usuń"), ("Open", "Otwórz"), ("Find", "Znajdź"):
        for noun, forms in ("file", "plik pliki plików"), ("label", "napis napisy napisów"):
            targets = (f'msgstr[{n}] "{czasownik} %d {form}"\n' for n, form in enumerate(forms.split()))
            entries.append(f'msgid "{verb} %d {noun}"\nmsgid_plural "{verb} %d {noun}s"\n{"".join(targets)}')
    (tmp_path / "pl.po").write_text("\n".join(entries))
    (held := tmp_path / "held.jsonl").write_text(json.dumps({"en": "the dog .", "pl": "le chien ."}))
    results = build_system(
        tmp_path / "results", "pl", train=str(tmp_path / "pl.po"), dev=str(held), test=str(held)
    )
    found = Translator(results).translate([f"Delete {n} files" for n in (3, 5, 22)])
    assert found == ["Usuń 3 pliki", "Usuń 5 plików", "Usuń 22 pliki"]


@pytest.mark.parametrize(
    ("language", "text", "word"),
    [
        ("ja", "選択したオブジェクトをライブラリに追加 (Ctrl+L)", "ライブラリ"),
        ("zh", "无法将所选对象添加到 Python 素材库。", "对象"),
        ("th", "ไม่สามารถเพิ่มวัตถุ ที่เลือก", "สามารถ"),
    ],
)
def test_a_target_without_spaces_is_cut_between_words(language, text, word):
    pipeline = TextPipeline("en", language, whole_words=True)
    tokens = pipeline.tokenize(text, "target")
    assert word in tokens and pipeline.join(tokens) == text
