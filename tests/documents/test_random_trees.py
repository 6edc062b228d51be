"""Random projects are filled, edited and filled again. Nobody's text is lost, and no draft is learnt.

Every text has a number of its own: `Item s7` is a source, `entwurf s7` our draft of it, and `mensch h8` a
person's. So the files are edited and checked as plain text, with none of the product's readers.
"""

import itertools
import random
import re
import shutil
from pathlib import Path
from typing import NamedTuple

import pytest

from phraseloom import UserError, accept, read_pairs, status, translate_files


class Format(NamedTuple):
    path: str  # of a language's file
    frame: str  # around the entries
    entry: str
    separator: str = "\n"

    @property
    def is_bilingual(self):
        return "SOURCE" in self.entry


XLIFF = '<xliff><file source-language="en" target-language="LANGUAGE"><body>\n@\n</body></file></xliff>\n'
UNIT = '<trans-unit id="KEY"><source>SOURCE</source><target>TEXT</target></trans-unit>'
MESSAGE = "<message><source>SOURCE</source><translation>TEXT</translation></message>"
PO = 'msgid ""\nmsgstr "Language: LANGUAGE\\n"\n\n@\n'
ANDROID = "<resources>\n@\n</resources>"
FORMATS = [
    Format("web/{}.json", "{\n@\n}\n", '"KEY": "TEXT"', ",\n"),
    Format("locales/{}/app.json", '{"menu": {@}}', '"KEY": "TEXT"', ", "),
    Format("lists/{}.json", '{"items": [@]}', '"TEXT"', ", "),
    Format("lib/app_{}.arb", "{\n@\n}", '"KEY": "TEXT", "@KEY": {}', ",\n"),
    Format("res/values-{}/s.xml", ANDROID, '<string name="KEY">TEXT</string>'),
    Format("java/m_{}.properties", "@\n", "KEY=TEXT"),
    Format("docs/{}/a/b/c/page.md", "@\n", "TEXT", "\n\n"),
    Format("po/{}.po", PO, 'msgid "SOURCE"\nmsgstr "TEXT"', "\n\n"),
    Format("xlf/m.{}.xlf", XLIFF, UNIT),
    Format("qt/app_{}.ts", '<TS language="LANGUAGE"><context>\n@\n</context></TS>', MESSAGE),
    Format("keyed/{}.csv", "key,en,LANGUAGE\n@\n", "KEY,SOURCE,TEXT"),
    Format("plain/{}.tsv", "en\tLANGUAGE\n@\n", "SOURCE\tTEXT"),
]
STRANGERS = {
    "package.json": '{"name": "app", "description": "An app for the web"}',
    "CMakeLists.txt": "# The name of the project\nproject(App)\n",
    "requirements.txt": "Django\nPillow\n",
    "README.md": "This is the project.\n",
    "gradle.properties": "org.gradle.caching=true\n",
    "dates.csv": "1;2,3\n",
    "hilfe.html": "<p>Das ist die Hilfe, und sie ist nicht lang.</p>",
}


