"""Rails YAML, Apple's three formats, Fluent and .resx, each judged by a reader that is not ours."""

import json
import plistlib
import random
from pathlib import Path
from xml.etree import ElementTree

import openstep_plist
import pytest
import yaml
from fluent.syntax import ast, parse, serialize

from phraseloom import UserError, accept, read_pairs, status

NOTE = "phraseloom: origin=table match=40 confidence=0.75"
AWKWARD = [*"\"'\\#:;{}[]*.&<>%@|-?!,=\nż ", "\u2028", "😀", ": ", " #", "//", "/*"]


def awkward(rng, without=""):
    return "a" + "".join(rng.choices([one for one in AWKWARD if one not in without], k=4)) + "z"


RAILS = """\
en:
  # The date
  date:
    days: [~, Monday, Tuesday]
    order:
      - :year
      - :month
  precision: 3
  hello: Hello %{name}  # a greeting
  files:
    zero: No files
    one: One file
    other: "%{count} files"
  long: |
    Two
    lines
"""


def test_a_new_rails_file_has_its_code_and_its_forms(run, tool):
    (text,) = run({"en.yml": RAILS}).values()
    files = {"zero": "NO FILES zero", "one": "ONE FILE one"}
    files |= {form: f"%{{count}} FILES {form}" for form in ("few", "many", "other")}
    date = {"days": [None, "MONDAY", "TUESDAY"], "order": [":year", ":month"]}
    wanted = {"date": date, "precision": 3, "hello": "HELLO %{name}", "files": files, "long": "TWO\nLINES\n"}
    assert yaml.safe_load(text) == {"pl": wanted}
    assert f'  # {NOTE}\n  hello: "HELLO %{{name}}"  # a greeting\n' in text and "# The date" in text
    script = 'puts YAML.unsafe_load_file("out/pl.yml")["pl"]["files"]["few"] % {count: 3}'
    assert tool("ruby", "-ryaml", "-e", script) == "3 FILES few\n"


def test_norwegian_is_not_false(run):
    assert yaml.safe_load(run({"en.yml": "en:\n  a: Open\n"}, language="no")["no.yml"]) == {
        "no": {"a": "OPEN"}
    }


def test_a_persons_rails_plural_and_aliases_stay(run):
    theirs = (
        "pl:\n  date: &d\n    x: y\n  long: *d\n  files: {one: plik, other: '%{count} plików'}\n  hello:\n"
    )
    (text,) = run({"en.yml": RAILS, "pl.yml": theirs}).values()
    assert text == theirs.replace("  hello:", f'  # {NOTE}\n  hello: "HELLO %{{name}}"').replace(
        "x: y\n", f'x: y\n    # {NOTE}\n    days: [~, "MONDAY", "TUESDAY"]\n'
    )
    assert list(read_pairs("in", "en", "pl")) == [("One file", "plik"), ("%{count} files", "%{count} plików")]


def test_any_part_of_a_yaml_tree_can_be_missing(run):
    rng = random.Random(1)

    def tree(depth):
        if depth == 0 or rng.random() < 0.3:
            return awkward(rng) if rng.random() < 0.8 else [awkward(rng), awkward(rng)]
        return {key: tree(depth - 1) for key in rng.sample(["a", "b c", "no", "1", "ż😀"], rng.randint(1, 3))}

    def part(value):
        if isinstance(value, dict) and rng.random() < 0.9:
            return {key: part(item) for key, item in value.items() if rng.random() < 0.6}
        return rng.choice([value, value, None, type(value)()])

    def spelt(value):
        styles = {"default_flow_style": rng.choice([False, False, None, True]), "indent": rng.choice([2, 4])}
        text = yaml.dump(
            value, allow_unicode=True, width=40, default_style=rng.choice([None, None, "|"]), **styles
        )
        return text.replace("\n", "\r\n") if rng.random() < 0.2 else text

    trees = [{"k": tree(3)} for _ in range(300)]
    files = {f"{n}.en.yml": spelt({"en": value}) for n, value in enumerate(trees)}
    files |= {f"{n}.pl.yml": spelt({"pl": part(value)}) for n, value in enumerate(trees) if n % 9}
    out = run(files, change=str)
    for n, value in enumerate(trees):
        assert yaml.safe_load(out[f"{n}.pl.yml"]) == {"pl": value}, files.get(f"{n}.pl.yml")


