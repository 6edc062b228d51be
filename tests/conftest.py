import random
import subprocess
import sys
from pathlib import Path

import pytest

SHARED = Path(__file__).resolve().parents[2] / "shared"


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
