"""Drafts are told from people's texts, and stale texts from current ones."""

import io
import json
import shutil
import subprocess
from pathlib import Path

import openpyxl
import polib
import pytest

from phraseloom import UserError, accept, read_pairs, status, translate_files
from phraseloom.corpus.folder import Written
from phraseloom.formats.corpora.sources import corpus_files
from phraseloom.formats.settings import ReadSettings
from phraseloom.memory.matches import Memory

SOURCES = {"kept": "Keep it", "open": "Open it", "shut": "Shut it"}


def keyed(name, frame, entry, separator=""):
    def files(sources, targets):
        texts = {"en": sources, "pl": targets}
        return {
            name.format(code): frame.replace(
                "@", separator.join(entry.format(*one) for one in texts[code].items())
            )
            for code in texts
        }

    return files


def bilingual(name, frame, entry):
    def files(sources, targets):
        entries = (entry.format(key, text, targets.get(key, "")) for key, text in sources.items())
        return {name: frame.replace("@", "".join(entries))}

    return files


FORMATS = {
    "json": keyed("{}.json", "{@}", '"{}": "{}"', ", "),
    "arb": keyed("app_{}.arb", "{@}", '"{}": "{}"', ", "),
    "android": keyed("values-{}/s.xml", "<resources>@\n</resources>", '\n    <string name="{}">{}</string>'),
    "properties": keyed("m_{}.properties", "@", "{}={}\n"),
    "csv": bilingual("x.csv", "key,en,pl\n@", "{},{},{}\n"),
    "csv without keys": bilingual("x.csv", "en,pl\n@", "{1},{2}\n"),
    "csv with flags": bilingual("x.csv", "key,en,pl,fuzzy\n@", "{},{},{},False\n"),
    "xliff 1": bilingual(
        "x.xlf",
        '<xliff><file source-language="en" target-language="pl">@</file></xliff>',
        '<trans-unit id="{}"><source>{}</source><target>{}</target></trans-unit>',
    ),
    "xliff 2": bilingual(
        "x.xlf",
        '<xliff srcLang="en" trgLang="pl"><file>@</file></xliff>',
        '<unit id="{}"><segment><source>{}</source><target>{}</target></segment></unit>',
    ),
    "po": bilingual("pl.po", "@", '#, c-format\nmsgctxt "{}"\nmsgid "{}"\nmsgstr "{}"\n\n'),
    "qt": bilingual(
        "x_pl.ts",
        '<TS language="pl"><context>@</context></TS>',
        "<message><source>{1}</source><translation>{2}</translation></message>",
    ),
}
FLAGGED = ("csv with flags", "xliff 1", "xliff 2", "po", "qt")


@pytest.fixture
def fill(run):
    def fill(files=None, **options):
        run(files or {}, output=None, in_place=True, **options)
        return run.summary

    return fill


def visible():
    return sorted(path for path in Path("in").rglob("*") if path.is_file() and "/." not in str(path))


def edit(old, new):
    paths = [path for path in visible() if old in path.read_text()]
    assert len(paths) == 1
    paths[0].write_text(paths[0].read_text().replace(old, new))


def everything():
    return "".join(path.read_text() for path in visible())


def learnt(source="en", target="pl"):
    try:
        return {source: target for source, target in read_pairs("in", source, target) if source and target}
    except UserError as error:
        assert "holds no pairs" in str(error)
        return {}


def counts():
    found = status("in", "en")["pl"]
    return {state: count for state, count in vars(found).items() if count and state != "problems"}


@pytest.mark.parametrize("name", FORMATS)
def test_a_draft_is_learnt_once_it_is_edited_or_accepted(fill, name):
    fill(FORMATS[name](SOURCES, {"kept": "Zachowaj"}))
    assert (learnt(), learnt("pl", "en")) == ({"Keep it": "Zachowaj"}, {"Zachowaj": "Keep it"})
    assert counts() == {"finished": 1, "draft": 2}
    edit("OPEN IT", "Otwórz")
    for _ in range(2):
        assert learnt().get("Open it") == (None if name in FLAGGED else "Otwórz")
        assert "Shut it" not in learnt()
        assert fill().filled == 0
    assert accept("in", "en", keys=["Shut it"]) == 1
    assert learnt()["Shut it"] == "SHUT IT"
    accept("in", "en")
    assert counts() == {"finished": 3} and len(learnt()) == 3
    assert "phraseloom" not in everything()


