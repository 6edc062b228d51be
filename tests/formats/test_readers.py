import csv
import gzip
import io
import json
import random
import unicodedata
from xml.sax.saxutils import escape

import openpyxl
import polib
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from phraseloom.errors import UserError
from phraseloom.formats.base import Request
from phraseloom.formats.corpora.reading import read_pairs, read_units
from phraseloom.formats.corpora.sources import corpus_files, monolingual_files
from phraseloom.formats.settings import ReadSettings

PAIRS = [
    ("007", "007"),
    ('Click "OK", then <b>wait</b>; R&D', "Cliquez sur « OK », puis <b>attendez</b> ; R&D"),
    ("NA", "null"),
    ("None", "Aucun été"),
    ("a\u2028b\x85c", "=d"),
]
XLIFF = "urn:oasis:names:tc:xliff:document"
HEADED = [("en", "fr"), *PAIRS]


def table(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


def tmx(*units):
    def variants(unit):
        return "".join(f"<tuv {language}><seg>{text}</seg></tuv>" for language, text in unit.items())

    body = "\n".join(f"<tu>{variants(unit)}</tu>" for unit in units)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n<tmx version="1.4"><header/><body>\n{body}</body></tmx>'


def xliff(body, languages='source-language="en-US" target-language="fr"'):
    return f'<xliff xmlns="{XLIFF}:1.2"><file {languages}><body>{body}</body></file></xliff>'


def xliff2(body):
    return f'<xliff xmlns="{XLIFF}:2.0" srcLang="en" trgLang="fr"><file>{body}</file></xliff>'


def sides(source, target):
    return f"<source>{escape(source)}</source><target>{escape(target)}</target>"


def sgml(*versions):
    def segments(texts):
        return "".join(f'<seg id="{at}">{text}</seg>\n' for at, text in enumerate(texts))

    return "".join(
        f'<DOC docid="d" sysid="{at}">\n{segments(texts)}</DOC>\n' for at, texts in enumerate(versions)
    )


def quoted(text):
    return json.dumps(text, ensure_ascii=False)


SOURCES, TARGETS = zip(*PAIRS, strict=True)
FORMS = {
    "x": {"x.en": "\n".join(SOURCES), "x.fr": "\n".join(TARGETS) + "\n\n"},
    "news": {"news-src.en.sgm": sgml(SOURCES), "news-ref.fr.sgm": sgml(TARGETS)},
    "x.csv": table(HEADED),
    "semicolons.csv": table(
        [("Export",), (), ("id", "Français", "EN-us"), *((1, b, a) for a, b in PAIRS)], delimiter=";"
    ),
    "bare.tsv": "".join(f"{a}\t{b}\n\n" for a, b in PAIRS),
    "excel.tsv": table([("English", "French"), *PAIRS], delimiter="\t"),
    "x.txt": "".join(f"{a} ||| {b}\n" for a, b in PAIRS),
    "table.txt": table(HEADED),
    "x.jsonl": "".join(quoted({"target": b, "source": a}) + "\n" for a, b in PAIRS),
    "x.json": json.dumps([{"translation": {"en": a, "fr": b}} for a, b in PAIRS], indent=1),
    "x.tmx": tmx(*({'xml:lang="en"': escape(a), 'xml:lang="fr"': escape(b)} for a, b in PAIRS)),
    "one.xlf": xliff("".join(f"<trans-unit>{sides(*pair)}</trans-unit>" for pair in PAIRS)),
    "two.xliff": xliff2("".join(f"<unit><segment>{sides(*pair)}</segment></unit>" for pair in PAIRS)),
    "x.po": "".join(f"msgid {quoted(a)}\nmsgstr {quoted(b)}\n\n" for a, b in PAIRS),
}
SAVED = {
    "plain": str.encode,
    "windows": lambda text: text.replace("\r\n", "\n").replace("\n", "\r\n").encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
    "decomposed": lambda text: unicodedata.normalize("NFD", text).encode(),
    "gzip": lambda text: gzip.compress(text.encode()),
}


@pytest.fixture
def read(tmp_path):
    """Writes the files, then reads `name`. `read.skipped` has the counts of the last reading."""

    def read(name, content=None, languages=("en", "fr"), save=str.encode, **settings):
        for file, text in (
            content if isinstance(content, dict) else {name: content} if content else {}
        ).items():
            (tmp_path / file).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / file).write_bytes(save(text))
        request = Request(*languages, ReadSettings(**settings))
        list(read_units(tmp_path / name, request))
        read.skipped = request.skipped
        return list(read_pairs(tmp_path / name, *languages, request.settings))

    return read


