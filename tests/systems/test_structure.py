"""A translation keeps the structure of its source, and says what to review."""

import json
import random
import re
import runpy
from pathlib import Path
from types import SimpleNamespace

import pytest
from pyicumessageformat import Parser

from phraseloom import Segment, Translator, UserError
from phraseloom.corpus.prepare import PrepareSettings
from phraseloom.corpus.settings import TokenizeSettings
from phraseloom.decode.batch import Origin
from phraseloom.decode.hypotheses import Hypothesis, Step
from phraseloom.translate.write.flags import Reviewer

markup = SimpleNamespace(**runpy.run_path(Path(__file__).with_name("random_markup.py")))


def one(translator, text, **facts):
    return next(translator.segments([Segment(text, **facts)]))


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("<div>Delete</div>", "<div>Supprimer</div>"),
        ("The <b>red</b> <i>dog</i> sees a cat.", "Le <i>chien</i> <b>rouge</b> voit un chat."),
        ("A boy finds [the red dog](../the/dog.md).", "Un garçon trouve [le chien rouge](../the/dog.md)."),
        ("**Open the cat**", "**Ouvrir le chat**"),
        ("Open :ref:`the file <the-file>`", "Ouvrir :ref:`le fichier <the-file>`"),
        ("Delete {title}", "Supprimer {title}"),
        ("Open [X4X]", "Ouvrir [X4X]"),
        ("Find /etc/the/dog", "Trouver /etc/the/dog"),
        ('A boy sees "Delete".', "Un garçon voit «\u00a0Supprimer\u00a0»."),
        ("• Open a cat: ", "• Ouvrir un chat\u00a0: "),
        ("&Delete", "&Supprimer"),
        ("Open the f&ile", "Ouvr&ir le fichier"),
        ("_Open the boy", "_Ouvrir le garçon"),
        ("Pub\u00adlish a\u00a0dog", "Publier un chien"),
        (
            "<p>Open the dog</p>\n<p>Find a <b>cat</b></p>",
            "<p>Ouvrir le chien</p>\n<p>Trouver un <b>chat</b></p>",
        ),
        ("- the dog\n- a cat\n", "- le chien\n- un chat\n"),
        ("The dog sees\na cat.", "Le chien voit\nun chat."),
        ("<b></b>", "<b></b>"),
        ("<br>", "<br>"),
        ("Open two file(s)", "Ouvrir deux fichiers"),
        ("The [X0X]red[X1X] dog", "Le chien [X0X]rouge[X1X]"),
        ("The &lt;b&gt;red&lt;/b&gt; dog", "Le chien &lt;b&gt;rouge&lt;/b&gt;"),
        (r"Open \"the dog\"", r"Ouvrir \"le chien\""),
        ("{0} Open a cat|[1,*] Open :dog", "{0} Ouvrir un chat|[1,*] Ouvrir :dog"),
        (".. note:: Open a cat", ".. note:: Ouvrir un chat"),
        (":param dog: A cat", ":param dog: Un chat"),
        ("A cat|:dog", "Un chat|:dog"),
        ("{0,choice,0#a cat|1<the dog {0}}", "{0,choice,0#un chat|1<le chien {0}}"),
        (
            "{N, select, cat {Open {{ a.dog }}} other {Delete {{dog}}}}",
            "{N, select, cat {Ouvrir {{ a.dog }}} other {Supprimer {{dog}}}}",
        ),
    ],
)
def test_examples(french, source, expected):
    assert one(french, source).text == expected


@pytest.mark.parametrize(
    "span",
    ["@dog", "@string/dog", "#dog", ":dog:", "%file", "Ctrl+A", "Q&A", "<%s>", "<%= dog %>", r"\u2026"],
)
def test_a_span_made_of_known_words_stays(french, span):
    best = one(french, f"Open {span}")
    assert (best.text, best.flags) == (f"Ouvrir {span}", ())


@pytest.mark.parametrize("inner", ['<a href="%s">red</a>', "[red](%s)", "[X0X]red[X1X]"])
def test_a_placeholder_inside_a_mark_keeps_its_order(french, inner):
    text = french.translate(f'The {inner} <i id="%d">dog</i>')
    assert text.index("rouge") < text.index("%d") < text.index("chien")


