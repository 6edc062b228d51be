"""A small French system whose corpus has markup, and a German one from real catalogues."""

import json
import shutil

import pytest

from phraseloom import Translator

NOUNS = {"dog": "chien", "cat": "chat", "file": "fichier", "bird": "oiseau", "boy": "garçon"}
VERBS = {"Delete": "Supprimer", "Open": "Ouvrir", "Publish": "Publier", "Find": "Trouver"}


def sentence(tokens):
    return tokens[0].upper() + tokens[1:].replace(" .", ".")


def interface_pairs():
    for verb, verbe in VERBS.items():
        yield verb, verbe
        yield f"{verb} %(name)s", f"{verbe} %(name)s"
        for noun, nom in NOUNS.items():
            yield f"{verb} the {noun}", f"{verbe} le {nom}"
            yield f"{verb} two {noun}s", f"{verbe} deux {nom}s"
            yield f'{verb} the {noun} "%s"', f"{verbe} le {nom} «\u00a0%s\u00a0»"
            yield f"{verb} a <b>{noun}</b>:", f"{verbe} un <b>{nom}</b>\u00a0:"
            yield f"Do not {verb.lower()} the {noun}", f"Ne pas {verbe.lower()} le {nom}"


@pytest.fixture(scope="session")
def french_corpus(tmp_path_factory, toy_pairs):
    pairs = [*(tuple(map(sentence, pair)) for pair in toy_pairs(300)), *list(interface_pairs()) * 2]
    path = tmp_path_factory.mktemp("french") / "corpus.jsonl"
    path.write_text("".join(json.dumps({"en": en, "fr": fr}) + "\n" for en, fr in pairs))
    return path


@pytest.fixture(scope="session")
def french_results(french_corpus, build_system):
    return build_system(french_corpus.parent / "results", train=str(french_corpus))


@pytest.fixture(scope="session")
def french(french_results):
    return Translator(french_results)


@pytest.fixture
def own_results(french_results, tmp_path):
    """That folder again, for a test to teach."""
    return shutil.copytree(french_results, tmp_path / "results")


@pytest.fixture(scope="session")
def german_results(shared, build_system, tmp_path_factory):
    return build_system(tmp_path_factory.mktemp("german"), "de", train=str(shared / "data/releases/de/old"))
