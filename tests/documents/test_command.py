"""The command, with a stored system of the toy grammar."""

import json
import tarfile
from dataclasses import replace
from pathlib import Path

import polib
import pytest
from click.testing import CliRunner

from phraseloom import Translator, UserError
from phraseloom.cli.translate import translate


@pytest.fixture(scope="module")
def command(tmp_path_factory):
    system = tmp_path_factory.mktemp("system")
    with tarfile.open(Path(__file__).parents[1] / "released" / "version-2.tar.xz") as stored:
        stored.extractall(system, filter="data")

    def command(*arguments, stdin=None):
        return CliRunner().invoke(
            translate, list(map(str, (system, *arguments))), stdin, catch_exceptions=False
        )

    return command


def test_files(command, tmp_path):
    (tmp_path / "x.po").write_text('msgid "the red dog"\nmsgstr ""\n')
    command(tmp_path / "x.po", "-o", f"{tmp_path}/v1.2/")
    assert [(e.msgstr, e.fuzzy) for e in polib.pofile(tmp_path / "v1.2/x.po")] == [("le chien rouge", True)]
    assert "give either -o OUT or --in-place" in command(tmp_path / "x.po").stderr


def test_lines_as_json_and_the_hint(command, caplog):
    answer = json.loads(command("--json", stdin="the red dog\n".encode("utf-32")).stdout)
    assert list(answer) == ["text", "origin", "match", "confidence", "flags"]
    assert answer["text"] == "le chien rouge"
    assert "hint" not in caplog.text
    command(stdin='msgid "dog"\n')
    assert "FILE -o OUT" in caplog.text


def test_least_confidence(command, monkeypatch):
    with pytest.raises(UserError, match="gives no confidence"):
        command("--min-confidence", 0.5, stdin="dog\n")
    nbest = Translator.nbest

    def sure_of_dogs(*arguments):
        return ([replace(best, confidence=float("chien" in best.text))] for best, *_ in nbest(*arguments))

    monkeypatch.setattr(Translator, "nbest", sure_of_dogs)
    assert command("--min-confidence", 0.5, stdin="the cat\nthe dog\n").stdout == "\nle chien\n"


@pytest.mark.parametrize("line_break", ["\n", " \r\n", "\r", "\u2028"])
def test_a_line_for_a_line_whatever_is_stored(command, monkeypatch, tmp_path, line_break):
    nbest = Translator.nbest

    def broken(*arguments):
        for best, *_ in nbest(*arguments):
            text = best.text.replace(" ", line_break)
            yield [replace(best, text=text, tokens=[text])]

    monkeypatch.setattr(Translator, "nbest", broken)
    done = command("--nbest", 1, "--nbest-file", tmp_path / "n", stdin="the dog\nthe cat\n")
    assert done.stdout == "le chien\nle chat\n"
    assert len((tmp_path / "n").read_text().splitlines()) == 2