@pytest.mark.parametrize(
    ("start", "end"), [("%(link_start)s", "%(link_end)s"), ("{start_link}", "{end_link}")]
)
def test_an_address_does_not_swallow_the_placeholder_that_closes_its_link(french, start, end):
    parsed = french.engine.models.pipeline.parse(f"Open {start}the dog https://a.org/b?c=d{end} now")
    assert [slot.text for slot in parsed.slots.values()] == ["https://a.org/b?c=d"]
    assert [pair[:2] for pair in parsed.pairs] == [(start, end)]


def test_a_placeholder_inside_code_keeps_its_order(french_results):
    french = Translator(french_results)
    french.learn("`a` chases %d today", "%d fuit `a`", save=False)
    assert french.translate("`b` chases %d today") == "%d fuit `b`"
    assert re.findall("%[sd]", french.translate("`%s` chases %d today")) == ["%s", "%d"]


def test_the_check_of_structure_can_fail():
    parents = {("<b>", "</b>"): (), "%s": (("<b>", "</b>"),)}
    assert markup.fault("<b>a %s</b>", "x <b>%s y</b>", parents) is None
    for wrong in "<b>y</b> %s", "<b>y</b>", "</b>%s y<b>", " <b>%s y</b>", "<b>%s %s</b>":
        assert markup.fault("<b>a %s</b>", wrong, parents)


def faults(translator, sentences, seed):
    rng = random.Random(seed)
    cases = [markup.marked_up(sentence.split(), rng) for sentence in sentences]
    found = translator.segments(Segment(text) for text, _ in cases)
    checked = (
        (text, best.text, markup.fault(text, best.text, parents))
        for (text, parents), best in zip(cases, found, strict=True)
    )
    return [case for case in checked if case[2]]


def test_random_markup_in_real_sentences(german_results, shared):
    lines = (shared / "data/releases/de/test.en").read_text(encoding="utf-8").splitlines()
    plain = [line.rstrip(".") for line in lines if re.fullmatch(r"[A-Za-z ,]+\.?", line)]
    assert len(plain) > 700
    assert not faults(Translator(german_results), plain, 1)


def test_random_markup_in_toy_sentences(french, toy_pairs):
    assert not faults(french, [source[:-2] for source, _ in toy_pairs(300, seed=5)], 2)


def test_any_jumble_of_marks_is_translated(french):
    rng = random.Random(3)
    bits = [
        *markup.OPAQUE,
        *(mark for pair in markup.PAIRS for mark in pair),
        *"*_&'`\n\t<>{}\u00ad\ufffc￭文.:",
    ]
    bits += [
        "the dog",
        "Open",
        " ",
        " ",
        "  ",
        "<p>",
        "&nbsp;",
        "{n, plural, one {",
        "other {",
        "#",
        "(&F)",
    ] * 4
    texts = ["".join(rng.choices(bits, k=rng.randint(1, 12))) for _ in range(1500)]
    for text, best in zip(texts, french.segments(map(Segment, texts)), strict=True):
        assert not re.search(r"\{(x2?|code|tag|sign|added|dropped)\}|kept", best.text), text
        assert "plural" in text or best.text.count("<g1>") == text.count("<g1>"), text


def test_a_tag_does_not_change_the_words(french, toy_pairs):
    rng = random.Random(4)
    for source, _ in toy_pairs(40, seed=9):
        words = source.split()[:-1]
        plain, at = french.translate(" ".join(words)), rng.randrange(len(words))
        words[at] = f"<b>{words[at]}</b>"
        assert re.sub("</?b>", "", french.translate(" ".join(words))) == plain


def test_positional_placeholders_keep_their_order(french):
    french.learn("%(a)s follows %(b)s today", "%(b)s précède %(a)s", save=False)
    assert french.translate("{one} follows {two} today") == "{two} précède {one}"
    assert re.findall("%[sd]", french.translate("%s follows %d today")) == ["%s", "%d"]


