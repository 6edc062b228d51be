"""The table of scores with which a run ends."""

import csv
from itertools import groupby
from pathlib import Path

from rich import box
from rich.table import Column, Table
from rich.text import Text


def scores_table(scores: Path, chosen: str = "") -> Table:
    """The main columns of `scores.tsv`, with the `chosen` system in bold."""
    with scores.open(encoding="utf-8", newline="") as stream:
        rows = list(csv.DictReader(stream, delimiter="\t"))
    numbers = (Column(name, justify="right") for name in ("BLEU", "chrF", "p"))
    table = Table("Set", "System", *numbers, box=box.SIMPLE_HEAD)
    for name, group in groupby(rows, lambda row: row["set"]):
        systems = list(group)
        for row in systems:
            cells = (
                name * (row is systems[0]),
                row["system"],
                f"{row['bleu']} ± {row['ci']}",
                row["chrf"],
                row["p_value"],
            )
            table.add_row(*map(Text, cells), style="bold" if row["system"] == chosen else None)
    return table
