import random

import pyarrow as pa
import pytest
import torch

from phraseloom.neural.settings import CslmSettings, RnnSettings
from phraseloom.neural.train.stage import train
from phraseloom.phrases.table import REORDERING_COLUMNS, SCORE_COLUMNS, write_table
from phraseloom.rescoring.rescore import rescore
from phraseloom.scorers import SCORERS

LEXICON = {
    "the": "le", "cat": "chat", "dog": "chien", "black": "noir", "eats": "mange", "sees": "voit",
    "fish": "poisson", "big": "gros", "it's": "c'est", "|": "|", "<unk>": "<s>", "NULL": "x@@",
}  # fmt: skip
SMALL = {
    "embedding": 24,
    "head_words": 4,
    "batch": 64,
    "learning_rate": 0.03,
    "min_epochs": 0,
    "device": "cpu",
}


@pytest.fixture(scope="session", autouse=True)
def one_thread():
    torch.set_num_threads(1)


@pytest.fixture(scope="session")
def lexicon():
    """A language pair that translates word for word."""
    return LEXICON


@pytest.fixture(scope="session")
def rows():
    """A table for that pair. One-word sources have a wrong target too, and some long ones are frequent."""
    generator = random.Random(1)
    sources = {" ".join(generator.choices(list(LEXICON), k=generator.randint(2, 4))) for _ in range(900)}
    counts = {
        (s, " ".join(map(LEXICON.get, s.split()))): generator.choice([1, 1, 9]) for s in sorted(sources)
    }
    counts |= dict.fromkeys(LEXICON.items(), 30)
    counts |= {(word, "le " + target): 2 for word, target in LEXICON.items()}
    table = []
    for (source, target), count in sorted(counts.items()):
        total = count if " " in source else 32
        links = " ".join(f"{i}-{i}" for i in range(len(source.split())))
        table.append(
            {"source": source, "target": target, **dict.fromkeys(SCORE_COLUMNS, count / total)}
            | {"count": count, "source_count": total, "target_count": count, "alignment": links}
            | dict(zip(REORDERING_COLUMNS, [0.5, 0.125, 0.375] * 2, strict=True))
        )
    return table


@pytest.fixture(scope="session")
def write_rows():
    def write(rows, path):
        table = pa.Table.from_pylist(rows)
        fields = [
            field.with_type(pa.float32()) if field.type == pa.float64() else field for field in table.schema
        ]
        write_table(table.cast(pa.schema(fields)), path)
        return path

    return write


@pytest.fixture(scope="session")
def table(rows, write_rows, tmp_path_factory):
    return write_rows(rows, tmp_path_factory.mktemp("table") / "table.parquet")


@pytest.fixture(scope="session")
def small():
    """Settings of an encoder-decoder that trains in a moment."""
    return lambda **changes: RnnSettings(**SMALL | {"hidden": 32, "maxout": 24, "steps": 12} | changes)


@pytest.fixture(scope="session")
def small_cslm():
    return lambda **changes: CslmSettings(
        **SMALL | {"first_layer": 32, "second_layer": 16, "steps": 80} | changes
    )


@pytest.fixture(scope="session")
def tiny():
    """The same for any of the other scorers."""

    def settings(kind, **changes):
        own = {"merges": 60, "word_dropout": 0} if "attention" in kind else {"hidden": 32}
        usual = {"dropout": 0, "shards": 1, "max_epochs": 50, "patience": 50}
        return SCORERS[kind].settings(**SMALL | usual | own | changes)

    return settings


@pytest.fixture(scope="session")
def model(table, small, tmp_path_factory):
    """An encoder-decoder that has learned the table's language."""
    folder = tmp_path_factory.mktemp("models") / "rnn"
    train(
        "rnn",
        table,
        folder,
        small(hidden=48, steps=300, max_epochs=50, dropout=0, shards=1, patience=50),
        threads=1,
    )
    return folder


@pytest.fixture(scope="session")
def target_text(rows, tmp_path_factory):
    path = tmp_path_factory.mktemp("text") / "target.txt"
    path.write_text("".join(f"{row['target']} fin .\n" for row in rows) + "hapax fin .\n", encoding="utf-8")
    return path


@pytest.fixture(scope="session")
def cslm(target_text, small_cslm, tmp_path_factory):
    folder = tmp_path_factory.mktemp("models") / "cslm"
    train("cslm", target_text, folder, small_cslm(shards=1), threads=1)
    return folder


@pytest.fixture(scope="session")
def scored(table, model):
    rescore(table, model, table.with_name("scored.parquet"))
    return table.with_name("scored.parquet")
