"""Formats with both languages in one file."""

import csv
import io
import random
import shutil
import subprocess
from pathlib import Path

import polib
import pytest
from lxml import etree

from phraseloom import read_pairs

NOTE = "phraseloom: origin=table match=40 confidence=0.75"
HEADER = r"""msgid ""
msgstr ""
"Language: pl\n"
"Content-Type: text/plain; charset=UTF-8\n"
"Plural-Forms: nplurals=3; plural=(n==1 ? 0 : n%10>=2 && n%10<=4 && (n%100<10 "
"|| n%100>=20) ? 1 : 2);\n"
"""
PO = f"""{HEADER}
#checked
msgid   "Kept" " as it is"
msgstr "Za"
   "chowane"

# mine
#: a.py:1
#, python-format
msgctxt "menu"
msgid "Open %s"
msgstr ""

#, fuzzy
msgid "Doubtful"
msgstr "Wątpliwe"

msgid "%d file"
msgid_plural "%d files"
msgstr[0] "%d plik"
msgstr[1] ""

#~ msgid "Old"
#~ msgstr ""
"""
FILLED_PO = (
    PO.replace("# mine\n", f"# mine\n# {NOTE}\n")
    .replace("#, python", "#, fuzzy, python")
    .replace('%s"\nmsgstr ""', '%s"\nmsgstr "OPEN %s"')
    .replace('msgid "%d file"', f'# {NOTE}\n#, fuzzy\nmsgid "%d file"')
    .replace('msgstr[1] ""', 'msgstr[1] "%d FILES few"\nmsgstr[2] "%d FILES many"')
)
XLIFF = """<?xml version='1.0' encoding='UTF-8'?>
<xliff version="1.2" xmlns="urn:oasis:names:tc:xliff:document:1.2">
 <file source-language='en'   target-language="pl" original="é"><body><!-- a comment -->
  <trans-unit id="1">
   <source>Open <g id="1">the <x id="2" equiv-text="%s"/></g> &amp; <bpt id="3">b</bpt>go<ex id="3"/></source>
  </trans-unit>
  <trans-unit id="2"><source>Copy</source><target state='new'>Copy</target></trans-unit>
  <trans-unit id="3"><source>Kept</source><target>Zachowan&#101;</target></trans-unit>
  <trans-unit id="4" translate="no"><source>Acme</source></trans-unit>
 </body></file>
</xliff>
"""
MARKS = 'state="needs-review-translation" state-qualifier="mt-suggestion"'
CODES = 'OPEN <g id="1">THE <x id="2" equiv-text="%s"/></g> &amp; <bpt id="3">b</bpt>GO<ex id="3"/>'
FILLED_XLIFF = XLIFF.replace(
    "</source>\n",
    f'</source>\n   <target {MARKS}>{CODES}</target>\n   <note from="phraseloom">{NOTE}</note>\n',
).replace(
    "'new'>Copy</target>",
    "'needs-review-translation' state-qualifier=\"mt-suggestion\">COPY</target>"
    f'<note from="phraseloom">{NOTE}</note>',
)
QT = """<!DOCTYPE TS>
<TS version="2.1" language="pl_PL"><context><name>Main</name>
  <message numerus="yes">
    <source>%n file(s)</source>
    <translation type="unfinished">
      <numerusform></numerusform>
    </translation>
  </message>
  <message><source>a &lt; b</source><translation type="unfinished"/></message>
  <message><source>Kept</source><translation>Żółć</translation></message>
  <message><source>Gone</source><translation type="vanished"/></message>
</context></TS>
"""
COMMENT = f"<translatorcomment>{NOTE}</translatorcomment>"
FORMS = "\n      ".join(f"<numerusform>%n FILE(S) {form}</numerusform>" for form in ("one", "few", "many"))
FILLED_QT = (
    QT.replace("(s)</source>", f"(s)</source>\n    {COMMENT}")
    .replace("<numerusform></numerusform>", FORMS)
    .replace(
        '<translation type="unfinished"/>', f'{COMMENT}<translation type="unfinished">A &lt; B</translation>'
    )
)
CSV = 'Title\nkey;English;Polish;note\na;"one; two";;"x"\n\nb;Kept;"Żółć";\nc;"Two\nlines"\nd;"=sum";"";y'
FILLED_CSV = (
    CSV.replace('two";;', 'two";"ONE; TWO";').replace('s"\n', 's";"TWO\nLINES"\n').replace('""', '"\'=SUM"')
)
CASES = {
    "x.po": (PO, FILLED_PO),
    "x.xlf": (XLIFF, FILLED_XLIFF),
    "x.ts": (QT, FILLED_QT),
    "x.csv": (CSV, FILLED_CSV),
}


