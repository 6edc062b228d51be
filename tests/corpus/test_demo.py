import hashlib
import json
import os
import zipfile

import pytest
import yaml

from phraseloom.corpus.demo import build_demo_corpus
from phraseloom.errors import UserError


@pytest.fixture
def manifest(tmp_path, monkeypatch):
    """A manifest for one small wheel, in a folder that is pip's only source."""
    wheel = tmp_path / "index" / "words-1.0-py3-none-any.whl"
    wheel.parent.mkdir()
    with zipfile.ZipFile(wheel, "w") as archive:
        archive.writestr("words-1.0.dist-info/METADATA", "Metadata-Version: 2.1\nName: words\nVersion: 1.0\n")
        archive.writestr("words-1.0.dist-info/WHEEL", "Wheel-Version: 1.0\nTag: py3-none-any\n")
        for place, word in [
            ("fr/LC_MESSAGES/a", "Été"),
            ("fr_FR/LC_MESSAGES/b", "Été"),
            ("de/LC_MESSAGES/a", "x"),
        ]:
            archive.writestr(f"words/{place}.po", f'msgid "Summer"\nmsgstr "{word}"\n')
    monkeypatch.setenv("PIP_CONFIG_FILE", os.devnull)
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("PIP_FIND_LINKS", wheel.parent.as_uri())
    pin = {"name": "words", "version": "1.0", "sha256": hashlib.sha256(wheel.read_bytes()).hexdigest()}
    path = tmp_path / "demo.yaml"
    path.write_text(yaml.safe_dump({"source": "en", "target": "fr", "wheels": [pin | {"licence": "MIT"}]}))
    return path


def test_distinct_pairs_and_the_cache(manifest, tmp_path):
    build_demo_corpus(manifest, tmp_path / "demo.jsonl", tmp_path / "cache")
    assert json.loads((tmp_path / "demo.jsonl").read_bytes()) == {"en": "Summer", "fr": "Été"}
    next((tmp_path / "index").iterdir()).unlink()
    build_demo_corpus(manifest, tmp_path / "demo.tsv", tmp_path / "cache")
    assert (tmp_path / "demo.tsv").read_bytes().decode() == "en\tfr\nSummer\tÉté\n"


def test_a_changed_wheel_is_refused(manifest, tmp_path):
    with zipfile.ZipFile(next((tmp_path / "index").iterdir()), "a") as archive:
        archive.writestr("words/extra", "")
    with pytest.raises(UserError, match=r"(?i)hashes"):
        build_demo_corpus(manifest, tmp_path / "demo.jsonl")
    assert not (tmp_path / "demo.jsonl").exists()
