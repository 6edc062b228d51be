"""What a system knew about each line of a set that it translated, kept for the report."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from phraseloom.files import write_text

CONFIDENCE_BANDS = {f"0.{n} to {(n + 1) / 10:g}": n / 10 for n in (9, 8, 7, 6, 5)} | {"Below 0.5": 0}


class Detail(NamedTuple):
    origin: str  # these four as in `Translation`
    match: int
    confidence: float | None
    flags: Sequence[str]
    nearest: str | None  # the target of the memory's nearest source, however far; None without a memory


def write_details(system: Path, set_name: str, details: Sequence[Detail]) -> None:
    lines = (json.dumps(one._asdict(), ensure_ascii=False) + "\n" for one in details)
    write_text(system / f"{set_name}.jsonl", "".join(lines))


def read_details(system: Path, set_name: str) -> list[Detail]:
    """A line for each of `<set>.txt`; none from a system that an earlier release made."""
    path = system / f"{set_name}.jsonl"
    return [Detail(**json.loads(line)) for line in path.read_bytes().splitlines()] if path.is_file() else []
