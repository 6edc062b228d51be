import hashlib
import os
import zipfile

import pytest
import yaml

from phraseloom import read_pairs
from phraseloom.corpus.apps import count_pairs, fetch_apps, locale_for, packages
from phraseloom.corpus.wheels import Wheel, read_manifest
from phraseloom.errors import UserError
from phraseloom.home import APPS_MANIFEST

LOCALES = [
    *("de", "pt", "pt_BR", "zh", "zh_CN", "zh_Hans", "zh_TW", "sr", "sr@latin"),
    *("es", "es_AR", "nb_NO", "ca@valencia", "fr_CA"),
]


@pytest.mark.parametrize(
    ("language", "locale"),
    [
        *[("de", "de"), ("de-CH", "de"), ("deu", "de"), ("es_MX", "es"), ("es-AR", "es_AR"), ("no", "nb_NO")],
        *[("pt", "pt"), ("pt-PT", "pt"), ("pt-rBR", "pt_BR"), ("sr", "sr"), ("sr-Latn", "sr@latin")],
        *[("zh", "zh_Hans"), ("zh_CN", "zh_Hans"), ("zh-Hant", "zh_TW"), ("zh_HK", None)],
        *[("ca", None), ("fr", None), ("sw", None)],
    ],
)
def test_a_language_gets_its_own_variety_and_script(language, locale):
    wheel = Wheel("app", "1", "", "MIT", {name: 900 if name == "zh_Hans" else 100 for name in LOCALES})
    assert locale_for(language, wheel) == locale


def test_portugal_and_brazil_never_mix():
    assert locale_for("pt", Wheel("app", "1", "", "MIT", {"pt_BR": 100})) is None
    assert locale_for("pt_BR", Wheel("app", "1", "", "MIT", {"pt": 100})) is None


def test_the_manifest_is_pinned_and_permissive():
    _, wheels = read_manifest(APPS_MANIFEST)
    assert {wheel.licence for wheel in wheels} <= {"MIT", "ISC", "BSD-2-Clause", "BSD-3-Clause", "Apache-2.0"}
    assert all(len(wheel.sha256) == 64 and wheel.pairs for wheel in wheels)
    assert count_pairs(packages("en", "pl")) == count_pairs(packages("pl", "en")) > 17_000
    assert not packages("de", "pl") and not packages("en", "qu")


def test_packages_are_left_out_by_any_spelling(caplog):
    def names(*without):
        return {wheel.name for wheel, _ in packages("en", "pl", without)}

    gone = {"Django", "django-cms", "jupyterlab-language-pack-pl-PL"}
    assert names() - names("django", "Django_CMS", "JupyterLab") == gone and not caplog.text
    assert names("wagtial") == names() and "Did you mean 'wagtail'?" in caplog.text


@pytest.fixture
def manifest(tmp_path, monkeypatch):
    """A manifest for one small wheel, in a folder that is pip's only source."""
    (wheel := tmp_path / "index" / "words-1.0-py3-none-any.whl").parent.mkdir()
    with zipfile.ZipFile(wheel, "w") as archive:
        archive.writestr("words-1.0.dist-info/METADATA", "Metadata-Version: 2.1\nName: words\nVersion: 1.0\n")
        archive.writestr("words-1.0.dist-info/WHEEL", "Wheel-Version: 1.0\nTag: py3-none-any\n")
        archive.writestr("words-1.0.dist-info/licenses/LICENSE", "Copyright the Words project")
        for locale, word in ("pt", "Ficheiro"), ("pt_BR", "Arquivo"):
            archive.writestr(f"words/{locale}/LC_MESSAGES/a.po", f'msgid "File"\nmsgstr "{word}"\n')
    variables = {"PIP_CONFIG_FILE": os.devnull, "PIP_NO_INDEX": "1", "PIP_FIND_LINKS": wheel.parent.as_uri()}
    for name, value in (variables | {"XDG_CACHE_HOME": str(tmp_path / "cache")}).items():
        monkeypatch.setenv(name, value)
    pin = {"name": "words", "version": "1.0", "sha256": hashlib.sha256(wheel.read_bytes()).hexdigest()}
    listed = pin | {"licence": "MIT", "pairs": {"pt": 1, "pt_BR": 1}}
    (path := tmp_path / "apps.yaml").write_text(yaml.safe_dump({"wheels": [listed]}))
    return path


def test_a_wheel_is_fetched_once_and_its_licence_is_kept(manifest, tmp_path):
    for language, word in ("pt-BR", "Arquivo"), ("pt", "Ficheiro"):
        fetch_apps("en", language, tmp_path / language, manifest=manifest)
        assert list(read_pairs(tmp_path / language, "en", language)) == [("File", word)]
        notice = (tmp_path / language / "NOTICE").read_text()
        assert "words 1.0 (MIT)" in notice and "Copyright the Words project" in notice
        (tmp_path / "index/words-1.0-py3-none-any.whl").unlink(missing_ok=True)


def test_offline_the_error_says_what_to_fetch_or_delete(manifest, tmp_path):
    (tmp_path / "index/words-1.0-py3-none-any.whl").unlink()
    with pytest.raises(UserError) as raised:
        fetch_apps("en", "pt", tmp_path / "pt", manifest=manifest)
    for words in "pip download", "words==1.0", str(tmp_path / "cache"), "`background: builtin:apps`":
        assert words in str(raised.value)
    assert not (tmp_path / "pt").exists() and not any((tmp_path / "cache/phraseloom/wheels").iterdir())


CATALOGUES = {
    "a template": {"app.pot": 'msgid "File"\nmsgstr ""\n'},
    "another language": {"de.po": 'msgid "File"\nmsgstr "Datei"\n'},
    "JSON": {"en.json": '{"a": "File"}', "de.json": '{"a": "Datei"}'},
    "Android": {"values/strings.xml": '<resources><string name="a">File</string></resources>'},
    "translated": {"fi.po": 'msgid "File"\nmsgstr "Tiedosto"\n'},
}


@pytest.mark.parametrize("kind", CATALOGUES)
def test_init_adds_the_background_for_english_catalogues(phraseloom, tmp_path, kind):
    for name, text in CATALOGUES[kind].items():
        (path := tmp_path / "locales" / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
    told = phraseloom("init", "locales", "--source", "en", "--target", "fi", cwd=tmp_path).stderr
    assert yaml.safe_load((tmp_path / "config.yaml").read_text())["corpus"]["background"] == "builtin:apps"
    assert f"builtin:apps has {count_pairs(packages('en', 'fi')):,}" in told
    assert ("Only the background" in told) == (kind != "translated")
