import csv
import json
import random

import pyarrow.parquet as pq
import pytest
import yaml

from phraseloom.corpus.prepare import Corpus, PrepareSettings, prepare, tokenize_files
from phraseloom.errors import UserError
from phraseloom.text.pipeline import TextPipeline

PAIRS = [(f"The cat sees {number} birds.", f"Le chat voit {number} oiseaux.") for number in range(50)]


def write(prefix, pairs, languages=("en", "fr")):
    for language, lines in zip(languages, zip(*pairs, strict=True), strict=True):
        prefix.with_suffix(f".{language}").write_text(
            "".join(f"{line}\n" for line in lines), encoding="utf-8"
        )
    return str(prefix)


def load(path):
    return json.loads(path.read_bytes())


def lines(path):
    return path.read_bytes().decode().split("\n")[:-1]


@pytest.fixture
def run(tmp_path):
    def run(pairs, name="out", seed=1, languages=("en", "fr"), **corpus):
        corpus = Corpus(write(tmp_path / "train", pairs, languages), **corpus)
        prepare(corpus, *languages, tmp_path / name, PrepareSettings(), seed)
        return tmp_path / name

    return run


def test_each_dropped_pair_has_a_reason_and_a_line(run, tmp_path):
    evaluated = [("A dog.", "Un chien."), ("", "Rien"), ("word " * 200, "")]
    bad = {
        "empty": ("=1+1", " "),
        "too long": ("word " * 101, "mot " * 101),
        "untranslated": ("Save your changes", "Save your changes"),
        "length ratio": ("Yes", "Une phrase bien trop longue pour traduire ce mot"),
        "also in dev or test": evaluated[0],
    }
    good = [
        ("FAQ", "Foire aux questions"),
        ("OK", "OK"),
        PAIRS[0],
        PAIRS[0],
        ("a\u2028the\rb", "c\x0cle\x85d"),
    ]
    given = write(tmp_path / "given", evaluated)
    out = run([*bad.values(), *good], dev=given, test={"news": given})

    account = load(out / "cleaning.json")
    assert (account["read"], account["kept"], account["dropped"]) == (10, 5, dict.fromkeys(bad, 1))
    dropped = list(csv.DictReader(lines(out / "dropped.tsv"), delimiter="\t"))
    assert [(row["reason"], int(row["line"])) for row in dropped] == list(zip(bad, range(1, 6), strict=True))
    assert dropped[0]["source"] == "'=1+1"
    assert lines(out / "train.target")[2:] == ["le chat voit 0 oiseaux ￭."] * 2 + ["c le d"]
    assert pq.read_table(out / "examples.parquet")["source"].to_pylist()[2] == PAIRS[0][0]
    news = load(out / "sets/news.json")
    assert news["references"] == [["Un chien.", "Rien", ""]]
    assert news["source_tokens"][:2] == ["a dog ￭.", ""]


def test_held_out_sets_depend_on_the_seed_alone(run):
    first, again, other = run(PAIRS), run(PAIRS, "again"), run(PAIRS, "other", seed=2)
    files = [path.relative_to(first) for path in first.rglob("*") if path.is_file()]
    assert len([file for file in files if file.parts[0] != "memory"]) == 10
    assert all((first / file).read_bytes() == (again / file).read_bytes() for file in files)
    dev, test = (load(first / f"sets/{name}.json")["source_tokens"] for name in ("dev", "test"))
    assert len(dev) == len(test) == 5
    assert len({*dev, *test, *lines(first / "train.source")}) == 50
    assert load(other / "sets/dev.json")["source_tokens"] != dev


def test_held_out_sources_leave_no_copy_in_training(run):
    out = run(PAIRS * 2)
    assert set(load(out / "sets/test.json")["source_tokens"]).isdisjoint(lines(out / "train.source"))
    assert load(out / "cleaning.json")["kept"] == 80


