"""A run on a terminal: a live bar for each job, in place of the lines that the jobs write to their logs."""

import contextlib
import json
import os
import tempfile
import threading
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from rich.console import Console
from rich.live import Live
from rich.progress_bar import ProgressBar
from rich.table import Column, Table
from rich.text import Text

from phraseloom.progress import DISPLAY_INTERVAL, DISPLAY_PIPE, duration

LAST_LINES = 3  # shown of the log of a job that ended without saying why
BAR_WIDTH = 14


@dataclass
class _RunningJob:
    name: str
    outputs: Sequence[str]
    log: str
    started: float = field(default_factory=time.monotonic)
    share: float | None = None  # done of its present step, if that is known
    state: str = ""
    message: str = ""  # its last, which stays on the screen when the job ends

    @property
    def elapsed(self) -> str:
        return duration(time.monotonic() - self.started)


def failure_reason(log: Path) -> str:
    """Why a job failed: its error message, or else the end of its log."""
    lines = log.read_text(encoding="utf-8", errors="replace").splitlines() if log.is_file() else []
    errors = [
        number for number, line in enumerate(lines) if line.startswith(("error: ", "Error: ", "Traceback"))
    ]
    return "\n".join(lines[errors[-1] if errors else -LAST_LINES :])


@contextlib.contextmanager
def _jobs_silenced() -> Iterator[Console]:
    """Jobs inherit descriptor 2, so that is led away. Yields another way to the terminal."""
    with (
        os.fdopen(os.dup(2), "w", encoding="utf-8", errors="replace") as terminal,
        Path(os.devnull).open("w") as void,
    ):
        os.dup2(void.fileno(), 2)
        try:
            yield Console(file=terminal, highlight=False)
        finally:
            os.dup2(terminal.fileno(), 2)


class Display:
    """Takes the terminal from the start of the first job until `close`."""

    def __init__(self) -> None:
        self.done = self.total = 0
        self._jobs: dict[int, _RunningJob] = {}
        self._started, self._held = time.monotonic(), contextlib.ExitStack()
        self._live: Live | None = None
        self._pipe, self._unread, self._reading = -1, b"", threading.Lock()

    @property
    def is_open(self) -> bool:
        return self._live is not None

    def _open(self) -> None:
        held = self._held
        path = Path(held.enter_context(tempfile.TemporaryDirectory(prefix="phraseloom-")), "display")
        os.mkfifo(path)
        self._pipe = os.open(path, os.O_RDWR | os.O_NONBLOCK)
        held.callback(os.close, self._pipe)
        os.environ[DISPLAY_PIPE] = str(path)
        held.callback(os.environ.pop, DISPLAY_PIPE)
        console = held.enter_context(_jobs_silenced())
        self._live = held.enter_context(Live(console=console, get_renderable=self._draw, transient=True))
        closing = threading.Event()
        listener = threading.Thread(target=self._listen, args=[closing], daemon=True)
        listener.start()
        held.callback(listener.join)
        held.callback(closing.set)

    def close(self) -> None:
        self._held.close()
        self._live = None

    def say(self, text: str | Text) -> None:
        """Write above the bars, to stay."""
        assert self._live
        self._live.console.print(text, markup=False, soft_wrap=True)

    def start(self, number: int, name: str, outputs: Sequence[str], log: str) -> None:
        self._jobs[number] = _RunningJob(name, outputs, log)
        if not self.is_open:
            self._open()

    def end(self, number: int, failed: bool = False) -> None:
        if number not in self._jobs or not self._live:
            return
        self._read()
        job = self._jobs.pop(number)
        self.done += not failed
        self._live.refresh()
        if failed:
            self.say(failure_reason(Path(job.log)))
        elif job.message and not job.name.endswith("evaluate"):  # the scores follow as a table
            self.say(Text.assemble((f"{job.name}  ", "green"), job.message))

    def _listen(self, closing: threading.Event) -> None:
        while not closing.wait(DISPLAY_INTERVAL):
            self._read()

    def _read(self) -> None:
        with self._reading:
            with contextlib.suppress(BlockingIOError):
                self._unread += os.read(self._pipe, 1 << 20)
            *lines, self._unread = self._unread.split(b"\n")
            for line in lines:
                with contextlib.suppress(ValueError):
                    self._hear(**json.loads(line))

    def _hear(self, output: str, kind: str, text: str, share: float | None) -> None:
        if kind == "warning":
            self.say(Text(text, "yellow"))
            return
        for job in list(self._jobs.values()):
            if any(map(Path(output).is_relative_to, job.outputs)):
                job.state, job.share = text.removeprefix(f"{job.name}, "), share
                job.message = text if kind == "message" else job.message

    def _draw(self) -> Table:
        table = Table.grid(
            Column(no_wrap=True, max_width=28),
            Column(width=BAR_WIDTH),
            Column(justify="right", style="dim", no_wrap=True),
            Column(no_wrap=True, ratio=1),
            padding=(0, 1),
            expand=True,
        )
        whole = Text(f"{self.done} of {self.total} steps", "bold")
        table.add_row(whole, ProgressBar(self.total, self.done), duration(time.monotonic() - self._started))
        for job in list(self._jobs.values()):
            bar = ProgressBar(None) if job.share is None else ProgressBar(1, job.share)
            table.add_row(Text(job.name), bar, job.elapsed, Text(job.state))
        return table
