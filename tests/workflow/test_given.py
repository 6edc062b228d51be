"""Runs that bring their own files, or select from their text."""

import gzip
import re

import pyarrow.parquet as pq
import pytest

import phraseloom as library

CORPUS = {"dev": "dev", "test": "test", "tokenized": True}
QUICK = {"systems": ["baseline"], "tune": {"runs": 1}}


@pytest.fixture
def folder(tmp_path, toy_pairs, write_lines):
    """Tokenised text, with its links, its Moses tables and its ARPA model."""
    for seed, (name, size) in enumerate([("train", 300), ("dev", 30), ("test", 30)]):
        for language, lines in zip(("en", "fr"), zip(*toy_pairs(size, seed), strict=True), strict=True):
            write_lines(tmp_path / f"{name}.{language}", lines)
    text = tmp_path / "train.en", tmp_path / "train.fr"
    library.align_files(*text, tmp_path / "links")
    library.extract(*text, tmp_path / "links", tmp_path / "table.parquet")
    library.export(tmp_path / "table.parquet", tmp_path)
    library.language_model([text[1]], tmp_path / "lm.arpa")
    return tmp_path


def steps(done):
    return set(re.findall(r"^\[\d+/\d+\] (\w+)", done.stderr, re.MULTILINE))


def test_a_moses_table_comes_back_with_one_more_score(folder, configure, phraseloom):
    lines = gzip.decompress((folder / "phrase-table.gz").read_bytes()).decode().splitlines()
    lines = [f"{line} ||| ||| {{{{Line {number}}}}}" for number, line in enumerate(reversed(lines))]
    (folder / "mine").write_text("\n".join([*lines, ""]), encoding="utf-8")
    configure(folder, given={"phrase_table": "mine"})
    assert not {"corpus", "align", "tune"} & steps(phraseloom("run", "config.yaml", cwd=folder))
    rescored = gzip.decompress((folder / "results/table/phrase-table.rnn.gz").read_bytes()).decode()
    for old, new in zip(lines, rescored.splitlines(), strict=True):
        fields = new.split(" ||| ")
        fields[2], _, added = fields[2].rpartition(" ")
        assert " ||| ".join(fields) == old and 0 < float(added) <= 1


def test_a_given_system_is_tuned_and_tested_without_training_text(folder, configure, phraseloom):
    given = {
        "phrase_table": "phrase-table.gz",
        "reordering_table": "reordering-table.gz",
        "language_model": "lm.arpa",
    }
    configure(folder, corpus=CORPUS, given=given, **QUICK)
    ran = steps(phraseloom("run", "config.yaml", cwd=folder))
    assert "report" in ran and not {"align", "extract", "language_model"} & ran
    assert (folder / "results/systems/baseline/test.txt").read_bytes() == (folder / "test.fr").read_bytes()


def test_given_links_follow_their_lines_through_cleaning(folder, configure, phraseloom):
    for name, first in ("train.en", "alone\n"), ("train.fr", "\n"), ("links", "\n"):
        (folder / name).write_bytes(first.encode() + (folder / name).read_bytes())
    for language, word in ("en", "one"), ("fr", "un"):
        (folder / f"dev.{language}").write_text(word)
    corpus = {"train": "train", "dev": "dev", "test": "dev", "tokenized": True}
    configure(folder, corpus=corpus, given={"links": "links"})
    assert "align" not in steps(phraseloom("run", "config.yaml", "results/work/table.parquet", cwd=folder))
    assert pq.read_table(folder / "results/work/table.parquet").equals(
        pq.read_table(folder / "table.parquet")
    )


def test_selection_feeds_the_table_and_the_language_model(folder, configure, phraseloom, write_lines):
    for language, word in ("en", "stock"), ("fr", "bourse"):
        other = [f"{word}{n % 7} {word}{n % 11} {word}{n % 13}" for n in range(900)]
        write_lines(folder / f"other.{language}", other)
    corpus = CORPUS | {"train": ["other", "train"], "monolingual": ["other.fr", "train.fr"]}
    configure(folder, corpus=corpus, select={"method": "bilingual", "keep": 0.2})
    phraseloom("run", "config.yaml", "results/work/table.parquet", "results/language_model", cwd=folder)
    text = (folder / "results/work/target.txt").read_text(encoding="utf-8")
    assert text.count("\n") > 400 and "bourse" not in text
    assert "stock" not in " ".join(pq.read_table(folder / "results/work/table.parquet")["source"].to_pylist())