@pytest.mark.parametrize("saved", SAVED)
@pytest.mark.parametrize("name", FORMS)
def test_every_form_gives_the_same_pairs(read, name, saved):
    assert read(name, FORMS[name], save=SAVED[saved]) == PAIRS


def test_binary_forms_give_the_same_pairs(read, tmp_path):
    book, catalog = openpyxl.Workbook(), polib.POFile()
    book.active.append(["Read me first"])
    sheet = book.create_sheet("Terms")
    for row in [("Title",), (), *HEADED]:
        sheet.append(row)
    sheet["A4"], sheet["A4"].number_format = 7, "000"
    for cell in (cell for row in sheet for cell in row if cell.data_type == "f"):
        cell.data_type = "s"
    book.save(tmp_path / "x.xlsx")
    pq.write_table(pa.table({"translation": [{"fr": b, "en": a} for a, b in PAIRS]}), tmp_path / "x.parquet")
    catalog.extend(polib.POEntry(msgid=a, msgstr=b) for a, b in PAIRS)
    catalog.save_as_mofile(str(tmp_path / "x.mo"))
    for name in ("x.xlsx", "x.parquet", "x.mo"):
        assert read(name) == PAIRS
        (tmp_path / name).write_bytes((tmp_path / name).read_bytes()[:-9])
        with pytest.raises(UserError, match=r"truncated|damaged"):
            read(name)


@pytest.mark.parametrize("delimiter", ",;\t")
@pytest.mark.parametrize("quoting", [csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
def test_whatever_the_csv_module_writes(read, delimiter, quoting):
    rng = random.Random(delimiter)
    for _ in range(30):
        pairs = [
            tuple("x" + "".join(rng.choices('ab ",;\t\né', k=rng.randint(0, 5))) + "y" for _ in "st")
            for _ in range(6)
        ]
        text = table([("en", "fr"), *pairs], delimiter=delimiter, quoting=quoting)
        assert read("x.tsv" if delimiter == "\t" else "x.csv", text) == pairs, text


@pytest.mark.parametrize(
    "pairs",
    [
        [('"Open', '"Ouvrir'), ('a 5" disk', "un disque"), ('end"', "fin")],
        [('"Open', "Ouvrir"), ('end"', "fin")],
        [('"Hello"', '"Bonjour"'), ("Yes", "Oui")],
        [("a\rb\x0cc", "d"), ("e", "f")],
    ],
)
def test_bare_quotes_and_separators_in_tsv(read, pairs):
    assert read("x.tsv", "".join(f"{a}\t{b}\n" for a, b in pairs)) == pairs


@pytest.mark.parametrize(
    "header",
    [
        "fr_FR,en_GB",
        "French (France),English (US)",
        "fra,eng",
        "français,anglais",
        "Target,Source text",
        "text_fr,text_en",
        "Texte (FR),EN text",
        "fr,en,French comment",
        "fr,en,German",
    ],
)
def test_headers(read, header):
    assert read("x.csv", f"{header}\nchat,cat\n") == [("cat", "chat")]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("x.csv", "a,b,c\nd,e,f\n", "read.columns"),
        ("x.csv", "English,German\ncat,Katze\n", "'German'.*read.columns"),
        ("x.csv", "en,fr-CA,fr-BE\na,b,c\n", "more than one column.*read.columns"),
        ("x.csv", "a,b;c\nd,e;f\n", "read.delimiter"),
        ("x.csv", "en,fr\na,b\nyes, sir,oui\n", "line 3: has 3 cells"),
        ("x.csv", 'en,fr\n"a,b\nc,d\n', "line 2: .*read.quoting"),
        ("x.tsv", "one\ntwo, three\nfour\n", "read.columns"),
        ("x.tsv", "en\tfr\n", "is empty"),
        ("x.txt", "a ||| b\nc ||| d ||| e\n", "line 2: has 2"),
        ("x.txt", "only one language\n", "cannot find two languages"),
        ("x.jsonl", '{"en": "a", "fr": "b"}\n{"en":\n', "line 2: this is not valid JSON"),
        ("x.jsonl", '{"en": "a", "de": "b"}\n', "'de'.*read.columns"),
        ("x.jsonl", '{"en": "\\ud83d", "fr": "b"}\n', "half of a character"),
        pytest.param("x.jsonl", '{"a":' * 100_000, "nested too deeply", id="deep json"),
        ("x.po", 'msgid "a"\nmsgstr "b"\nnonsense\n', "line 3: .*PO syntax"),
        ("x.po", 'msgid ""\nmsgstr "Language: de\\n"\n\nmsgid "a"\nmsgstr "b"\n', "present are: de"),
        ("x.tmx", tmx({'lang="en"': "a", 'lang="de-DE"': "b"}), "present are: de-DE, en"),
        ("x.tmx", FORMS["x.tmx"][:-30], "line 7: cannot be read as XML"),
        pytest.param("x.tmx", tmx({'lang="en"': "<hi>" * 999 + "</hi>" * 999}), "nesting", id="deep xml"),
        ("x.xlf", xliff("<trans-unit/>", 'source-language="en" target-language="de"'), "present are: de, en"),
        ("x", {"x.en": "a\nb\nc\n", "x.fr": "a\nb\n"}, r"x.en has 3 lines but .*x.fr has 2"),
        ("x", {"x.en": "a\n"}, "x.fr: not found"),
        ("x", {"x.tsv": "a\tb\n"}, "no such file.*There is x.tsv"),
        (
            "x",
            {"x.en.sgm": sgml("ab"), "x.fr.sgm": sgml("a")},
            "x.fr.sgm: segment 1 of document 'd' is missing",
        ),
    ],
)
def test_bad_files_name_the_cause(read, name, content, message):
    with pytest.raises(UserError, match=message):
        read(name, content)