@pytest.mark.parametrize("name", ["json", "android", "properties", "csv with flags", "po"])
def test_accepting_leaves_the_file_that_a_person_would_have_written(fill, name):
    fill(FORMATS[name](SOURCES, {"kept": "Zachowaj"}))
    accept("in", "en")
    for path, text in FORMATS[name](
        SOURCES, {"kept": "Zachowaj", "open": "OPEN IT", "shut": "SHUT IT"}
    ).items():
        assert Path("in", path).read_text() == text


@pytest.mark.parametrize("name", sorted(FORMATS.keys() - {"po", "qt"}))
def test_a_new_source_renews_a_draft_and_makes_a_translation_stale(fill, name):
    fill(FORMATS[name](SOURCES, {"kept": "Zachowaj"}))
    edit("Keep it", "Save it")
    edit("Open it", "Show it")
    assert counts() == {"stale": 2, "draft": 1} and learnt() == learnt("pl", "en") == {}
    for filled in 1, 0:
        summary = fill()
        assert (summary.filled, len(summary.stale), learnt()) == (filled, 1, {})
        assert "Zachowaj" in everything() and "SHOW IT" in everything() and "OPEN IT" not in everything()
    edit("Zachowaj", "Zapisz")
    assert learnt() == {"Save it": "Zapisz"}
    fill()
    edit("Save it", "Store it")
    assert accept("in", "en", keys=["Store it"]) == 1
    assert learnt() == {"Store it": "Zapisz"} and not fill().stale


@pytest.mark.parametrize("name", FORMATS)
def test_a_draft_for_an_old_source_goes_if_the_new_one_is_unsure(fill, name):
    fill(FORMATS[name](SOURCES, {"kept": "Zachowaj"}))
    edit("Open it", "Open it?")
    fill(min_confidence=0.5)
    assert "OPEN" not in everything() and counts() == {"finished": 1, "draft": 1, "missing": 1}
    assert fill().filled == 1


def test_a_draft_that_was_edited_before_its_source_changed_is_stale(fill):
    fill({"en.json": '{"a": "Open it"}'})
    edit("OPEN IT", "Otwórz")
    edit("Open it", "Shut it")
    assert [finding.key for finding in fill().stale] == ["a"] and learnt() == {}


def test_a_draft_stays_one_under_a_new_key_and_while_its_key_is_gone(fill):
    fill({"en.json": '{"a": "Open it", "b": "Shut it"}'})
    fill({"en.json": '{"c": "Open it"}', "pl.json": '{"c": "OPEN IT", "b": "SHUT IT"}'})
    fill({"en.json": '{"c": "Open it", "b": "Shut it"}'})
    assert counts() == {"draft": 2}


def test_each_plural_form_has_its_own_author(fill):
    source = {"n_one": "{{count}} file", "n_other": "{{count}} files"}
    fill({"en.json": json.dumps(source), "pl.json": '{"n_one": "{{count}} plik", "n_other": ""}'})
    assert learnt() == {"{{count}} file": "{{count}} plik"}


def test_each_language_of_a_table_has_its_own_drafts(fill):
    fill({"x.csv": "id,en,pl,de\n1,Open,,Öffnen\n2,Shut,Zamknij,\n"})
    fill(language="de", change=str.lower)
    assert (learnt(), learnt("en", "de"), learnt("pl", "de")) == ({"Shut": "Zamknij"}, {"Open": "Öffnen"}, {})
    assert list(status("in", "en")) == ["de", "pl"]
    assert (accept("in", "en", "pl"), accept("in", "en")) == (1, 1)
    assert learnt("pl", "de") == {"OPEN": "Öffnen", "Zamknij": "shut"}


