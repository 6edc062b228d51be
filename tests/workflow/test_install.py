"""The three commands of a new user, from an installed package and away from the repository."""

import os
import shutil
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


def call(*command, cwd=None, stdin=None):
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    done = subprocess.run(
        command, cwd=cwd, input=stdin, env=environment, capture_output=True, encoding="utf-8"
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


def as_wheel(source):
    call(sys.executable, "-m", "hatchling", "build", "--target", "wheel", cwd=source)
    return next(source.glob("dist/*.whl"))


def as_git_url(source):
    if not shutil.which("git"):
        pytest.skip("git is not on the PATH")
    identity = "-c", "user.name=test", "-c", "user.email=test@example.org", "-c", "commit.gpgsign=false"
    for step in ["init"], ["add", "."], [*identity, "commit", "--message", "Test"]:
        call("git", *step, cwd=source)
    return f"git+{source.as_uri()}"


@pytest.fixture
def installed(request, tmp_path):
    """The command, in a new environment that borrows only its dependencies from this one."""
    source, home = tmp_path / "source", tmp_path / "environment"
    shutil.copytree(ROOT, source, ignore=shutil.ignore_patterns(".*", "__pycache__", "results", "dist"))
    venv.create(home, symlinks=True)
    (packages,) = home.glob("lib/*/site-packages")
    (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    options = "--no-deps", "--no-index", "--no-build-isolation", "--ignore-installed"
    call(home / "bin/python", "-m", "pip", "install", *options, request.param(source))
    shutil.rmtree(source)
    assert call(home / "bin/python", "-c", "import phraseloom; print(phraseloom.__file__)").startswith(
        str(home)
    )
    return home / "bin/phraseloom"


@pytest.mark.parametrize(
    ("installed", "options"),
    [(as_wheel, []), (as_git_url, ["--config", "systems=[rnn]"])],
    indirect=["installed"],
)
def test_fifty_pairs_give_a_report_a_glossary_and_a_translator(installed, options, tmp_path, write_memory):
    write_memory(tmp_path / "memory.tmx", 50)
    call(installed, "init", "memory.tmx", "--source", "en", "--target", "fr", cwd=tmp_path)
    call(installed, "run", "config.yaml", *options, cwd=tmp_path)
    assert (
        call(installed, "translate", "results/systems/rnn", cwd=tmp_path, stdin="The dog\n") == "Le chien\n"
    )
    assert "Translations, phrase by phrase" in (tmp_path / "results/report.html").read_text(encoding="utf-8")
    assert "\tchien" in (tmp_path / "results/glossary.tsv").read_text(encoding="utf-8")
