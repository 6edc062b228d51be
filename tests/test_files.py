"""An output never takes the place of what the user would miss."""

from pathlib import Path

import pytest

from phraseloom import UserError, language_model
from phraseloom.decode.indexing import index_table
from phraseloom.files import atomic, write_record, write_text
from phraseloom.lm.model import LanguageModel
from phraseloom.lm.stage import import_model
from phraseloom.moses.tables import import_table


@pytest.fixture(params=["lm", "import-lm", "index"])
def stage(request, tmp_path, write_lines):
    """A stage that writes a folder, as a function of its input and output, and a file for it to read."""
    text = write_lines(tmp_path / "text", ["a b c", "a c"])
    if request.param == "lm":
        return lambda source, output: language_model(source, output, mapped=True), text
    if request.param == "import-lm":
        language_model(text, tmp_path / "arpa")
        return import_model, tmp_path / "arpa"
    import_table(write_lines(text, ["a ||| b ||| 1 1 1 1"]), tmp_path / "table.parquet")
    return index_table, tmp_path / "table.parquet"


@pytest.mark.parametrize("name", ["thesis.tex", ".env", "deep/notes", "model.json", "index.json"])
def test_a_folder_of_other_files_is_kept(stage, tmp_path, name):
    run, source = stage
    write_record(tmp_path / "out" / name, "model", 1, {})
    with pytest.raises(UserError, match="would be lost"):
        run(source, tmp_path / "out")
    assert (tmp_path / "out" / name).exists()


def test_its_like_is_replaced_unless_the_input_is_in_it(stage, tmp_path):
    run, source = stage
    (out := tmp_path / "out").mkdir()
    run(source, out)
    (out / "stale.npy").touch()
    run(source, out)
    assert not (out / "stale.npy").exists()
    inside = source.rename(out / source.name)
    for output in out, inside:
        with pytest.raises(UserError, match="the input"):
            run(inside, output)
    assert inside.is_file()


def test_links_are_written_through(tmp_path):
    (tmp_path / "disk").mkdir()
    for name in "file", "folder":
        (tmp_path / name).symlink_to(f"disk/{name}")
    for text in "one", "two":
        write_text(tmp_path / "file", text)
        LanguageModel.indifferent().save(tmp_path / "folder")
    assert (tmp_path / "disk/file").read_text() == "two"
    assert LanguageModel.load(tmp_path / "disk/folder").order == 1
    assert (tmp_path / "file").is_symlink() and (tmp_path / "folder").is_symlink()


def test_the_kind_of_a_folder_is_told_from_its_records(tmp_path, monkeypatch):
    def write(kind):
        with atomic(".") as folder:
            write_record(folder / "record.json", kind, 1, {})

    monkeypatch.chdir(tmp_path)
    write("one")
    write("one")
    with pytest.raises(UserError, match="would be lost"):
        write("another")
    assert '"one"' in Path("record.json").read_text()


def test_two_writers_do_not_share_a_scratch_name(tmp_path):
    (tmp_path / ".partial.0.x").write_text("left by a killed run")
    with atomic(tmp_path / "x") as first:
        assert not first.exists()
        first.write_text("first")
        write_text(tmp_path / "x", "second")
        assert first.read_text() == "first"
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("x", "first")]
