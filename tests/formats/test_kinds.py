"""Files as translation tools and public data sets write them."""

import io
import json
import random
import re
import tarfile
import zipfile

import openpyxl
import pandas as pd
import pytest

from phraseloom.errors import UserError
from phraseloom.evaluate.metrics import bleu_tokenizer
from phraseloom.formats.base import Request
from phraseloom.formats.corpora.reading import read_units
from phraseloom.glossary.export import write_glossary
from phraseloom.glossary.selection import TermPair
from phraseloom.glossary.terms import read_terms
from phraseloom.text import lines

PAIRS = [("Open the door", "Ouvrez la porte"), ("Good evening", "Bonsoir")]
ONE = [("a", "b")]


@pytest.fixture
def read(tmp_path):
    """Writes `files`, and reads them as a folder, or the only one by its name."""

    def read(files, target="fr", name=None):
        for file, text in files.items():
            (tmp_path / file).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / file).write_bytes(text.encode() if isinstance(text, str) else text)
        request = Request("en", target)
        read.units = list(read_units(tmp_path / (name or (file if len(files) == 1 else "")), request))
        read.skipped = request.skipped
        return [(unit.source, text) for unit in read.units for text in unit.targets]

    return read


def rows(template):
    return "".join(template.format(*pair, n=n) + "\n" for n, pair in enumerate(PAIRS))


def po(language, text="b"):
    return f'msgid ""\nmsgstr "Language: {language}\\n"\nmsgid "a"\nmsgstr "{text}"\n'


def tu(source, target, language="fr"):
    return (
        f'<tu><tuv lang="en"><seg>{source}</seg></tuv><tuv lang="{language}"><seg>{target}</seg></tuv></tu>'
    )


def tmx(*units):
    return "<tmx><body>\n" + "\n".join(units) + "\n</body></tmx>"


def xliff(unit):
    plain = "<trans-unit><source>a</source><target>b</target></trans-unit>"
    return f'<xliff><file source-language="en" target-language="fr">{unit}{plain}</file></xliff>'


def test_the_shared_cases(shared):
    cases = json.loads((shared / "cases" / "cases.json").read_bytes())
    for case in (case for case in cases if isinstance(case["expected"], list)):
        units = read_units(shared / "cases" / case["file"], Request(case["source"], case["target"]))
        assert [[unit.source, *unit.targets] for unit in units] == case["expected"], case["file"]


