"""A stored system is whole and its own, or it is refused."""

import json
import shutil
import tarfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pyarrow as pa
import pytest

from phraseloom import PhraseModel, Translator, UserError, checksums, language_model, pack
from phraseloom.decode.index import PhraseIndex
from phraseloom.decode.indexing import build_index
from phraseloom.files import write_record
from phraseloom.lm.model import LanguageModel
from phraseloom.results import ResultsFolder
from phraseloom.systems.store import System
from phraseloom.translate.engine import Tuning

ARCHIVE = Path(__file__).parents[1] / "released/version-2.tar.xz"


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    """A system as the last release packed it, and as this one does."""
    folder = tmp_path_factory.mktemp("stored")
    with tarfile.open(ARCHIVE) as archive:
        archive.extractall(folder / "old", filter="data")
    pack(folder / "old", folder / "new")
    return folder


@pytest.fixture(params=["old", "new"])
def packed(request, stored, tmp_path):
    return shutil.copytree(stored / request.param, tmp_path / "packed")


@pytest.fixture
def results(stored, tmp_path):
    """A results folder with two systems, of which the second is better on dev."""
    folder, old = ResultsFolder(tmp_path / "results"), System.load(stored / "old")
    parts = System(folder.corpus / "pipeline.json", folder.work / "index/rnn", folder.language_model)
    shutil.copytree(old.index, parts.index)
    shutil.copytree(old.language_model, parts.language_model)
    shutil.copytree(stored / "old/models/rnn", folder.model("rnn"))
    for source, destination in (old.pipeline, parts.pipeline), (old.table, folder.table):
        destination.parent.mkdir()
        shutil.copy(source, destination)
    for name, limit in ("first", 11), ("second", 22):
        settings = replace(old.settings, pop_limit=limit)
        replace(parts, table=folder.table, settings=settings, tuning=Tuning(old.tuning.weights)).save(
            folder.system(name)
        )
    rows = ["system set bleu", "first dev 9.5", "second dev 10.5", "first test 30", "second test 20"]
    folder.scores.write_text("\n".join(rows).replace(" ", "\t"))
    return folder


def edit(system, change):
    record = json.loads((system / "system.json").read_bytes())
    change(record)
    (system / "system.json").write_text(json.dumps(record))


def test_a_results_folder_stands_for_its_best_system(results, tmp_path):
    pack(results.path, tmp_path / "best")
    for path in results.path, tmp_path / "best":
        assert Translator(path).engine.models.decoder.settings.pop_limit == 22
    results.scores.unlink()
    with pytest.raises(UserError, match="systems/first, systems/second"):
        Translator(results.path)


@pytest.mark.parametrize(
    ("key", "expected"), [("dev_score", "first"), ("dev_bleu", "second")], ids=["today", "earlier release"]
)
def test_the_best_system_is_chosen_by_what_was_tuned_for(results, key, expected):
    for name, scores in ("first", [60.0, 67.3]), ("second", [66.3, 66.0]):
        runs = {"runs": [{key: score} for score in scores]}
        write_record(results.system(name) / "runs.json", "tuning runs", 1, runs)
    assert results.best_system().name == expected
    write_record(results.system("first") / "runs.json", "tuning runs", 1, {"runs": 3})
    with pytest.raises(UserError, match=r"runs\.json.*damaged"):
        results.best_system()


@pytest.mark.parametrize("version", [2, 3])
def test_a_part_that_was_made_again_is_refused(results, tmp_path, write_lines, version):
    if version == 2:
        edit(results.system("first"), lambda record: (record.pop("fingerprints"), record.update(version=2)))
    assert Translator(results.system("first")).translate("a dog") == "un chien"
    language_model(write_lines(tmp_path / "text", ["un chat"]), results.language_model, mapped=True)
    with pytest.raises(UserError, match=r"another .*language_model.* first .*phraseloom run"):
        Translator(results.system("first"))


def test_a_network_is_known_by_its_weights_and_not_by_how_long_it_took(stored, tmp_path):
    packed = shutil.copytree(stored / "new", tmp_path / "packed")
    (packed / "models/attention/curve.json").write_text("{}")
    System.load(packed)
    shutil.copy(packed / "models/attention_reverse/weights.safetensors", packed / "models/attention")
    with pytest.raises(UserError, match=r"attention/weights\.safetensors"):
        System.load(packed)


