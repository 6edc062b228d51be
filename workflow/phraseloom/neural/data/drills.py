"""Phrase pairs as exercises for a sentence model, which has too few sentences to learn alignment from."""

from pathlib import Path

import numpy as np
import pyarrow as pa

from phraseloom.arrays import Floats
from phraseloom.neural.data.portions import SIDES, require_columns
from phraseloom.phrases.table import open_table, read_blocks

SCORES = ["count", "p_target_given_source", "p_source_given_target"]


def drill_pairs(table: Path) -> tuple[pa.Table, Floats]:
    """The table's pairs, and their weights: high for those that are frequent, and likely both ways."""
    require_columns(open_table(table), [*SIDES, *SCORES], table, "Give a table from `phraseloom extract`.")
    rows = pa.Table.from_batches(read_blocks(table, [*SIDES, *SCORES]))
    return rows.select(SIDES), np.sqrt(
        np.prod([rows[name].to_numpy() for name in SCORES], axis=0, dtype=float)
    )


def drills_before(step: int, drills: int, steps: int) -> int:
    """How many of the steps before `step` are drills. Their share falls from all to none."""
    return round(drills * (1 - max(1 - step / steps, 0) ** (steps / drills))) if drills else 0
