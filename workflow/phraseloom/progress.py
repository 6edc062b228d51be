"""How stages speak: messages through `logging`, and progress as an occasional line with an ETA.

Lines rather than a redrawn bar, because jobs run side by side and are copied to their logs.
"""

import logging
import time

log = logging.getLogger("phraseloom")


def duration(seconds: float) -> str:
    """`m:ss`, or `h:mm:ss` from an hour on."""
    minutes, rest = divmod(round(seconds), 60)
    return f"{minutes // 60}:{minutes % 60:02}:{rest:02}" if minutes >= 60 else f"{minutes}:{rest:02}"


class Progress:
    """Logs how far a long step has come, at most once in `interval` seconds."""

    def __init__(self, name: str, total: int | None, done: int = 0, interval: float = 10.0) -> None:
        self.name, self.total, self.done, self.interval = name, total, done, interval
        self._first = done
        self._started = self._spoke = time.monotonic()

    def advance(self, amount: int = 1, note: str = "") -> None:
        self.done += amount
        now = time.monotonic()
        if now - self._spoke < self.interval or self.done == self._first:
            return
        self._spoke = now
        state = f"{self.done:,}"
        if self.total:
            left = (now - self._started) * max(self.total - self.done, 0) / (self.done - self._first)
            state += f" of {self.total:,} ({self.done / self.total:.0%}), ETA {duration(left)}"
        log.info("%s: %s%s", self.name, state, f", {note}" if note else "")