def half_zeroed(array, half):
    np.array_split(array, 2)[half][...] = 0
    return array


@pytest.mark.parametrize(
    "spoil",
    [
        lambda array: half_zeroed(array, 0),
        lambda array: half_zeroed(array, 1),
        lambda array: array[: len(array) // 2],
        lambda array: np.concatenate([array, array]),
        lambda array: np.zeros(array.shape, np.complex64),
    ],
)
def test_any_spoilt_array_is_noticed(packed, spoil):
    # Without checksums nothing tells on these two, in which this toy rightly has mostly zeros.
    unchecked = () if (packed / "index/checksums.json").exists() else ("log10_backoff.npy", "scores.npy")
    paths = [path for path in packed.rglob("*.npy") if path.name not in unchecked]
    assert len(paths) >= 14
    for path in paths:
        whole = path.read_bytes()
        np.save(path, spoil(np.load(path)))
        with pytest.raises(UserError, match="damaged"):
            Translator(packed)
            pytest.fail(f"{path} passed")
        path.write_bytes(whole)


def test_zeroed_scores_are_noticed_without_checksums(tmp_path):
    rows = [
        {"source": f"s{row // 2}", "target": f"t{row}", "p_target_given_source": 0.5} for row in range(100)
    ]
    build_index(pa.Table.from_pylist(rows)).save(tmp_path)
    (tmp_path / "checksums.json").unlink()
    PhraseIndex.load(tmp_path)
    half_zeroed(np.load(tmp_path / "scores.npy", mmap_mode="r+"), 1)
    with pytest.raises(UserError, match=r"scores\.npy: is truncated or damaged"):
        PhraseIndex.load(tmp_path)


def test_a_large_array_is_sampled_at_loading_and_read_whole_by_pack(stored, tmp_path, monkeypatch):
    for name, value in ("LARGE", 1000), ("BLOCK", 128), ("SAMPLES", 4):
        monkeypatch.setattr(checksums, name, value)
    pack(stored / "old", tmp_path / "packed")
    scores = np.load(tmp_path / "packed/index/scores.npy", mmap_mode="r+")
    scores[len(scores) // 2] += 1
    PhraseIndex.load(tmp_path / "packed/index")
    with pytest.raises(UserError, match=r"scores\.npy: is truncated or damaged"):
        pack(tmp_path / "packed", tmp_path / "again")
    half_zeroed(np.load(tmp_path / "packed/language_model/arcs.npy", mmap_mode="r+"), 1)
    with pytest.raises(UserError, match=r"arcs\.npy: is truncated or damaged"):
        LanguageModel.load(tmp_path / "packed/language_model")


@pytest.mark.parametrize(
    "way", ["../secret", "absolute", "phrase_table.parquet", "index/more", "examples.parquet"]
)
def test_a_packed_system_stays_in_its_folder(packed, tmp_path, way):
    (secret := tmp_path / "secret").write_text("mine")
    if way in ("../secret", "absolute"):
        edit(packed, lambda record: record.update(table=str(secret) if way == "absolute" else way))
    else:
        (packed / way).unlink(missing_ok=True)
        (packed / way).symlink_to(secret)
    with pytest.raises(UserError, match="leads out of its folder"):
        pack(packed, tmp_path / "again")
    assert not (tmp_path / "again").exists()


def test_packing_into_the_working_folder_without_a_table(results, tmp_path, monkeypatch, caplog):
    results.table.unlink()
    (tmp_path / "here").mkdir()
    monkeypatch.chdir(tmp_path / "here")
    pack(results.system("first"), ".")
    assert "phrase_table.parquet is missing" in caplog.text
    assert Translator(".").translate("a dog") == "un chien"


def test_relative_paths_outlast_a_change_of_folder(stored, results, monkeypatch):
    monkeypatch.chdir(stored)
    translator = Translator("new")
    monkeypatch.chdir(results.path)
    model = PhraseModel("models/rnn")
    monkeypatch.chdir("/")
    assert translator.translate("a dog") == "un chien"
    assert model.generate("dog", n=1)[0].in_table is not None
