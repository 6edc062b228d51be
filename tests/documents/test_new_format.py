"""A new format is one module and one record. The one here has lines of `key: text`."""

import re
import subprocess
import sys
from importlib import import_module
from types import SimpleNamespace

import pytest

from phraseloom import UserError, accept, read_pairs, status, translate_files
from phraseloom.formats import registry
from phraseloom.formats.codes import Coded
from phraseloom.formats.document import TextFile
from phraseloom.formats.keyed.document import KeyedFile, Resource, keyed_units
from phraseloom.formats.registry import Drafts, Format, Kind, Naming


class Colons(KeyedFile):
    def __init__(self, path, request):
        self.texts = dict(re.findall(r"(\w+): (.*)", TextFile(path, request).text))
        self.resources = {
            key: Resource(key, line, None, {"": Coded([text], str)})
            for line, (key, text) in enumerate(self.texts.items(), 1)
        }

    def changed(self, changes, source, emptied):
        texts = self.texts | {key: change and change.texts[""] for key, change in changes.items()}
        return "".join(f"{key}: {text}\n" for key, text in texts.items() if text).encode()


def test_a_new_format_is_read_filled_and_counted(tmp_path, monkeypatch, shouter):
    (tmp_path / "app_en.colons").write_text("open: Open it\nshut: Shut it\n")
    (german := tmp_path / "app_de.colons").write_text("open: Öffnen\n", encoding="utf-8")
    with pytest.raises(UserError, match="holds no corpus"):
        list(read_pairs(tmp_path, "en", "de"))

    module = SimpleNamespace(read=keyed_units, load=Colons.load, __spec__=None)
    monkeypatch.setitem(sys.modules, "colons", module)
    record = Format("colons", Kind.KEYED, (".colons",), drafts=Drafts.UNMARKED, naming=Naming.UNDERSCORE)
    monkeypatch.setattr(registry, "FORMATS", [*registry.FORMATS, record])

    assert status(tmp_path, "en")["de"].missing == 1
    assert translate_files(shouter("de", str.upper), tmp_path, in_place=True).filled == 1
    assert german.read_text(encoding="utf-8") == "open: Öffnen\nshut: SHUT IT\n"
    counts = status(tmp_path, "en")["de"]
    assert (counts.finished, counts.draft, counts.missing) == (1, 1, 0)
    assert list(read_pairs(tmp_path, "en", "de")) == [("Open it", "Öffnen")]
    assert accept(tmp_path, "en") == 1
    assert list(read_pairs(tmp_path, "en", "de")) == [("Open it", "Öffnen"), ("Shut it", "SHUT IT")]


@pytest.mark.parametrize("format", registry.FORMATS, ids=lambda format: format.module)
def test_each_module_has_what_its_record_promises(format):
    module = import_module(format.module, "phraseloom.formats")
    assert hasattr(module, "read") or format.kind is Kind.PROSE
    assert hasattr(module, "load") or not format.drafts


def test_finding_files_imports_no_parser():
    code = "import sys, phraseloom.cli, phraseloom.formats.corpora.sources; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert not {"openpyxl", "pyarrow", "markdown_it", "polib", "lxml"} & set(loaded.split())
