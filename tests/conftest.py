import random
import subprocess
import sys
from pathlib import Path

import pytest

SHARED = Path(__file__).resolve().parents[2] / "shared"


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """One process takes a whole file, and one all the tests that share the finished run."""
    for item in items:
        group = "finished" if "finished" in item.fixturenames else f"{item.path.parent.name}.{item.path.stem}"
        item.add_marker(pytest.mark.xdist_group(group))


@pytest.fixture(scope="session")
def shared():
    """The folder of real corpora and Moses's outputs, which a plain clone does not have."""
    if not (SHARED / "reference").is_dir():
        pytest.skip("../shared, with the real corpora and Moses's outputs, is absent")
    return SHARED


@pytest.fixture(scope="session")
def reference(shared):
    return shared / "reference" / "small"


@pytest.fixture(scope="session")
def phraseloom():
    """Runs the command line as a user would. With `fails`, expects one message and no traceback."""

    def run(*arguments, stdin=None, fails=False, cwd=None):
        command = [sys.executable, "-m", "phraseloom", *map(str, arguments)]
        done = subprocess.run(command, input=stdin, capture_output=True, encoding="utf-8", cwd=cwd)
        assert (done.returncode != 0) == fails, done.stderr
        assert "Traceback" not in done.stderr, done.stderr
        return done

    return run


NOUNS = {
    "dog": "chien",
    "cat": "chat",
    "horse": "cheval",
    "boy": "garçon",
    "bird": "oiseau",
    "file": "fichier",
}
COLOURS = {"red": "rouge", "black": "noir", "green": "vert", "white": "blanc"}
VERBS = {"sees": "voit", "finds": "trouve", "follows": "suit", "opens": "ouvre", "looks for": "cherche"}


def _noun_phrase(rng):
    article, noun = rng.choice([("the", "le"), ("a", "un")]), rng.choice(list(NOUNS.items()))
    colour = rng.choice([*COLOURS.items(), None, None])
    if colour:
        return f"{article[0]} {colour[0]} {noun[0]}", f"{article[1]} {noun[1]} {colour[1]}"
    return f"{article[0]} {noun[0]}", f"{article[1]} {noun[1]}"


@pytest.fixture(scope="session")
def toy_pairs():
    """Sentence pairs from a small English-French grammar, tokenised and in lower case."""

    def pairs(count, seed=0):
        rng = random.Random(seed)
        parts = (
            [_noun_phrase(rng), rng.choice(list(VERBS.items())), _noun_phrase(rng)] for _ in range(count)
        )
        return [tuple(" ".join([*side, "."]) for side in zip(*sentence, strict=True)) for sentence in parts]

    return pairs


@pytest.fixture(scope="session")
def write_lines():
    def write(path, lines):
        path.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
        return path

    return write


@pytest.fixture(scope="session")
def build_system():
    """Builds a results folder with a tuned baseline by calling the stages: quicker than the workflow."""
    from phraseloom import align_files, extract, language_model
    from phraseloom.align.settings import AlignSettings
    from phraseloom.corpus.prepare import Corpus, PrepareSettings, prepare
    from phraseloom.decode.indexing import index_table
    from phraseloom.lm.settings import LanguageModelSettings
    from phraseloom.phrases.settings import ExtractSettings
    from phraseloom.results import ResultsFolder
    from phraseloom.systems.build import runs
    from phraseloom.systems.build.assemble import assemble
    from phraseloom.systems.store import System
    from phraseloom.tune.settings import TuneSettings

    def build(folder, target="fr", settings=None, **corpus):
        results, tuning = ResultsFolder(folder), TuneSettings(rounds=1)
        prepare(Corpus(**corpus), "en", target, results.corpus, settings or PrepareSettings())
        text = results.corpus / "train.source", results.corpus / "train.target"
        links, index, run, lists = (results.work / name for name in ("links", "index", "run", "lists"))
        align_files(*text, links, AlignSettings())
        extract(*text, links, results.table, ExtractSettings())
        language_model(text[1:], results.language_model, LanguageModelSettings(), mapped=True)
        index_table(results.table, index)
        untuned = System.of_corpus(results.corpus, index, results.language_model, table=results.table)
        runs.tune(results.corpus, untuned, run, tuning)
        runs.decode_sets(results.corpus, untuned, run, lists, 1)
        assemble(results.corpus, untuned, [run], [lists], [], results.system("baseline"), tuning)
        return results.path

    return build
