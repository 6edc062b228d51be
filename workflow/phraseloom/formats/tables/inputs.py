"""The small text files that a user brings to a model: pairs to score, and phrases to embed."""

import re
from pathlib import Path

from phraseloom.errors import UserError
from phraseloom.text.lines import read_lines

_QUOTED = re.compile(r'"(?:[^"]|"")*"')


def _read_rows(path: Path, width: int, wanted: str) -> list[list[str]]:
    """The cells of each line that is not blank.

    Quotes are text, except where a spreadsheet put them: around every cell, or around doubled quotes.
    """
    rows = []
    for number, line in enumerate(read_lines(path), 1):
        cells = [cell.strip(" ") for cell in line.strip(" \t").split("\t")]
        if cells == [""]:
            continue
        if len(cells) != width:
            found = "no tab between two phrases" if len(cells) == 1 else f"{len(cells)} tab-separated cells"
            raise UserError(f"has {found}. Give {wanted} on each line.", path, number)
        rows.append(cells)
    all_quoted = all(_QUOTED.fullmatch(cell) for row in rows for cell in row)

    def text(cell: str) -> str:
        quoted = all_quoted or ('""' in cell[1:-1] and _QUOTED.fullmatch(cell))
        return cell[1:-1].replace('""', '"') if quoted else cell

    return [[text(cell) for cell in row] for row in rows]


def read_phrases(path: Path) -> list[str]:
    return [phrase for (phrase,) in _read_rows(path, 1, "one phrase")]


def read_tabbed_pairs(path: Path) -> list[tuple[str, str]]:
    rows = _read_rows(path, 2, "a source phrase, a tab and a target phrase")
    return [(source, target) for source, target in rows]