def test_settings_decide(read):
    assert read("x.csv", "a,b,c\nd,e,f\n", columns=("3", "1")) == [("c", "a"), ("f", "d")]
    assert read("x.csv", "a,b,c\nd,e,f\n", columns=("c", "a")) == [("f", "d")]
    assert read("x.csv", "a,b;c\nd,e;f\n", delimiter=";", header=True) == [("d,e", "f")]
    assert read("x.csv", 'en,fr\n"a,b\n', quoting=False, header=False) == [("en", "fr"), ('"a', "b")]


def test_sheets(read, tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["one", "un"])
    book.create_sheet("More").append(["two", "deux"])
    book.save(tmp_path / "x.xlsx")
    with pytest.raises(UserError, match=r"read\.sheet"):
        read("x.xlsx")
    assert read("x.xlsx", sheet="More") == [("two", "deux")]


def test_tmx_languages_and_inline_codes(read):
    bold = '<bpt i="1">&lt;b&gt;</bpt>{}<ept i="1">&lt;/b&gt;</ept>'.format
    memory = tmx(
        {'lang="de"': "Nein", 'lang="fr-CA"': "Pantoute", 'lang="FR-FR"': "Non", 'lang="EN-US"': "No"},
        {
            'xml:lang="en"': f"Click {bold('Save')} <g>now</g>.",
            'xml:lang="fr"': f"{bold('Ici')}<!-- x -->&#x1F;vite",
        },
        {
            'lang="en"': "Hi <ph>%s</ph>,<ph>&lt;br/&gt;</ph>bye",
            'lang="fr"': "a <ph>&lt;img <sub>chat</sub>&gt;</ph>",
        },
        {'lang="en"': "Alone"},
    )
    assert read("x.tmx", memory) == [("No", "Non"), ("Click Save now.", "Ici vite"), ("Hi %s, bye", "a chat")]
    assert read.skipped == {"one language missing": 1}
    assert read("x.tmx", languages=("fr-FR", "fr-CA")) == [("Non", "Pantoute")]


def test_xml_resolves_no_external_entity(read, tmp_path):
    (tmp_path / "outside").write_text("private")
    doctype = f'<!DOCTYPE tmx [<!ENTITY e SYSTEM "{(tmp_path / "outside").as_uri()}">]>\n<tmx'
    memory = tmx({'lang="en"': "&e;", 'lang="fr"': "b"})
    with pytest.raises(UserError, match="external entities"):
        read("x.tmx", memory.replace("<tmx", doctype))
    declared = '<!DOCTYPE tmx SYSTEM "tmx14.dtd" [<!ENTITY e "a">]>\n<tmx'
    assert read("x.tmx", memory.replace("<tmx", declared)) == [("a", "b")]


def test_xliff_states_segments_and_direction(read):
    marks = '<mrk mtype="seg" mid="1">{}</mrk> <mrk mtype="seg" mid="2">{}</mrk>'.format
    units = [
        f'<source>Hi <x equiv-text="{{n}}"/></source><target><g>Salut</g></target>'
        f"<alt-trans>{sides('x', 'y')}</alt-trans>",
        f"<source>A. B.</source><seg-source>{marks('A.', 'B.')}</seg-source>"
        f"<target>{marks('C.', 'D.')}</target>",
        '<source>New</source><target state="new">New</target>',
        "<source>Missing</source>",
    ]
    pairs = [("Hi {n}", "Salut"), ("A.", "C."), ("B.", "D.")]
    assert read("x.xlf", xliff("".join(f"<trans-unit>{unit}</trans-unit>" for unit in units))) == pairs
    assert read.skipped == {"no translation": 2}
    assert read("x.xlf", languages=("fr", "en")) == [pair[::-1] for pair in pairs]


