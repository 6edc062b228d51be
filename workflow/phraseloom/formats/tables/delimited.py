"""CSV and TSV, as programs write them and as spreadsheets save them."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import accumulate, chain, islice
from pathlib import Path

from phraseloom.errors import UserError
from phraseloom.formats.base import NoPairs, Request, Unit
from phraseloom.formats.document import Edit, TextFile
from phraseloom.formats.record import read_facts
from phraseloom.formats.registry import extension
from phraseloom.formats.review import finished_rows
from phraseloom.formats.tables.cells import guard, is_quotation, unguard
from phraseloom.formats.tables.columns import HEAD, Row, filled_rows, find_header, table_units
from phraseloom.formats.tables.document import TableDocument, headed_languages, open_table
from phraseloom.formats.tables.quoting import QUOTED, is_mostly_quoted, is_quoted, loose_rows
from phraseloom.text.lines import MAX_LINE, peek_text

_DELIMITERS = "\t,;|"
_EXCEL_HINT = re.compile(r'"?sep=(.)"?')
_LONE_CR = "\ud800"  # stands in for a CR, at which the csv module would end the row
_WORDFAST = re.compile(r"%\d{8}~\d")
_WORDFAST_CODE = re.compile(r"&t[A-Z\d]{1,3};|&'([0-9A-F]{2});")  # a tag, or a character of Windows-1252


def read(path: Path, request: Request) -> Iterator[Unit]:
    return finished_rows(((unit, False) for unit in _units(path, request)), read_facts(path), request)


def _units(path: Path, request: Request) -> Iterator[Unit]:
    """A file that fails before its first pair, and has no header for the languages, may be anything."""
    line = 0
    try:
        rows, delimiter, _ = _open(path, request)
        for unit in table_units(_unguarded(rows, request), request, path, delimiter):
            line = unit.line
            yield unit
    except UserError as error:
        if line or (path.is_file() and has_header(peek_text(path, request.settings.encoding), path, request)):
            raise
        raise NoPairs(error.message, error.path, error.line) from None


def _unguarded(rows: Iterable[Row], request: Request) -> Iterator[Row]:
    """`rows` without the apostrophes that keep a spreadsheet from taking a cell for a formula."""
    for line, cells in rows:
        texts = [unguard(c) if c[:1] == "'" and (request.terms or not is_quotation(c)) else c for c in cells]
        yield Row(line, texts)


def _open(path: Path, request: Request) -> tuple[Iterator[Row], str, bool]:
    """The rows, the delimiter, and whether quotes enclose cells."""
    rest = request.lines(path)
    head = list(islice(rest, 4 * HEAD))
    lines: Iterator[str] = chain(head, rest)
    delimiter, quoting = request.settings.delimiter, request.settings.quoting
    if head and _WORDFAST.match(head[0]):
        return _rows(map(_without_wordfast_codes, lines), "\t", False, path), "\t", False
    if head and (hint := _EXCEL_HINT.fullmatch(head[0])):
        delimiter, head[0] = delimiter or hint[1], ""
    delimiter = delimiter or _choose_delimiter(head, path, request)
    if quoting is None:
        quoting = delimiter != "\t" or extension(path) == ".csv"
        if not quoting and path.is_file():
            quoting = is_quoted(request.lines(path))
            if not quoting and is_mostly_quoted(islice(request.lines(path), 100_000)):
                return loose_rows(lines), delimiter, True
    return _rows(lines, delimiter, quoting, path), delimiter, quoting


def _without_wordfast_codes(line: str) -> str:
    return _WORDFAST_CODE.sub(lambda code: bytes.fromhex(code[1] or "").decode("cp1252", "replace"), line)


def _unpadded(lines: Iterable[str], delimiter: str) -> Iterator[str]:
    """`lines` without spaces after a closing quote, which the csv module would refuse."""
    mark = re.escape(delimiter)
    cell = re.compile(rf'({QUOTED}) *+|"(?P<open>.*)|[^{mark}" ][^{mark}]*+')
    inside = False  # a quoted cell that began on an earlier line
    for line in lines:
        if '"' in line and (inside or line.count('"') % 2 or f'" {delimiter}' in line or line.endswith(" ")):
            whole = '"' + line if inside else line
            line = cell.sub(lambda found: found[1] or found[0], whole)[inside:]
            inside = any(found["open"] is not None for found in cell.finditer(whole))
        yield line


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


def has_header(text: str, path: Path, request: Request) -> bool:
    """Whether some delimiter makes a table of `text` with a header that names the languages."""
    lines = re.split(r"\r\n?|\n", text)[: 4 * HEAD]
    return any(find_header(_sample(lines, mark, path), request) is not None for mark in _DELIMITERS)


def stated_languages(path: Path, request: Request) -> set[str]:
    return headed_languages(_open(path, request)[0], request)


def _choose_delimiter(head: list[str], path: Path, request: Request) -> str:
    """The one that reveals a header; else tabs, if they are there; else the one that gives even rows."""
    samples = {delimiter: _sample(head, delimiter, path) for delimiter in _DELIMITERS}
    regularity = {delimiter: _regularity(rows) for delimiter, rows in samples.items()}
    if regularity["\t"] > 0.5 or (regularity["\t"] and head[0].startswith("#")):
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


class Delimited(TableDocument):
    def __init__(self, path: Path, request: Request) -> None:
        self.file, self.language = TextFile(path, request), request.target
        rows, self.delimiter, self.quoting = _open(path, request)
        every = list(_unguarded(rows, request))
        if self.delimiter == "\t" and extension(path) == ".csv" and "\t" not in self.file.text:
            self.delimiter = ","  # a single column
        starts = [0, *accumulate(len(line) + 1 for line in self.file.text.split("\n"))]
        ends = [*(starts[row.line - 1] for row in every[1:]), len(self.file.text)]
        self.spans = {row.line: (starts[row.line - 1], end) for row, end in zip(every, ends, strict=False)}
        filled = list(filled_rows(every))
        self.table = open_table(filled, request, path, self.delimiter) if filled else None
        super().__init__([self.table] if self.table else [], request)
        if self.table and "fuzzy" not in self.table.layout.labels.positions:
            self.caveat = "A table without a fuzzy column has no mark that keeps a draft from shipping."

    def _spelt(self, text: str, like: str) -> str:
        """`text` as a cell, quoted if it needs to be, or if the cell `like` is quoted with no need."""
        if not self.quoting:
            return re.sub(f"[\r\n{re.escape(self.delimiter)}]", " ", text)
        special = re.compile(f'["\r\n{re.escape(self.delimiter)}]|^ ')
        always = like.startswith('"') and not special.search(like[1:-1])
        return '"' + text.replace('"', '""') + '"' if always or special.search(text) else text

    def _edits(self, row: Row, source: int, cells: dict[int, str]) -> Iterator[Edit]:
        """Put `cells` into their columns, quoted as the `source` cell is. A short row is lengthened."""
        start, end = self.spans[row.line]
        record = self.delimiter + self.file.text[start:end].removesuffix("\n").removesuffix("\r")
        mark = re.escape(self.delimiter)
        quoted = rf" *{QUOTED} *(?={mark}|\Z)|" if self.quoting else ""
        found = list(re.finditer(f"{mark}({quoted}[^{mark}]*)", record))
        like = found[source][1].strip() if source < len(found) else ""
        shift, new = start - 1, {at: self._spelt(text, like) for at, text in cells.items()}
        for at in new.keys() & range(len(found)):
            yield Edit(shift + found[at].start(1), shift + found[at].end(1), new[at])
        added = "".join(self.delimiter + new.get(at, "") for at in range(len(found), max(new) + 1))
        yield Edit(shift + len(record), shift + len(record), added)

    def content(self) -> bytes:
        edits: list[Edit] = []
        if table := self.table:
            source, fuzzy = table.layout.columns[0], table.layout.labels.positions.get("fuzzy")
            if table.new_heading:
                edits += self._edits(table.new_heading, source, {table.target: self.language})
            for entry in self.entries:
                if draft := self.drafts.get(entry):
                    marks = {} if fuzzy is None else {fuzzy: str(bool(draft.note))}
                    marks |= table.layout.labels.when_finished(entry.place.cells) if draft.is_final else {}
                    edits += self._edits(entry.place, source, {table.target: guard(draft.texts[0])} | marks)
                elif entry in self.accepted:
                    if marks := table.layout.labels.when_finished(entry.place.cells):
                        edits += self._edits(entry.place, source, marks)
                elif table.new_heading:
                    edits += self._edits(entry.place, source, {table.target: ""})
        return self.file.encoded(self.file.spliced(edits))


load = Delimited
