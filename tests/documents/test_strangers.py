"""Only what is known to be the target's is written, and never over a person's work."""

import json
import os
import shutil
from pathlib import Path

import pytest

from phraseloom import UserError, read_pairs

EN = '{"open": "Open the door", "ask": "Why not?"}'
PO = 'msgid ""\nmsgstr "Language: {}\\n"\n\nmsgid "Yes"\nmsgstr ""\n\nmsgid "No"\nmsgstr "{}"\n'.format
XLIFF = (
    '<xliff><file source-language="en"><trans-unit id="a"><source>Yes</source></trans-unit></file></xliff>'
)
STRANGERS = {
    **{
        f"{code}.json": '{"open": "Buksan"}' for code in ("fil", "kab-KAB", "tlh", "pl_formal", "en-x-pirate")
    },
    "package.json": '{"name": "app", "description": "An app for the web"}',
    "tsconfig.json": '{"extends": "base"}',
    "tsconfig.pl.json": '{"extends": "base"}',
    "settings.json": '{"title": "The title of the window"}',
    "CMakeLists.txt": "# The name of the project\n",
    "deps.txt": "Django\nPillow\n",
    "LICENSE.txt": "This is the licence of the project.\n",
    "README.md": "These are the catalogues.\n",
    "gradle.properties": "org.gradle.caching=true\n",
    "m_fil.properties": "open=Buksan ang pinto\n",
    "locale/de/hilfe.html": "<p>Hilfe</p>",
    "locale/fil/a/b/c/tulong.md": "Tulong\n",
    "guide.fr.md": "Aide\n",
    "aide.html": '<html lang="fr"><p>Aide</p></html>',
    "hilfe.md": "Das ist die Hilfe, und sie ist kurz.\n",
    "tulong.md": "Buksan ang pinto ng bahay. " * 15,
    "help.md": "Это справка.\n",
    "dates.csv": "1;2,3\n",
    "quotes.csv": 'a,"b\nc,d\n',
    "cities.csv": "London\nNew York\n",
    "reviews.csv": "text,label\nA good film,1\n",
    "fr.csv": "en,fr\nYes,Oui\n",
    "weblate/fr.csv": "source,target\nYes,\n",
    "fr.po": "not a catalogue",
    "po/kaa.po": 'msgid "Yes"\nmsgstr ""\n',
    "other.po": PO("", "Nein, das ist es nicht"),
    "video.ts": b"G\0\x11\x10\0\0\xb0\xff" * 40,
}


def tree(root="."):
    return {str(path): path.read_bytes() for path in Path(root).rglob("*") if path.is_file()}


def written(run):
    return [os.path.relpath(path) for path in run.summary.written]


@pytest.mark.parametrize("output", [None, "out"])
def test_strangers_are_passed_over_and_counted(run, output):
    files = STRANGERS | {"en.json": EN, "node_modules/x/en.json": EN}
    run(files, output=output, in_place=not output)
    assert written(run) == [f"{output or 'in'}/pl.json"]
    assert len(run.summary.passed_over) == len(STRANGERS)
    for name, content in files.items():
        assert Path("in", name).read_bytes() == (content.encode() if isinstance(content, str) else content)


def test_a_catalogue_of_bare_labels_needs_no_function_words(run):
    labels = "".join(f'<string name="k{n}">Country Name</string>' for n in range(50))
    run({"values/countries.xml": f"<resources>{labels}</resources>"})
    assert run.summary.filled == 50


def test_training_passes_over_tables_that_cannot_be_read(run):
    run({name: STRANGERS[name] for name in ("dates.csv", "quotes.csv")} | {"x.csv": "en,pl\nYes,Tak\n"})
    assert list(read_pairs("in", "en", "pl")) == [("Yes", "Tak")]
    Path("in/x.csv").write_text('en,pl\nYes,"Tak\n')
    with pytest.raises(UserError, match=r"x\.csv, line 2"):
        list(read_pairs("in", "en", "pl"))


@pytest.mark.parametrize(
    ("files", "given", "expected"),
    [
        (["guide.md"], "in", ["guide.pl.md"]),
        (["guide.md"], "in/guide.md", ["guide.pl.md"]),
        (["how-to.md", "api/run.md"], "in", ["api/run.pl.md", "how-to.pl.md"]),
        (["strings.json"], "in/strings.json", ["strings.pl.json"]),
        (["en/a/b/c/how-to.md", "pl-PL/x.md", "index.md"], "in", ["pl-PL/a/b/c/how-to.md"]),
        (["en/guide/x.md"], "in/en/guide", ["pl/guide/x.md"]),
        (["app.en.json", "app.pl-Cyrl.json"], "in", ["app.pl.json"]),
        (["x.pot", "pl/LC_MESSAGES/x.po"], "in", ["pl/LC_MESSAGES/x.po"]),
        (["messages.xlf", "messages.pl.xlf"], "in", ["messages.pl.xlf"]),
    ],
)
def test_in_place_writes_beside_the_source(run, files, given, expected):
    texts = {".md": "Open the door\n", ".json": EN, ".pot": PO("", ""), ".po": PO("pl", ""), ".xlf": XLIFF}
    files = {name: texts[Path(name).suffix] for name in files}
    for _ in range(2):  # the second run takes no translation for a source
        run(files, given, None, in_place=True)
        changed = {
            name for name, content in tree("in").items() if files.get(name[3:], "").encode() != content
        }
        assert sorted(name[3:] for name in changed if "/." not in name) == expected


