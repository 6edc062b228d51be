"""Each platform's own rules for its files and its messages, judged by its own reader where there is one."""

import json
import re
from pathlib import Path
from xml.etree import ElementTree

import pytest
from icu4py.messageformat import MessageFormat

from phraseloom import Segment, Translation, read_pairs, status
from phraseloom.formats.plurals import numbered_forms, qt_forms
from phraseloom.formats.settings import Syntax
from phraseloom.formats.syntax import Message
from phraseloom.text.markup import icu
from phraseloom.text.markup.no_prose import fixed_text

HEADER = 'msgid ""\nmsgstr "Language: {}\\nContent-Type: text/plain; charset=UTF-8\\n"\n\n'


def french(text):
    return text.replace("the ", "l'")


def translated(source, syntax, change):
    """As the translator does it: a plural or a select goes a sentence at a time."""
    message = Message(source, syntax)
    if choice := icu.parse_message(Segment(message.text), "fr"):
        return message.written(icu.write_message(choice, (change(one.text) for one in icu.sentences(choice))))
    return message.written(change(message.text))


@pytest.mark.parametrize(
    ("syntax", "source", "seen", "translation", "written"),
    [
        ("printf", "%d percent", "%d percent", "%d % de", "%d %% de"),
        ("printf", "5 percent", "5 percent", "5 %", "5 %"),
        ("dotnet", "{0} in {{ braces", "{0} in {x1} braces", "{x1} {0} }", "{{ {0} }}"),
        ("apple", "%#@a@ of %#@b@", "%#@a@ of %#@b@", "%#@b@: %#@a@", "%2$#@b@: %1$#@a@"),
        ("java", "It''s '{'{0}", "It's {x1}{0}", "C'est l'{x1}{0}", "C''est l'''{'{0}"),
        ("java", "{0,choice,0#a|1#b}", "{0,choice,0#a|1#b}", "{0,choice,0#l'a|1#b}", "{0,choice,0#l’a|1#b}"),
        (
            "i18next",
            'A $t(b, {"n": {{n}} }) {{c}}',
            "A {t1} {{c}}",
            "{{c}} {t1}",
            '{{c}} $t(b, {"n": {{n}} })',
        ),
        ("vue", "See @.lower:a.b now", "See {lower1} now", "@ voir {lower1}.", "{'@'} voir @.lower:{'a.b'}."),
        (
            "chrome",
            "$USER$ pays __MSG_a__",
            "$USER$ pays {MSG1}",
            "$USER$ 5 $ {MSG1}",
            "$USER$ 5 $$ __MSG_a__",
        ),
        ("braces", 'Open "{a}"', 'Open "{a}"', "Ouvrir '{a}'", "Ouvrir ‘{a}’"),
        ("fluent", '{ -a(b: "}") } go', "{a1} go", "va {a1} {", 'va { -a(b: "}") } {"{"}'),
    ],
)
def test_a_syntax_masks_and_escapes(syntax, source, seen, translation, written):
    message = Message(source, Syntax(syntax))
    assert (message.text, message.written(translation)) == (seen, written)


@pytest.mark.parametrize(
    ("source", "shown"),
    [
        ("Open the {a}", "Open l'A"),
        ("It''s the '{'{a}'}'", "It's l'{A}"),
        ("{n, plural, one {One of the {a}} other {# of the {a}}}", "0 of l'A"),
    ],
)
def test_icu_fills_in_every_argument(source, shown):
    text = translated(source, Syntax.ICU, french)
    assert MessageFormat(text, "fr").format({"a": "A", "n": 0}) == shown


def test_flutter_has_no_quoting_and_no_number_sign():
    source = "{n, plural, =1{The '{a}' #{b}} other{{n} users' the {a}}}"
    wanted = "{n, plural, =1 {The '{a}' #{b}} one {{n} users' l'{a}} other {{n} users' l'{a}}}"
    assert translated(source, Syntax.FLUTTER, french) == wanted