def test_a_workbook(fill):
    book, stream = openpyxl.Workbook(), io.BytesIO()
    for row in [("key", "English", "Polish"), *SOURCES.items()]:
        book.active.append(row)
    book.save(stream)
    fill({"x.xlsx": stream.getvalue()})
    book = openpyxl.load_workbook("in/x.xlsx")
    book.active["C2"], book.active["B3"] = "Zachowaj", "Show it"
    book.save("in/x.xlsx")
    assert fill().filled == 1 and learnt() == {"Keep it": "Zachowaj"}
    accept("in", "en")
    assert learnt() == {"Keep it": "Zachowaj", "Show it": "SHOW IT", "Shut it": "SHUT IT"}


def test_pages(fill):
    fill({"en/a.md": "One\n", "en/b.md": "Two\n", "en/c.md": "Six\n", "pl/c.md": "Sześć\n"})
    assert counts() == {"finished": 1, "draft": 2}
    summary = fill({"en/a.md": "Ten\n", "en/c.md": "Five\n", "pl/b.md": "TWO\r\n"})
    assert [Path("in/pl", name).read_text() for name in ("a.md", "c.md")] == ["TEN\n", "Sześć\n"]
    assert [finding.key for finding in summary.stale] == ["c.md"]
    assert accept("in/pl/c.md", "en") == 1 and counts() == {"finished": 1, "draft": 2}


def test_plain_text_is_not_trained_on_until_its_lines_are_edited(fill):
    fill({"notes.en.txt": "  One\nTwo\n"}, change=lambda text: f"{text.upper()}\n!")
    assert Path("in/notes.pl.txt").read_text() == "  ONE !\nTWO !\n" and learnt() == {}
    edit("TWO !", "Dwa")
    fill()
    assert learnt() == {"Two": "Dwa"}
    edit("Two", "Six")
    assert learnt() == {}


def test_a_file_that_names_no_language_is_known_by_its_record(run):
    run(
        {
            "x.csv": "source,target\nYes,\n",
            "x.xlf": "<xliff><file/></xliff>",
            "x.po": 'msgid "a"\nmsgstr ""\n',
        }
    )
    assert (status("out", "en")["pl"].draft, accept("out", "en")) == (2, 2)


def test_other_placeholders_give_a_changed_source_away(fill):
    summary = fill({"en.json": '{"act": "Delete {title}", "b": "Yes"}', "pl.json": '{"act": "Usuń {name}"}'})
    assert "'act' is broken: placeholder {title} changed to {name}" in str(summary)
    assert (accept("in", "en"), learnt()) == (1, {"Yes": "YES"})
    assert (accept("in", "en", keys=["act"]), counts()) == (1, {"finished": 2})
    with pytest.raises(UserError, match="no translated entry has the key or source 'x'"):
        accept("in", "en", keys=["x"])


def test_the_status_command(run, phraseloom):
    files = {"en.json": '{"a": "Yes", "b": "No %s"}', "pl.json": '{"a": "Tak", "b": "Nie %s"}'}
    run(files | {"all.json": '{"pl": "100"}', "po/fil.po": 'msgid "a"\nmsgstr "b"\n'}, dry_run=True)
    Path("in/fil.json").write_text('{"b": "Hindi"}')
    lines = phraseloom("status", "in", "--source", "en").stdout.splitlines()
    assert [" ".join(line.split()) for line in lines[:3]] == [
        "language finished draft stale missing broken",
        "fil 1 0 0 1 1",
        "pl 2 0 0 0 0",
    ]
    assert lines[3].endswith("fil.json: 'b' is broken: placeholder %s lost")
    phraseloom("status", "in", "--source", "en", "--check", fails=True)
    phraseloom("status", "in", "--source", "en", "--check", "--target", "pl")
    assert not list(Path("in").rglob(".*"))


def merged(*options):
    if not shutil.which("msgmerge"):
        pytest.skip("gettext is not installed")
    subprocess.run(["msgmerge", "-qU", "--backup=none", *options, "in/pl.po", "new.pot"], check=True)


