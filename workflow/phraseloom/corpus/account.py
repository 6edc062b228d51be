"""The report of cleaning: how many pairs were read, kept and dropped, and why."""

from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO

from phraseloom.files import damaged, read_record, write_record
from phraseloom.formats.base import describe_counts
from phraseloom.formats.tables.cells import tsv_line

ALSO_EVALUATED = "also in dev or test"  # a reason to drop a pair that is no fault of it


@dataclass
class CleaningReport:
    """What became of each pair."""

    rejects: IO[str]
    read: int = 0
    kept: int = 0
    dropped: Counter[str] = field(default_factory=Counter)
    skipped: Counter[str] = field(default_factory=Counter)
    held_out: dict[str, int] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)
    catalogues: bool = False  # whether all the user's own text is applications' strings
    background: bool = False
    corrections: list[str] = field(default_factory=list)  # the digest of each that is trained on

    def __post_init__(self) -> None:
        if not self.rejects.tell():
            self.rejects.write(tsv_line(("reason", "file", "line", "source", "target")))

    def drop(self, reason: str, file: object, line: object, source: str, target: str) -> None:
        self.dropped[reason] += 1
        self.rejects.write(tsv_line((reason, file, line, source, target)))

    def summary(self) -> str:
        kinds = {"dropped": self.dropped, "skipped": self.skipped, "held out": self.held_out}
        notes = [f"{kind}: {describe_counts(counts)}" for kind, counts in kinds.items() if counts]
        return "; ".join([f"Read {self.read:,} pairs and kept {self.kept:,}", *notes]) + "."

    def save(self, path: Path) -> None:
        content = {name: value for name, value in vars(self).items() if name != "rejects"}
        write_record(path, "cleaning", 1, content)


def trained_corrections(path: Path) -> list[str]:
    """The `corrections` of the report that is saved at `path`, if one is."""
    digests = read_record(path, "cleaning", 1).get("corrections", []) if path.is_file() else []
    if not (isinstance(digests, list) and all(isinstance(one, str) for one in digests)):
        raise damaged(path)
    return digests
