"""A language that the user named wins over a file's ending."""

import gzip
import shutil
from pathlib import Path

import pytest
from babel.messages import Catalog, mofile

from phraseloom import UserError, read_pairs
from phraseloom.formats.corpora.sources import monolingual_files, prefix_of
from phraseloom.formats.registry import FORMATS

ENDINGS = {ending[1:] for one in FORMATS for ending in one.suffixes if len(ending) <= 4} | {
    "gz",
    "dev",
}


@pytest.mark.parametrize("code", sorted(ENDINGS))
def test_any_ending_can_be_a_language(code, tmp_path, write_lines):
    files = [write_lines(tmp_path / "val.es", ["agua, sí"]), write_lines(tmp_path / f"val.{code}", ["ba'wí"])]
    for spec in tmp_path / "val", tmp_path, tmp_path / "val.*", files:
        assert list(read_pairs(spec, "es", code)) == [("agua, sí", "ba'wí")]
        assert list(read_pairs(spec, code, "es")) == [("ba'wí", "agua, sí")]
    assert monolingual_files(tmp_path / "val", code) == files[1:]
    assert prefix_of(files[1], "es", code) == tmp_path / "val"


def test_such_a_file_may_be_compressed_and_needs_its_partner(tmp_path, write_lines):
    (tmp_path / "train.tar.gz").write_bytes(gzip.compress("ba'wí\n".encode()))
    with pytest.raises(UserError, match=r"train\.es: not found"):
        list(read_pairs(tmp_path, "es", "tar"))
    write_lines(tmp_path / "train.es", ["agua"])
    assert list(read_pairs(tmp_path / "train", "es", "tar")) == [("agua", "ba'wí")]


@pytest.mark.parametrize(("code", "kind"), [("tar", "tar"), ("tar", "gztar"), ("zip", "zip")])
def test_a_real_archive_stays_one(code, kind, tmp_path, write_lines):
    (folder := tmp_path / "text").mkdir()
    write_lines(folder / "train.es", ["agua"])
    write_lines(folder / f"train.{code}", ["ba'wí"])
    archive = Path(shutil.make_archive(tmp_path / "download", kind, folder))
    assert list(read_pairs(archive, "es", code)) == [("agua", "ba'wí")]


def test_a_real_catalogue_or_table_stays_one(tmp_path, write_lines):
    catalogue = Catalog()
    catalogue.add("water", "apă")
    with (tmp_path / "app.mo").open("wb") as stream:
        mofile.write_mo(stream, catalogue)
    assert list(read_pairs(tmp_path / "app.mo", "en", "mo")) == [("water", "apă")]
    table = write_lines(tmp_path / "terms.csv", ["csv,en", 'tui,"water, cold"'])
    assert list(read_pairs(table, "en", "csv")) == [("water, cold", "tui")]
    assert prefix_of(table, "en", "csv") is None


def test_flutters_files_are_not_arabic_by_their_ending(tmp_path, write_lines):
    for code, text in ("en", "water"), ("ar", "ماء"), ("de", "Wasser"):
        write_lines(tmp_path / f"app_{code}.arb", [f'{{"drink": "{text}"}}'])
    assert list(read_pairs(tmp_path, "en", "ar")) == [("water", "ماء")]
