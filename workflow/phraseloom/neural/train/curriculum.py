"""Training a sentence model on the table's phrase pairs too: few sentences do not teach it to align."""

from pathlib import Path

import numpy as np
import pyarrow as pa

from phraseloom.arrays import Floats
from phraseloom.neural.data.sharding import require_columns
from phraseloom.phrases.table import SIDES, open_table, read_blocks

SCORES = ["count", "p_target_given_source", "p_source_given_target"]


def weighted_pairs(table: Path) -> tuple[pa.Table, Floats]:
    """The table's pairs, and their weights: high for those that are frequent, and likely both ways."""
    require_columns(open_table(table), [*SIDES, *SCORES], table, "Give a table from `phraseloom extract`.")
    rows = pa.Table.from_batches(read_blocks(table, [*SIDES, *SCORES]))
    product = np.prod([rows[name].to_numpy() for name in SCORES], axis=0, dtype=float)
    return rows.select(SIDES), np.sqrt(product)


def side_steps_before(step: int, total: int, steps: int) -> int:
    """How many of the `total` steps on other data come before `step`. They thin out as training goes on."""
    return round(total * (1 - max(1 - step / steps, 0) ** (steps / total))) if total else 0