@pytest.mark.parametrize(
    ("texts", "program"),
    [
        (
            {"a": "Drop the <b>image</b> of the {name}"},
            "new (require('intl-messageformat').IntlMessageFormat)(m.a, 'fr').format({name: 'N', b: x => x})",
        ),
        (
            {"a": "Drop the @:w of the {name}", "w": "image"},
            "require('vue-i18n').createI18n({locale: 'fr', messages: {fr: m}}).global.t('a', {name: 'N'})",
        ),
        (
            {"a": 'Drop the $t(w, {"count": 1}) of the {{name}}', "w": "image"},
            "(i = require('i18next'), i.init({lng: 'fr', resources: {fr: {translation: m}}}),"
            "i.t('a', {name: 'N'}))",
        ),
    ],
)
def test_javascript_libraries_fill_in_everything(run, tool, texts, program):
    (text,) = run({"en.json": json.dumps(texts)}, language="fr", change=french).values()
    shown = tool("node", "-e", f"m = {text}; console.log({program})").splitlines()[-1]
    assert shown.replace("’", "'") == "Drop l'image of l'N"


def test_a_java_format_in_po_doubles_its_apostrophes(run, tool):
    entries = '#, java-format\nmsgid "Drop the {0}"\nmsgstr ""\n\nmsgid "Drop the {1}"\nmsgstr ""\n'
    (text,) = run({"m.po": HEADER.format("fr") + entries}, language="fr", change=french).values()
    assert re.findall('msgstr "(Drop.*)"', text) == ["Drop l''{0}", "Drop l'{1}"]
    tool("msgfmt", "--check-format", "--use-fuzzy", "-o", "m.mo", "out/m.po")
    program = 'System.out.print(java.text.MessageFormat.format(a[0], "N"));'
    Path("F.java").write_text(f"class F {{ public static void main(String[] a) {{ {program} }} }}")
    assert tool("java", "F.java", re.findall('msgstr "(Drop.*)"', text)[0]) == "Drop l'N"


@pytest.mark.parametrize("language", ["tr", "he", "cy", "mt", "br"])
def test_lrelease_keeps_every_form(run, tool, language):
    message = '<message numerus="yes"><source>%n pages</source><translation type="unfinished"/></message>'
    catalogue = f'<TS version="2.1" language="{language}"><context><name>A</name>{message}</context></TS>'
    (text,) = run({"a.ts": catalogue}, language=language).values()
    tool("lrelease", "out/a.ts", "-qm", "a.qm")
    forms = [re.findall("<numerusform>(.*?)<", one) for one in (text, tool("lconvert", "-of", "ts", "a.qm"))]
    assert forms[0] == forms[1] and all(forms[0])


def test_a_masked_text_is_still_found_in_the_memory(run, shouter, monkeypatch):
    def segments(_, segments):
        for one in segments:
            origin = "memory" if "$t(" in one.text else "table"
            yield Translation(f"{origin}: {one.text}", [], 0.0, None, [], (), origin, 100, 1.0)

    monkeypatch.setattr(shouter, "segments", segments)
    assert json.loads(run({"en.json": '{"a": "$t(a-b)"}'})["pl.json"]) == {"a": "memory: $t(a-b)"}


def test_the_user_can_name_the_syntax(run):
    out = run({"en.json": '{"a": "Drop the {b}"}'}, change=french, syntax="icu")
    assert json.loads(out["pl.json"]) == {"a": "Drop l''{b}"}


def test_i18next_gets_ordinals_and_numbered_plurals(run):
    source = {"n_ordinal_one": "{{count}}st", "n_ordinal_other": "{{count}}th", "p": "A page"}
    files = {"en.json": json.dumps(source | {"p_plural": "{{count}} pages"})}
    filled = json.loads(run(files, language="sl")["sl.json"])
    assert [key for key in filled if "ordinal" in key] == list(source)[:2]
    assert [filled[f"p_{n}"] for n in range(4)] == [f"{{{{count}}}} PAGES {f}" for f in numbered_forms("sl")]
    theirs = json.dumps(dict.fromkeys([*list(source)[:2], "p_0", "p_1", "p_2"], "{{count}} x"))
    assert run(files | {"pl.json": theirs})["pl.json"] == theirs