@pytest.mark.parametrize(
    ("link", "to", "make"),
    [
        ("a/pl.json", "en.json", os.symlink),
        ("a/pl.json", "fr.json", os.symlink),
        ("a/pl.json", "in/a/en.json", os.link),
        ("b/pl", "en", os.symlink),
        ("b/pl", "fr", os.symlink),
        ("c/pl", "fr", os.symlink),
    ],
)
@pytest.mark.parametrize("overwrite", [False, True])
def test_a_link_leads_to_no_other_language(run, link, to, make, overwrite):
    files = {"a/en.json": EN, "a/fr.json": "{}", "b/en/x.json": EN, "b/fr/x.json": "{}"}
    run(files | {"c/en/x.md": "Yes", "c/fr/x.md": "Oui"}, dry_run=True)
    make(to, f"in/{link}")
    before = tree()
    run({}, output=None, in_place=True, overwrite=overwrite)
    assert tree().items() >= before.items()
    assert len(run.summary.written) == 2


def test_a_link_to_the_target_stays_a_link(run):
    run({"app/en.json": EN, "common/pl.json": "{}"}, dry_run=True)
    Path("in/app/pl.json").symlink_to("../common/pl.json")
    run({}, "in/app", None, in_place=True)
    assert Path("in/app/pl.json").is_symlink() and "OPEN" in Path("in/common/pl.json").read_text()


@pytest.mark.parametrize(
    ("name", "given", "old", "new"),
    [
        ("x.csv", "en,pl\nYes,\n", "YES", "Tak"),
        ("x.csv", "en,pl,note\nYes,,\n", "YES,", "YES,too loud"),
        ("x.po", PO("pl", ""), '"YES"', '"Tak"'),
        ("x.po", PO("pl", ""), "# phraseloom", "# too loud\n# phraseloom"),
        ("x.xlf", XLIFF, ">YES<", ">Tak<"),
    ],
)
def test_an_output_that_was_worked_on_is_kept(run, name, given, old, new):
    edited = run({name: given})[name].replace(old, new, 1)
    assert new in edited
    Path("out", name).write_text(edited)
    assert run({}) == {name: edited}
    with pytest.raises(UserError, match="has been worked on"):
        run({name: given.replace("Yes", "Never")})
    assert Path("out", name).read_text() == edited
    Path("out", name).unlink()
    assert "NEVER" in run({})[name]


@pytest.mark.parametrize(
    ("name", "given", "content"),
    [
        ("x.csv", "en,pl\nYes,\n", "a,b\n1,2\n"),
        ("x.po", PO("pl", ""), "my notes"),
        ("en.json", EN, '{"a": "b"}'),
    ],
)
def test_an_unrelated_output_is_refused(run, name, given, content):
    (output := Path(f"mine{Path(name).suffix}")).write_text(content)
    with pytest.raises(UserError, match="would be lost"):
        run({name: given}, f"in/{name}", output)
    assert output.read_text() == content


def test_an_old_output_hides_no_newer_translation(run):
    source = json.dumps({key: f"Text {key}" for key in "abcde"})
    run({"en.json": source, "pl.json": '{"a": "stare"}', "x.po": PO("pl", ""), "en/x.md": "Yes"})
    Path("out/pl.json").write_text(Path("out/pl.json").read_text().replace("TEXT B", "moje"))
    out = run(
        {"pl.json": '{"a": "nowe", "b": "cudze", "c": "ludzkie"}', "x.po": PO("pl", "Nie"), "pl/x.md": "Tak"}
    )
    assert json.loads(out["pl.json"]) == {
        "a": "nowe",
        "b": "moje",
        "c": "ludzkie",
        "d": "TEXT D",
        "e": "TEXT E",
    }
    assert out["x.po"].endswith('\n\nmsgid "No"\nmsgstr "Nie"\n') and out["pl/x.md"] == "Tak"


def test_an_untouched_output_may_hold_the_only_copy_of_a_translation(run):
    run({"x.po": PO("pl", "Nie")})
    assert '"Nie"' in run({"x.po": PO("pl", "")})["x.po"]


