"""Which columns hold the two texts when no header says so, judged from the first rows."""

import re
from collections.abc import Sequence
from statistics import StatisticsError, correlation, fmean

from phraseloom.formats.base import Request
from phraseloom.formats.tables.labels import cell_language

Rows = Sequence[Sequence[str]]
_IDENTIFIER = re.compile(r"[\d\W]*\d[\d\W]*|[A-Za-z][\w-]*([._][\w-]+)+|[A-Za-z]{1,8}-?\d+", re.ASCII)


def _column(rows: Rows, at: int) -> list[str]:
    return [row[at].strip() if at < len(row) else "" for row in rows]


def used_columns(rows: Rows) -> list[int]:
    return sorted({at for row in rows for at, cell in enumerate(row) if cell.strip()})


def text_columns(rows: Rows) -> list[int]:
    """The columns in use, without those of numbers, dates or keys such as `menu.open`."""
    return [
        at
        for at in used_columns(rows)
        if not all(map(_IDENTIFIER.fullmatch, filter(None, _column(rows, at))))
    ]


def _label_columns(rows: Rows, request: Request) -> list[int]:
    """The columns in which most rows state a language."""

    def languages(at: int) -> list[str]:
        return [cell_language(cell, request.source, request.target) for cell in _column(rows, at)]

    labels = [at for at in used_columns(rows) if sum(map(bool, languages(at))) > 0.6 * len(rows)]
    wanted = [at for at in labels if any(request.positions(languages(at)))]
    if len(wanted) >= 2:  # a translator's initials may look like a language
        return wanted[:2]
    if len(labels) >= 2:
        return sorted([*wanted, *(at for at in reversed(labels) if at not in wanted)][:2])
    # "NN" in every row is more likely a part of speech than Nynorsk.
    return wanted or [
        at for at in labels if len(set(languages(at))) < len(rows) and not _column(rows, at)[0].isupper()
    ]


def labelled_columns(rows: Rows, request: Request) -> tuple[list[int], dict[str, int]] | None:
    """The two text columns and the label columns, as in `eng⇥fra⇥text⇥text` or `EN⇥text⇥FR⇥text`."""
    rows = [row for row in rows if len(list(filter(None, row))) > 2]  # not a title
    labels = _label_columns(rows, request)
    texts = [at for at in used_columns(rows) if at not in labels]
    if len(texts) > 2:
        texts = [at for at in text_columns(rows) if at not in labels]
    if not labels or len(texts) < 2:
        return None
    roles = dict(zip(("source", "target") if len(labels) == 2 else ("either",), labels, strict=True))
    for step in (1, -1):
        if len(labels) == 2 and all(at + step in texts for at in labels):
            return [at + step for at in labels], roles
    later = [at for at in texts if at > labels[-1]]
    return (later if len(later) >= 2 else texts)[:2], roles


def _tracks(one: list[str], other: list[str]) -> bool:
    """Whether the lengths of two columns rise and fall together, as those of translations do."""
    try:
        return len(one) >= 5 and correlation(list(map(len, one)), list(map(len, other))) > 0.7
    except StatisticsError:
        return False


def _is_repetitive(rows: Rows, at: int) -> bool:
    """Whether few values fill the column, as in one of credits or of parts of speech."""
    filled = list(filter(None, _column(rows, at)))
    return len(filled) > 1 and len({cell[:5] for cell in filled}) <= len(filled) / 2


def _is_notes(rows: Rows, at: int, first: int, delimiter: str) -> bool:
    notes, texts = _column(rows, at), _column(rows, first)
    if _is_repetitive(rows, at):
        return True
    if delimiter not in ("\t", "") and any(len(row) <= at for row in rows):  # a comma that lacks its quotes
        return False
    if not all(notes) or fmean(map(len, notes)) > 2.5 * fmean(map(len, texts)):
        return True
    return delimiter == "\t" and not _tracks(notes, texts)


def columns_before_notes(rows: Rows, request: Request, delimiter: str) -> list[int] | None:
    """The first two text columns, if any others hold comments or credits rather than a third language."""
    texts = text_columns(rows)
    if [_is_repetitive(rows, at) for at in texts[:3]] == [True, False, False]:
        texts = texts[1:]  # a domain or a file's name comes first
    only_notes_follow = request.terms or all(_is_notes(rows, at, texts[0], delimiter) for at in texts[2:])
    return texts[:2] if len(texts) >= 2 and only_notes_follow else None
