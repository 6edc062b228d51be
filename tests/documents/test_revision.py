"""Reviewing each format entry by entry, with the file saved after each."""

import json
import random

import openpyxl
import pytest

from phraseloom import UserError, accept, read_pairs, status, translate_files
from phraseloom.documents.jobs import find_inputs
from phraseloom.documents.worklist import Conflict, Unfit, Worklist
from phraseloom.formats.base import Request

PO = """msgid ""
msgstr ""
"Language: pl\\nContent-Type: text/plain; charset=UTF-8\\n"
"Plural-Forms: nplurals=3; plural=n==1 ? 0 : n%10>=2 && n%10<=4 && (n%100<10 || n%100>=20) ? 1 : 2;\\n"

#. A button
msgctxt "menu"
msgid "Open"
msgstr ""

msgid "Is it shut?"
msgstr ""

#, c-format
msgid "%d file"
msgid_plural "%d files"
msgstr[0] ""
msgstr[1] ""
msgstr[2] ""
"""
PLURAL = '<item quantity="one">%d file</item><item quantity="other">%d files</item>'
FILES = {
    "po": {"pl.po": PO},
    "qt": {
        "app_pl.ts": '<TS language="pl"><context><name>Main</name>\n<message><source>Open</source>'
        '<extracomment>A button</extracomment><translation type="unfinished"/></message>\n'
        '<message numerus="yes"><source>%n files</source></message></context></TS>'
    },
    "xliff 1": {
        "pl.xlf": '<xliff version="1.2"><file source-language="en" target-language="pl"><body>\n'
        '<trans-unit id="a" approved="no"><source>Open</source><note>A button</note></trans-unit>\n'
        '<trans-unit id="b"><source>One. Two.</source><seg-source><mrk mtype="seg" mid="1">One.</mrk> '
        '<mrk mtype="seg" mid="2">Two.</mrk></seg-source></trans-unit></body></file></xliff>'
    },
    "xliff 2": {
        "pl.xlf": '<xliff version="2.0" srcLang="en" trgLang="pl"><file id="f">\n<unit id="a"><notes><note>'
        "A button</note></notes><segment><source>Open</source></segment></unit>\n<unit id='b'><segment>"
        "<source>One.</source></segment><segment><source>Two.</source></segment></unit></file></xliff>"
    },
    "arb": {
        "app_en.arb": '{"a": "Open", "@a": {"description": "A button"}, "b": "Close the door"}',
        "app_pl.arb": "{}",
    },
    "json": {
        "en.json": '{"a": {"message": "Open", "description": "A button"}, "b": {"c": "Close the door"}}',
        "pl.json": "{}",
    },
    "android": {
        "values/strings.xml": '<resources>\n  <!-- A button -->\n  <string name="a">Open</string>\n'
        f'  <plurals name="b">{PLURAL}</plurals>\n</resources>\n',
        "values-pl/strings.xml": "<resources>\n</resources>\n",
    },
    "properties": {
        "app.properties": "# A button\na=Open\nb=Close the door\n",
        "app_pl.properties": "\n",
    },
    "yaml": {
        "en.yml": "en:\n  # A button\n  a: Open\n  b:\n    one: One file\n    other: Some files\n",
        "pl.yml": "pl:\n  z: Stare\n",
    },
    "strings": {
        "en.lproj/Main.strings": '/* A button */\n"a" = "Open";\n"b" = "Close the door";\n',
        "pl.lproj/Main.strings": "\n",
    },
    "resx": {
        "App.resx": '<root>\n  <data name="a"><value>Open</value><comment>A button</comment></data>\n'
        '  <data name="b"><value>Close the door</value></data>\n</root>',
        "App.pl.resx": "<root>\n</root>",
    },
    "fluent": {
        "en/main.ftl": "# A button\na = Open\nb = Close the door\n    .title = Shut it\n    .label = Close\n",
        "pl/main.ftl": "\n",
    },
    "xcstrings": {
        "Main.xcstrings": json.dumps(
            {"sourceLanguage": "en", "strings": {"Open": {"comment": "A button"}, "Close the door": {}}},
            indent=2,
        )
    },
    "csv": {"table.csv": "en,pl,fuzzy\nOpen,,\nClose the door,,\n"},
    "xlsx": {},
}
AWKWARD = ["żółć", '"a"', "it's", "a & b", "1 < 2", "a\\b", "x: #y", "犬", "a;b,c"]


