"""A table's columns, from the counts of its pairs."""

import numpy as np
import pyarrow as pa

from phraseloom.arrays import Floats, Ints
from phraseloom.phrases.table import (
    COUNT_COLUMNS,
    REORDERING_COLUMNS,
    SCORE_COLUMNS,
    number_column,
    numbers_of,
)

ORIENTATION_SMOOTHING = 0.5
NO_PAIRS = "the links give no phrase pair. Check that they belong to this text and are not empty."
LEXICAL_COLUMNS = SCORE_COLUMNS[1::2]

_PAIR = [("source", pa.string()), ("target", pa.string())]
# Here the reordering columns hold counts.
COUNTED = pa.schema(
    [
        *_PAIR,
        ("alignment", pa.string()),
        *((name, pa.float32()) for name in LEXICAL_COLUMNS),
        ("count", pa.int64()),
        *((name, pa.int32()) for name in REORDERING_COLUMNS),
    ]
)
SCHEMA = pa.schema(
    [
        *_PAIR,
        *((name, pa.float32()) for name in SCORE_COLUMNS),
        *((name, pa.int64()) for name in COUNT_COLUMNS),
        ("alignment", pa.string()),
        *((name, pa.float32()) for name in REORDERING_COLUMNS),
    ]
)


def single(probabilities: Floats) -> Floats:
    """Single precision, in which the least likely must not become zero."""
    return np.clip(probabilities, np.finfo(np.float32).tiny, 1).astype(np.float32)


def scored(counted: pa.Table, source_counts: Ints, target_counts: Ints) -> pa.Table:
    """The table's rows for distinct pairs, given the totals of their sources and of their targets."""
    counts = numbers_of(counted["count"])
    seen = counts + 3 * ORIENTATION_SMOOTHING
    computed = {
        "p_source_given_target": single(counts / target_counts),
        "p_target_given_source": single(counts / source_counts),
        "source_count": source_counts,
        "target_count": target_counts,
        **{
            name: single((numbers_of(counted[name]) + ORIENTATION_SMOOTHING) / seen)
            for name in REORDERING_COLUMNS
        },
    }
    return pa.table(
        [number_column(computed[name]) if name in computed else counted[name] for name in SCHEMA.names],
        schema=SCHEMA,
    )
