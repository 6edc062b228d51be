"""Dividing a stage's work among jobs, and within a job's memory. Neither division changes a result."""

import re
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from itertools import zip_longest
from pathlib import Path
from typing import NamedTuple

from phraseloom.errors import UserError
from phraseloom.files import PathLike, write_bytes

MEMORY_MB = 4000  # what a stage may use unless it is told otherwise
MOST_MEMORY_MB = 100_000_000


class Shard(NamedTuple):
    """One of several jobs that share a stage, numbered from 0."""

    number: int = 0
    of: int = 1

    @classmethod
    def parse(cls, text: str) -> "Shard":
        """From `2-of-8`, which counts from 1."""
        match = re.fullmatch(r"(\d+)-of-(\d+)", text)
        if not match or not 1 <= int(match[1]) <= int(match[2]):
            raise UserError(f"'{text}' is not a shard. Write it as 2-of-8, counting from 1.")
        return cls(int(match[1]) - 1, int(match[2]))

    def takes(self, item: int) -> bool:
        """Whether the item is this shard's, when items are dealt in turn."""
        return item % self.of == self.number

    def run(self, items: int) -> range:
        """This shard's items, when each shard takes consecutive ones."""
        return range(items * self.number // self.of, items * (self.number + 1) // self.of)


WHOLE = Shard()


def dealt_lines(parts: Sequence[PathLike]) -> Iterator[str]:
    """The lines of files that were dealt a line at a time, in their first order."""
    with ExitStack() as stack:
        files = [stack.enter_context(Path(part).open(encoding="utf-8", newline="\n")) for part in parts]
        for turn in zip_longest(*files):
            yield from (line.removesuffix("\n") for line in turn if line is not None)


def gather_lines(parts: Sequence[PathLike], output: PathLike) -> None:
    """Write `dealt_lines`, without the empty ones."""
    with write_bytes(output) as stream:
        stream.writelines(f"{line}\n".encode() for line in dealt_lines(parts) if line)
