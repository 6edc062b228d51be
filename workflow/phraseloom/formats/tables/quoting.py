"""Whether the double quotes of a TSV file enclose cells or are text, and how to read a file with both."""

import re
from collections import deque
from collections.abc import Iterable, Iterator

from phraseloom.formats.tables.columns import Row

QUOTED = r'"(?:[^"]++|"")*+"'
_TSV_CELL = re.compile(rf'\t({QUOTED}|[^"\t\n]*+)')
_LOOSE_CELL = re.compile(rf"\t({QUOTED}(?=\t|\Z)|[^\t]*+)")
_OPEN_CELL = re.compile(r'(?:^|\t)"(?:[^"\t]++|"")*+\Z')
_LONGEST_CELL = 20  # lines, in a file that has stray quotes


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


def is_quoted(lines: Iterable[str]) -> bool:
    """Whether a TSV file quotes as spreadsheets do: it has no stray quote, and some cell needs its quotes."""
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


def _is_whole(cell: str) -> bool:
    return bool(re.fullmatch(QUOTED, cell))


def is_mostly_quoted(lines: Iterable[str]) -> bool:
    """Whether more lines are quoted as a spreadsheet does it than have a quote that it would not write."""
    balance = lines_seen = all_quoted = strays = 0
    for row in _loose_cells(lines):
        cells = [cell for cell in row.cells if '"' in cell]
        lines_seen += 1
        if not all(map(_is_whole, cells)):
            strays += 1
        else:
            balance += any('"' in cell[1:-1] for cell in cells)
            all_quoted += len(cells) > 1
    return balance >= max(strays, 1) or all_quoted > max(lines_seen / 2, 2)


def _loose_cells(lines: Iterable[str]) -> Iterator[Row]:
    """Rows of cells as written. An open quote joins lines only if a later one closes it at a cell's end."""
    numbered, ahead = enumerate(lines, 1), deque[tuple[int, str]]()
    while first := ahead.popleft() if ahead else next(numbered, None):
        number, record = first
        if _OPEN_CELL.search(record):
            while len(ahead) < _LONGEST_CELL and (following := next(numbered, None)):
                ahead.append(following)
            for count in range(1, len(ahead) + 1):
                joined = "\n".join([record, *(ahead[at][1] for at in range(count))])
                broken = [cell for cell in _LOOSE_CELL.findall("\t" + joined) if "\n" in cell]
                if (
                    all(_is_whole(cell) and "\t" not in cell for cell in broken)
                    and _TSV_CELL.sub("", "\t" + joined) == ""
                ):
                    record = joined
                    for _ in range(count):
                        ahead.popleft()
                    break
        yield Row(number, _LOOSE_CELL.findall("\t" + record))


def loose_rows(lines: Iterable[str]) -> Iterator[Row]:
    """The rows of a quoted file with stray quotes, which are kept as text."""
    for number, cells in _loose_cells(lines):
        yield Row(number, [cell[1:-1].replace('""', '"') if _is_whole(cell) else cell for cell in cells])
