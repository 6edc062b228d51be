"""Writing text into the cells of a worksheet, inside the workbook's package."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Mapping, Sequence

from openpyxl.utils import coordinate_to_tuple, get_column_letter, range_boundaries

from phraseloom.errors import UserError
from phraseloom.formats.document import Edit
from phraseloom.formats.excel.ooxml import Package, spelt
from phraseloom.formats.xml.tree import Element

MAX_ROW, _LAST_COLUMN, _MAX_CHARACTERS = 1_048_576, 16_384, 32_767  # Excel's own limits
_BEFORE_CALCULATION = ("sheets", "functionGroups", "externalReferences", "definedNames")

Area = tuple[int, int, int, int]  # left, top, right and bottom, from 1


def _area(reference: str) -> Area:
    left, top, right, bottom = range_boundaries(reference)
    return left or 1, top or 1, right or _LAST_COLUMN, bottom or MAX_ROW


def reference(row: int, column: int) -> str:
    return f"{get_column_letter(column)}{row}"


class Worksheet:
    """Rows and columns count from 1. Only the rows that the file has can be written to."""

    def __init__(self, package: Package, name: str) -> None:
        self._package, self._name, self._part = package, name, package.part(name)
        self._rows: dict[int, Element] = {}
        number = 0
        for row in self._part.root.iterfind("sheetData/row"):
            number = int(float(row.get("r", number + 1)))
            self._rows[number] = row

    def _cells(self, row: int) -> dict[int, Element]:
        cells, column = {}, 0
        for cell in self._rows[row].iterfind("c"):
            column = coordinate_to_tuple(cell.get("r"))[1] if cell.get("r") else column + 1
            cells[column] = cell
        return cells

    def holds_text(self, row: int, column: int) -> bool:
        cell = self._cells(row).get(column)
        return cell is not None and cell.get("t") in ("s", "str", "inlineStr")

    def _fixed_areas(self) -> Iterator[Area]:
        """Cells hidden by a merge, the results of array formulas, and the headers and totals of tables."""
        for merged in self._part.root.iterfind("mergeCells/mergeCell"):
            left, top, right, bottom = _area(merged.get("ref"))
            yield from ((left + 1, top, right, bottom), (left, top + 1, left, bottom))
        for formula in self._part.root.iter("f"):
            if formula.get("t") in ("array", "dataTable") and formula.get("ref"):
                yield _area(formula.get("ref"))
        for name in self._package.related(self._name, "table").values():
            table = self._package.part(name).root
            left, top, right, bottom = _area(table.get("ref"))
            yield left, top, right, top + int(table.get("headerRowCount", 1)) - 1
            yield left, bottom - int(table.get("totalsRowCount", 0)) + 1, right, bottom

    def fixed(self, rows: Sequence[int], column: int) -> set[int]:
        """Those of `rows` whose cell in `column` must stay, as a formula, an error or a picture does."""
        rows, fixed = sorted(rows), set()
        for row in rows:
            cell = self._cells(row).get(column)
            if cell is not None and (cell.find("f") is not None or cell.get("t") == "e" or cell.get("vm")):
                fixed.add(row)
        for left, top, right, bottom in self._fixed_areas():
            if left <= column <= right:
                fixed.update(rows[bisect_left(rows, top) : bisect_right(rows, bottom)])
        return fixed

    def write(self, column: int, texts: Mapping[int, str]) -> None:
        """Put `texts` into their rows of one column. An empty text empties its cell."""
        part = self._part
        spans = part.root.iterfind("cols/col")
        style = next(
            (col.get("style") for col in spans if int(col.get("min")) <= column <= int(col.get("max"))), None
        )
        for row, text in texts.items():
            content, kind = self._string(text, row), "inlineStr" if text else ""
            if (cell := self._cells(row).get(column)) is not None:
                part.edits.append(part.with_content(cell, content, {"t": kind}))
            elif text:
                self._insert(row, column, content, style)
        if (dimension := part.root.find("dimension")) is not None and any(texts.values()):
            left, top, right, bottom = _area(dimension.get("ref"))
            if not left <= column <= right:
                first = reference(top, min(left, column))
                last = reference(max(bottom, *texts), max(right, column))
                part.edits.append(part.with_attributes(dimension, {"ref": f"{first}:{last}"}))

    def _string(self, text: str, row: int) -> str:
        """An inline string, which is never taken for a formula."""
        if len(text.encode("utf-16-le", "replace")) > 2 * _MAX_CHARACTERS:
            raise UserError(
                f"the translation has over {_MAX_CHARACTERS:,} characters, the most that a cell can hold. "
                "Split the text over several rows.",
                self._part.path,
                row,
            )
        text = re.sub("_(?=x[0-9A-Fa-f]{4}_)", "_x005F_", text)  # Excel reads _x0041_ as A
        return text and self._part.element(
            "is", self._part.element("t", spelt(text), ' xml:space="preserve"')
        )

    def _insert(self, row: int, column: int, content: str, style: str | None) -> None:
        """Add a cell with the style that its empty place had, from its row or else its column."""
        part, holder = self._part, self._rows[row]
        style = holder.get("s") if holder.get("customFormat") in ("1", "true") else style
        attributes = f' r="{reference(row, column)}"' + (f' s="{int(style)}"' if style else "")
        earlier = [cell for at, cell in self._cells(row).items() if at < column]
        position = part.end(earlier[-1]) if earlier else holder[0].start
        cell = part.element("c", content, attributes + ' t="inlineStr"')
        part.edits.append(Edit(position, position, cell))
        if bounds := [*map(int, re.findall(r"\d+", holder.get("spans", "")))]:
            spans = f"{min(*bounds, column)}:{max(*bounds, column)}"
            part.edits.append(part.with_attributes(holder, {"spans": spans}))


def ask_for_calculation(package: Package) -> None:
    """Have formulas worked out again when the workbook is opened: one may read a cell that was written."""
    sheets = package.related(package.main, "worksheet").values()
    if not any(re.search(rb"<(\w+:)?f[\s>]", package.read(name)) for name in sheets):
        return
    book = package.part(package.main)
    if (settings := book.root.find("calcPr")) is not None:
        book.edits.append(book.with_attributes(settings, {"fullCalcOnLoad": "1"}))
    else:
        last = [node for node in book.root if node.tag in _BEFORE_CALCULATION][-1]
        book.edits.append(book.after(last, book.element("calcPr", None, ' fullCalcOnLoad="1"')))
