"""What a system knew about each line of a set that it translated, kept for the report."""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from phraseloom.files import write_text
from phraseloom.memory.matches import Memory
from phraseloom.text.segment import Segment
from phraseloom.translate.write.confidence import Confidence
from phraseloom.translate.write.finishing import Translation


class Detail(NamedTuple):
    origin: str  # these four as in `Translation`
    match: int
    confidence: float | None
    flags: Sequence[str]
    nearest: str | None  # the target of the memory's nearest source, however far; None without a memory


def describe(
    segments: Sequence[Segment],
    translations: Sequence[Translation],
    memory: Memory | None,
    confidence: Confidence | None,
) -> Iterator[Detail]:
    """`translations` were made before `confidence` was fitted on them."""
    nearest: Sequence[str | None] = [None] * len(segments)
    if memory:
        nearest = [matches[0].pair.target if matches else "" for _, matches in memory.close(segments, 0.0)]
    for one, target in zip(translations, nearest, strict=True):
        sureness = confidence(one.quality_features) if confidence and one.quality_features else one.confidence
        yield Detail(one.origin, one.match, sureness, one.flags, target)


def write_details(system: Path, set_name: str, details: Sequence[Detail]) -> None:
    lines = (json.dumps(one._asdict(), ensure_ascii=False) + "\n" for one in details)
    write_text(system / f"{set_name}.jsonl", "".join(lines))


def read_details(system: Path, set_name: str) -> list[Detail]:
    """A line for each of `<set>.txt`; none from a system that an earlier release made."""
    path = system / f"{set_name}.jsonl"
    return [Detail(**json.loads(line)) for line in path.read_bytes().splitlines()] if path.is_file() else []