FRAME = pd.DataFrame(PAIRS, columns=["en", "fr"])
FILES = {
    "labels first": {"x.tsv": rows("eng\tfra\t{}\t{}") + "eng\tdeu\tcat\tKatze\n"},
    "labels backwards": {"x.tsv": rows("{n}\tfra_Latn\t{1}\teng_Latn\t{0}")},
    "labels below a title": {"x.tsv": "Export\n\nA\tB\tC\tD\n" + rows("eng\tfra\t{}\t{}")},
    "domain first": {"x.tsv": rows("news\t{}\t{}")},
    "pair label": {"x.tsv": rows("en-fr\t{}\t{}") + "en-de\tcat\tKatze\n"},
    "parts of speech": {"x.tsv": rows("{}\t{}\tNN")},
    "labels by name": {"x.csv": rows("{},{},English,French")},
    "one label": {"x.tsv": rows("fr\t{}\t{}") + "de\tcat\tKatze\n"},
    "wordfast": {
        "x.txt": "%20240101~1\t%ID\t%TU\t%EN\t%v\t%FR\n" + rows("2024~1\tAB\t0\tEN\t&tA;{}\tFR-01\t{}\tEL")
    },
    "language column": {"x.csv": "source,target,target_lang\ncat,Katze,de\n" + rows("{},{},fr-FR")},
    "status column": {"x.csv": "en,fr,state\ncat,chien,needs review\n" + rows("{},{},final")},
    "language field": {
        "x.jsonl": '{"src": "a", "tgt": "b", "lp": "en-de"}\n'
        + rows('{{"src": "{1}", "tgt": "{0}", "lp": "fr-en"}}')
    },
    "tatoeba": {"fra.txt": rows("{}\t{}\tCC-BY 2.0 (France) Attribution: #{n}")},
    "tatoeba pairs": {"x.tsv": rows("{n}\t{}\t1{n}\t{}")},
    "keys": {"x.tsv": rows("menu.item{n}\t{}\t{}")},
    "omegat": {"x.txt": "# Glossary in tab-separated format\n" + rows("{}\t{}")[:-1] + "\ta note"},
    **{
        f"pandas {shape} {indent}": {"x.json": FRAME.to_json(orient=shape, indent=indent)}
        for shape in ("columns", "records", "index", "split", "table")
        for indent in (0, 1)
    },
    "lists": {"x.json": json.dumps(FRAME.to_dict("list"))},
    "flores": {"eng_Latn.dev": rows("{0}"), "fra_Latn.dev": rows("{1}"), "deu_Latn.dev": rows("x")},
    "other pair": {"a.en": rows("{0}"), "a.fr": rows("{1}"), "b.en-de.en": "x", "b.en-de.de": "y"},
    "other table": {"x.en-fr.tsv": rows("{}\t{}"), "x.en-de.tsv": "cat\tKatze\n"},
    "properties": {
        "m.properties": rows("k{n}={0}"),
        "m_fr.properties": rows("k{n}={1}"),
        "m_de.properties": "k0=x",
    },
    "wmt": {
        "x.xml": "<dataset><collection>"
        + rows(
            '<doc><src lang="en"><seg id="1">{}</seg></src><hyp lang="fr"><seg id="1">x</seg></hyp>'
            '<ref lang="fr"><p><seg id="1">{}</seg></p></ref></doc>'
        )
        + "</collection></dataset>"
    },
    "tbx 2019": {
        "x.tbx": "<tbx>"
        + rows(
            '<conceptEntry><langSec xml:lang="en"><termSec><term>{}</term></termSec></langSec>'
            '<langSec xml:lang="fr"><termSec><term>x</term><termNote type="status">deprecatedTerm'
            "</termNote></termSec><termSec><term>{}</term></termSec></langSec></conceptEntry>"
        )
        + "</tbx>"
    },
    "po on one line": {"x.po": rows('#note\nmsgid"{}" msgstr "" "{}" # more').replace("O", "\\117")},
}


@pytest.mark.parametrize("kind", FILES)
def test_each_kind_gives_the_pairs(read, kind):
    assert read(FILES[kind]) == PAIRS


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"x.tsv": rows("eng\tdeu\t{}\t{}")}, "present are: deu, eng"),
        (
            {"x.tsv": "".join(f"{'a ' * n}\t{'b ' * n}\t{str(n) * 2 * n}c\n" for n in range(1, 9))},
            "Head them en and fr",
        ),
        ({"x.csv": "a,b\nyes, sir,oui\nc,d\n"}, "read.columns"),
        ({"x.json": '{"en": ["a", "b"], "fr": ["c"]}'}, "'en' has 2 texts but 'fr' has 1"),
        ({"x.po": po("German")}, "Language: German"),
        ({"x.tmx": tmx(tu("a", "b")).replace("seg>", "p>")}, "no <seg>"),
        ({"a.en": "a", "b.en": "a", "b.fr": "b"}, "a.fr: not found"),
        ({"x.zip": b"PK\x03\x04 cut short"}, "truncated"),
    ],
)
def test_refusals(read, files, message):
    with pytest.raises(UserError, match=message):
        read(files)