def test_each_branch_of_a_message_is_a_whole_sentence(french):
    text = french.translate("Delete {n, plural, =0 {the cat} one {# file} other {two {colour} files}}")
    assert text.startswith(
        "{n, plural, =0 {Supprimer le chat} one {Supprimer # fichier} other {Supprimer deux "
    )
    nested = "{g, select, cat {{n, plural, one {The cat} other {# cats '{'}}} other {A dog}} sees {who}."
    (outer,) = Parser().parse(french.translate(nested))
    assert outer["options"]["other"] == ["Un chien voit ", {"name": "who"}, "."]
    assert set(outer["options"]["cat"][0]["options"]) == {"=1", "one", "other"}


def test_an_apostrophe_does_not_open_a_quotation_in_a_message(french):
    french.learn("the {thing}", "l'{thing}", save=False)
    (choice,) = Parser().parse(french.translate("{g, select, other {the {thing}}}"))
    assert choice["options"]["other"] == ["l'", {"name": "thing"}]


def test_plural_forms_are_learnt_and_written(build_system, tmp_path):
    nouns = {"file": ("plik", "pliki", "plików"), "page": ("strona", "strony", "stron")}
    verbs = {f"Do{letter}": f"Zrób{letter}" for letter in "abcdefghijklmnop"}
    entries = [
        f'msgid "{verb} %d {noun}"\nmsgid_plural "{verb} %d {noun}s"\n'
        + "".join(f'msgstr[{n}] "{czasownik} %d {form}"\n' for n, form in enumerate(forms))
        for verb, czasownik in verbs.items()
        for noun, forms in nouns.items()
    ]
    rule = "nplurals=3; plural=(n==1 ? 0 : n%10>=2 && n%10<=4 && (n%100<10 || n%100>=20) ? 1 : 2);"
    header = f'msgid ""\nmsgstr "Language: pl\\nPlural-Forms: {rule}\\n"\n'
    (tmp_path / "pl.po").write_text("\n".join([header, *entries]), encoding="utf-8")
    polish = Translator(build_system(tmp_path / "results", "pl", train=str(tmp_path / "pl.po")))
    assert [one(polish, "{count} pages", form=form).text for form in ("few", "many")] == [
        "{count} strony",
        "{count} stron",
    ]
    assert polish.translate("{n, plural, one {# file} other {# files}}").startswith(
        "{n, plural, one {# plik} few {# pliki} many {# plików} other {# plik"
    )


@pytest.mark.parametrize(
    ("source", "flags"),
    [
        ("Open a cat", ()),
        ("Open the zebra", ("unknown-word",)),
        ("Do not open a cat", ()),
        ("Open <b>a cat", ("markup",)),
        ("{n, plural, one {a cat}", ("markup", "syntax")),
        pytest.param("{n, select, other {a cat}} " * 600, ("markup", "syntax"), id="too many choices"),
    ],
)
def test_flags(french, source, flags):
    assert one(french, source).flags == flags


@pytest.mark.parametrize(("word", "flags"), [("zebra", ["unknown-word"]), ("dog", [])])
def test_an_unknown_word_is_flagged_when_a_network_writes_its_translation(french, word, flags):
    engine = french.engine
    (job,) = engine.read([Segment(f"Open the {word}")])
    found = Hypothesis(
        ["ouvrir", "le", "zèbre"], [Step(0, 2, 2, Origin.TABLE), Step(2, 2, 1, Origin.NETWORK)]
    )
    assert list(Reviewer(engine.models)(job.tasks[0].source, found)) == flags


def test_a_word_in_another_script_is_copied_whole(french):
    found = next(french.nbest(["The 日本語文 dog sees a red cat."], 50))
    assert not [(one.text, one.origin) for one in found if "日本語文" not in one.text]


def test_an_optional_plural_follows_the_form(french):
    found = [one(french, "Open the file(s) %n", form=form).text for form in ("one", "other")]
    assert ["fichiers" in text for text in found] == [False, True]


def test_an_unknown_word_is_guessed_from_another_form(french):
    best = french.explain("A dog followed the boy.")
    assert (best.text, best.flags) == ("Un chien suit le garçon.", ("unknown-word",))


