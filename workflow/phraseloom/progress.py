"""How stages speak: messages through `logging`, and progress as an occasional line with an ETA.

Lines rather than a redrawn bar, because jobs run side by side and are copied to their logs. When a run is on
a terminal, its jobs also report to one display that draws the bars (`planning/snakemake/display.py`).
"""

import contextlib
import json
import logging
import os
import sys
import time
from collections.abc import Iterator
from itertools import pairwise

log = logging.getLogger("phraseloom")

DISPLAY_PIPE = "PHRASELOOM_DISPLAY_PIPE"  # the environment variable that names the display's pipe
DISPLAY_INTERVAL = 0.2  # seconds
_LONGEST_TEXT = 600  # characters. A write of over 4 KB to a pipe could be mixed with another job's.


def duration(seconds: float) -> str:
    """`m:ss`, or `h:mm:ss` from an hour on."""
    minutes, rest = divmod(round(seconds), 60)
    return f"{minutes // 60}:{minutes % 60:02}:{rest:02}" if minutes >= 60 else f"{minutes}:{rest:02}"


@contextlib.contextmanager
def quietly() -> Iterator[None]:
    """Without messages and warnings, for work that is only a trial."""
    level = log.level
    log.setLevel(logging.ERROR)
    try:
        yield
    finally:
        log.setLevel(level)


def tell_display(kind: str, text: str, share: float | None = None) -> None:
    """Send the display a line of JSON, if there is one that listens. It knows a job by its `-o`."""
    if not (pipe := os.environ.get(DISPLAY_PIPE)):
        return
    output = dict(pairwise(sys.argv)).get("-o", "")
    news = {"output": output, "kind": kind, "text": text[:_LONGEST_TEXT], "share": share}
    with (
        contextlib.suppress(OSError),
        os.fdopen(os.open(pipe, os.O_WRONLY | os.O_NONBLOCK), "wb", 0) as stream,
    ):
        stream.write(f"{json.dumps(news, ensure_ascii=False)}\n".encode(errors="replace"))


class DisplayHandler(logging.Handler):
    """Passes a job's messages on to the display."""

    def emit(self, record: logging.LogRecord) -> None:
        if not hasattr(record, "progress"):
            tell_display("warning" if record.levelno >= logging.WARNING else "message", record.getMessage())


class Progress:
    """Logs how far a long step has come, at most once in `interval` seconds."""

    def __init__(self, name: str, total: int | None, done: int = 0, interval: float = 10.0) -> None:
        self.name, self.total, self.done, self.interval = name, total, done, interval
        self._first = done
        self._started = self._spoke = self._drew = time.monotonic()

    def advance(self, amount: int = 1, note: str = "") -> None:
        self.done += amount
        now = time.monotonic()
        if self.done == self._first:
            return
        if now - self._drew >= DISPLAY_INTERVAL:
            self._drew = now
            tell_display("progress", self._line(now, note), self.done / self.total if self.total else None)
        if now - self._spoke >= self.interval:
            self._spoke = now
            log.info("%s", self._line(now, note), extra={"progress": True})

    def _line(self, now: float, note: str) -> str:
        state = f"{self.done:,}"
        if self.total:
            left = (now - self._started) * max(self.total - self.done, 0) / (self.done - self._first)
            state += f" of {self.total:,} ({self.done / self.total:.0%}), ETA {duration(left)}"
        return f"{self.name}: {state}{f', {note}' if note else ''}"
