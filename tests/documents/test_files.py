"""Which file goes where, and that nobody's work is lost."""

import random
import re
from pathlib import Path

import pytest
from lxml import etree

from phraseloom import UserError
from phraseloom.formats.codes import Code, Coded

PO = 'msgid ""\nmsgstr "Language: {}\\n"\n\nmsgid "Yes"\nmsgstr ""\n\nmsgid "Why?"\nmsgstr ""\n'.format


def test_a_folder_keeps_its_paths_and_its_strangers_are_counted(run):
    files = {
        "a/pl.po": PO("pl"),
        "a/de.po": PO("de"),
        "src/x.po": PO(""),
        "how-to.md": "x",
        "app.ts": "let a = 1",
        "logo.png": "x",
    }
    assert run(files).keys() == {"a/pl.po", "src/x.po", "how-to.md"}
    assert str(run.summary).startswith("Filled 5 entries, kept 0, flagged 2 (unknown-word 2). Wrote 3 files.")
    assert len(run.summary.passed_over) == 2


def test_low_confidence_leaves_an_entry_empty(run):
    assert run({"x.po": PO("pl")}, min_confidence=0.5)["x.po"].endswith('"YES"\n\nmsgid "Why?"\nmsgstr ""\n')
    assert (run.summary.filled, run.summary.unsure) == (1, 1)


def test_in_place(run):
    run({"x.po": PO("pl"), "en.json": '{"a": "b"}'}, "in/x.po", "one.po")
    Path("in/x.po").chmod(0o600)
    run({}, output=None, in_place=True)
    assert Path("in/x.po").read_text() == Path("one.po").read_text()
    assert Path("in/x.po").stat().st_mode & 0o777 == 0o600
    assert (Path("in/en.json").read_text(), Path("in/pl.json").read_text()) == ('{"a": "b"}', '{"a": "B"}')


def test_reviewed_outputs_survive_a_second_run(run):
    run({"x.po": PO("pl"), "en.json": '{"a": "b"}', "x.md": "text"})
    edited = {"pl.json": '{"a": "mine"}', "x.md": "mine"}
    for name, text in edited.items():
        Path("out", name).write_text(text)
    assert run({}).items() >= edited.items()
    Path("out/x.po").write_text(PO("pl").replace('"Yes"\nmsgstr ""', '"Yes"\nmsgstr "Tak"'))
    assert '"Yes"\nmsgstr "Tak"' in run({})["x.po"]
    assert run({}, overwrite=True)["x.md"] == "TEXT"


@pytest.mark.parametrize(
    ("files", "arguments", "message"),
    [
        ({"x.po": PO("pl")}, ("in", "in"), "is an input"),
        ({"x.po": PO("pl")}, ("in/x.po", "in/../in/x.po"), "is an input"),
        ({"x.po": PO("pl")}, ("in/x.po", "x.xlf"), "keeps its format"),
        ({"x.po": PO("pl")}, ("in", None), "--in-place"),
        ({"x.po": PO("de")}, ("in/x.po",), "is a file for de"),
        ({"a/x.po": PO("pl"), "b/x.po": PO("pl")}, (["in/a", "in/b"],), "written from both"),
        ({"a.po": PO("pl"), "b.po": 'msgid "a"\n\nmsgid "b"'}, (), "b.po, line 3: .*PO syntax"),
        ({"x.xlf": "<xliff>\n<a>&</a></xliff>"}, (), "line 2: cannot be read as XML"),
        ({"en.json": '{\n"a": }'}, (), "line 2: this is not valid JSON"),
        ({"en.json": '{"a":' * 5000}, (), "nested more than"),
        ({"pl.json": '{"a": ""}'}, (), "no file for en"),
        ({"x.docx": "x"}, ("in/x.docx",), "must end in"),
    ],
)
def test_a_mistake_is_named_and_nothing_is_written(run, files, arguments, message):
    with pytest.raises(UserError, match=message):
        run(files, *arguments)
    assert {str(p.relative_to("in")): p.read_text() for p in Path().rglob("*") if p.is_file()} == files


def test_codes_stay_well_formed_whatever_a_translator_does():
    rng, outcomes = random.Random(1), set()

    def pieces(depth):
        for _ in range(rng.randint(1, 3)):
            tag, key = rng.choice("bi"), str(rng.random())
            if depth and rng.random() < 0.5:
                shown = rng.choice([("", ""), (f"<{tag}>", f"</{tag}>")])
                yield Code(f'<{tag} id="{key}">', shown[0], opens=key)
                yield from pieces(depth - 1)
                yield Code(f"</{tag}>", shown[1], closes=key)
            else:
                yield rng.choice(["word", Code(f'<x id="{key}"/>', rng.choice(["", "%s"]))])

    for _ in range(300):
        source = list(pieces(2))
        raw = "".join(getattr(piece, "raw", piece) for piece in source)
        coded = Coded(source, str)
        assert coded.restore(coded.text) == (raw, True)
        tokens = re.findall(r"<[^>]*>|%s|word", coded.text)
        restored, whole = coded.restore("".join(rng.sample(tokens, len(tokens) - rng.randint(0, 1))))
        ids = [node.get("id") for node in etree.fromstring(f"<r>{restored}</r>").iterdescendants()]
        assert sorted(ids) == sorted(re.findall(r'id="(.*?)"', raw))
        outcomes.add(whole)
    assert outcomes == {True, False}
