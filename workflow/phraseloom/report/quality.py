"""How good a set's translations are, by how sure the system was and by how close the memory came."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from sacrebleu.metrics import CHRF

from phraseloom.corpus.folder import read_set
from phraseloom.evaluate.details import CONFIDENCE_BANDS, Detail, read_details
from phraseloom.evaluate.effort import effort, translated_lines
from phraseloom.results import ResultsFolder

MATCH_BANDS = {"95 to 100": 95, "85 to 94": 85, "75 to 84": 75, "Below 75": 0}


class Band(NamedTuple):
    name: str
    lines: int
    chrf: dict[str, float]  # by system
    fuzzy: float | None  # the chrF of the nearest match's target
    exact: float  # the percentage of the judged system's lines that equal a reference
    flagged: float  # likewise


class Quality(NamedTuple):
    """One set. Its lines are put into bands by the judged system's figures."""

    by_match: list[Band]  # empty without a memory
    by_confidence: list[Band]
    correlation: float | None  # Spearman's, of confidence with sentence chrF


class _Scored:
    """Translations of a set, with chrF's statistics for each line, which add up over a band."""

    def __init__(self, lines: Sequence[str], metric: CHRF) -> None:
        self._metric, self._rows = metric, np.array(metric._extract_corpus_statistics(lines, None))

    def chrf(self, numbers: Sequence[int]) -> float:
        return self._metric._compute_score_from_stats(self._rows[list(numbers)].sum(axis=0).tolist()).score


def _in_bands(values: Sequence[float], bands: Mapping[str, float]) -> dict[str, list[int]]:
    """The numbers of the values in each band that has any, and then of all."""
    found: dict[str, list[int]] = {name: [] for name in bands}
    for number, value in enumerate(values):
        found[next(name for name, least in bands.items() if value >= least)].append(number)
    return {name: numbers for name, numbers in found.items() if numbers} | {"All": list(range(len(values)))}


def measure(
    outputs: dict[str, list[str]], judged: str, details: Sequence[Detail], references: list[list[str]]
) -> Quality:
    """`outputs` are by system, `details` are the `judged` system's, and `references` as in a set."""
    metric = CHRF(references=references)
    scored = {system: _Scored(lines, metric) for system, lines in outputs.items()}
    has_memory = details[0].nearest is not None
    fuzzy = _Scored([one.nearest or "" for one in details], metric) if has_memory else None
    exact = effort(outputs[judged], references).exact

    def band(name: str, numbers: list[int]) -> Band:
        return Band(
            name,
            len(numbers),
            {system: one.chrf(numbers) for system, one in scored.items()},
            fuzzy.chrf(numbers) if fuzzy else None,
            100 * float(exact[numbers].mean()),
            100 * sum(bool(details[n].flags) for n in numbers) / len(numbers),
        )

    matches = _in_bands([one.match for one in details], MATCH_BANDS) if has_memory else {}
    by_match = [band(*one) for one in matches.items()]
    if any(one.confidence is None for one in details):
        return Quality(by_match, [], None)
    sure = [one.confidence or 0 for one in details]
    each = [scored[judged].chrf([number]) for number in range(len(details))]
    correlation = pd.DataFrame({"sure": sure, "chrf": each}).corr("spearman").iloc[0, 1]
    by_confidence = [band(*one) for one in _in_bands(sure, CONFIDENCE_BANDS).items()]
    return Quality(by_match, by_confidence, None if pd.isna(correlation) else float(correlation))


def read_quality(folder: Path, set_name: str, systems: Sequence[str], judged: str) -> Quality | None:
    """None if there is nothing to show, as for a system that an earlier release made."""
    results = ResultsFolder(folder)
    if not (details := read_details(results.system(judged), set_name)):
        return None
    outputs = {system: translated_lines(results.system(system), set_name) for system in systems}
    quality = measure(outputs, judged, details, read_set(results.corpus, set_name).references)
    return quality if quality.by_match or quality.by_confidence else None
