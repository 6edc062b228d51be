"""Excel workbooks."""

import datetime
import io
import re
import warnings
import zipfile
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from itertools import islice
from pathlib import Path
from typing import Any

import openpyxl
from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE, MergedCell
from openpyxl.cell.read_only import ReadOnlyCell
from openpyxl.comments import Comment
from openpyxl.comments.comment_sheet import CommentSheet
from openpyxl.packaging.relationship import get_dependents, get_rels_path
from openpyxl.utils import coordinate_to_tuple, range_boundaries
from openpyxl.utils.escape import unescape
from openpyxl.worksheet._reader import WorkSheetParser
from openpyxl.xml.constants import COMMENTS_NS
from openpyxl.xml.functions import fromstring

from phraseloom.errors import UserError
from phraseloom.formats.base import Request, Unit
from phraseloom.formats.columns import HEAD, Row, filled_rows, find_header, table_units
from phraseloom.formats.document import FUZZY, LOCKED, SIGNATURE, Document
from phraseloom.formats.endings import extension
from phraseloom.formats.tables import open_table, source_header
from phraseloom.progress import log
from phraseloom.text.lines import check_expansion, open_binary

MAX_ROW = 1_048_576  # Excel's own limit
MAX_COLUMN = 1024
MAX_MERGED = 200_000  # cells in merged or linked ranges, which openpyxl makes one by one before it saves


class _Book:
    """A workbook opened for reading."""

    def __init__(self, path: Path) -> None:
        self.path = path
        with open_binary(path) as stream:
            self.content = stream.read()
        warnings.filterwarnings("ignore", module="openpyxl")  # about styles and extensions
        with zipfile.ZipFile(io.BytesIO(self.content)) as archive:
            check_expansion(path, len(self.content), sum(member.file_size for member in archive.infolist()))
            self.members = archive.namelist()
        # Formulas and their stored results come from separate readings, and most files need only one.
        self.load: Callable[[bool], Any] = cache(
            lambda results: openpyxl.load_workbook(io.BytesIO(self.content), True, data_only=results)
        )
        self.merged = 0

    def cells(self, name: str, results: bool) -> Iterator[tuple[int, list[Any]]]:
        """The numbered rows that the file has. `iter_rows` would make up every row and cell between them."""
        book = self.load(results)
        sheet = book[name]
        with sheet._get_source() as source:
            parser = WorkSheetParser(
                source,
                sheet._shared_strings,
                results,
                book.epoch,
                book._date_formats,
                book._timedelta_formats,
            )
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
        merged = parser.merged_cells.mergeCell if parser.merged_cells else []
        for area in (*merged, *parser.hyperlinks.hyperlink):
            left, top, right, bottom = range_boundaries(area.ref)
            self.merged += ((right or 16384) - (left or 1) + 1) * ((bottom or MAX_ROW) - (top or 1) + 1)

    def drafted(self, name: str) -> set[int]:
        """The rows that have a cell with the comment on a draft."""
        archive, listing = self.load(False)._archive, get_rels_path(self.load(False)[name]._worksheet_path)
        links = get_dependents(archive, listing).find(COMMENTS_NS) if listing in self.members else ()
        sheets = (CommentSheet.from_tree(fromstring(archive.read(link.target))) for link in links)
        return {
            coordinate_to_tuple(at)[0]
            for sheet in sheets
            for at, note in sheet.comments
            if SIGNATURE in note.text
        }

    def rows(self, name: str) -> Iterator[Row]:
        results = None
        for number, cells in self.cells(name, False):
            if any(cell.data_type == "f" for cell in cells):
                results = results or self.cells(name, True)
                cells += next(row for at, row in results if at == number)
            texts = [""] * max((cell.column for cell in cells), default=0)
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


def read(files: Sequence[Path], request: Request) -> Iterator[Unit]:
    (path,) = files
    with _damage_named(path):
        book = _Book(path)
        for name in _choose_sheets(book, request):
            drafted = book.drafted(name)
            for unit in table_units(book.rows(name), request, path):
                if unit.line in drafted:
                    request.skipped[FUZZY] += 1
                else:
                    yield unit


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


class Workbook(Document):
    def __init__(self, path: Path, request: Request) -> None:
        self.language, self.tables = request.target, {}
        with _damage_named(path):
            book = _Book(path)
            rows = {sheet.title: list(filled_rows(book.rows(sheet.title))) for sheet in book.load(False)}
            if book.merged > MAX_MERGED:
                raise UserError(
                    f"has over {MAX_MERGED:,} merged cells, which is the limit. Unmerge them.", path
                )
            for name in filter(rows.get, _choose_sheets(book, request, to_fill=True)):
                self.tables[name] = open_table(rows[name], request, path)
            macros = extension(path) == ".xlsm"
            self.book = openpyxl.load_workbook(io.BytesIO(book.content), keep_vba=macros, rich_text=True)
        if any(re.fullmatch(r"xl/drawings/drawing\d*\.xml", name) for name in book.members):
            log.warning("%s: its shapes, and some of its charts' formatting, cannot be saved.", path)
        for name, table in self.tables.items():
            for entry in table.entries:
                source, target = (self.book[name].cell(entry.line, at + 1) for at in table.layout.columns[:2])
                if target.data_type == "f" or isinstance(target, MergedCell) or source.data_type in "nbd":
                    entry.status = LOCKED
        super().__init__(entry for table in self.tables.values() for entry in table.entries)

    def content(self) -> bytes:
        for name, table in self.tables.items():
            sheet = self.book[name]
            if table.new_heading:
                sheet.cell(table.new_heading.line, table.target + 1, self.language)
            for entry in filter(self.drafts.get, table.entries):
                cell, draft = sheet.cell(entry.line, table.target + 1), self.drafts[entry]
                cell.value = ILLEGAL_CHARACTERS_RE.sub(" ", draft.texts[0])
                cell.data_type = "s"  # never a formula
                kept = cell.comment.text.partition(SIGNATURE)[0].strip() if cell.comment else ""
                cell.comment = Comment(f"{kept}\n{draft.note}".strip(), "phraseloom")
        stream = io.BytesIO()
        self.book.save(stream)
        return stream.getvalue()


load = Workbook


def _text(cell: Any) -> str:
    """What the cell shows."""
    value = cell.value
    if value is None:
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
