import json

import pytest

from phraseloom.corpus.background import prepare_background
from phraseloom.corpus.folder import read_set, tuning_set
from phraseloom.corpus.prepare import Corpus, PrepareSettings, prepare
from phraseloom.errors import UserError
from phraseloom.lm.pooling import pool
from phraseloom.text.pipeline import TextPipeline


def numbered(word, mot, count):
    return [(f"the {word} number {n}", f"le {mot} numéro {n}") for n in range(count)]


@pytest.fixture
def prepared(tmp_path):
    """Prepares a background and a corpus, and returns the folder with both and their pooled text."""

    def write(name, pairs):
        if pairs is None:
            return None
        (path := tmp_path / f"{name}.jsonl").write_text(
            "".join(json.dumps({"en": en, "fr": fr}) + "\n" for en, fr in pairs)
        )
        return str(path)

    def run(own, other, test=None, **options):
        test, settings, outside = write("test", test), PrepareSettings(), tmp_path / "background"
        prepare_background(Corpus(write("other", other), test=test), "en", "fr", outside, settings)
        corpus = Corpus(write("own", own), test=test, background=str(outside))
        prepare(corpus, "en", "fr", folder := tmp_path / "corpus", settings)
        pool(folder, folder, tmp_path / "pooled", outside, **options)
        return tmp_path

    return run


def lines(path):
    return path.read_text().splitlines()


def test_no_source_that_is_tuned_or_tested_on_gets_in(prepared):
    own = numbered("cat", "chat", 200)
    other = [("close the  DOOR ", "Fermez la porte"), *own[:150], *numbered("dog", "chien", 300)]
    folder = prepared(own, other, test=[("Close the door", "Fermer la porte")])
    dev, tuned = read_set(folder / "corpus", "dev").source, tuning_set(folder / "corpus").source
    assert len(dev) == 20 and set(dev) <= {en for en, _ in own[150:]}
    assert tuned[:20] == dev and len(tuned) > 40 and all("dog" in line for line in tuned[20:])
    for text in "pooled", "background":
        sources = lines(folder / text / "train.source")
        assert sources and not {*tuned, "close the door"} & {line.lower() for line in sources}


def test_the_delivered_text_has_every_pair_back(prepared):
    own, other = numbered("cat", "chat", 100), numbered("dog", "chien", 300)
    folder = prepared(own, other, held_out=True)
    assert sorted(lines(folder / "pooled/own/train.target")) == sorted(fr for _, fr in own)
    assert sorted(lines(folder / "pooled/train.source")) == sorted(en for en, _ in own + other)


def test_a_background_with_nothing_but_the_test_is_refused(prepared):
    with pytest.raises(UserError, match=r"no usable pair .*also in dev or test 1"):
        prepared(numbered("cat", "chat", 50), [("a dog", "un cabot")], test=[("A dog", "Un chien")])


@pytest.mark.parametrize("own", [None, [], numbered("cat", "chat", 5), numbered("dog", "chien", 100)])
def test_the_background_gives_the_sets_when_the_user_cannot(prepared, own):
    folder = prepared(own, numbered("dog", "chien", 400))
    evaluated = [line for name in ("dev", "test") for line in read_set(folder / "corpus", name).source]
    assert len(evaluated) > 40 and set(evaluated).isdisjoint(lines(folder / "pooled/train.source"))
    assert len(lines(folder / "pooled/own/train.source")) == len(own or ())


def test_a_background_that_is_too_large_keeps_what_is_like_the_users(prepared, toy_pairs):
    other = [*numbered("invoice", "reçu", 600), *toy_pairs(300, seed=1)]
    kept = lines(prepared(toy_pairs(200), other, most=150) / "pooled/background/train.source")
    assert len(kept) == 150 and not any("invoice" in line for line in kept)


def test_the_users_style_and_case_win_and_the_background_fills_in(prepared):
    own = [(f'see "the Web" {n}', f"voir «\u00a0le Web\u00a0» {n}") for n in range(40)]
    other = [(f'read "the web" {n}?', f"lire “le web” {n}\u00a0?") for n in range(400)]
    pipeline = TextPipeline.load(prepared(own, other) / "corpus/pipeline.json")
    assert pipeline.style.quotes['"'] == ["«\u00a0", "\u00a0»"]
    assert pipeline.truecasers[1].usual_form("web") == "Web"
    assert pipeline.join(["lire", *pipeline.style.endings["￭?"][0].split()]) == "lire\u00a0?"
