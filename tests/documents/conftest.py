import os
import re
import shutil
import subprocess
from types import SimpleNamespace

import pytest

from phraseloom import Translation, Translator, translate_files

MARKUP = re.compile(r"(<[^<>]*>|%?\{[^{}]*\}+|%arg|%#@\w+@|%\S*?[sdn]|&\w+;|`[^`]*`|\][(\[].*?[)\]])")


class Shouter(Translator):
    """Translates into capitals, leaving markup alone, and names the plural form. A "?" makes it unsure."""

    def __init__(self, target, change):
        models = SimpleNamespace(pipeline=SimpleNamespace(source="en", target=target), memory=None)
        self.engine = SimpleNamespace(models=models)
        self.change, self.asked = change, []
        self.doubts = lambda text: "?" in text

    def segments(self, segments):
        for segment in segments:
            self.asked.append(segment)
            parts = MARKUP.split(segment.text)
            parts[::2] = map(self.change, parts[::2])
            text = "".join(parts) + (f" {segment.form}" if segment.form else "")
            flags, confidence = (("unknown-word",), 0.25) if self.doubts(text) else ((), 0.75)
            yield Translation(text, [], 0.0, None, [], flags, "table", 40, confidence)


@pytest.fixture
def shouter():
    return Shouter


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Writes `files` under in/, translates `given`, and returns the texts under out/ by relative path."""
    monkeypatch.chdir(tmp_path)

    def run(files, given="in", output="out", language="pl", change=str.upper, **options):
        for name, content in files.items():
            (tmp_path / "in" / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / "in" / name).write_bytes(content.encode() if isinstance(content, str) else content)
        translator = Shouter(language, change)
        run.summary, run.asked = translate_files(translator, given, output, **options), translator.asked
        written = (path for path in (tmp_path / "out").rglob("*") if path.is_file() and path.name[0] != ".")
        return {
            str(p.relative_to(tmp_path / "out")): p.read_bytes().decode(errors="replace") for p in written
        }

    return run


@pytest.fixture
def tool(tmp_path):
    """Runs a platform's own program and returns what it prints. The test is skipped where it is missing."""

    def tool(program, *arguments, stdin=None):
        if not (
            found := shutil.which(program, path=os.pathsep.join(["/usr/lib/qt6/bin", os.environ["PATH"]]))
        ):
            pytest.skip(f"{program} is not installed")
        done = subprocess.run(
            [found, *map(str, arguments)], input=stdin, capture_output=True, encoding="utf-8"
        )
        if "Cannot find module" in done.stderr:
            pytest.skip("NODE_PATH lacks i18next, intl-messageformat or vue-i18n")
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    return tool
