"""Runs the command line under any Python, with this copy of the package and that Python's libraries.

A conda environment from `envs/` has the libraries but not the package, and `torchrun` wants a script.
"""

import importlib
import importlib.util
import sys
from pathlib import Path


def enter() -> None:
    home = Path(__file__).resolve().parent
    # Python puts a script's folder on the path, where our modules would hide libraries of the same name.
    sys.path[:] = [entry for entry in sys.path if Path(entry).resolve() != home]
    spec = importlib.util.spec_from_file_location("phraseloom", home / "__init__.py")
    assert spec and spec.loader
    package = sys.modules["phraseloom"] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(package)
    importlib.import_module("phraseloom.cli").main()


if __name__ == "__main__":
    enter()