@pytest.mark.parametrize(
    ("target", "files"),
    [
        ("fr", {"fr.po": po(""), "de.po": po("", "x"), "it/x.po": po("", "x")}),
        ("zh", {"a/zh_TW.po": po("zh_TW", "x"), "b/zh_CN.po": po("zh_CN")}),
        ("zh", {"x.tmx": tmx(tu("a", "x", "zh-TW"), tu("a", "b", "zh-Hans"))}),
        ("zh", {"x.tmx": tmx(tu("a", "b", "zh-TW"))}),
        ("zh", {"a.en": "a", "a.zh_CN": "b", "b.en": "a", "b.zh_TW": "x"}),
        ("zh-Hant", {"a.po": po("zh_TW"), "b.po": po("zh", "x")}),
        ("sr", {"sr@latin/LC_MESSAGES/x.po": po("sr", "x"), "y.po": po("sr")}),
        ("sr-Latn", {"a.po": po("sr_RS@latin"), "b.po": po("sr", "x")}),
        ("pt", {"pt.po": po("pt"), "pt_PT.po": po("pt_PT", "x")}),
    ],
)
def test_a_corpus_is_read_in_one_language_and_script(read, target, files):
    assert read(files, target) == ONE


def test_bleu_knows_the_same_codes():
    codes = ("khm_Khmr", "zho_Hant", "jpn_Jpan", "fra_Latn")
    assert [bleu_tokenizer(code, ["a"], False) for code in codes] == ["char", "zh", "char", "13a"]


@pytest.mark.parametrize(
    "unit",
    [
        '<trans-unit><source>c</source><target state="needs-review-translation">d</target></trans-unit>',
        '<trans-unit approved="no"><source>c</source><target>d</target></trans-unit>',
        '<trans-unit mq:status="PreTranslated"><source>c</source><target>d</target></trans-unit>',
        '<unit><segment state="initial"><source>c</source><target>d</target></segment></unit>',
        '<trans-unit><seg-source><mrk mtype="seg" mid="1">c</mrk></seg-source>'
        '<target><mrk mtype="seg" mid="1">d</mrk></target>'
        '<sdl:seg-defs><sdl:seg id="1" conf="Draft"/></sdl:seg-defs></trans-unit>',
    ],
)
def test_unconfirmed_xliff_is_not_learnt(read, unit):
    assert (read({"x.xlf": xliff(unit)}), read.skipped) == (ONE, {"fuzzy": 1})


@pytest.mark.parametrize(
    ("written", "text"),
    [
        (
            'la <mrk mtype="x-mq-tc" mq:tctype="del">porte</mrk><mrk mq:tctype="ins">vitre</mrk>',
            "la vitre",
        ),
        ('a <ph equiv="{n}"/> <ph disp="%d"/>', "a {n} %d"),
        ('a <x id="7" equiv-text="user name"/> <x id="8"/>', "a <x1/> <x2/>"),
        ('H<ph>&lt;sub></ph>2<x equiv-text="&lt;/sub>"/>O<x ctype="lb"/>next', "H2O next"),
        ("<ph>{\\b </ph>B<ph>}</ph>old<ph>\\par</ph>10<ph>&amp;nbsp;</ph>m", "Bold 10\xa0m"),
        ("<g>" * 252 + "deep" + "</g>" * 252, "deep"),
    ],
    ids=range(6),
)
def test_inline_codes(read, written, text):
    assert (
        read({"x.xlf": xliff(f"<trans-unit><source>c</source><target>{written}</target></trans-unit>")})[0][1]
        == text
    )


@pytest.mark.parametrize("block", [50, 1 << 18])
def test_malformed_units_are_skipped_and_their_lines_named(read, monkeypatch, caplog, block):
    monkeypatch.setattr(lines, "_CHUNK", block)
    rng = random.Random(block)
    faults = [tu("a & é", "b"), tu("a < b", "b"), tu("<b>a", "b"), tu("a", "b")[:-5], tu("&what;", "b")]
    faults.append(tu("a", "b").replace("<tu>", '<tu id="a"b">'))
    for _ in range(30):
        units = [rng.choice(faults) if rng.random() < 0.3 else tu(f"é{n}", "b") for n in range(12)]
        units[rng.randrange(12)] = tu("é", "b")
        caplog.clear()
        read({"x.tmx": tmx(*units)})
        assert [unit.line for unit in read.units] == [
            n for n, unit in enumerate(units, 2) if unit not in faults
        ]
        bad = [str(n) for n, unit in enumerate(units, 2) if unit in faults]
        assert (re.findall(r"line (\d+)", caplog.text), read.skipped["malformed"]) == (bad, len(bad))