@pytest.mark.parametrize("evidence", ["previous", "record", "neighbour", "note"])
def test_the_guesses_of_msgmerge_are_drafted_afresh(run, fill, evidence):
    header = 'msgid ""\nmsgstr "Language: pl\\nContent-Type: text/plain; charset=UTF-8\\n"\n\n'
    own, message = (
        '#, fuzzy\nmsgid "Zebra"\nmsgstr "Moje"\n\n',
        'msgid "{} this page"\nmsgstr "{}"\n\n'.format,
    )
    files = {"pl.po": header + own + message("Publish", "" if evidence == "note" else "Opublikuj")}
    fill(files, dry_run=evidence in ("previous", "neighbour"))
    if evidence == "note":
        edit("PUBLISH THIS PAGE", "Opublikuj")
    kept = message("Publish", "") * (evidence == "neighbour")
    Path("new.pot").write_text('msgid "Zebra"\nmsgstr ""\n\n' + kept + message("Delete", ""))
    merged(*["--previous"] * (evidence == "previous"))
    assert polib.pofile("in/pl.po").find("Delete this page").msgstr == "Opublikuj"
    assert status("in", "en")["pl"].stale == 1
    assert fill().filled == 1
    catalog = polib.pofile("in/pl.po")
    assert (catalog.find("Delete this page").msgstr, catalog[0].msgstr) == ("DELETE THIS PAGE", "Moje")
    assert everything().count('"Opublikuj"') == 1
    edit("DELETE THIS PAGE", "Opublikuj")  # still fuzzy, and a copy of another's, but typed by a person
    assert fill().filled == 0
    subprocess.run(["msgfmt", "-o", "x.mo", "in/pl.po"], check=True)


def test_a_guess_is_drafted_afresh_in_every_output(run):
    guess = '#, fuzzy\n#| msgid "Publish"\nmsgid "Delete"\nmsgstr "Opublikuj"\n\nmsgid "Yes"\nmsgstr ""\n'
    first = run({"pl.po": guess})
    assert 'msgstr "DELETE"' in first["pl.po"] and run({}) == first
    Path("out/pl.po").write_text(edited := first["pl.po"].replace("YES", "Tak"))
    assert run({}) == {"pl.po": edited}


def test_a_guess_is_known_by_its_placeholders(run):
    out = run({"pl.po": '#, fuzzy\nmsgid "Key %s"\nmsgstr "Tajny klucz"\n'})["pl.po"]
    assert out.startswith('# was: "Tajny klucz"\n') and out.endswith('msgstr "KEY %s"\n')


def test_a_guess_is_known_by_the_memory(shouter, run):
    run({"pl.po": '#, fuzzy\nmsgid "Delete"\nmsgstr "Opublikuj"\n'}, dry_run=True)
    translator = shouter("pl", str.upper)
    translator.engine.models.memory = Memory(None)
    assert translate_files(translator, "in", "before").filled == 0
    translator.engine.models.memory.learn([Written("Publish", "Opublikuj")], save=False)
    assert translate_files(translator, "in", "after").filled == 1


def test_a_draft_that_is_copied_back_without_its_record_does_not_return(run):
    run({"en.json": '{"a": "Open"}'})
    shutil.copy("out/pl.json", "in")
    for _ in range(2):
        assert run({"en.json": '{"a": "Shut"}'}) == {"pl.json": '{"a": "SHUT"}'}


@pytest.mark.parametrize("same_entry", [False, True])
def test_records_merge_in_git(fill, same_entry):
    def git(*words, check=True):
        command = ["git", "-C", "in", "-c", "user.name=a", "-c", "user.email=a@example.org", *words]
        return subprocess.run(command, check=check, capture_output=True).returncode

    fill({"en.json": json.dumps(SOURCES)})
    git("init", "-b", "main"), git("add", "-A"), git("commit", "-m", "drafts"), git("branch", "other")
    accept("in", "en", keys=["kept"])
    git("commit", "-am", "one"), git("checkout", "other")
    if same_entry:
        edit("KEEP IT", "Zachowaj")
        fill()
    else:
        accept("in", "en", keys=["open"])
    git("commit", "-am", "two")
    assert git("merge", "main", check=False) == same_entry
    assert learnt() == (
        {"Keep it": "Zachowaj"} if same_entry else {"Keep it": "KEEP IT", "Open it": "OPEN IT"}
    )
    fill()
    assert "<<<" not in Path("in/.pl.json.phraseloom").read_text()