def test_strings_keep_their_encoding_and_escapes(run):
    rng = random.Random(2)
    texts = {f'k"{n}': awkward(rng, "%") for n in range(60)}
    lines = [
        f"/* a; */ {json.dumps(k)} = {json.dumps(v, ensure_ascii=False)}; // b\n" for k, v in texts.items()
    ]
    theirs = '\ufeff/* mine */\nown = "W\\U0142asne";'.encode("utf-16-le")
    run({"Base.lproj/Main.strings": "".join(lines), "pl.lproj/Main.strings": theirs}, change=str)
    content = Path("out/pl.lproj/Main.strings").read_bytes()
    assert content.startswith(theirs)
    assert openstep_plist.loads(content.decode("utf-16")) == texts | {"own": "Własne"}


def variable(**forms):
    return {"NSStringFormatSpecTypeKey": "NSStringPluralRuleType", "NSStringFormatValueTypeKey": "d", **forms}


def message(text, **variables):
    return {"NSStringLocalizedFormatKey": text, **variables}


STRINGSDICT = {
    "left": message("%#@n@ left", n=variable(one="%d file", other="%d files")),
    "seen": message("%#@n@", n=variable(one="%d view", other="%d views")),
}


@pytest.mark.parametrize("theirs", [None, {}, {"seen": message("%#@own@", own=variable(other="%d odsłon"))}])
def test_stringsdict(run, theirs):
    files = {"en.lproj/L.stringsdict": plistlib.dumps(STRINGSDICT)}
    files |= {} if theirs is None else {"pl.lproj/L.stringsdict": plistlib.dumps(theirs)}
    out = run(files, change=lambda text: text.replace("file", "plik&").replace("left", "zostało"))
    filled = plistlib.loads(out["pl.lproj/L.stringsdict"].encode())
    forms = {"one": "%d plik& one"} | {form: f"%d plik&s {form}" for form in ("few", "many", "other")}
    assert filled["left"] == message("%#@n@ zostało", n=variable(**forms))
    assert filled["seen"] == theirs["seen"] if theirs else "few" in filled["seen"]["n"]


def unit(text, state="translated"):
    return {"stringUnit": {"state": state, "value": text}}


def plural(**forms):
    return {"variations": {"plural": forms}}


def as_xcode(strings):
    catalogue = {"sourceLanguage": "en", "strings": strings, "version": "1.0"}
    return json.dumps(catalogue, indent=2, separators=(",", " : "), ensure_ascii=False, sort_keys=True)


def xcstrings():
    counted = plural(one=unit("%arg file"), other=unit("%arg files"))
    return {
        "Open": {},
        "Acme": {"shouldTranslate": False},
        "Gone": {"extractionState": "stale"},
        "done": {"localizations": {"en": plural(other=unit("%lld done")), "pl": unit("%lld gotowe")}},
        "new": {
            "comment": "c",
            "localizations": {"en": unit("New"), "pl": unit("New", "new"), "uk": unit("Н")},
        },
        "sub": {
            "localizations": {"en": unit("See %#@n@") | {"substitutions": {"n": {"argNum": 1} | counted}}}
        },
        "tap": {"localizations": {"en": {"variations": {"device": {"mac": unit("Click")}}}}},
    }


