"""One table of scores and one page for the languages of a run with `targets`."""

from pathlib import Path
from typing import Any, NamedTuple

from phraseloom import __version__
from phraseloom.corpus.folder import CorpusFolder
from phraseloom.files import PathLike, read_record, write_text, write_tsv
from phraseloom.report.templating import templates
from phraseloom.results import Obstacle, ResultsFolder
from phraseloom.text.languages import english_name


class LanguageRow(NamedTuple):
    """A language's best system on dev and its scores on the first test set, or why it has no system."""

    code: str
    obstacle: Obstacle | None
    pairs: int = 0
    score: dict[str, str] = {}  # noqa: RUF012 (never changed)
    scores: list[dict[str, str]] = []  # noqa: RUF012 (of every system and set)
    warnings: list[str] = []  # noqa: RUF012


def _row(code: str, obstacle: Obstacle | None, results: ResultsFolder) -> LanguageRow:
    if obstacle or not results.scores.is_file():
        return LanguageRow(code, obstacle or Obstacle("has not been scored", is_failure=False))
    cleaning: dict[str, Any] = read_record(CorpusFolder(results.corpus).cleaning, "cleaning", 1)
    scores, best = results.score_rows(), results.best_system().name
    score = next(row for row in scores if row["system"] == best and row["set"] != "dev")
    pairs = cleaning["kept"] + sum(cleaning["held_out"].values())
    return LanguageRow(code, None, pairs, score, scores, cleaning["warnings"])


def language_rows(folder: PathLike) -> list[LanguageRow]:
    languages = ResultsFolder(folder).languages() or {}
    return [_row(code, obstacle, ResultsFolder(Path(folder, code))) for code, obstacle in languages.items()]


def write_overview(folder: PathLike) -> None:
    results, languages = ResultsFolder(folder), language_rows(folder)
    rows = [{"target": one.code} | row for one in languages for row in one.scores]
    write_tsv(results.scores, dict.fromkeys(["target", *(name for row in rows for name in row)]), rows)
    page = templates(name=english_name).get_template("overview.html")
    write_text(results.report, page.render(languages=languages, version=__version__))