def test_a_damaged_or_newer_record_is_refused(fill):
    fill({"en.json": '{"a": "Yes"}'})
    record = Path("in/.pl.json.phraseloom")
    text = record.read_text()
    for damaged, message in (
        (text[:-9], "line 3: this is no line"),
        (text.replace("record 1", "record 2"), "Upgrade"),
    ):
        record.write_text(damaged)
        for use in fill, counts, lambda: list(read_pairs("in", "en", "pl")):
            with pytest.raises(UserError, match=message):
                use()


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_a_record_of_version_1_opens(run, end):
    """The digests are the first 16 digits of `printf Yes | sha256sum`."""
    record = '# phraseloom record 1\n"a" en:85a39ab345d672ff pl:dae91306c776f85d draft\n'.replace("\n", end)
    run({"en.json": '{"a": "Yes"}', "pl.json": '{"a": "Tak "}', ".pl.json.phraseloom": record}, dry_run=True)
    assert counts() == {"draft": 1}


def test_a_record_is_an_input_of_the_workflow(fill):
    fill({"en.json": '{"a": "Yes"}'})
    assert [path.name for path in corpus_files("in", "en", "pl")] == [
        "en.json",
        "pl.json",
        ".pl.json.phraseloom",
    ]


def test_a_stream_gets_no_record(shouter, run, capfd):
    run({"en.json": '{"a": "Yes"}'}, dry_run=True)
    summary = translate_files(shouter("pl", str.upper), "in/en.json", "/dev/stdout")
    assert (capfd.readouterr().out, summary.records) == ('{"a": "YES"}', [])


def test_a_damaged_file_is_named_and_left_alone(fill, caplog):
    damaged = "en,pl\nYellow,żółty\n".encode() + b"Caf\xe9,\n"
    assert "read.encoding" in fill({"x.csv": damaged, "y.csv": "en,pl\nYes,Tak\n"}).passed_over[0]
    assert status("in", "en")["pl"].finished == 1 and "read.encoding" in caplog.text
    for reads in (lambda: status("in/x.csv", "en"), lambda: list(read_pairs("in", "en", "pl"))):
        with pytest.raises(UserError, match=r"x\.csv, line 3: this is not valid utf-8.*read\.encoding"):
            reads()
    assert Path("in/x.csv").read_bytes() == damaged


@pytest.mark.parametrize("setting", ["cp1250", None])
def test_a_legacy_encoding_is_kept(fill, setting):
    text = "en,pl\nClose,Zapisz zmiany przed zamknięciem tego okna lub zostaną usunięte na stałe\nYellow,{}\n"
    fill({"x.csv": text.format("").encode("cp1250")}, settings=ReadSettings(encoding=setting))
    assert Path("in/x.csv").read_bytes() == text.format("YELLOW").encode("cp1250")


@pytest.mark.parametrize("keys", [(), ["notes.pl.txt"]])
def test_accepting_partly_edited_plain_text_finishes_its_other_lines(fill, keys):
    fill({"notes.en.txt": "One\nTwo\n"})
    edit("TWO", "Dwa")
    assert learnt() == {"Two": "Dwa"}
    assert accept("in", "en", keys=keys) == 1
    assert learnt() == {"One": "ONE", "Two": "Dwa"}
    assert accept("in", "en", keys=keys) == 0


@pytest.mark.parametrize(
    ("heading", "unfinished", "finished"), [("fuzzy", True, "False"), ("state", "needs review", "translated")]
)
def test_accepting_updates_a_workbooks_own_column(fill, heading, unfinished, finished):
    book = openpyxl.Workbook()
    for row in ("en", "pl", heading), ("Yes", "Tak", unfinished), ("No", None, unfinished), ("Cat", "Kot"):
        book.active.append(row)
    book.save(stream := io.BytesIO())
    fill({"x.xlsx": stream.getvalue()})
    book = openpyxl.load_workbook("in/x.xlsx")
    book.active["B3"] = "Nie"  # an edit does not finish a row that its column calls unfinished
    book.save("in/x.xlsx")
    assert (counts(), learnt()) == ({"finished": 1, "draft": 2}, {"Cat": "Kot"})
    assert accept("in", "en") == 2
    assert (counts(), learnt()) == ({"finished": 3}, {"Yes": "Tak", "No": "Nie", "Cat": "Kot"})
    column = [cell.value for cell in openpyxl.load_workbook("in/x.xlsx").active["C"]]
    assert column == [heading, finished, finished, None]
