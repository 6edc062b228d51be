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
