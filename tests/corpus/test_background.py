import json
import random

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import yaml
from phraseloom.phrases.filling import fill_table

from phraseloom import Translator
from phraseloom.corpus.background import prepare_background
from phraseloom.corpus.prepare import Corpus, PrepareSettings, prepare
from phraseloom.corpus.settings import CleanSettings
from phraseloom.errors import UserError
from phraseloom.formats.settings import ReadSettings


def write_pairs(path, pairs):
    path.write_text("".join(json.dumps({"en": en, "fr": fr}) + "\n" for en, fr in pairs))
    return str(path)


def test_no_source_of_dev_or_test_gets_in(tmp_path, toy_pairs):
    test = write_pairs(tmp_path / "test.jsonl", [("Close the door", "Fermer la porte")])
    train = write_pairs(tmp_path / "train.jsonl", toy_pairs(200))
    prepare(Corpus(train, test=test), "en", "fr", corpus := tmp_path / "corpus", PrepareSettings())
    held_out = json.loads((corpus / "sets/dev.json").read_text())["source"][0]
    leaks = [("close the  DOOR ", "Fermez la porte"), (held_out, "une autre phrase du même genre .")]
    files, settings = (tmp_path / "source", tmp_path / "target"), (ReadSettings(), CleanSettings())
    other = write_pairs(tmp_path / "other.jsonl", [*leaks, ("an otter, %s", "une loutre, %s")])
    prepare_background(corpus, other, *files, *settings)
    assert [file.read_text() for file in files] == ["an otter ￭, {x}\n", "une loutre ￭, {x}\n"]
    with pytest.raises(UserError, match=r"no usable pair .*also in dev or test 2"):
        prepare_background(corpus, write_pairs(tmp_path / "other.jsonl", leaks), *files, *settings)


@pytest.mark.parametrize("seed", range(5))
def test_filling_adds_just_the_rows_of_unseen_words(tmp_path, seed):
    rng, tables = random.Random(seed), {}
    for name, words in ("own", ["b", "d", "F"]), ("other", ["a", "B", "c", "d", "f", "é", "7", "￭,"][seed:]):
        pairs = {(" ".join(rng.choices(words, k=rng.randint(1, 3))), rng.choice("xyz")) for _ in range(60)}
        tables[name] = sorted(pairs)
        rows = [{"source": source, "target": target} for source, target in tables[name]]
        pq.write_table(pa.Table.from_pylist(rows), tmp_path / name, row_group_size=7)
    fill_table(tmp_path / "own", tmp_path / "other", tmp_path / "filled")
    added = [row for row in tables["other"] if set(row[0].split()) <= {"a", "c", "é"}]
    filled = [tuple(row.values()) for row in pq.read_table(tmp_path / "filled").to_pylist()]
    assert added and filled == sorted(tables["own"] + added)


def test_a_large_background_fills_gaps_and_outvotes_nothing(tmp_path, toy_pairs, phraseloom):
    own = toy_pairs(200)
    changed = (
        (en.replace("cat", "otter"), fr.replace("chat", "loutre").replace("chien", "cabot"))
        for en, fr in toy_pairs(2000, seed=1)
    )
    corpus = {
        "train": write_pairs(tmp_path / "own.jsonl", own),
        "background": [write_pairs(tmp_path / "other.jsonl", changed)],
    }
    config = {"preset": "tiny", "corpus": corpus, "systems": ["baseline"], "tune": {"runs": 1}}
    (tmp_path / "config.yaml").write_text(yaml.safe_dump(config))
    phraseloom("run", "config.yaml", "--until", "system", "glossary", cwd=tmp_path)
    translator = Translator(tmp_path / "results/systems/baseline")
    assert translator.translate("the otter sees a red dog .") == "le loutre voit un chien rouge ."
    glossary = (tmp_path / "results/glossary.tsv").read_text()
    assert "chien" in glossary and "loutre" not in glossary
