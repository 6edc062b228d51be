"""A table as a document: rows with a source, whose target cells are to be filled."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from phraseloom.formats.base import Request
from phraseloom.formats.document import FUZZY, Document, Entry
from phraseloom.formats.tables.columns import (
    HEAD,
    Row,
    TableLayout,
    candidates,
    filled_rows,
    find_header,
    table_layout,
    unknown_columns,
)
from phraseloom.formats.tables.headerless import text_columns, used_columns
from phraseloom.formats.tables.labels import Labels
from phraseloom.text.languages import closeness, named_language, stated_language
from phraseloom.text.segment import Segment


class Table(NamedTuple):
    layout: TableLayout
    entries: list[Entry]  # each with its `Row` as its place
    new_heading: Row | None  # the header, if the target's column has to be added to it

    @property
    def target(self) -> int:
        return self.layout.columns[1]


class TableDocument(Document):
    def __init__(self, tables: Sequence[Table], request: Request) -> None:
        super().__init__(entry for table in tables for entry in table.entries)
        self.is_labelled = bool(request.settings.columns) or any(
            _is_headed(table, table.target, request.target)
            or table.layout.labels.positions.keys() & {"target", "either", "pair"}
            for table in tables
        )
        self.gains_column = any(table.new_heading for table in tables)
        self.has_header = self.is_labelled or any(
            _is_headed(table, table.layout.columns[0], request.source)
            if table.new_heading
            else table.layout.header
            for table in tables
        )
        if tables and tables[0].layout.header is None and not tables[0].layout.labels.positions:
            columns = tuple(str(at + 1) for at in tables[0].layout.columns)
            self.settings_once_filled = replace(request.settings, columns=columns, header=False)


def _is_headed(table: Table, column: int, language: str) -> bool:
    heading = "".join((table.layout.header or [])[column : column + 1])
    return closeness(language, named_language(heading, [language]) or "") > 0


def source_header(head: Sequence[Row], request: Request) -> int | None:
    """The position of a header that names the source, though not the target."""
    if request.settings.header is False or request.settings.columns:
        return None
    widest = max(sum(map(bool, row.cells)) for row in head)
    position = next(at for at, row in enumerate(head) if sum(map(bool, row.cells)) >= min(widest, 2))
    return position if len(candidates(head[position].cells, request)[0]) == 1 else None


def headed_languages(rows: Iterable[Row], request: Request) -> set[str]:
    """The languages that stand beside the source in the header. A heading `id` is not Indonesian."""
    head = list(islice(filled_rows(rows), HEAD))
    if not head or (position := source_header(head, request)) is None:
        return set()
    spoken, cells = [request.source], [cell for cell in head[position].cells if cell.strip().lower() != "id"]
    named = (stated_language(cell, spoken) or named_language(cell, spoken) for cell in cells)
    return {code for code in named if code}


def open_table(rows: Sequence[Row], request: Request, path: Path, delimiter: str = "") -> Table:
    """`rows` are those that are not blank. A table with no column for the target gets one."""
    head, new_heading = rows[:HEAD], None
    cells = [row.cells for row in head]
    is_bare = find_header(head, request) is None and not request.settings.columns
    if is_bare and (position := source_header(head, request)) is not None:
        new_heading = head[position]
        width = len(new_heading.cells) if delimiter else max(len(row.cells) for row in rows)
        columns = [candidates(new_heading.cells, request)[0][0], width]
        labels = Labels.by_heading(request, [*new_heading.cells, *[""] * (width + 1)], columns)
        layout = TableLayout(columns, labels, position + 1, new_heading.cells, width)
    elif is_bare and request.settings.header is None and request.target in cells[0]:
        raise unknown_columns(cells[0], request, path, head[0].line)
    elif is_bare and len(texts := text_columns(cells) or used_columns(cells)) == 1:
        target = used_columns(cells)[-1] + 1
        layout = TableLayout(
            [texts[0], target], Labels(request, {}), int(bool(request.settings.header)), None, target + 1
        )
    else:
        layout = table_layout(head, request, path, delimiter)
    return Table(layout, list(_entries(rows[layout.start :], layout, path, delimiter)), new_heading)


def _entries(rows: Sequence[Row], layout: TableLayout, path: Path, delimiter: str) -> Iterator[Entry]:
    for row in rows:
        source, target, *_ = layout.texts(row, path, delimiter)
        if row.cells != layout.header and layout.labels.direction(row.cells) == 1:
            segment = Segment(source, layout.labels.cell("context", row.cells))
            is_fuzzy = layout.labels.is_fuzzy(row.cells)
            yield Entry([segment], [target], row.line, FUZZY if is_fuzzy else "", row, is_flagged=is_fuzzy)
