"""Line-aligned text: a source file, and a file for each reference."""

from collections.abc import Iterator, Sequence
from itertools import chain, zip_longest
from pathlib import Path

from phraseloom.errors import UserError
from phraseloom.formats.base import Request, Unit
from phraseloom.formats.record import WHOLE_FILE, Record, TextInFile, read_facts
from phraseloom.formats.review import STALE, finished_rows


def read(source: Path, request: Request, *references: Path) -> Iterator[Unit]:
    """Drafts are left out, if `translate` has kept a record of them, as it does for notes.de.txt."""
    files = source, *references
    facts = read_facts(files[0]) | read_facts(files[1])
    if not facts:
        return _units(files, request)
    whole = TextInFile(WHOLE_FILE, files[0].read_bytes(), files[1].read_bytes())
    if Record(facts, request.source, request.target).judge([whole])[0].is_stale:
        request.skipped[f"{STALE} file"] += 1
        return iter(())
    units = (
        unit._replace(source=unit.source.strip(), targets=tuple(map(str.strip, unit.targets)))
        for unit in _units(files, request)
    )
    return finished_rows(((unit, False) for unit in units), facts, request)


def _units(files: Sequence[Path], request: Request) -> Iterator[Unit]:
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
