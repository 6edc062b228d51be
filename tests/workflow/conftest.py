"""One finished run that the tests here share, of a translation memory with awkward words in it."""

import os
import shutil
import subprocess
import sys
import threading
from contextlib import ExitStack
from pathlib import Path
from xml.sax.saxutils import escape

import pytest
import yaml
from playwright.sync_api import sync_playwright

from phraseloom.server.guard import Guard
from phraseloom.server.run import load, make_server, open_desks, reserved
from phraseloom.systems.pack import pack

ROOT = Path(__file__).parents[2]
AWKWARD = ["|||", "<s>", "<unk>", "NULL", "@@", "￭", "</script><img src=x onerror=alert(1)>", "$x_{$"]
QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
SYSTEMS = [
    "baseline",
    "rnn",
    "cslm",
    "cslm_rnn",
    "cslm_rnn_wp",
    "rnn_extended",
    "rnn_replaced",
    "rnn_pruned",
    "best",
]


def sentence(tokens):
    return tokens[0].upper() + tokens[1:].replace(" .", ".")


@pytest.fixture(scope="session")
def awkward():
    return AWKWARD


@pytest.fixture(scope="session")
def write_memory(toy_pairs):
    def write(path, count):
        pairs = [tuple(map(sentence, pair)) for pair in toy_pairs(count)]
        for number in range(0, count, 8):
            word = AWKWARD[number // 8 % len(AWKWARD)]
            pairs[number] = tuple(f"{side[:-1]} {word}" for side in pairs[number])
        units = (
            f'<tu><tuv xml:lang="en-US"><seg>{escape(en)}</seg></tuv>'
            f'<tuv xml:lang="fr-FR"><seg>{escape(fr)}</seg></tuv></tu>\n'
            for en, fr in pairs
        )
        path.write_text(f'<tmx version="1.4"><body>\n{"".join(units)}</body></tmx>', encoding="utf-8")
        return path

    return write


@pytest.fixture(scope="session")
def configure():
    def write(folder, **keys):
        (folder / "config.yaml").write_text(yaml.safe_dump({"preset": "tiny", **keys}), encoding="utf-8")

    return write


@pytest.fixture(scope="session")
def finished(tmp_path_factory, write_memory, configure, phraseloom):
    """The working folder of a run of every system. Tests leave it as it is."""
    folder = tmp_path_factory.mktemp("run") / """l'été "dernier" $HOME"""
    folder.mkdir()
    memory = write_memory(folder / "ma mémoire (1).tmx", 600)
    configure(folder, corpus={"train": memory.name}, output="l'essai é", systems=SYSTEMS)
    phraseloom("run", "config.yaml", cwd=folder)
    return folder


@pytest.fixture(scope="session")
def results(finished):
    return finished / "l'essai é"


@pytest.fixture
def copy(finished, tmp_path):
    """That folder again, for a test to change."""
    return shutil.copytree(finished, tmp_path / "copy")


@pytest.fixture(scope="session")
def snakemake():
    """Runs Snakemake itself, on the repository's Snakefile and profile."""

    def run(*arguments, cwd, snakefile=ROOT / "Snakefile"):
        command = [sys.executable, "-m", "snakemake", *arguments, "--snakefile", snakefile]
        environment = os.environ | {"PATH": os.defpath}  # as if the environment had not been activated
        done = subprocess.run(command, capture_output=True, encoding="utf-8", cwd=cwd, env=environment)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout + done.stderr

    return run


@pytest.fixture
def browser():
    path = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
    if not path:
        pytest.skip("no chromium is on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=QUIET)


@pytest.fixture
def baseline(results, tmp_path):
    """The baseline system, packed, so that it has a file of corrections of its own."""
    pack(results / "systems/baseline", tmp_path / "baseline")
    return tmp_path / "baseline"


@pytest.fixture
def serve(baseline):
    """Starts a real server on loopback, in a thread, and returns its address."""
    with ExitStack() as stack:

        def start(key="", served=None, files=None, secret=""):
            served = served or load([baseline])
            listener = stack.enter_context(reserved("127.0.0.1", 0, key))
            server = make_server(
                served, Guard(key, weblate_secret=secret), files and open_desks(served, [files])
            )
            listener.listen()
            thread = threading.Thread(target=server.run, args=[[listener]])
            thread.start()
            stack.callback(thread.join)
            stack.callback(setattr, server, "should_exit", True)
            return f"http://127.0.0.1:{listener.getsockname()[1]}"

        yield start