def test_po_entries(read):
    catalog = r"""
msgid ""
msgstr "Language: fr_FR\nPlural-Forms: nplurals=2; plural=(n > 1);\n"

msgid "%d file"
msgid_plural "%d files"
msgstr[0] "%d fichier"
msgstr[1] "%d fichiers"

msgctxt "month"
msgid "May"
msgstr "m"
"ai"

#. Default: "Save"
msgid "label_save"
msgstr "Enregistrer"

#, fuzzy, python-format
msgid "Open"
msgstr "Fermer"

msgid "Later"
msgstr ""

#~ msgid "Old"
#~ msgstr "Vieux"
"""
    pairs = [("%d file", "%d fichier"), ("%d files", "%d fichiers"), ("May", "mai"), ("Save", "Enregistrer")]
    assert read("x.po", catalog) == pairs
    assert read.skipped == {"fuzzy": 1, "obsolete": 1, "no translation": 1}
    assert read("x.po", languages=("fr", "en")) == [pair[::-1] for pair in pairs]


def test_po_plurals_follow_the_formula(read):
    header = 'msgid ""\nmsgstr "Plural-Forms: nplurals=4; plural=n==0 ? 0 : n==1 ? 1 : n==2 ? 2 : 3;\\n"'
    forms = "".join(f'msgstr[{at}] "{text}"\n' for at, text in enumerate(["zero", "one", "two", "few"]))
    assert read("x.po", f'{header}\n\nmsgid "a"\nmsgid_plural "b"\n{forms}', ("en", "ar")) == [
        ("b", "zero"),
        ("a", "one"),
        ("b", "two"),
        ("b", "few"),
    ]


def test_folders_and_globs(read):
    german = 'msgid "a"\nmsgstr "b"\n'
    files = {"d/1.tsv": "one\tun\n", "d/2.en.txt": "two\n", "d/2.fr.txt": "deux\n", "d/README.txt": "Hello\n"}
    files |= {"d/de/LC_MESSAGES/x.po": german, "d/.hidden.tsv": "a\tb\n", "d/logo.png": "x"}
    assert read("d", files) == [("one", "un"), ("two", "deux")]
    assert read.skipped == {"file without these languages": 2}
    assert read("d/2.*") == [("two", "deux")]


def test_several_references(read, tmp_path):
    expected = [("cat", "chat"), ("cat", "matou")]
    assert (
        read("x", {"x.en": "cat\n", "x.fr.0": "chat\n", "x.fr1.gz": "matou\n", "x.old.fr": "?"}) == expected
    )
    assert [path.name for path in corpus_files(str(tmp_path / "x"), "en", "fr")] == [
        "x.en",
        "x.fr.0",
        "x.fr1.gz",
    ]
    assert read("y", {"y.en.sgm": sgml(["cat"]), "y.fr.sgm": sgml(["chat"], ["matou"])}) == expected
    assert read("x.csv", "en,fr1,fr2\ncat,chat,matou\n") == expected
    assert read("x.jsonl", '{"en": "cat", "fr": ["chat", "matou"]}') == expected


def test_monolingual_files(tmp_path):
    for name in ("news.fr.gz", "news.en"):
        (tmp_path / name).touch()
    for spec in (tmp_path, tmp_path / "news", [tmp_path / "*.gz"]):
        assert monolingual_files(spec, "fr") == [tmp_path / "news.fr.gz"]
    with pytest.raises(UserError, match="no text here"):
        monolingual_files(tmp_path / "absent", "fr")


def test_read_command(phraseloom, tmp_path):
    (tmp_path / "x.csv").write_bytes(FORMS["x.csv"].encode())
    command = ("read", tmp_path / "x.csv", "--source", "en", "--target", "fr")
    printed = [json.loads(line) for line in phraseloom(*command).stdout.splitlines()]
    assert printed == [{"source": source, "target": target} for source, target in PAIRS]
    (tmp_path / "x.csv").write_text("en,fr\n" + "a,b\n" * 500 + "a,b,c\n")
    assert phraseloom(*command, fails=True).stdout == ""
