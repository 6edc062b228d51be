import dataclasses
import json

import pytest

from phraseloom.neural.data.vocabulary import Vocabulary
from phraseloom.neural.settings import CslmSettings
from phraseloom.neural.train.adaptation import with_new_words
from phraseloom.neural.train.stage import train
from phraseloom.scorers import load_scorer

SIZES = {"embedding": 16, "first_layer": 32, "second_layer": 32, "dropout": 0.0, "embedding_dropout": 0.0}
SETTINGS = CslmSettings(
    **SIZES, learning_rate=0.02, batch=64, shards=1, steps=150, min_epochs=0, validation=100
)


def test_new_words_take_the_places_of_the_rarest_that_the_user_lacks():
    known = Vocabulary(list("abcdefgh"))
    assert with_new_words(known, {"h": 1, "x": 5, "y": 9, "z": 3, "w": 1}, 2).words == list("abcdexyh")


@pytest.fixture(scope="module")
def background(tmp_path_factory, toy_pairs, write_lines):
    """Its text, in which the dog is a `cabot` and some words are rare, and a model of it."""
    folder = tmp_path_factory.mktemp("background")
    lines = [fr.replace("chien", "cabot") for _, fr in toy_pairs(1500)] + [f"mot{n} ." for n in range(20)] * 2
    train("cslm", text := write_lines(folder / "text", lines), folder / "model", SETTINGS, threads=1)
    return {"background": text, "start": folder / "model"}


def scores(model, *lines):
    return load_scorer(model, 1).score_sentences([""] * len(lines), lines)


def test_a_model_takes_up_the_users_words_and_keeps_the_language(
    tmp_path, background, toy_pairs, write_lines
):
    own = write_lines(tmp_path / "own", [fr for _, fr in toy_pairs(300, seed=1) if "chat" not in fr])
    train("cslm", own, tmp_path / "model", SETTINGS, threads=1, **background)
    dogs = "le chien voit un oiseau .", "le cabot voit un oiseau ."
    before, after = scores(background["start"], *dogs), scores(tmp_path / "model", *dogs)
    assert before[0] < before[1] and after[0] > after[1]
    right, wrong = scores(tmp_path / "model", "le chat voit un chien .", "chat le voit un chien .")
    assert right > wrong + 3


def test_with_no_text_of_ones_own_the_model_is_the_backgrounds(tmp_path, background, write_lines):
    train("cslm", write_lines(tmp_path / "own", []), tmp_path / "model", SETTINGS, threads=1, **background)
    weights = [
        (folder / "weights.safetensors").read_bytes() for folder in (tmp_path / "model", background["start"])
    ]
    assert weights[0] == weights[1]


def test_a_background_smaller_than_the_users_text_is_read_with_it(tmp_path, background, write_lines):
    own = write_lines(tmp_path / "own", [f"terme{n % 200} numéro {n % 7}" for n in range(2000)])
    train("cslm", own, tmp_path / "model", dataclasses.replace(SETTINGS, steps=5), threads=1, **background)
    words = set(json.loads((tmp_path / "model/vocabulary.json").read_text())["target"]["words"])
    assert {"cabot", *(f"terme{n}" for n in range(200))} <= words
