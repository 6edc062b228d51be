"""Excel workbooks."""

import datetime
import io
import re
import warnings
import zipfile
import zlib
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from itertools import islice
from pathlib import Path
from typing import Any

import openpyxl
from openpyxl.utils.escape import unescape

from phraseloom.errors import UserError
from phraseloom.formats.base import Request, Unit
from phraseloom.formats.columns import HEAD, Row, filled_rows, find_header, table_units
from phraseloom.progress import log
from phraseloom.text.lines import check_expansion, open_binary


def read(files: Sequence[Path], request: Request) -> Iterator[Unit]:
    (path,) = files
    with open_binary(path) as stream:
        content = stream.read()
    warnings.filterwarnings("ignore", module="openpyxl")  # about styles and extensions, which are not read
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            check_expansion(path, len(content), sum(member.file_size for member in archive.infolist()))
        # Formulas and their stored results come from separate readings, and most files need only one.
        load = cache(lambda results: openpyxl.load_workbook(io.BytesIO(content), True, data_only=results))
        for name in _choose_sheets(load, request, path):
            yield from table_units(_rows(load, name), request, path)
    except UserError:
        raise
    except (zipfile.BadZipFile, zlib.error, LookupError, SyntaxError, ValueError, TypeError, OSError):
        raise UserError(
            "is damaged, has a password, or is not a workbook. Save it again as .xlsx.", path
        ) from None


def _choose_sheets(load: Callable[[bool], Any], request: Request, path: Path) -> list[str]:
    sheets, wanted = load(False).worksheets, request.settings.sheet
    listed = ", ".join(repr(sheet.title) for sheet in sheets)
    if wanted is not None:
        if wanted not in [sheet.title for sheet in sheets]:
            raise UserError(f"has no sheet '{wanted}'. Set read.sheet to one of {listed}.", path)
        return [wanted]
    visible = [sheet.title for sheet in sheets if sheet.sheet_state == "visible"]
    heads = {name: list(islice(filled_rows(_rows(load, name)), HEAD)) for name in visible}
    tables = [name for name, head in heads.items() if any(sum(map(bool, row.cells)) > 1 for row in head)]
    chosen = [name for name in tables if find_header(heads[name], request) is not None]
    if not chosen and len(tables) > 1:
        raise UserError(f"no sheet's header names the languages. Set read.sheet to one of {listed}.", path)
    if chosen and chosen != tables:
        log.warning("%s: of %s, read only %s. Set read.sheet for another.", path, listed, ", ".join(chosen))
    return chosen or tables or visible[:1]


def _cells(book: Any, name: str) -> Iterator[Any]:
    book[name].reset_dimensions()  # some programs record them wrongly
    return book[name].iter_rows()


def _rows(load: Callable[[bool], Any], name: str) -> Iterator[Row]:
    results = None
    for number, cells in enumerate(_cells(load(False), name), 1):
        texts = list(map(_text, cells))
        if any(cell.data_type == "f" for cell in cells):
            results = results or enumerate(_cells(load(True), name), 1)
            computed = next(row for at, row in results if at == number)
            for at, cell in enumerate(computed):
                if cell.value is not None or cell.data_type != "n":
                    texts[at] = _text(cell)
        yield Row(number, texts)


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
