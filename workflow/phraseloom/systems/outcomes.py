"""How a system's translations of its dev and test sets turned out, line by line."""

from pathlib import Path
from typing import NamedTuple

from phraseloom.corpus.folder import read_set, set_names
from phraseloom.evaluate.effort import is_exact
from phraseloom.results import ResultsFolder
from phraseloom.systems.build.details import Detail, read_details
from phraseloom.systems.find import is_packed

CONFIDENCE_BANDS = (0.9, 0.8, 0.7, 0.6, 0.5, 0.0)  # the least of each


class Line(NamedTuple):
    text: str
    references: list[str]
    detail: Detail

    @property
    def is_exact(self) -> bool:
        return is_exact(self.text, self.references)


class Reliability(NamedTuple):
    """How many of the lines in a band of confidence were exactly right."""

    least: float
    lines: int
    exact: int


def translated_lines(system: Path, set_name: str) -> list[str]:
    return (system / f"{set_name}.txt").read_text("utf-8").split("\n")[:-1]


def read_lines(results: ResultsFolder, system: Path, set_name: str) -> list[Line]:
    """None for a system that an earlier release made."""
    if not (details := read_details(system, set_name)):
        return []
    references = map(list, zip(*read_set(results.corpus, set_name).references, strict=True))
    return list(map(Line, translated_lines(system, set_name), references, details))


def reliability(system: Path) -> list[Reliability]:
    """Over all sets, highest band first, without exact matches. A packed system has no sets."""
    results = ResultsFolder.holding(system)
    if not results or is_packed(system):
        return []
    bands: dict[float, list[bool]] = {least: [] for least in CONFIDENCE_BANDS}
    for line in (one for name in set_names(results.corpus) for one in read_lines(results, system, name)):
        if line.detail.confidence is not None and line.detail.origin != "memory":
            bands[next(least for least in bands if line.detail.confidence >= least)].append(line.is_exact)
    return [Reliability(least, len(lines), sum(lines)) for least, lines in bands.items()]