class Project:
    def __init__(self, rng):
        self.rng, self.numbers = rng, itertools.count(1)
        self.formats = rng.sample(FORMATS, rng.randint(1, 4))
        self.typed = set()  # each file, and what a person typed there
        self.accepted = set()
        for form in self.formats:
            self.lay_out(form)
        for name in rng.sample(sorted(STRANGERS), 3):
            folder = rng.choice([Path("in"), *Path("in").glob("*/")])
            (folder / name).write_text(STRANGERS[name])

    def human(self):
        return f"mensch h{next(self.numbers)}."

    def write(self, form, language, rows):
        path = Path("in", form.path.format(language))
        path.parent.mkdir(parents=True, exist_ok=True)
        entries = (form.entry.replace("KEY", k).replace("SOURCE", s).replace("TEXT", t) for k, s, t in rows)
        before, after = form.frame.replace("LANGUAGE", language).rsplit("@", 1)
        path.write_text(before + form.separator.join(entries) + after)
        self.typed |= {(path, text) for text in re.findall(r"mensch h\d+\.", path.read_text())}
        return path

    def lay_out(self, form):
        rng = self.rng
        sources = {f"k{n}": f"Item s{n}." for n in itertools.islice(self.numbers, rng.randint(1, 6))}
        files = [] if form.is_bilingual else [self.write(form, "en", [(k, s, s) for k, s in sources.items()])]
        for language in rng.sample(["fr", "fil", "kab", "ast"], 2):
            files.append(self.write(form, language, [(k, s, f"autre a{k}") for k, s in sources.items()]))
        if rng.random() < 0.15:
            link = Path("in", form.path.format("de"))
            link.parent.mkdir(parents=True, exist_ok=True)
            link.symlink_to(rng.choice(files).absolute())
        elif form.is_bilingual or rng.random() < 0.7:
            rows = [(k, s, rng.choice([self.human(), ""])) for k, s in sources.items()]
            self.write(form, "de", [row for row in rows if row[2] or form.is_bilingual])

    def targets(self, root):
        paths = {Path(root, form.path.format("de")): form for form in self.formats}
        return {path: form for path, form in paths.items() if path.is_file() and not path.is_symlink()}

    def retype(self, path, pattern, new):
        if found := list(re.finditer(pattern, text := path.read_text())):
            old = self.rng.choice(found)
            path.write_text(text[: old.start()] + new + text[old.end() :])
            self.typed.discard((path, old[0]))
            self.typed |= {(path, text) for text in re.findall(r"mensch h\d+\.", new)}

    def edit(self):
        rng, targets = self.rng, self.targets("in") | self.targets("out")
        for path, form in rng.sample(sorted(targets.items()), min(len(targets), 3)):
            action, text = rng.choice(["translation", "comment", "source", "entry"]), self.human()
            source = Path("in", form.path.format("de" if form.is_bilingual else "en"))
            if action == "translation":
                self.retype(path, r"entwurf s\d+\.|(?<!\()mensch h\d+\.", text)
            elif action == "comment":  # in the very comment that holds our note
                self.retype(path, r"(?<=confidence=0\.75)", f" ({text})")
            elif action == "source":
                self.retype(source, r"Item s\d+\.", f"Item s{next(self.numbers)}.")
            elif action == "entry" and not source.is_symlink():
                new, after = f"Item s{next(self.numbers)}.", form.frame.rsplit("@", 1)[1]
                entry = form.entry.replace("KEY", f"k{new[6:-1]}").replace("SOURCE", new)
                entry = entry.replace("TEXT", "" if form.is_bilingual else new)
                source.write_text(source.read_text().removesuffix(after) + form.separator + entry + after)


def snapshot():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


def learnt(project, root):
    """The targets of the pairs that training would read."""
    shutil.rmtree("corpus", ignore_errors=True)
    pairs = []
    for path, form in project.targets(root).items():
        files = [path]
        if not form.is_bilingual:
            shutil.copytree(path.parent, Path("corpus", *path.parts[1:-1]), dirs_exist_ok=True)
            files = [Path("corpus", form.path.format(language)) for language in ("en", "de")]
            files[0].parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(Path("in", form.path.format("en")), files[0])
        try:
            pairs += read_pairs(files, "en", "de") if path.suffix != ".md" else []
        except UserError as error:
            assert "holds no pairs" in str(error)
    shutil.rmtree("corpus", ignore_errors=True)
    return {pair.target for pair in pairs}


def fill(translator, project, output, least):
    """False if it was refused."""
    before = snapshot()
    try:
        summary = translate_files(translator, "in", output, in_place=not output, min_confidence=least)
    except UserError as error:
        assert snapshot() == before
        assert re.search("has been worked on|has nothing to translate", str(error))
        return False
    changed = {path for path, content in snapshot().items() if before.get(path) != content}
    assert {path.absolute() for path in changed} == {
        path.absolute() for path in summary.written + summary.records
    }
    allowed = set(project.targets(output or "in"))
    if [form.path[:4] for form in project.formats] == ["docs"]:  # with no catalogue, a README is a page
        allowed |= set(Path("out").rglob("README.md"))
    assert {path for path in changed if path.suffix != ".phraseloom"} <= allowed
    return True


@pytest.mark.parametrize("seed", range(100))
def test_no_text_is_lost_and_no_draft_is_learnt(seed, shouter, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    project = Project(rng := random.Random(seed))
    translator = shouter("de", lambda text: text.replace("Item", "entwurf"))
    translator.doubts = lambda text: bool(re.search(r"[147]\.", text))
    for _ in range(5):
        output, least = rng.choice([None, None, "out"]), rng.choice([None, None, 0.5])
        is_filled = fill(translator, project, output, least)
        for path, text in project.typed:
            assert text in path.read_text(), path
        for path, form in project.targets(output or "in").items() if is_filled and not least else ():
            source = path if form.is_bilingual else Path("in", form.path.format("en"))
            drafted = set(re.findall(r"entwurf (s\d+)", path.read_text()))
            is_edited_whole = "mensch" in path.read_text() and path.parts[1] in ("docs", "lists")
            if not is_edited_whole and not project.accepted:
                assert drafted <= set(re.findall(r"Item (s\d+)", source.read_text())), path
        project.edit()
        for root in "in", "out":
            assert {text for text in learnt(project, root) if "entwurf" in text} <= project.accepted, root
        if is_filled and not output and rng.random() < 0.2:
            accept("in", "en", "de")
            assert status("in", "en")["de"].draft == 0
            project.accepted |= set(re.findall(r"entwurf s\d+\.", str(snapshot())))