def test_too_small_a_corpus_leaves_earlier_results(run):
    out = run(PAIRS)
    with pytest.raises(UserError, match="too small: 5 of its 5"):
        run(PAIRS[:5])
    assert len(lines(out / "train.source")) == 40


def test_a_folder_of_other_files_is_not_replaced(run):
    with pytest.raises(UserError, match="would be lost"):
        run(PAIRS, name=".")


def test_tokenized_text_is_unchanged(run, tmp_path):
    pairs = [("The ||| <s> e\u0301 ￭.", "Le NULL @@ a\u00a0b &apos;")]
    given = write(tmp_path / "given", PAIRS[:1])
    out = run(pairs, dev=given, test=given, tokenized=True)
    assert (*lines(out / "train.source"), *lines(out / "train.target")) == pairs[0]


@pytest.mark.parametrize(
    ("language", "text"), [("zh", "请在关闭窗口前保存更改。"), ("th", "โปรดบันทึกการเปลี่ยนแปลงของคุณก่อนปิดหน้าต่าง")]
)
def test_lengths_compare_across_scripts(run, language, text):
    pairs = [
        ("Please save your changes before closing the window. " * 4 + str(n), text * 4) for n in range(30)
    ]
    account = load(run(pairs, languages=("en", language)) / "cleaning.json")
    assert (account["dropped"], account["warnings"]) == ({}, [])


def test_shifted_and_swapped_sides_are_noticed(run):
    rng = random.Random(1)
    sizes = [rng.randint(1, 12) for _ in range(300)]
    sources = [f"{at} " + "the cat " * size for at, size in enumerate(sizes)]
    targets = [f"{at} " + "le chat " * size for at, size in enumerate(sizes)]

    def warnings(left, right):
        return load(run(list(zip(left, right, strict=True))) / "cleaning.json")["warnings"]

    assert warnings(sources, targets) == []
    (shifted,) = warnings(sources, [*targets[:100], "en trop", *targets[100:-1]])
    assert "shifted from about line 101" in shifted and "1 line(s) below" in shifted
    (swapped,) = warnings(targets, sources)
    assert "swapped" in swapped


def test_multi30k_loses_next_to_nothing(shared, tmp_path):
    data = shared / "data/multi30k/tok"
    corpus = Corpus(data / "train", data / "val", data / "test_2016_flickr", tokenized=True)
    prepare(corpus, "en", "fr", tmp_path / "out", PrepareSettings())
    account = load(tmp_path / "out/cleaning.json")
    assert account["kept"] >= 28_995 and not account["warnings"]


def test_monolingual_text(run, tmp_path):
    pipeline = TextPipeline.load(run(PAIRS) / "pipeline.json")
    (tmp_path / "more.fr").write_text("Le chat.\n\nChat !\n")
    tokenize_files(pipeline, [tmp_path / "more.fr"], "target", tmp_path / "tokens")
    assert lines(tmp_path / "tokens") == ["le chat ￭.", "chat !"]


def test_init_writes_a_config_that_prepare_takes(phraseloom, tmp_path):
    write(tmp_path / "l'été: #1", PAIRS, ("en", "no"))
    languages = ("--source", "en", "--target", "no")
    told = phraseloom("init", "l'été: #1.en", *languages, cwd=tmp_path).stderr
    assert "50 pairs" in told and "phraseloom run config.yaml" in told
    config = yaml.safe_load((tmp_path / "config.yaml").read_bytes())
    assert (config["target"], config["corpus"]) == ("no", {"train": "l'été: #1", "tokenized": False})
    assert "--force" in phraseloom("init", "l'été: #1", *languages, cwd=tmp_path, fails=True).stderr

    options = ("--corpus", json.dumps(config["corpus"]), "--settings", '{"clean": {"dev_size": 2}}')
    phraseloom("prepare", *languages, *options, "-o", "out", cwd=tmp_path)
    assert load(tmp_path / "out/cleaning.json")["held_out"] == {"dev": 2, "test": 5}