def test_a_stored_translation_that_lost_a_placeholder_is_flagged(own_results):
    (own_results / "corrections.jsonl").write_text('{"source": "Find %(many)s", "target": "Tout trouver"}')
    assert one(Translator(own_results), "Find %(many)s").flags == ("markup",)


def test_a_lost_negation_and_an_odd_length_are_flagged(french_results):
    def flags(source, term, translation):
        return one(Translator(french_results, glossary={term: translation}), source).flags

    assert flags("Unpublish a cat", "unpublish", "publier") == ("negation",)
    assert flags("Unpublish a cat", "unpublish", "retirer") == ()
    assert flags("Do not open a cat", "do not", "veuillez") == ("negation",)
    assert flags("Open a cat", "cat", "très " * 12 + "chat") == ("length",)


def test_the_users_own_patterns(build_system, french_corpus, tmp_path):
    settings = PrepareSettings(tokenize=TokenizeSettings(protect=(r"@@[^@]+@@", r"(SKU) \d+ dog")))
    translator = Translator(build_system(tmp_path, settings=settings, train=str(french_corpus)))
    assert translator.translate(["Open @@the dog@@", "Find SKU 12 dog"]) == [
        "Ouvrir @@the dog@@",
        "Trouver SKU 12 dog",
    ]
    with pytest.raises(UserError, match=r"tokenize\.protect.*no regular expression"):
        TokenizeSettings(protect=("(",))


@pytest.mark.parametrize("lines", [[None], [b"a"], None, ["\ud83d"], [Segment("a", None)]])
def test_what_is_not_text_is_refused(french, lines):
    with pytest.raises(UserError):
        french.translate(lines)


@pytest.mark.parametrize(
    "text", ["*.png", "(*.png;*.tar.gz)", "-1", "<?= $user->dog ?>", "<?php open($a) ?>"]
)
def test_what_a_program_reads_stays_inside_a_sentence(french, text):
    assert french.translate(f"Open {text}") == f"Ouvrir {text}"


def test_odd_pairs_neither_change_a_date_pattern_nor_empty_a_text(french_corpus, build_system, tmp_path):
    pairs = [{"en": "dd/MM/yyyy", "fr": "JJ/MM/AAAA"}, {"en": "MMM d", "fr": "d MMM"}]
    pairs += [
        {"en": f"you {noun}", "fr": f", {nom}"} for noun, nom in (("dog", "chien"), ("cat", "chat"))
    ] * 9
    (tmp_path / "dates.jsonl").write_text("\n".join(map(json.dumps, pairs)))
    system = build_system(tmp_path / "results", train=[str(french_corpus), str(tmp_path / "dates.jsonl")])
    assert Translator(system).translate(["dd/MM/yyyy", "MMM d", "h:mm a"]) == [
        "dd/MM/yyyy",
        "d MMM",
        "h:mm a",
    ]
    assert Translator(system).translate("You") == "You"  # and not a comma, which mending would remove


@pytest.mark.parametrize(
    ("text", "is_known"),
    [
        ("Delete {{PLURAL:$1|a dog|$1 dogs}}", False),
        ("Delete {0:plural:dog|dogs}", False),
        ("Open [[Help:Dog|the dog]]", False),
        ("{{#if a}}Open{{/if}}", False),
        ("{n, plural, one {a dog}", False),
        ("a dog |||| %{smart_count} dogs", False),
        ("Open {{ dog | date:'y' }} {a:>4} `{b|c}`", True),
        ("{0,choice,0#a dog|1#a cat}", True),
        ("{n, plural, one {a dog} other {# dogs}}", True),
    ],
)
def test_an_unknown_syntax_is_flagged_and_unsure(french, text, is_known):
    found = one(french, text)
    assert ("syntax" not in found.flags, found.confidence > 0.1) == (is_known, is_known)


def test_a_singular_without_its_number_serves_only_one(french):
    found = french.translate("{n, plural, one {Open the dog} other {Open # dogs}}")
    assert re.fullmatch(r"{n, plural, =1 {Ouvrir le chien} one {[^{}]*#[^{}]*} other {.*}}", found)