@pytest.mark.parametrize("name", ["pl.json", "x.po"])
def test_a_file_that_changes_meanwhile_is_not_overwritten(run, name):
    def change(text):
        Path("in", name).write_text("typed meanwhile")
        return text

    with pytest.raises(UserError, match=f"{name}: has changed since it was read"):
        run({"en.json": EN, "x.po": PO("pl", "")}, output=None, in_place=True, change=change)
    assert Path("in", name).read_text() == "typed meanwhile"
    assert len(tree()) == (3 if name == "pl.json" else 2)


def test_a_dry_run_lists_what_a_run_writes(run):
    run(files := {"en.json": EN, "x.po": PO("pl", "")}, dry_run=True)
    planned = run.summary
    assert len(tree()) == len(files) and not Path("out").exists()
    assert "Would write 2 files.\n  out/pl.json\n  out/x.po\n" in str(planned)
    run({})
    assert set(tree("out")) == {str(path) for path in planned.written + planned.records}


def test_the_summary_says_which_drafts_would_ship(run):
    qt = '<TS language="pl"><context><message><source>a</source><translation/></message></context></TS>'
    run({"en.json": EN, "values/s.xml": '<resources><string name="a">b</string></resources>', "x.ts": qt})
    assert all(word in str(run.summary) for word in ("lrelease", "JSON has no mark", "Android has no mark"))
    run({})
    assert "no mark" not in str(run.summary)


def test_unsure_json_keys_are_left_out(run):
    source = {
        "first": "Why?",
        "menu": {"a": "Yes", "b": "Who?", "n": 1, "c": "How?"},
        "gone": {"deep": {"a": "When?"}},
        "message": {"message": "What?", "description": "A question"},
        "list": ["One", "Two?"],
        "file_one": "A file",
        "file_other": "{{count}} files?",
        "last": "No",
    }
    for indent in None, 2:
        shutil.rmtree("out", ignore_errors=True)
        out = run({"en.json": json.dumps(source, indent=indent)}, min_confidence=0.5)["pl.json"]
        assert out == json.dumps({"menu": {"a": "YES", "n": 1}, "last": "NO"}, indent=indent)
        assert run({}, min_confidence=0.5)["pl.json"] == out


ARRAY = (
    '<resources><string name="save">Save</string><string-array name="a">{}</string-array></resources>'.format
)


def items(*texts):
    return ARRAY("".join(f"<item>{text}</item>" for text in texts))


def test_an_array_of_another_length_is_neither_filled_nor_learnt(run):
    files = {"en.json": '{"a": ["Never", "Daily", "Weekly"]}', "pl.json": '{"a": ["Co dzień", "Co tydzień"]}'}
    files |= {"values/s.xml": items("Never", "Daily"), "values-pl/s.xml": items("Co dzień")}
    run(files, output=None, in_place=True)
    assert run.summary.written == [] and len(run.summary.stale) == 4
    assert list(read_pairs("in", "en", "pl")) == [("Save", "Save")]


def test_our_own_array_follows_the_length_of_the_source(run):
    run({"en.json": '{"a": ["Daily", "Weekly"], "b": "c"}', "values/s.xml": items("@string/save", "Daily")})
    out = run(
        {"en.json": '{"a": ["Weekly"], "b": "c"}', "values/s.xml": items("No", "@string/save", "Daily")}
    )
    assert out["pl.json"] == '{"a": ["WEEKLY"], "b": "C"}'
    assert "<item>NO</item><item>@string/save</item><item>DAILY</item>" in out["values-pl/s.xml"]


@pytest.mark.parametrize(
    ("theirs", "expected"),
    [
        ((), ("@string/save", "DELETE", "ALL")),
        (("@string/save", "", "Wszystko"), ("@string/save", "DELETE", "Wszystko")),
        (("Zapisz", "@string/save", ""), ("Zapisz", "@string/save", "ALL")),
    ],
)
def test_android_references_keep_their_place(run, theirs, expected):
    out = run({"values/s.xml": items("@string/save", "Delete", "All"), "values-pl/s.xml": items(*theirs)})
    assert "".join(f"<item>{text}</item>" for text in expected) + "</string-array>" in out["values-pl/s.xml"]


def test_a_reference_in_the_target_is_a_translation(run):
    theirs = '<resources><string name="save">@android:string/ok</string></resources>'
    assert run({"values/s.xml": items(), "values-pl/s.xml": theirs}) == {"values-pl/s.xml": theirs}


def test_a_formula_is_guarded_and_the_guard_is_not_learnt(run):
    given = "en,pl\n+cmd|' /c calc'!a0,\n@home,\nA dash,'-' to kreska\n"
    out = run({"x.csv": given})["x.csv"]
    assert out == given.replace("a0,", "a0,'+CMD|' /C CALC'!A0").replace("home,", "home,'@HOME")
    Path("reviewed.csv").write_text(out)
    assert [target for _, target in read_pairs("reviewed.csv", "en", "pl")] == [
        "+CMD|' /C CALC'!A0",
        "@HOME",
        "'-' to kreska",
    ]
