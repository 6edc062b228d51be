"""A user's own links, which number the lines of the corpus as it was before cleaning."""

from collections.abc import Iterable, Iterator
from itertools import islice

from phraseloom.align.links import check_inside, link_text, parse_links
from phraseloom.files import PathLike, write_bytes
from phraseloom.ids.vocabulary import Text, check_line_counts
from phraseloom.text.lines import read_lines

LINES_AT_ONCE = 30_000


def _linked_pairs(links: PathLike, original: Iterable[tuple[str, str]]) -> Iterator[tuple[str, str, str]]:
    """Each original pair with its links, checked against it."""
    lines, pairs, done = read_lines(links), iter(original), 0
    while True:
        some, block = list(islice(lines, LINES_AT_ONCE)), list(islice(pairs, LINES_AT_ONCE))
        if len(some) != len(block):
            counts = done + len(some) + sum(1 for _ in lines), done + len(block) + sum(1 for _ in pairs)
            check_line_counts(links, counts[0], "the training corpus", counts[1])
        if not block:
            return
        given = parse_links(Text.from_lines(some), links, done)
        source, target = (Text.from_lines(side) for side in zip(*block, strict=True))
        check_inside(given, source, target, links, done)
        yield from zip(source.lines(), target.lines(), link_text(given).lines(), strict=True)
        done += len(block)


def adopt_links(
    links: PathLike, original: Iterable[tuple[str, str]], source: PathLike, target: PathLike, output: PathLike
) -> None:
    """Write the links of those `original` pairs that cleaning kept in `source` and `target`."""
    kept = zip(read_lines(source), read_lines(target), strict=True)
    wanted = next(kept, None)
    with write_bytes(output) as stream:
        # Cleaning keeps the order, so each kept pair is the next original one that reads the same.
        for *pair, line in _linked_pairs(links, original):
            if wanted and [side.split() for side in pair] == [side.split() for side in wanted]:
                stream.write(f"{line}\n".encode())
                wanted = next(kept, None)
