"""Make the environment in .venv if it is missing or out of date, then run the demo or the tests.

python3 bootstrap.py demo [Snakemake's options]
python3 bootstrap.py test [pytest's options]
python3 bootstrap.py install
"""

import hashlib
import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
HOME = ROOT / ".venv"
PYTHON = str(HOME / "bin" / "python")
TASKS = {
    "demo": ["phraseloom", "run", "config.yaml"],
    "test": ["pytest", "--numprocesses=2", "--dist=loadgroup"],
    "install": [],
}


def install() -> None:
    wanted = hashlib.sha256(os.fsencode(ROOT))
    for name in "pyproject.toml", "constraints.txt":
        wanted.update((ROOT / name).read_bytes())
    stamp = HOME / "installed"
    if stamp.exists() and stamp.read_text() == wanted.hexdigest():
        return
    print(f"Installing phraseloom and its dependencies into {HOME}", file=sys.stderr)
    if not (HOME / "bin" / "pip").exists():
        venv.create(HOME, with_pip=True, symlinks=True)
    pip = [
        PYTHON,
        "-m",
        "pip",
        "install",
        "--quiet",
        "--constraint",
        "constraints.txt",
        "--editable",
        ".[dev]",
    ]
    if subprocess.call(pip):
        sys.exit("pip failed, for the reason above. Mend that, and run this command again.")
    stamp.write_text(wanted.hexdigest())


def main() -> None:
    task, *options = sys.argv[1:] or [""]
    if task not in TASKS:
        sys.exit(__doc__)
    if sys.version_info < (3, 11):  # noqa: UP036 (this file runs before anything has checked)
        sys.exit("phraseloom needs Python 3.11 or later. Run this file with one.")
    os.chdir(ROOT)
    install()
    if TASKS[task]:
        os.execv(PYTHON, [PYTHON, "-m", *TASKS[task], *options])


if __name__ == "__main__":
    main()
