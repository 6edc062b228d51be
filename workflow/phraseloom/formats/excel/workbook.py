"""Excel workbooks. openpyxl reads them, but its saving drops much, so they are edited in their package."""

import datetime
import io
import re
import warnings
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from itertools import chain, islice
from pathlib import Path
from typing import Any

import openpyxl
from openpyxl.cell.read_only import ReadOnlyCell
from openpyxl.utils.escape import unescape
from openpyxl.worksheet._reader import WorkSheetParser

from phraseloom.errors import UserError
from phraseloom.formats.base import Request, Unit
from phraseloom.formats.document import FUZZY, LOCKED
from phraseloom.formats.excel.cellnotes import Notes
from phraseloom.formats.excel.ooxml import Package
from phraseloom.formats.excel.worksheet import MAX_ROW, Worksheet, ask_for_calculation, reference
from phraseloom.formats.record import read_facts
from phraseloom.formats.review import finished_rows
from phraseloom.formats.tables.columns import HEAD, Row, filled_rows, find_header, table_layout, table_units
from phraseloom.formats.tables.document import (
    Table,
    TableDocument,
    headed_languages,
    open_table,
    source_header,
)
from phraseloom.progress import log
from phraseloom.text.lines import check_expansion, read_bytes

MAX_COLUMN = 1024


class _Book:
    """A workbook opened for reading."""

    def __init__(self, path: Path) -> None:
        self.path, self.content = path, read_bytes(path)
        warnings.filterwarnings("ignore", module="openpyxl")  # about styles and extensions
        with zipfile.ZipFile(io.BytesIO(self.content)) as archive:
            check_expansion(path, len(self.content), sum(member.file_size for member in archive.infolist()))
        # Formulas and their stored results come from separate readings, and most files need only one.
        self.load: Callable[[bool], Any] = cache(
            lambda results: openpyxl.load_workbook(io.BytesIO(self.content), True, data_only=results)
        )

    def part(self, name: str) -> str:
        """Where in the package the sheet `name` is."""
        return str(self.load(False)[name]._worksheet_path)

    def cells(self, name: str, results: bool) -> Iterator[tuple[int, list[Any]]]:
        """The numbered rows that the file has. `iter_rows` would make up every row and cell between them."""
        book = self.load(results)
        sheet = book[name]
        with sheet._get_source() as source:
            dates = book.epoch, book._date_formats, book._timedelta_formats
            parser = WorkSheetParser(source, sheet._shared_strings, results, *dates)
            for number, cells in parser.parse():
                filled = [cell for cell in cells if cell["value"] is not None or cell["data_type"] == "s"]
                if filled and (number > MAX_ROW or max(cell["column"] for cell in filled) > MAX_COLUMN):
                    raise UserError(
                        f"has a cell beyond row {MAX_ROW:,} or column {MAX_COLUMN:,}, which are the limits. "
                        "Delete it.",
                        self.path,
                        number,
                    )
                yield number, [ReadOnlyCell(sheet, **cell) for cell in filled]

    def rows(self, name: str) -> Iterator[Row]:
        """A formula reads as its stored result, but for an error, or the 0 of one never calculated."""
        results = None
        for number, cells in self.cells(name, False):
            texts = [""] * max((cell.column for cell in cells), default=0)
            if formulas := {cell.column for cell in cells if cell.data_type == "f"}:
                results = results or self.cells(name, True)
                stored = next(row for at, row in results if at == number)
                failed = formulas & {
                    cell.column for cell in stored if cell.data_type == "e" or cell.value == 0
                }
                cells = [cell for cell in stored if cell.column not in failed]
            for cell in cells:
                texts[cell.column - 1] = _text(cell)
            yield Row(number, texts)


@contextmanager
def _damage_named(path: Path) -> Iterator[None]:
    try:
        yield
    except UserError:
        raise
    except (zipfile.BadZipFile, zlib.error, LookupError, SyntaxError, ValueError, TypeError, OSError):
        raise UserError(
            "is damaged, has a password, or is not a workbook. Save it again as .xlsx.", path
        ) from None


def read(path: Path, request: Request) -> Iterator[Unit]:
    return finished_rows(_units(path, request), read_facts(path), request)


def _units(path: Path, request: Request) -> Iterator[tuple[Unit, bool]]:
    """Each row's unit, and whether one of its cells has our note."""
    with _damage_named(path):
        book = _Book(path)
        package = Package(book.content, path)
        for name in _choose_sheets(book, request):
            rows, drafted = filled_rows(book.rows(name)), set()
            head = list(islice(rows, HEAD))
            if head and (marked := Notes(package, book.part(name)).marked()):
                columns = table_layout(head, request, path).columns
                drafted = {row for row, column in marked if column - 1 in columns}
            yield from (
                (unit, unit.line in drafted) for unit in table_units(chain(head, rows), request, path)
            )


def stated_languages(path: Path, request: Request) -> set[str]:
    with _damage_named(path):
        book = _Book(path)
        sheets = book.load(False).worksheets
        return {code for sheet in sheets for code in headed_languages(book.rows(sheet.title), request)}


