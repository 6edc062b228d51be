"""The table of scores with which a run ends."""

from collections.abc import Sequence
from itertools import groupby

from rich import box
from rich.table import Column, Table
from rich.text import Text

from phraseloom.report.overview import LanguageRow


def scores_table(rows: Sequence[dict[str, str]], chosen: str = "") -> Table:
    """The main columns of `scores.tsv`, with the `chosen` system in bold."""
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


def languages_table(languages: Sequence[LanguageRow]) -> Table:
    """Each language's best system, on its first test set."""
    numbers = (Column(name, justify="right") for name in ("Pairs", "BLEU", "chrF"))
    table = Table("Language", "System", *numbers, box=box.SIMPLE_HEAD)
    for code, obstacle, pairs, score, *_ in languages:
        if obstacle:
            table.add_row(code, "failed" if obstacle.is_failure else "none")
        else:
            table.add_row(
                code, score["system"], f"{pairs:,}", f"{score['bleu']} ± {score['ci']}", score["chrf"]
            )
    return table
