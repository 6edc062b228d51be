"""Each stage that spills to disk gives exactly what it gives in memory."""

import random

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from phraseloom import extract, import_table, language_model, lookup
from phraseloom.align.links import read_links
from phraseloom.decode import indexing
from phraseloom.ids.vocabulary import Text, read_text
from phraseloom.lm import counting, selection
from phraseloom.lm.model import LanguageModel
from phraseloom.lm.query import Automaton, advance
from phraseloom.lm.settings import LanguageModelSettings, SelectSettings
from phraseloom.phrases import extract as extraction
from phraseloom.phrases import occurrences
from phraseloom.phrases.merge import gather_table
from phraseloom.phrases.settings import ExtractSettings
from phraseloom.shards import Shard
from phraseloom.systems.moses import export

WORDS = ["a", "b", "ab", "é", "a\x01", "NULL", "it's"]


@pytest.fixture
def folder(tmp_path):
    """A name that SQL, a glob or a partitioned data set could misread."""
    (path := tmp_path / "l'été [1] * source=x").mkdir()
    return path


def linked_text(folder, write_lines, seed, words=WORDS):
    rng = random.Random(seed)
    pairs = [[rng.choices(words, k=rng.randint(0, 6)) for _ in range(2)] for _ in range(300)]
    links = [
        [f"{i}-{j}" for i in range(len(s)) for j in range(len(t)) if rng.random() < 0.2] for s, t in pairs
    ]
    sides = *zip(*pairs, strict=True), links
    return [
        write_lines(folder / name, map(" ".join, lines)) for name, lines in zip("stl", sides, strict=True)
    ]


def contents(path):
    return {file.name: file.read_bytes() for file in path.iterdir()} if path.is_dir() else path.read_bytes()


@pytest.mark.parametrize("seed", range(3))
def test_extraction(folder, write_lines, monkeypatch, seed):
    # With a character that sorts before the space, even a small text takes the way by the disk.
    files = linked_text(folder, write_lines, seed, [word for word in WORDS if not seed or min(word) > " "])
    held = extraction.phrase_table(
        *map(read_text, files[:2]), read_links(files[2]), ExtractSettings.max_length
    )
    monkeypatch.setattr(occurrences, "BOXES_PER_RUN", 100)
    extract(*files, folder / "whole")
    assert pq.ParquetFile(folder / "whole").read().equals(held)
    extraction.count_words(*files, folder / "words")
    parts = [folder / f"part{number}" for number in range(3)]
    for number, part in enumerate(parts):
        extraction.extract_shard(*files, folder / "words", part, ExtractSettings(), Shard(number, 3))
    gather_table(parts, folder / "sharded", 1000)
    monkeypatch.setattr(extraction, "BOXES_PER_MB", 1)
    monkeypatch.setattr(extraction, "BOXES_PER_WORD", 1)  # too low, so blocks must be halved
    extract(*files, folder / "spilled", memory_mb=1200)
    assert contents(folder / "whole") == contents(folder / "sharded") == contents(folder / "spilled")
    assert not list(folder.glob(".partial*"))


@pytest.mark.parametrize(("order", "prune"), [(1, 0), (2, 0), (5, 0), (4, 1), (12, 2)])
def test_the_language_model(folder, write_lines, monkeypatch, order, prune):
    texts, settings = linked_text(folder, write_lines, order)[:2], LanguageModelSettings(order, prune)
    language_model(texts, folder / "whole", settings, mapped=True)
    batches = counting.batches
    monkeypatch.setattr(counting, "LINES_AT_ONCE", 70)
    monkeypatch.setattr(counting, "batches", lambda connection, query: batches(connection, query, 99))
    language_model(texts, folder / "spilled", settings, mapped=True, memory_mb=0)
    assert contents(folder / "whole") == contents(folder / "spilled")


@pytest.mark.filterwarnings("ignore:overflow")  # the hash, in plain Python
def test_a_pruned_model_keeps_the_frequent_ngrams_and_sums_to_one(folder, write_lines):
    path = linked_text(folder, write_lines, 0)[0]
    language_model(path, folder / "model", LanguageModelSettings(3, prune=2), mapped=True)
    model = LanguageModel.load(folder / "model")
    lines = [["<s>", *line.split(), "</s>"] for line in path.read_text(encoding="utf-8").splitlines()]
    trigrams = [tuple(line[at : at + 3]) for line in lines for at in range(len(line) - 2)]
    assert (
        np.diff(model.ngrams.offsets)[-1]
        == sum(trigrams.count(one) > 2 for one in set(trigrams))
        < len(set(trigrams))
    )
    automaton = Automaton(*(part.view(np.recarray) for part in model.automaton))
    for state in range(len(automaton.states)):
        words = [0, *range(2, len(model.automaton.unigrams))]
        assert sum(np.exp(advance(automaton, np.int64(state), word)[0]) for word in words) == pytest.approx(
            1, abs=1e-4
        )


def test_the_index_and_a_moses_table(folder, write_lines, monkeypatch):
    extract(*linked_text(folder, write_lines, 0), folder / "table")
    indexing.build_index(pq.read_table(folder / "table", partitioning=None)).save(folder / "whole")
    monkeypatch.setattr("phraseloom.phrases.table.ROW_GROUP", 50)
    indexing.index_table(folder / "table", folder / "spilled", memory_mb=0)
    assert contents(folder / "whole") == contents(folder / "spilled")

    export(folder / "table", folder)
    for name, memory in ("held", 4000), ("sorted", 0):
        import_table(
            folder / "phrase-table.gz", folder / name, folder / "reordering-table.gz", memory_mb=memory
        )
    held, spilled = (pq.ParquetFile(folder / name).read() for name in ("held", "sorted"))
    assert held.equals(spilled, check_metadata=True) and len(held) > 500


def test_selection_keeps_the_best_lines_of_all_blocks(tmp_path, write_lines, toy_pairs, monkeypatch):
    rng, wanted = random.Random(0), [source for source, _ in toy_pairs(100)]
    others = [" ".join(rng.sample(line.split(), 4)) for line in wanted * 3]
    pool = write_lines(
        tmp_path / "pool",
        [line for group in zip(wanted, others, strict=False) for line in group] + others[100:],
    )
    monkeypatch.setattr(selection, "LINES_AT_ONCE", 100)
    domain = Text.from_lines(source for source, _ in toy_pairs(300, seed=1))
    selection.select([pool], [domain], [tmp_path / "kept"], SelectSettings("monolingual", 0.25))
    assert sum(line in wanted for line in (tmp_path / "kept").read_text().splitlines()) > 90


def test_lookup_finds_any_spelling_in_any_row_group(tmp_path):
    targets = [
        "l&apos; Été",
        "STRAẞE ￭-￭ 9",
        "ΟΔΟΣ",
        "İstanbul",
        "电脑 😀",
        "R &amp; D",
        "42",
        *(f"mot {w}" for w in WORDS),
    ]
    typed = ["L’été", "straße-9", "οδος", "istanbul", "电脑😀", "r&d", "42"]
    columns = {"source": list("abcdefghijklmn"), "target": targets, "p_target_given_source": [1.0] * 14}
    pq.write_table(pa.table(columns), path := tmp_path / "table.parquet", row_group_size=1)
    assert [lookup(path, text, reverse=True)[0].translation for text in typed] == list("abcdefg")
    pq.write_table(pa.table(columns | {"target": targets[::-1]}), path, row_group_size=1)
    assert lookup(path, "οδος")[0].translation == "l"