def _choose_sheets(book: _Book, request: Request, to_fill: bool = False) -> list[str]:
    sheets, wanted, path = book.load(False).worksheets, request.settings.sheet, book.path
    listed = ", ".join(repr(sheet.title) for sheet in sheets)
    if wanted is not None:
        if wanted not in [sheet.title for sheet in sheets]:
            raise UserError(f"has no sheet '{wanted}'. Set read.sheet to one of {listed}.", path)
        return [wanted]
    visible = [sheet.title for sheet in sheets if sheet.sheet_state == "visible"]
    heads = {name: list(islice(filled_rows(book.rows(name)), HEAD)) for name in visible}
    tables = [name for name, head in heads.items() if any(sum(map(bool, row.cells)) > 1 for row in head)]
    chosen = [name for name in tables if find_header(heads[name], request) is not None]
    if to_fill and not chosen:
        chosen = [name for name, head in heads.items() if head and source_header(head, request) is not None]
    if not chosen and len(tables) > 1:
        raise UserError(f"no sheet's header names the languages. Set read.sheet to one of {listed}.", path)
    if chosen and set(tables) - set(chosen):
        log.warning("%s: of %s, read only %s. Set read.sheet for another.", path, listed, ", ".join(chosen))
    return chosen or tables or visible[:1]


def _set_statuses(table: Table, package: Package, part: str) -> None:
    sheet, marked = Worksheet(package, part), Notes(package, part).marked()
    source, target = (at + 1 for at in table.layout.columns[:2])
    if (heading := table.new_heading) and sheet.fixed([heading.line], target):
        raise UserError(
            f"cell {reference(heading.line, target)} is merged or otherwise taken, so it cannot head the "
            "translations. Add a column for them, headed by their language.",
            package.path,
        )
    fixed = sheet.fixed([entry.line for entry in table.entries], target)
    for entry in table.entries:
        if entry.line in fixed or not sheet.holds_text(entry.line, source):
            entry.status = LOCKED
        elif (entry.line, target) in marked:
            entry.status = FUZZY


class Workbook(TableDocument):
    def __init__(self, path: Path, request: Request) -> None:
        self.path, self.language = path, request.target
        self.tables: dict[str, Table] = {}  # by the part that holds each
        with _damage_named(path):
            book = _Book(path)
            self.original, package = book.content, Package(book.content, path)
            if package.related("", "digital-signature/origin"):
                raise UserError("has a digital signature, which filling it would break. Remove that.", path)
            for name in _choose_sheets(book, request, to_fill=True):
                if rows := list(filled_rows(book.rows(name))):
                    table = self.tables[book.part(name)] = open_table(rows, request, path)
                    _set_statuses(table, package, book.part(name))
        super().__init__(list(self.tables.values()), request)

    def _changes(self, table: Table) -> tuple[dict[int, dict[int, str]], dict[int, str]]:
        """The new texts by column and row, and the new notes by row. An empty one removes the old."""
        texts: dict[int, dict[int, str]] = defaultdict(dict)
        notes = {}
        for entry in table.entries:
            if (draft := self.drafts.get(entry)) and entry.status != LOCKED:
                texts[table.target][entry.line] = draft.texts[0]
                notes[entry.line] = draft.note
            if entry in self.accepted or (draft and draft.is_final):
                notes[entry.line] = ""
                for column, state in table.layout.labels.when_finished(entry.place.cells).items():
                    texts[column][entry.line] = state
        if table.new_heading and any(texts.get(table.target, {}).values()):
            texts[table.target][table.new_heading.line] = self.language
        return texts, notes

    def content(self) -> bytes:
        with _damage_named(self.path):
            package, has_written = Package(self.original, self.path), False
            for part, table in self.tables.items():
                texts, notes = self._changes(table)
                for column, cells in texts.items():
                    sheet, has_written = Worksheet(package, part), True
                    fixed = sheet.fixed(list(cells), column + 1)  # a state may be a formula's result
                    sheet.write(column + 1, {row: text for row, text in cells.items() if row not in fixed})
                Notes(package, part).write({(row, table.target + 1): note for row, note in notes.items()})
            if has_written:
                ask_for_calculation(package)
            return package.content()


load = Workbook


def _text(cell: Any) -> str:
    """The text that the cell shows. A picture in a cell is stored as the error #VALUE!."""
    value = cell.value
    if value is None or (cell.data_type, value) == ("e", "#VALUE!"):
        return ""
    if isinstance(value, str):
        return str(unescape(value)) if "_x00" in value else value
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, datetime.datetime) and value.time() == datetime.time():
        return value.date().isoformat()
    if isinstance(value, int | float):
        return _number(value, cell.number_format)
    return str(value)


def _number(value: float, layout: str) -> str:
    """`value` under a plain number format, such as 000 or 0.0%."""
    plain = re.fullmatch(r"(0+)(?:\.(0+))?(%?)", layout)
    if not plain:
        return f"{value:.15g}"
    decimals, percent = len(plain[2] or ""), plain[3]
    return f"{value * (100 if percent else 1):0{len(layout) - len(percent)}.{decimals}f}{percent}"