@pytest.mark.parametrize(("encoding", "end"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n")])
@pytest.mark.parametrize("name", CASES)
def test_only_the_filled_entries_differ(run, name, encoding, end):
    given, expected = (text.replace("\n", end).encode(encoding) for text in CASES[name])
    run({name: given})
    assert Path("out", name).read_bytes().decode(encoding) == expected.decode(encoding)
    assert Path("out", name).read_bytes() == expected
    assert Path("in", name).read_bytes() == given


@pytest.mark.parametrize("name", ["x.po", "x.xlf", "x.ts"])
def test_drafts_are_neither_learnt_from_nor_filled_again(run, name):
    _, filled = CASES[name]
    assert run({name: filled}) == {name: filled}
    assert [source for source, _ in read_pairs(f"out/{name}", "en", "pl")] in (["Kept"], ["Kept as it is"])
    assert run({name: filled}, overwrite=True)[name].count("phraseloom:") == run.summary.filled


def test_segments_carry_context_and_form(run):
    run({"x.po": PO})
    assert run.asked == [("Open %s", "menu", ""), ("%d files", "", "few"), ("%d files", "", "many")]
    assert (run.summary.filled, run.summary.kept) == (2, 2)


def test_a_template_becomes_a_catalogue_that_msgfmt_accepts(run):
    header = r'"Language: \nContent-Type: text/plain; charset=CHARSET\n'
    header += r'Plural-Forms: nplurals=INTEGER; plural=EXPRESSION;"'
    plural = '#, c-format\nmsgid "One file"\nmsgid_plural "%d files"\nmsgstr[0] ""\nmsgstr[1] ""\n'
    run({"x.pot": f'msgid ""\nmsgstr {header}\n\n{plural}'}, language="ru")
    catalog = polib.pofile("out/x.po")
    assert catalog.metadata["Language"] == "ru"
    assert catalog[0].msgstr_plural == {
        0: "%d FILES one",
        1: "%d FILES few",
        2: "%d FILES many",
    }  # 21 is "one"
    if shutil.which("msgfmt"):
        subprocess.run(["msgfmt", "--check", "--use-fuzzy", "out/x.po"], check=True, capture_output=True)


@pytest.mark.parametrize(("charset", "saved"), [("ISO-8859-2", "ISO-8859-2"), ("ISO-8859-1", "UTF-8")])
def test_a_catalogue_keeps_its_charset_if_it_can(run, charset, saved):
    run({"x.po": HEADER.replace("UTF-8", charset) + '\nmsgid "a"\nmsgstr ""\n'}, change=lambda text: "żółć")
    catalog = polib.pofile("out/x.po")
    assert (catalog.encoding, catalog[0].msgstr) == (saved, "żółć")


def test_any_text_comes_back_through_other_parsers(run):
    rng = random.Random(1)
    texts = {
        "x" + "".join(rng.choices("ab ż\"'\\\n\t,;#&<>]", k=rng.choice([3, 9, 200]))) for _ in range(150)
    }
    texts = sorted(texts)
    catalog, table, root = polib.POFile(), io.StringIO(), etree.Element("xliff", srcLang="en")
    catalog.extend(polib.POEntry(msgid=text) for text in texts)
    csv.writer(table, lineterminator="\n").writerows([("en", "pl"), *((text, "") for text in texts)])
    for text in texts:
        etree.SubElement(etree.SubElement(etree.SubElement(root, "unit"), "segment"), "source").text = text
    out = run({"x.po": str(catalog), "x.csv": table.getvalue(), "x.xlf": etree.tostring(root)}, change=str)
    assert [entry.msgstr for entry in polib.pofile("out/x.po")] == texts
    assert [row[1] for row in csv.reader(io.StringIO(out["x.csv"]))][1:] == texts
    assert [target.text for target in etree.parse("out/x.xlf").iter("target")] == texts


def test_xliff_2(run):
    unit = (
        '<unit id="1">{}<originalData><data id="d">%s</data></originalData>'
        '<segment{}><source>Hi <pc id="1">you</pc> <ph id="2" dataRef="d"/></source>{}</segment></unit>'
    )
    file = '<xliff xmlns="urn:oasis:names:tc:xliff:document:2.0" srcLang="en"{}><file>{}</file></xliff>'
    filled = unit.format(
        f'<notes><note category="phraseloom">{NOTE}</note></notes>',
        ' state="initial" subState="phraseloom:needs-review"',
        '<target>HI <pc id="1">YOU</pc> <ph id="2" dataRef="d"/></target>',
    )
    assert run({"x.xlf": file.format("", unit.format("", "", ""))})["x.xlf"] == file.format(
        ' trgLang="pl"', filled
    )
    assert run.asked[0].text == "Hi <g1>you</g1> %s"


def test_segmented_xliff(run):
    marks = '<g id="1"><mrk mtype="seg" mid="1">{}</mrk> <mrk mtype="seg" mid="2">{}</mrk></g>'.format
    source = f"<source>a. b.</source><seg-source>{marks('a.', 'b.')}</seg-source>"
    units = f"<trans-unit>{source}<target>{marks('Już.', '')}</target></trans-unit>"
    units += f"<trans-unit>{source}</trans-unit>"
    out = run({"x.sdlxliff": f"<xliff><file>{units}</file></xliff>"})["x.sdlxliff"]
    assert f">{marks('Już.', 'B.')}</target>" in out
    assert f">{marks('A.', 'B.')}</target>" in out


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ("id,English,German\n1,cat,Katze\n", "id,English,German,pl\n1,cat,Katze,CAT\n"),
        ("cat,\ndog,pies\n", "cat,CAT\ndog,pies\n"),
        ("cat\nred dog\n", "cat,CAT\nred dog,RED DOG\n"),
        ("menu.cat,cat,\n", "menu.cat,cat,CAT\n"),
        ("source,target,fuzzy\ncat,,False\n", "source,target,fuzzy\ncat,CAT,True\n"),
        ("source,target,lang\ncat,,de\ncat,,pl\n", "source,target,lang\ncat,,de\ncat,CAT,pl\n"),
    ],
)
@pytest.mark.parametrize(("name", "delimiter"), [("x.csv", ","), ("x.tsv", "\t")])
def test_tables_of_other_shapes(run, given, expected, name, delimiter):
    assert run({name: given.replace(",", delimiter)}, f"in/{name}")[name] == expected.replace(",", delimiter)
