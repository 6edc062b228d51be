"""Starting jobs by forking a Python that has its imports done.

Three quarters of a small language's time would otherwise go to importing Numba, pyarrow and the rest, once
for each job. A *worker* does that once. It then reads a job from standard input, forks, and answers with the
child's process id and later with its exit status. Each job still has a process of its own.
"""

import atexit
import contextlib
import gc
import json
import os
import re
import runpy
import shlex
import signal
import subprocess
import sys
from collections import defaultdict
from collections.abc import Mapping
from importlib import import_module
from itertools import chain
from pathlib import Path
from typing import Any

_PRELOADED = (
    *("cli", "corpus.prepare", "corpus.background", "align.stage", "lm.stage", "phrases.extract"),
    *("decode.indexing", "glossary.export", "systems.build.assemble", "evaluate.scores"),
)
_WORDS = r"""((?:[\w@%+=:,./ -]|'[^']*'|"'")*+)"""  # in which a shell would expand nothing
_COMMAND = re.compile(rf"set -euo pipefail; +phraseloom {_WORDS}(?<= 2)>&1 \| tee {_WORDS}>&2")
# By their number of threads, which BLAS reads only when it is imported.
_idle: dict[str, list[subprocess.Popen[str]]] = defaultdict(list)


class ForkedJob:
    """As much of `subprocess.Popen` as Snakemake uses."""

    def __init__(self, arguments: list[str], log: str, environment: Mapping[str, str]) -> None:
        self._home = _idle[environment["OMP_NUM_THREADS"]]
        try:
            self._worker = self._home.pop()
        except IndexError:
            command = [sys.executable, "-P", "-m", __name__]  # -P: the user's folder is not imported from
            self._worker = subprocess.Popen(
                command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, env=environment
            )
        with contextlib.suppress(BrokenPipeError):
            print(json.dumps([arguments, log, dict(environment)]), file=self._worker.stdin, flush=True)
        self.pid = self._answer() or self._worker.pid

    def _answer(self) -> int | None:
        """None if the worker has died."""
        assert self._worker.stdout
        line = self._worker.stdout.readline()
        return int(line) if line else None

    def wait(self) -> int:
        if (status := self._answer()) is None:
            return self._worker.wait() or 1
        self._home.append(self._worker)
        return status

    def kill(self) -> None:
        with contextlib.suppress(ProcessLookupError):
            os.kill(self.pid, signal.SIGKILL)

    terminate = kill


@atexit.register
def _dismiss_workers() -> None:
    """Waiting for them also adds their jobs' processor time to this process's, where `time` looks for it."""
    for worker in chain.from_iterable(_idle.values()):
        worker.communicate()


def start(command: str, **options: Any) -> ForkedJob | subprocess.Popen[Any]:
    """`subprocess.Popen`, unless `command` is one of ours as `logged` in rules/common.smk writes it."""
    if not (found := _COMMAND.fullmatch(command)):
        return subprocess.Popen(command, **options)
    return ForkedJob(shlex.split(found[1])[:-1], shlex.split(found[2])[0], options["env"])


def _become_job(arguments: list[str], environment: Mapping[str, str], output: int) -> None:
    signal.signal(signal.SIGINT, signal.default_int_handler)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(output, 1)
    os.dup2(output, 2)
    sys.stderr = os.fdopen(2, "w", buffering=1, closefd=False)  # the old object may think that it can seek
    os.environ.clear()
    os.environ.update(environment)
    sys.argv[1:] = arguments
    runpy.run_module("phraseloom", run_name="__main__")


def _tee(pipe: int, log: str) -> None:
    with os.fdopen(pipe, "rb", 0) as said, Path(log).open("wb", 0) as copy:
        while chunk := said.read(1 << 16):
            for descriptor in copy.fileno(), 2:
                with contextlib.suppress(OSError):  # the job reports a full disk itself
                    os.write(descriptor, chunk)


def serve() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C ends the job, and the end of the run ends this
    gc.disable()
    for module in _PRELOADED:
        import_module(f"phraseloom.{module}")
    for library in "pandas", "scipy.special", "jsonschema":
        import_module(library)
    import_module("phraseloom.text.markup.patterns").scanner()
    gc.freeze()
    gc.enable()
    for line in sys.stdin:
        arguments, log, environment = json.loads(line)
        reading, writing = os.pipe()
        if not (child := os.fork()):
            os.close(reading)
            _become_job(arguments, environment, writing)
            return
        os.close(writing)
        with contextlib.suppress(BrokenPipeError):  # the run was killed
            os.write(1, b"%d\n" % child)
        _tee(reading, log)
        status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        with contextlib.suppress(BrokenPipeError):
            os.write(1, b"%d\n" % (128 - status if status < 0 else status))  # as a shell tells of a signal


if __name__ == "__main__":
    serve()
