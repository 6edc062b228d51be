"""The small text files that a user brings to a model: pairs to score, and phrases to embed."""

from collections.abc import Iterator
from pathlib import Path

from phraseloom.errors import UserError
from phraseloom.text.lines import read_lines


def read_phrases(path: Path) -> list[str]:
    """A phrase from each line that is not blank."""
    return [phrase for line in read_lines(path) if (phrase := line.strip(" \t"))]


def read_tabbed_pairs(path: Path) -> Iterator[tuple[str, str]]:
    """A pair from each line that is not blank. Quotes are text, as they are in a phrase table."""
    for number, line in enumerate(read_lines(path), 1):
        cells = [cell.strip(" ") for cell in line.strip(" \t").split("\t")]
        if cells == [""]:
            continue
        if len(cells) != 2:
            raise UserError(
                f"has {len(cells)} tab-separated cell{'s' * (len(cells) > 1)}. "
                "Give a source phrase, a tab and a target phrase on each line.",
                path,
                number,
            )
        yield cells[0], cells[1]