@pytest.mark.parametrize(("language", "first"), [("de", "ONE PAGE"), ("fr", "%d PAGES"), ("sl", "%d PAGES")])
def test_one_is_drafted_from_the_plural_where_it_serves_other_numbers(run, language, first):
    entry = 'msgid "One page"\nmsgid_plural "%d pages"\nmsgstr[0] ""\nmsgstr[1] ""\n'
    items = '<item quantity="one">One page</item><item quantity="other">%d pages</item>'
    plurals = f'<plurals name="p">{items}</plurals>'
    out = run({"m.pot": entry, "values/s.xml": f"<resources>{plurals}</resources>"}, language=language)
    assert (
        f'msgstr[0] "{first} one"' in out["m.po"] and f'"one">{first} one<' in out[f"values-{language}/s.xml"]
    )
    assert status("out/m.po", "en", language)[language].draft == 1


def test_keys_as_msgids_take_their_texts_from_the_source_catalogue(run):
    def catalogue(language, *texts):
        return HEADER.format(language) + 'msgid "a.b"\nmsgstr "{}"\n\nmsgid "C"\nmsgstr "{}"\n'.format(*texts)

    out = run({"en.po": catalogue("en", "Open it", "Save"), "pl.po": catalogue("pl", "", "Zapisz")})
    assert 'msgid "a.b"\nmsgstr "OPEN IT"' in out["pl.po"]
    assert list(read_pairs("in", "en", "pl")) == [("Save", "Zapisz")]
    assert list(read_pairs("in", "pl", "en")) == [("Zapisz", "Save")]


def test_qt_counts_its_own_forms(tmp_path, tool):
    from babel.localedata import locale_identifiers

    languages = [code for code in locale_identifiers() if len(code) == 2]
    (tmp_path / "a.cpp").write_text('void f() { QObject::tr("%n", "", 1); }')
    tool("lupdate", tmp_path / "a.cpp", "-ts", *(tmp_path / f"a_{code}.ts" for code in languages))
    counts = {code: (tmp_path / f"a_{code}.ts").read_text().count("<numerusform>") for code in languages}
    # Qt gives one form to any language that it has no rule for.
    known = {
        code: count for code, count in counts.items() if count > 1 or code in ("fa", "hu", "tr", "vi", "ja")
    }
    assert len(known) > 100 and known == {code: len(qt_forms(code)) for code in known}


def resources(*inner, **strings):
    texts = (f'<string name="{name}">{text}</string>' for name, text in strings.items())
    return f"<resources>{''.join([*inner, *texts])}</resources>"


def test_an_android_folder_is_one_set_of_keys(run, tool):
    files = {
        "values/strings.xml": resources('<color name="x">#FFF</color>', a="Open", b="Shut"),
        "values/more.xml": resources(c="Save", d="Lock", e="Copy"),
        "values/arrays.xml": resources('<string-array name="g"><item>never</item></string-array>'),
        "values/donottranslate.xml": resources(f="key"),
        "values-in/strings.xml": resources(a="Buka", c="Simpan"),
        "values-in/own.xml": resources(d="Kunci"),
    }
    run(files, language="id", output=None, in_place=True)
    names = {
        p.name: [n.get("name") for n in ElementTree.parse(p).getroot()]
        for p in Path("in/values-in").glob("*.xml")
    }
    assert names == {"strings.xml": ["a", "c", "b"], "own.xml": ["d"], "more.xml": ["e"]}
    assert sorted(read_pairs("in", "en", "id")) == [("Lock", "Kunci"), ("Open", "Buka"), ("Save", "Simpan")]
    counts = status("in", "en")["id"]
    assert (counts.finished, counts.draft, counts.missing) == (3, 2, 0)
    tool("aapt2", "compile", "--dir", "in", "-o", "res.zip")