@pytest.fixture
def project(tmp_path, shouter):
    """Writes the files, fills them unless told not to, and gives a way to open their worklist anew."""

    def make(files, fill=True):
        for name, content in files.items():
            (tmp_path / name).parent.mkdir(exist_ok=True)
            (tmp_path / name).write_text(content, encoding="utf-8")
        if not files:
            book = openpyxl.Workbook()
            for row in ["en", "pl"], ["Open"], ["Close the door"]:
                book.active.append(row)
            book.save(tmp_path / "table.xlsx")
        if fill:
            translate_files(shouter("pl", str.upper), tmp_path, in_place=True)
        return lambda: Worklist(shouter("pl", str.swapcase), find_inputs(tmp_path), Request("en", "pl"))

    return make


def cards(worklist):
    return worklist.cards([row.id for row in worklist.rows(10)[0]])


def finish(worklist, card, texts=None, **options):
    texts = texts or [form.text for form in card.forms]
    worklist.accept(card.row.id, texts, [form.in_file for form in card.forms], **options)


def contents(folder):
    return {
        path: path.read_bytes() for path in folder.rglob("[!.]*.*") if path.suffix not in (".xlsx", ".lproj")
    }


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("name", FILES)
def test_a_format_is_reviewed_to_the_end(project, tmp_path, name, seed):
    """Seed 0 starts from empty entries, and seed 1 opens the files anew for each entry."""
    rng, opened, typed = random.Random(seed), project(FILES[name], fill=seed > 0), []
    todo = cards(worklist := opened())
    assert todo[0].forms[0].text == "oPEN" and todo[0].comments == ["A button"] * (
        name not in ("csv", "xlsx")
    )
    rng.shuffle(todo)
    for done, card in enumerate(todo):
        worklist = opened() if seed == 1 and name != "xliff 1" else worklist
        before = contents(tmp_path)
        texts = [
            form.in_file if form.in_file and rng.random() < 0.4 else f"{form.text} {rng.choice(AWKWARD)}"
            for form in card.forms
        ]
        finish(worklist, card, [f"{text} blad" for text in texts])
        assert worklist.undo() == (card.row.id, True) and contents(tmp_path) == before
        finish(worklist, card, texts)
        typed += texts
        if name != "xliff 1":  # the sentences of a unit have one state
            assert {one.row.id for one in cards(opened())} == {one.row.id for one in todo[done + 1 :]}
    assert not cards(opened())
    assert not any(
        b"phraseloom" in content or b", fuzzy" in content for content in contents(tmp_path).values()
    )
    if seed or name != "fluent":  # a message with attributes is only added whole
        assert status(tmp_path, "en", "pl")["pl"].finished == len(todo)
    assert sorted(pair.target for pair in read_pairs(tmp_path, "en", "pl")) == sorted(typed)


def test_accepting_one_attribute_leaves_the_others_drafts(project, tmp_path):
    project(FILES["fluent"])
    accept(tmp_path, "en", keys=["b.title"])
    assert status(tmp_path, "en")["pl"].draft == 3


def test_a_persons_text_is_shown_as_it_is(project, tmp_path):
    opened = project({"en.json": '{"a": "Open the door", "b": "Close it"}', "pl.json": '{"a": "Otwórz"}'})
    (tmp_path / "en.json").write_text('{"a": "Open the gate", "b": "Shut it"}')
    ours, theirs = sorted(cards(worklist := opened()), key=lambda card: card.row.confidence is None)
    assert [(card.row.state, card.row.text) for card in (ours, theirs)] == [
        ("stale", "sHUT IT"),
        ("stale", "Otwórz"),
    ]
    assert theirs.forms[0].draft.text == "oPEN THE GATE"
    for card in ours, theirs:
        finish(worklist, card)
    assert status(tmp_path, "en")["pl"].finished == 2