def test_stray_quotes_in_a_quoted_tsv(read):
    text = '"say ""a"""\t"dis ""a"""\na 5" disk\tb\n"two\nlines ""x"""\tc\n"Open\td\n"e ""f"""\tg\n'
    pairs = [
        ('say "a"', 'dis "a"'),
        ('a 5" disk', "b"),
        ('two\nlines "x"', "c"),
        ('"Open', "d"),
        ('e "f"', "g"),
    ]
    assert read({"x.tsv": text}) == pairs


def test_every_plural_form_has_its_category(read):
    forms = "".join(f'msgstr[{at}] "{text}"\n' for at, text in enumerate(["plik", "pliki", "plików"]))
    pairs = read({"x.po": f'msgctxt "c"\nmsgid "file"\nmsgid_plural "files"\n{forms}'}, "pl")
    assert pairs == [("file", "plik"), ("files", "pliki"), ("files", "plików")]
    assert [unit[-2:] for unit in read.units] == [("c", "one"), ("c", "few"), ("c", "many")]


def test_archives(read, tmp_path, monkeypatch):
    members = {"d/x.en": rows("{0}"), "d/x.fr": rows("{1}"), "d/README": "Hello", "d/x.xml": "<cesAlign/>"}
    with (
        zipfile.ZipFile(tmp_path / "x.zip", "w", zipfile.ZIP_DEFLATED) as archive,
        tarfile.open(tmp_path / "x.tar.gz", "w:gz") as tar,
    ):
        for name, text in members.items():
            archive.writestr(name, text)
            info = tarfile.TarInfo(f"./{name}")
            info.size = len(text)
            tar.addfile(info, io.BytesIO(text.encode()))
    for name in ("x.zip", "x.tar.gz"):
        assert read({}, name=name) == PAIRS
        assert read.units[0].path == tmp_path / name / "d/x.en"
    with zipfile.ZipFile(tmp_path / "x.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("x.tsv", "\n" * 1_000_000)
    monkeypatch.setattr(lines, "FREE_EXPANSION", 1000)
    with pytest.raises(UserError, match="expands to more than"):
        read({}, name="x.zip")


@pytest.mark.parametrize(("row", "column"), [("2000000000", "B"), ("2", "ZZZ")])
def test_a_cell_far_out_is_refused(read, row, column):
    book, saved, changed = openpyxl.Workbook(), io.BytesIO(), io.BytesIO()
    for pair in PAIRS:
        book.active.append(pair)
    book.save(saved)
    with zipfile.ZipFile(saved) as old, zipfile.ZipFile(changed, "w") as new:
        for name in old.namelist():
            text = old.read(name).decode().replace('r="B2"', f'r="{column}{row}"')
            new.writestr(name, text.replace('row r="2"', f'row r="{row}"'))
    with pytest.raises(UserError, match="beyond row 1,048,576 or column 1,024"):
        read({"x.xlsx": changed.getvalue()})


def test_glossaries(tmp_path):
    (tmp_path / "x.csv").write_text("user\xa0group,équipe,a note\ndoor,porte,other\n")
    assert read_terms(tmp_path / "x.csv", "en", "fr") == [("user group", "équipe"), ("door", "porte")]
    blank = dict.fromkeys(TermPair.__dataclass_fields__)
    write_glossary([TermPair(**blank | {"source": "R&D", "target": "<R>"})], ("en", "fr"), tmp_path / "x.tbx")
    assert read_terms(tmp_path / "x.tbx", "en", "fr") == [("R&D", "<R>")]
