"""A user's own links, which number the lines of the corpus as it was before cleaning."""

import numpy as np

from phraseloom.align.links import check_inside, read_links, take_links, write_links
from phraseloom.files import PathLike
from phraseloom.text.vocabulary import Text, check_line_counts, read_parallel


def adopt_links(
    links: PathLike, original: list[tuple[str, str]], source: PathLike, target: PathLike, output: PathLike
) -> None:
    """Write the links of those `original` pairs that cleaning kept in `source` and `target`."""
    given = read_links(links)
    check_line_counts(links, len(given.offsets) - 1, "the training corpus", len(original))
    before = [Text.from_lines(side) for side in zip(*original, strict=True)]
    check_inside(given, before[0], before[1], links)
    # Cleaning keeps the order, so each kept pair is the next original one that reads the same.
    numbered = enumerate(zip(*(side.lines() for side in before), strict=True))
    kept = zip(*(side.lines() for side in read_parallel(source, target)), strict=True)
    lines = [next(number for number, other in numbered if other == pair) for pair in kept]
    write_links(take_links(given, np.array(lines)), output)