def test_xcstrings_is_written_as_xcode_would(run):
    def draft(text):
        return unit(text, "needs_review")

    wanted = xcstrings()
    forms = {"one": draft("%arg FILE one")} | {f: draft(f"%arg FILES {f}") for f in ("few", "many", "other")}
    for key, localization in {
        "Open": draft("OPEN"),
        "new": draft("NEW"),
        "sub": draft("SEE %#@n@") | {"substitutions": {"n": {"argNum": 1} | plural(**forms)}},
        "tap": {"variations": {"device": {"mac": draft("CLICK")}}},
    }.items():
        wanted[key].setdefault("localizations", {})["pl"] = localization
    out = run({"L.xcstrings": as_xcode(xcstrings())})
    assert out == {"L.xcstrings": as_xcode(wanted)}
    assert list(read_pairs("out", "en", "pl")) == [("%lld done", "%lld gotowe")]
    assert list(read_pairs("out", "pl", "en")) == [("%lld gotowe", "%lld done")]


FLUENT = """\
-brand = Send
    .gender = neuter

# A button
open = Open { -brand }
    .title = Open it
    .accesskey = O
files = You have { $n ->
        [0] nothing
        [one] one file
       *[other] { $n } files
    } here
"""
FILLED_FLUENT = """\
files =
    { $n ->
        [0] YOU HAVE NOTHING HERE
        [one] YOU HAVE ONE FILE HERE one
        [few] YOU HAVE { $n } FILES HERE few
        [many] YOU HAVE { $n } FILES HERE many
       *[other] YOU HAVE { $n } FILES HERE other
    }
"""


@pytest.mark.parametrize("theirs", [None, "own = Własne", "-brand = Wyślij\nopen = Otwórz { -brand }\n"])
def test_fluent(run, theirs):
    (text,) = run({"en/a.ftl": FLUENT} | ({"pl/a.ftl": theirs} if theirs else {})).values()
    is_theirs = "open" in (theirs or "")
    assert (
        serialize(parse(text), with_junk=False).replace("\n\n", "\n").strip()
        == text.replace("\n\n", "\n").strip()
    )
    assert text.endswith(FILLED_FLUENT) and "\n    .title = OPEN IT\n    .accesskey = O\n" in text
    assert ("open = Otwórz { -brand }" if is_theirs else "open = OPEN { -brand }") in text
    assert ("-brand = Send\n    .gender = neuter" in text) != is_theirs


def test_a_translators_fluent_variants_are_learnt_and_kept(run):
    theirs = "files = { $n ->\n  [one] plik\n  [few] { $n } pliki\n *[many] { $n } plików\n }\n"
    assert run({"en/a.ftl": FLUENT, "pl/a.ftl": theirs})["pl/a.ftl"].startswith(theirs + "# phraseloom")
    assert [target for _, target in read_pairs("in", "en", "pl")] == ["plik", "{ $n } pliki", "{ $n } plików"]


def test_any_translation_is_text_in_fluent(run):
    rng = random.Random(3)
    texts = {f"k{n}": awkward(rng).replace("\n ", "\n") for n in range(200)}
    texts = {
        key: text for key, text in texts.items() if not ("{" in text and "}" in text) and "\n " not in text
    }
    source = "".join(f"{key} = {key}\n" for key in texts)
    (text,) = run({"en/a.ftl": source}, change=lambda key: texts.get(key, key)).values()
    found = {
        entry.id.name: "".join(
            one.value if isinstance(one, ast.TextElement) else one.expression.value
            for one in entry.value.elements
        )
        for entry in parse(text).body
    }
    assert found == texts


RESX = """<root>
  <resheader name="resmimetype"><value>text/microsoft-resx</value></resheader>
  <resheader name="version"><value>2.0</value></resheader>
  <resheader name="reader"><value>System.Resources.ResXResourceReader</value></resheader>
  <resheader name="writer"><value>System.Resources.ResXResourceWriter</value></resheader>
{}</root>"""
DATA = """\
  <data name="Hi" xml:space="preserve">
    <value>Hi {0} &amp; all</value>
    <comment>A greeting</comment>
  </data>
  <data name="ok.Size" type="System.Drawing.Size, System.Drawing"><value>75, 23</value></data>
  <data name="&gt;&gt;ok.Name" xml:space="preserve"><value>ok</value></data>
  <data name="Id"><value>Acme</value><comment>{Locked}</comment></data>
"""


