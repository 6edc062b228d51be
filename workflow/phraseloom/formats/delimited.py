"""CSV and TSV, as programs write them and as spreadsheets save them."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice
from pathlib import Path

from phraseloom.errors import UserError
from phraseloom.formats.base import Request, Unit
from phraseloom.formats.columns import HEAD, Row, filled_rows, find_header, table_units
from phraseloom.formats.sources import extension
from phraseloom.text.lines import MAX_LINE

_DELIMITERS = "\t,;|"
_EXCEL_HINT = re.compile(r'"?sep=(.)"?')
_QUOTED = r'"(?:[^"]++|"")*+"'
_TSV_CELL = re.compile(rf'\t({_QUOTED}|[^"\t\n]*+)')
_LONE_CR = "\ud800"  # stands in for a CR, at which the csv module would end the row


def read(files: Sequence[Path], request: Request) -> Iterator[Unit]:
    (path,) = files
    lines = request.lines(path)
    head = list(islice(lines, 4 * HEAD))
    delimiter = request.settings.delimiter
    if head and (hint := _EXCEL_HINT.fullmatch(head[0])):
        delimiter, head[0] = delimiter or hint[1], ""
    delimiter = delimiter or _choose_delimiter(head, path, request)
    quoting = request.settings.quoting
    if quoting is None:
        quoting = (
            delimiter != "\t"
            or extension(path) == ".csv"
            or (path.is_file() and _is_quoted(request.lines(path)))
        )
    rows = _rows(chain(head, lines), delimiter, quoting, path)
    return table_units(rows, request, path, delimiter)


def _unpadded(lines: Iterable[str], delimiter: str) -> Iterator[str]:
    """`lines` without spaces after a closing quote, which the csv module would refuse."""
    mark = re.escape(delimiter)
    cell = re.compile(rf'({_QUOTED}) *+|[^{mark}" ][^{mark}]*+')
    for line in lines:
        padded = f'" {delimiter}' in line or line.endswith(" ")
        yield cell.sub(lambda found: found[1] or found[0], line) if padded else line


def _rows(lines: Iterable[str], delimiter: str, quoting: bool, path: Path) -> Iterator[Row]:
    if not quoting:
        yield from (Row(number, line.split(delimiter)) for number, line in enumerate(lines, 1))
        return
    csv.field_size_limit(MAX_LINE)
    ended = (line.replace("\r", _LONE_CR) + "\n" for line in _unpadded(lines, delimiter))
    reader = csv.reader(ended, delimiter=delimiter, strict=True, skipinitialspace=delimiter != " ")
    start = 1
    try:
        for cells in reader:
            yield Row(start, [cell.replace(_LONE_CR, "\r") for cell in cells])
            start = reader.line_num + 1
    except csv.Error:
        raise UserError(
            'a quoted cell is not closed where it should be. Double each quote inside it (""), '
            "or set read.quoting to false if quotes are just text in this file.",
            path,
            start,
        ) from None


def _sample(head: list[str], delimiter: str, path: Path) -> list[Row]:
    rows: list[Row] = []
    with suppress(UserError):  # the sample may end inside a cell
        rows.extend(filled_rows(_rows(head, delimiter, delimiter != "\t", path)))
    return rows


def _regularity(rows: Sequence[Row]) -> float:
    """The share of rows that have the commonest number of cells above one."""
    widths = Counter(len(row.cells) for row in rows if len(row.cells) > 1)
    return max(widths.values()) / len(rows) if widths else 0.0


def has_header(head: list[str], path: Path, request: Request) -> bool:
    """Whether some delimiter makes a table of `head` with a header that names the languages."""
    return any(find_header(_sample(head, mark, path), request) is not None for mark in _DELIMITERS)


def _choose_delimiter(head: list[str], path: Path, request: Request) -> str:
    """The one that reveals a header; else tabs, if they are there; else the one that gives even rows."""
    samples = {delimiter: _sample(head, delimiter, path) for delimiter in _DELIMITERS}
    regularity = {delimiter: _regularity(rows) for delimiter, rows in samples.items()}
    if regularity["\t"] > 0.5:
        return "\t"
    headers = {
        delimiter: find_header(rows, request) for delimiter, rows in samples.items() if regularity[delimiter]
    }
    headed = [delimiter for delimiter, position in headers.items() if position is not None]
    if headed:
        return max(headed, key=regularity.__getitem__)
    if extension(path) != ".csv" and regularity["\t"]:
        return "\t"
    best, second = sorted(_DELIMITERS, key=lambda delimiter: -regularity[delimiter])[:2]
    if regularity[best] <= 0.5:  # a single column, whose commas are its own
        return "\t"
    if regularity[best] == regularity[second]:
        raise UserError(f"both {best!r} and {second!r} could separate the cells. Set read.delimiter.", path)
    return best


def _records(lines: Iterable[str]) -> Iterator[str]:
    """Lines, joined while a quote is open."""
    pending: list[str] = []
    quotes = 0
    for line in lines:
        pending.append(line)
        quotes += line.count('"')
        if quotes % 2 == 0 or len(pending) > 1000:
            yield "\n".join(pending)
            pending, quotes = [], 0
    if pending:
        yield "\n".join(pending)


def _is_quoted(lines: Iterable[str]) -> bool:
    """Whether a TSV file quotes as spreadsheets do: nothing goes against it, and something needs it."""
    needed, all_quoted, commas_quoted = False, True, True
    quoted_cells = 0
    widths: set[int] = set()
    for record in _records(lines):
        if '"' not in record:
            widths.add(record.count("\t") + 1)
            all_quoted = all_quoted and "\t" not in record.strip("\t")
            commas_quoted = commas_quoted and "," not in record
            continue
        cells = _TSV_CELL.findall("\t" + record)
        if "\t".join(cells) != record:
            return False
        for cell in filter(None, cells):
            quoted = cell.startswith('"')
            quoted_cells += quoted
            all_quoted = all_quoted and (quoted or cell.isdecimal())
            commas_quoted = commas_quoted and quoted == ("," in cell)
            needed = needed or '"' in cell[1:-1]
        raw_widths = {line.count("\t") + 1 for line in record.split("\n")}
        needed = needed or (raw_widths != {len(cells)} and (not widths or len(cells) in widths))
    return needed or (quoted_cells > 2 and (all_quoted or commas_quoted))
