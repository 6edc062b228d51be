"""Merging the links of two directions by grow-diag-final-and (Koehn et al. 2003)."""

from typing import NamedTuple

import numpy as np

from phraseloom.align.links import Links
from phraseloom.arrays import Bools, Bytes
from phraseloom.kernels import inline, kernel

FORWARD, REVERSE, CHOSEN = 1, 2, 4


class _Grid(NamedTuple):
    """One sentence pair. Positions are shifted by one, so that every cell has eight neighbours."""

    marks: Bytes
    source_linked: Bools
    target_linked: Bools


@inline
def _mark(grid: _Grid, links: Links, sentence: int, mark: int) -> tuple[int, int]:
    rows = columns = 0
    for link in range(links.offsets[sentence], links.offsets[sentence + 1]):
        row, column = links.source[link] + 1, links.target[link] + 1
        grid.marks[row, column] |= mark
        rows, columns = max(rows, row), max(columns, column)
    return rows, columns


@inline
def _choose(grid: _Grid, row: int, column: int) -> None:
    grid.marks[row, column] |= CHOSEN
    grid.source_linked[row] = grid.target_linked[column] = True


@inline
def _touches_chosen(grid: _Grid, row: int, column: int) -> bool:
    around = 0
    for near_row in range(row - 1, row + 2):
        for near_column in range(column - 1, column + 2):
            around |= grid.marks[near_row, near_column]
    return around & CHOSEN != 0


@inline
def _grow(grid: _Grid, rows: int, columns: int) -> bool:
    """Choose proposed links that touch a chosen one and link a new word. Says whether there were any."""
    grew = False
    for row in range(1, rows + 1):
        for column in range(1, columns + 1):
            if (
                grid.marks[row, column]
                and not (grid.source_linked[row] and grid.target_linked[column])
                and _touches_chosen(grid, row, column)
            ):
                _choose(grid, row, column)
                grew = True
    return grew


@inline
def _finish(grid: _Grid, rows: int, columns: int, mark: int) -> None:
    """Choose one direction's links between words that are both still unlinked."""
    for row in range(1, rows + 1):
        for column in range(1, columns + 1):
            if grid.marks[row, column] & mark and not (grid.source_linked[row] or grid.target_linked[column]):
                _choose(grid, row, column)


@kernel
def _merge(forward: Links, reverse: Links, grid: _Grid, merged: Links) -> None:
    count = 0
    for sentence in range(len(forward.offsets) - 1):
        rows, columns = _mark(grid, forward, sentence, FORWARD)
        more_rows, more_columns = _mark(grid, reverse, sentence, REVERSE)
        rows, columns = max(rows, more_rows), max(columns, more_columns)
        for link in range(forward.offsets[sentence], forward.offsets[sentence + 1]):
            if grid.marks[forward.source[link] + 1, forward.target[link] + 1] & REVERSE:
                _choose(grid, forward.source[link] + 1, forward.target[link] + 1)
        while _grow(grid, rows, columns):
            pass
        for mark in (FORWARD, REVERSE):
            _finish(grid, rows, columns, mark)
        for row in range(1, rows + 1):
            for column in range(1, columns + 1):
                if grid.marks[row, column] & CHOSEN:
                    merged.source[count], merged.target[count] = row - 1, column - 1
                    count += 1
                grid.marks[row, column] = 0
                grid.source_linked[row] = grid.target_linked[column] = False
        merged.offsets[sentence + 1] = count


def grow_diag_final_and(forward: Links, reverse: Links) -> Links:
    """The merged links, sorted by source position. Both arguments are written source first."""
    rows = max(forward.source.max(initial=0), reverse.source.max(initial=0)) + 3
    columns = max(forward.target.max(initial=0), reverse.target.max(initial=0)) + 3
    grid = _Grid(np.zeros((rows, columns), np.uint8), np.zeros(rows, bool), np.zeros(columns, bool))
    most = len(forward.source) + len(reverse.source)
    merged = Links(np.empty(most, np.int32), np.empty(most, np.int32), np.zeros_like(forward.offsets))
    _merge(forward, reverse, grid, merged)
    return Links(merged.source[: merged.offsets[-1]], merged.target[: merged.offsets[-1]], merged.offsets)