@pytest.mark.parametrize("theirs", [None, "", '<data name="Hi"><value/></data>'])
def test_resx_gets_only_its_texts(run, tool, theirs):
    files = {"R.resx": RESX.format(DATA)} | ({} if theirs is None else {"R.pt-BR.resx": RESX.format(theirs)})
    (text,) = run(files, language="pt_BR").values()
    (data,) = ElementTree.fromstring(text).findall("data")
    assert (data.get("name"), data.findtext("value")) == ("Hi", "HI {0} & ALL")
    assert data.findtext("comment") == "A greeting\n" * (theirs is None) + NOTE
    tool("resgen", "out/R.pt-BR.resx", "R.txt")
    assert Path("R.txt").read_text(encoding="utf-8-sig").strip() == "Hi=HI {0} & ALL"


def plist_of(text):
    return plistlib.dumps({"a": message(text)})


ONE_STRING = {
    "en.yml": "en:\n  a: {}\n".format,
    "en.lproj/L.strings": '"a" = "{}";\n'.format,
    "en.lproj/L.stringsdict": plist_of,
    "en/a.ftl": "a = {}\n".format,
    "R.resx": lambda text: RESX.format(f'<data name="a"><value>{text}</value></data>'),
}


@pytest.mark.parametrize("name", ONE_STRING)
def test_a_draft_follows_its_source_until_it_is_accepted(run, name):
    def fill(text, **options):
        run({name: ONE_STRING[name](text)}, output=None, in_place=True, **options)
        (path,) = run.summary.written or [fill.path]
        fill.path = path
        return path.read_text(encoding="utf-8")

    assert "OPEN IT" in fill("Open it") and status("in", "en")["pl"].draft == 1
    with pytest.raises(UserError, match="draft 1"):
        list(read_pairs("in", "en", "pl"))
    assert (text := fill("Shut it")).count("phraseloom:") == 1 and "SHUT IT" in text and "OPEN" not in text
    assert "IT" not in (text := fill("Lock it?", min_confidence=0.5)) and "phraseloom:" not in text
    fill("Shut it")
    assert accept("in", "en") == 1 and "phraseloom:" not in fill("Shut it")
    assert list(read_pairs("in", "en", "pl")) == [("Shut it", "SHUT IT")]


def test_an_xcstrings_draft_is_accepted(run):
    run({"L.xcstrings": as_xcode({"Open": {}})}, output=None, in_place=True)
    assert accept("in", "en") == 1
    assert Path("in/L.xcstrings").read_text() == as_xcode({"Open": {"localizations": {"pl": unit("OPEN")}}})


@pytest.mark.parametrize(
    ("name", "text", "said"),
    [
        ("en.yml", "en:\n  a: b\n c: d\n", "line 3: this is not valid YAML"),
        ("en.yml", "en:\n  a: b\n---\nde:\n  a: c\n", "line 4: has a second"),
        ("en.yml", "a: " + "[" * 500, "nested more than"),
        ("en.lproj/L.strings", '"a" = "b";\n"c" = "d"\n"e" = "f";', "line 2: this is no entry"),
        ("en/a.ftl", "a = b\nc = { d\n", "line 2: this is not valid Fluent"),
        ("en/a.ftl", "a = " + "{ $n ->\n [a] b\n *[c] d\n } " * 30, "more than 200 ways"),
        ("L.xcstrings", '{"strings": {\n', "line 2: this is not valid JSON"),
    ],
)
def test_a_damaged_file_is_refused_with_its_line(run, name, text, said):
    with pytest.raises(UserError, match=said):
        run({name: text})


def test_a_space_is_a_translation(run):
    theirs = 'pl:\n  a: " "\n  b: ""\n  c: " "\n'
    assert run({"en.yml": 'en:\n  a: ","\n  b: am\n  c: at\n', "pl.yml": theirs}) == {"pl.yml": theirs}
