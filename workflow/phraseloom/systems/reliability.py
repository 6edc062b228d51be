"""What each level of a system's confidence was worth on its dev and test sets."""

from pathlib import Path
from typing import NamedTuple

from phraseloom.corpus.folder import read_set, set_names
from phraseloom.evaluate.details import CONFIDENCE_BANDS, read_details
from phraseloom.evaluate.effort import effort, translated_lines
from phraseloom.results import ResultsFolder
from phraseloom.systems.find import is_packed


class Reliability(NamedTuple):
    """How many of the lines in a band of confidence were exactly right."""

    least: float
    lines: int
    exact: int


def reliability(system: Path) -> list[Reliability]:
    """Highest band first, without exact matches. A packed system has no sets."""
    results = ResultsFolder.holding(system)
    if not results or is_packed(system):
        return []
    bands: dict[float, list[bool]] = {least: [] for least in CONFIDENCE_BANDS.values()}
    for name in set_names(results.corpus):
        details, references = read_details(system, name), read_set(results.corpus, name).references
        if len(details) != len(references[0]):  # the system is older than the set
            continue
        for one, is_exact in zip(
            details, effort(translated_lines(system, name), references).exact, strict=True
        ):
            if one.confidence is not None and one.origin != "memory":
                bands[next(least for least in bands if one.confidence >= least)].append(bool(is_exact))
    return [Reliability(least, len(lines), sum(lines)) for least, lines in bands.items()]