@pytest.mark.parametrize(
    ("source", "language", "written"),
    [
        ("values/s.xml", "he", "values-iw/s.xml"),
        ("values/s.xml", "id-ID", "values-in-rID/s.xml"),
        ("_locales/en/messages.json", "pt-BR", "_locales/pt_BR/messages.json"),
        ("app_en.arb", "pt-BR", "app_pt_BR.arb"),
    ],
)
def test_a_new_file_is_named_as_its_platform_looks_for_it(run, source, language, written):
    content = resources(a="Open") if source.endswith("xml") else '{"a": "Open"}'
    assert list(run({source: content}, language=language)) == [written]


XLIFF_1 = '<xliff><file source-language="en"><body><trans-unit id="1">{}</trans-unit></body></file></xliff>'
XLIFF_2 = '<xliff version="2.0" srcLang="en"><file><unit id="1"><segment>{}</segment></unit></file></xliff>'


def test_a_code_outside_its_sentence_stands_once(run):
    sentence = '<x id="p"/>Open.'
    unit = f'<source>{sentence}</source><seg-source><mrk mtype="seg" mid="1">{sentence}</mrk></seg-source>'
    (text,) = run(
        {"a.xlf": XLIFF_1.format(unit + '<target><x id="p"/><mrk mtype="seg" mid="1"/></target>')}
    ).values()
    assert len(list(ElementTree.fromstring(text).find(".//target").iter("x"))) == 1


def test_an_added_branch_has_its_code_and_protected_words_stay(run, shouter, monkeypatch):
    def segments(_, segments):
        for one in segments:
            choice = icu.parse_message(one._replace(text=re.sub("(?<!')'(?!')", "", one.text)), "pl")
            text = icu.write_message(
                choice, (leaf.text.replace("page", "P") for leaf in icu.sentences(choice))
            )
            yield Translation(text, [], 0.0, None, [])

    monkeypatch.setattr(shouter, "segments", segments)
    kept = '<sm id="m" translate="no"/>page<em startRef="m"/>'
    source = f'<source>{{VAR_PLURAL, plural, =1 {{{kept}}} other {{<ph id="1"/> page\'}}}}</source>'
    (text,) = run({"a.xlf": XLIFF_2.format(source)}).values()
    forms = """few {<ph id="1"/> P'} many {<ph id="1_2"/> P'} other {<ph id="1_3"/> P'}"""
    assert f"<target>{{VAR_PLURAL, plural, =1 {{{kept}}} {forms}}}</target>" in text and not run.summary.flags


@pytest.mark.parametrize(
    ("language", "root", "wanted"),
    [("ar", '<html dir="ltr">', "rtl"), ("he", "<html>", "rtl"), ("de", "<html dir='ltr'>", "ltr")],
)
def test_a_page_gets_its_direction(run, language, root, wanted):
    (text,) = run({"a.html": f'{root}<p dir="ltr">Open</p></html>'}, "in/a.html", language=language).values()
    assert re.findall(r"dir=.(\w+)", text) == [wanted, "ltr"]


@pytest.mark.parametrize(
    "text",
    [
        "dd/MM/yyyy",
        "h:mm a",
        "EEEE, MMMM d 'at' HH:mm",
        "yyyyMMdd",
        "Y-m-d",
        "MMMM Do YYYY",
        "%B %-d, %Y",
        "-1",
        ",",
    ],
)
def test_what_is_no_prose_stays(text):
    assert fixed_text(text, "fr") == text


@pytest.mark.parametrize(
    "text", ["Add", "All", "Mass", "AM", "Add a", "A 'file'", "Hmm", "%s: %s", "%d days", "Add a tag"]
)
def test_words_are_no_date_pattern(text):
    assert fixed_text(text, "fr") is None
