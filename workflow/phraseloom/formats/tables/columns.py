"""Which columns of a table, or keys of a record, hold the two languages."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice, takewhile
from pathlib import Path
from typing import NamedTuple

from phraseloom.errors import UserError
from phraseloom.formats.base import NoPairs, Request, Unit
from phraseloom.formats.tables.headerless import columns_before_notes, labelled_columns, used_columns
from phraseloom.formats.tables.labels import Labels
from phraseloom.progress import log
from phraseloom.text.languages import fold, named_language, primary

HEAD = 50  # rows that decide a table's layout
_TITLE_ROWS = 10  # the most that may stand above the header

_ROLES = (
    re.compile(r"(source|src|original|msgid)([ _-]?(text|segment|sentence|string|term|phrase))?"),
    re.compile(
        r"(target|tgt|trg|translation|translated|msgstr|reference|ref|cible|traduction)s?"
        r"([ _-]?(text|segment|sentence|string|term|phrase))?[ _-]?\d?"
    ),
)
_ANY_SOURCE = re.compile(r"text|term|sentence|phrase|string")
# What stands above the rows of OmegaT's glossaries and Wordfast's memories.
_PREAMBLE = re.compile(r"#[^\t,;|]*$|#.*-\*-|%\d{8}~\d")
_NUMBERED = re.compile(r"[ _.-]?(ref)?[ _.-]?\d$")


class Row(NamedTuple):
    line: int
    cells: list[str]


def _by_setting(labels: Sequence[str], wanted: Sequence[str]) -> list[int] | None:
    folded = [fold(label) for label in labels]
    columns = []
    for name in map(str, wanted):
        if fold(name) in folded:
            columns.append(folded.index(fold(name)))
        elif name.isdecimal() and 0 < int(name) <= len(labels):
            columns.append(int(name) - 1)
        else:
            return None
    return columns


def _languages(labels: Sequence[str], request: Request) -> list[str]:
    spoken = (request.source, request.target)
    own = {fold(code): code for code in spoken}
    return [
        own.get(fold(label)) or named_language(_NUMBERED.sub("", label), spoken) or "" for label in labels
    ]


def _plainest(columns: list[int], labels: Sequence[str]) -> list[int]:
    """Of `French` and `French comment`, the first."""
    single = [at for at in columns if len(labels[at].split()) == 1 and "_" not in labels[at]]
    return single if len(single) == 1 and not _NUMBERED.search(labels[columns[-1]]) else columns


def candidates(labels: Sequence[str], request: Request) -> tuple[list[int], list[int]]:
    """The columns whose label names the source, and those whose label names the target."""
    languages = _languages(labels, request)
    sources, targets = request.positions(languages)
    if not (sources and targets):
        source_role, target_role = (
            [at for at, label in enumerate(labels) if role.fullmatch(fold(label))] for role in _ROLES
        )
        source_role = source_role or [
            at for at, text in enumerate(labels) if _ANY_SOURCE.fullmatch(fold(text))
        ]
        sources, targets = sources or source_role, targets or target_role
    return _plainest(sources, labels), _plainest(targets, labels)


def find_columns(labels: Sequence[str], request: Request, path: Path, line: int | None) -> list[int] | None:
    """The source column and then the target columns, or None if `labels` do not name them."""
    if request.settings.columns:
        if len(request.settings.columns) < 2:
            raise UserError("read.columns needs two entries: the source column, then the target column.")
        return _by_setting(labels, request.settings.columns)
    sources, targets = candidates(labels, request)
    if not (sources and targets):
        return None
    references = len({_NUMBERED.sub("", labels[at]) for at in targets}) == 1
    if len(sources) > 1 or not references or len({labels[at] for at in targets}) < len(targets):
        rivals = ", ".join(repr(labels[at]) for at in (sources if len(sources) > 1 else targets))
        raise UserError(f"more than one column fits: {rivals}. Choose with read.columns.", path, line)
    return sources + targets


def unknown_columns(labels: Sequence[str], request: Request, path: Path, line: int | None) -> NoPairs:
    wanted = " and ".join(map(str, request.settings.columns or (request.source, request.target)))
    shown = ", ".join(repr(label[:40]) for label in labels[:12])
    return NoPairs(
        f"cannot tell which columns are {wanted}, among {shown}. Head them {request.source} and "
        f"{request.target}, or name them in the setting read.columns, "
        'source first, as in [English, French] or ["1", "2"].',
        path,
        line,
    )


def is_header(cells: Sequence[str], request: Request) -> bool:
    """Whether `cells` name both languages, or the columns that the settings name."""
    names = [name for name in map(str, request.settings.columns) if not name.isdecimal()]
    return _by_setting(cells, names) is not None if names else all(candidates(cells, request))


def _is_labelled(head: Sequence[Row], request: Request) -> bool:
    """Whether the languages stand in every row, so that the first is no header."""
    rows = [row.cells for row in head if sum(map(bool, row.cells)) > 2]
    labelled = None if request.settings.columns or not rows else labelled_columns(rows, request)
    if labelled is None or len(labelled[1]) < 2 or not Labels(request, labelled[1]).states_languages(rows[0]):
        return False
    return len(rows) > 1 or not any(role.fullmatch(fold(cell)) for role in _ROLES for cell in rows[0])


def find_header(head: Sequence[Row], request: Request) -> int | None:
    """The position of the header among the first rows, below any title."""
    if request.settings.header is False:
        return None
    full_rows = 0
    for position, row in enumerate(head[: _TITLE_ROWS + 1]):
        filled = sum(1 for cell in row.cells if cell.strip())
        if filled > 1 and not _PREAMBLE.match("\t".join(row.cells)) and is_header(row.cells, request):
            return position if request.settings.header or not _is_labelled(head[position:], request) else None
        full_rows += filled > 1
        if full_rows > 3:
            break
    if request.settings.header:
        return next((at for at, row in enumerate(head) if sum(map(bool, row.cells)) > 1), 0)
    return None


class TableLayout(NamedTuple):
    columns: list[int]  # the source's, then each target's
    labels: Labels
    start: int  # how many rows stand before the first pair
    header: list[str] | None
    width: int | None  # a row with more cells is an error

    def texts(self, row: Row, path: Path, delimiter: str) -> list[str]:
        line, cells = row
        if delimiter and self.width and any(cell.strip() for cell in cells[self.width :]):
            raise UserError(
                f"has {len(cells)} cells where the table has {self.width}. "
                f"Remove the stray {delimiter!r} or quote its cell, or check read.delimiter.",
                path,
                line,
            )
        return [cells[at] if at < len(cells) else "" for at in self.columns]


def _headerless_layout(head: Sequence[Row], request: Request, path: Path, delimiter: str) -> TableLayout:
    """The layout of a table whose first row names no language."""
    start = len(list(takewhile(lambda row: _PREAMBLE.match("\t".join(row.cells)), head[:-1])))
    first = next((row for row in head[start:] if sum(map(bool, row.cells)) > 1), head[start])
    rows, no_labels = [row.cells for row in head[start:]], Labels(request, {})
    if request.settings.columns:
        if columns := find_columns([""] * max(map(len, rows)), request, path, first.line):
            return TableLayout(columns, no_labels, start, None, None)
    elif labelled := labelled_columns(rows, request):
        labels = Labels(request, labelled[1])
        start += next((at for at, cells in enumerate(rows) if labels.states_languages(cells)), 0)
        return TableLayout(labelled[0], labels, start, None, None)
    elif request.settings.header is None and _names_other_languages(first.cells, request):
        pass
    elif len(used := used_columns(rows)) == 2:
        return TableLayout(used, no_labels, start, None, None if start or request.terms else used[-1] + 1)
    elif columns := columns_before_notes(rows, request, delimiter):
        if not (start or request.terms):
            message = "%s: has no header, so columns %d and %d are read. If that is wrong, add a header."
            log.warning(message, path, columns[0] + 1, columns[1] + 1)
        return TableLayout(columns, no_labels, head.index(first), None, None)
    raise unknown_columns(first.cells, request, path, first.line)


def table_layout(head: Sequence[Row], request: Request, path: Path, delimiter: str = "") -> TableLayout:
    position = find_header(head, request)
    if position is None:
        return _headerless_layout(head, request, path, delimiter)
    line, header = head[position]
    columns = find_columns(header, request, path, line)
    if columns is None:
        columns = _headerless_layout(head[position:], request, path, delimiter).columns
    labels = Labels.by_heading(request, [*header, *[""] * max(columns)], columns)
    return TableLayout(columns, labels, position + 1, header, len(header))


def _names_other_languages(cells: Sequence[str], request: Request) -> bool:
    labels = [cell.strip() for cell in cells if cell.strip()]
    languages = [
        label if re.fullmatch(r"[a-zA-Z]{2}([-_][a-zA-Z]{2})?", label) else code
        for label, code in zip(labels, _languages(labels, request), strict=True)
        if len(label.split()) <= 2
    ]
    named = {primary(code) for code in languages if code}
    return len(named) == len(labels) > 1 and any(request.positions(languages))


def filled_rows(rows: Iterable[Row]) -> Iterator[Row]:
    return (row for row in rows if any(cell.strip() for cell in row.cells))


def table_units(rows: Iterable[Row], request: Request, path: Path, delimiter: str = "") -> Iterator[Unit]:
    """The units of a table. If a `delimiter` made the cells, a row with too many is an error."""
    body = filled_rows(rows)
    head = list(islice(body, HEAD))
    if not head:
        return
    layout = table_layout(head, request, path, delimiter)
    if above := layout.start - (layout.header is not None):
        request.skipped["row above the header"] += above
    for row in chain(head[layout.start :], body):
        source, *targets = layout.texts(row, path, delimiter)
        if row.cells != layout.header:
            yield from layout.labels.screen(Unit(source, tuple(targets), path, row.line), row.cells)
    layout.labels.check_found(path)
