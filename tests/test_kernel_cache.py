"""A cached kernel is never stale, and no folder's state stops one from running."""

import importlib
import os
import pkgutil
import sys

import pytest

from phraseloom import decode, kernel_cache

SOURCES = {
    "far": "from collections import namedtuple\nSTEP = 1\nPair = namedtuple('Pair', 'a b')\nUNREAD = 0\n",
    "near": "from phraseloom.kernels import inline\nimport far\n"
    "@inline\ndef more(x):\n    return x + far.STEP\n",
    "entry": "from phraseloom.kernels import kernel\nfrom near import more\n"
    "@kernel\ndef f(p):\n    return more(p.a)\n",
}


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Imports the modules afresh, with one edit. Gives the kernel's result, and whether it was compiled."""
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "cache"))

    def run(old="", new=""):
        for name, source in SOURCES.items():
            (tmp_path / f"{name}.py").write_text(source.replace(old, new))
            monkeypatch.delitem(sys.modules, name, raising=False)
        importlib.invalidate_caches()
        f, far = importlib.import_module("entry").f, importlib.import_module("far")
        return f(far.Pair(10, 20)), bool(f.stats.cache_misses)

    return run


def test_the_key_covers_what_a_kernel_reads_and_no_more(run, tmp_path):
    assert run() == (11, True)
    assert run() == run("UNREAD = 0", "UNREAD = 1") == run("@inline", "# A remark.\n@inline") == (11, False)
    assert run("STEP = 1", "STEP = 2") == (12, True)
    assert run("x + far", "x - far") == (9, True)
    assert run("'a b'", "'b a'")[1]
    for path in (tmp_path / "cache/phraseloom").iterdir():
        path.write_bytes(path.read_bytes()[:-100])
    assert run() == (11, True)


def test_the_decoders_keys_cover_the_places_of_features(monkeypatch):
    modules = [
        importlib.import_module(one.name)
        for one in pkgutil.iter_modules(decode.__path__, "phraseloom.decode.")
    ]
    kernels = [one for module in modules for one in vars(module).values() if hasattr(one, "py_func")]
    before = list(map(kernel_cache.cache_key, kernels))
    for module in modules:
        monkeypatch.setattr(module, "LM_AT", 99, raising=False)
    assert list(map(kernel_cache.cache_key, kernels)) != before


def test_a_home_that_cannot_be_written(run, tmp_path, monkeypatch):
    (tmp_path / "file").touch()  # not even root can make a folder in a file
    monkeypatch.setenv("HOME", str(tmp_path / "file"))
    for name in "NUMBA_CACHE_DIR", "XDG_CACHE_HOME":
        monkeypatch.delenv(name, raising=False)
    assert [run(), run()] == [(11, True), (11, False)]
    (tmp_path / f"phraseloom-{os.getuid()}").chmod(0o777)  # now anyone could have put code there
    assert [run(), run()] == [(11, True), (11, True)]
