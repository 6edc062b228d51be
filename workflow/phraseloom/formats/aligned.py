"""Line-aligned text: a source file, and a file for each reference."""

from collections.abc import Iterator, Sequence
from itertools import chain, zip_longest
from pathlib import Path

from phraseloom.errors import UserError
from phraseloom.formats.base import Request, Unit


def read(files: Sequence[Path], request: Request) -> Iterator[Unit]:
    rows = zip_longest(*map(request.lines, files))
    for number, row in enumerate(rows, 1):
        if None in row:
            _check_surplus(files, number - 1, chain([row], rows))
            return
        yield Unit(row[0], row[1:], files[0], number)


def _check_surplus(files: Sequence[Path], shared: int, rows: Iterator[tuple[str | None, ...]]) -> None:
    """Refuse files of unequal length, unless the surplus is blank lines."""
    counts, has_text = [shared] * len(files), False
    for row in rows:
        counts = [count + (line is not None) for count, line in zip(counts, row, strict=True)]
        has_text = has_text or any(line and line.strip() for line in row)
    if has_text:
        sizes = " but ".join(f"{file} has {count} lines" for file, count in zip(files, counts, strict=True))
        raise UserError(f"unequal line counts: {sizes}. Each line must be the translation of the same line.")
