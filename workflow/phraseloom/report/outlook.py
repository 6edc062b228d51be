"""What the report opens on: how much work the drafts save, and what would most likely save more."""

from pathlib import Path
from typing import Any, NamedTuple

from phraseloom.corpus.account import ALSO_EVALUATED
from phraseloom.corpus.folder import read_set
from phraseloom.evaluate.details import read_details
from phraseloom.evaluate.effort import effort, effort_columns, translated_lines
from phraseloom.report.results import Results, Row
from phraseloom.results import ResultsFolder
from phraseloom.text.languages import primary
from phraseloom.translate.write.flags import UNKNOWN_WORD

MOST_LOST = 0.25  # of the pairs, to cleaning
MOST_UNKNOWN = 0.1  # of the lines, with a word that training never saw


class Outlook(NamedTuple):
    """Of the system that the folder translates with, on the first test set."""

    score: Row
    lines: int
    exact_range: list[float]
    saved_range: list[float]
    unknown: float  # the share of the lines with an unknown word
    step: str  # a name that outlook.html has the words for


def next_step(cleaning: dict[str, Any], unknown: float, source: str, learns: bool, reranks: bool) -> str:
    """In the order of the gains that docs/results.md has measured, after anything that is plainly wrong."""
    lost = sum(count for reason, count in cleaning["dropped"].items() if reason != ALSO_EVALUATED)
    if lost > MOST_LOST * cleaning["read"] or any("sides look" in one for one in cleaning["warnings"]):
        return "mend"
    if unknown > MOST_UNKNOWN and not cleaning.get("background"):
        return "apps" if cleaning.get("catalogues") and primary(source) == "en" else "background"
    if learns and cleaning.get("catalogues"):
        return "review"
    return "text" if reranks else "best"


def read_outlook(folder: Path, results: Results, judged: str) -> Outlook:
    places, name = ResultsFolder(folder), results.sets[1]
    system, references = places.system(judged), read_set(places.corpus, name).references
    details, work = read_details(system, name), effort(translated_lines(system, name), references)
    unknown = sum(UNKNOWN_WORD in one.flags for one in details) / max(len(details), 1)
    learns, reranks = any(one.nearest is not None for one in details), "best" in results.weights
    step = next_step(results.cleaning, unknown, results.pipeline.source, learns, reranks)
    # The scores.tsv of an earlier release lacks these columns.
    score = results.score(judged, name) | effort_columns(work, details, references)
    return Outlook(score, len(work.exact), *work.ranges(), unknown, step)