def test_edits_by_hand_are_kept(project, tmp_path):
    worklist, path = project(FILES["po"])(), tmp_path / "pl.po"
    first, second, third = cards(worklist)
    finish(worklist, first, ["Otwórz"])
    path.write_text(path.read_text().replace("IS IT SHUT?", "Zamknięte?"))
    assert worklist.undo() == (first.row.id, False)
    with pytest.raises(Conflict, match="has been changed"):
        finish(worklist, second, ["Czy zamknięte?"])
    assert worklist.cards([second.row.id])[0].forms[0].text == "Zamknięte?"
    whole = path.read_text()
    for damage, problem in (whole + "msgid", r"pl\.po, line \d+"), ("", "gone or empty"):
        path.write_text(damage)
        with pytest.raises(UserError, match=problem):
            finish(worklist, third)
        assert path.read_text() == damage and worklist.rows(0)[2]
    path.write_text(whole.replace("Is it shut?", "Is it closed?"))
    with pytest.raises(Conflict, match="source has changed"):
        finish(worklist, second)
    finish(worklist, third)
    assert all(text in path.read_text() for text in ("Otwórz", "Zamknięte?", "%d FILES few"))


def test_a_draft_that_an_editor_puts_back_is_still_a_draft(project, tmp_path):
    worklist, before = project(FILES["json"])(), contents(tmp_path)
    finish(worklist, cards(worklist)[0], ["Otwórz"])
    (tmp_path / "pl.json").write_bytes(before[tmp_path / "pl.json"])
    assert [card.row.state for card in cards(worklist)] == ["draft", "draft"]


def test_a_failed_save_is_not_written_with_the_next(project, tmp_path, monkeypatch):
    first, second, _ = cards(worklist := project(FILES["po"])())
    with monkeypatch.context() as patch, pytest.raises(OSError):
        patch.setattr("os.fsync", lambda _: open("/no/such/folder"))  # noqa: PTH123, SIM115
        finish(worklist, first, ["Otwórz"])
    finish(worklist, second)
    assert "Otwórz" not in (tmp_path / "pl.po").read_text() and status(tmp_path, "en")["pl"].draft == 2


def test_what_would_break_the_file_or_the_program_is_refused(project, tmp_path):
    android = (
        '<resources><string name="a">Open <b>it</b></string><string name="b">Hi, %s\\n</string></resources>'
    )
    worklist = project({"values/strings.xml": android, "en/a.ftl": "a = Open it\n"})()
    before, (fluent, tagged, formatted) = contents(tmp_path), cards(worklist)
    for card, text, problem in (tagged, "Otwórz", "tag"), (tagged, " ", "empty"), (fluent, "A { b", "Fluent"):
        with pytest.raises(UserError, match=problem):
            finish(worklist, card, [text], force=True)
    with pytest.raises(Unfit, match="placeholder %s lost"):
        finish(worklist, formatted, ["Hej"])
    assert contents(tmp_path) == before
    finish(worklist, formatted, ["\nHej"], force=True)
    assert ">Hej\\n<" in (tmp_path / "values-pl/strings.xml").read_text()


def test_only_files_inside_the_named_folder_are_offered(project, tmp_path, shouter):
    project({"elsewhere/pl.po": PO, "en/app.json": '{"a": "Open it"}', "named/own.po": PO})
    (tmp_path / "named/pl.po").symlink_to(tmp_path / "elsewhere/pl.po")
    inputs = find_inputs([tmp_path / "named", tmp_path / "en"])
    worklist = Worklist(shouter("pl", str.upper), inputs, Request("en", "pl"))
    assert [file.name for file in worklist.files] == ["named/own.po"]
