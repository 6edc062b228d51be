"""The alignment stage: tokenised text in, links out."""

import numpy as np

from phraseloom.align.cells import number_cells
from phraseloom.align.diagonal import align_direction
from phraseloom.align.links import Links, read_links, take_links, write_links
from phraseloom.align.settings import AlignSettings
from phraseloom.align.symmetrize import grow_diag_final_and
from phraseloom.errors import UserError
from phraseloom.files import PathLike
from phraseloom.kernels import thread_map
from phraseloom.text.vocabulary import Text, check_line_counts, read_parallel

LONGEST_SENTENCE = 5_000


def align_text(source: Text, target: Text, settings: AlignSettings, threads: int = 1) -> Links:
    """Merged links of both directions.

    A repeated sentence pair is trained on once. It is no new evidence about its words, and so the
    phrase pairs of a corpus do not depend on how often its sentences recur.
    """
    first_seen: dict[tuple[str, str], int] = {}
    pairs = zip(source.lines(), target.lines(), strict=True)
    firsts = [first_seen.setdefault(pair, number) for number, pair in enumerate(pairs)]
    distinct, original = np.unique(firsts, return_inverse=True)
    source, target = source.take(distinct), target.take(distinct)
    cells = number_cells(source, target)
    forward, backward = thread_map(
        lambda reverse: align_direction(source, target, cells, reverse, settings), (False, True), threads
    )
    return take_links(grow_diag_final_and(forward, backward), original)


def align_files(
    source: PathLike,
    target: PathLike,
    output: PathLike,
    settings: AlignSettings | None = None,
    threads: int = 1,
) -> None:
    """Align two tokenised files, and write a line of `i-j` links for each sentence pair."""
    sides = read_parallel(source, target)
    for path, side in zip((source, target), sides, strict=True):
        if side.lengths.max() > LONGEST_SENTENCE:
            raise UserError(
                f"has more than {LONGEST_SENTENCE:,} words. Put one sentence on each line.",
                path,
                int(side.lengths.argmax()) + 1,
            )
    write_links(align_text(*sides, settings or AlignSettings(), threads), output)


def symmetrize(forward: PathLike, reverse: PathLike, output: PathLike) -> None:
    """Merge two link files, both written source first, by grow-diag-final-and."""
    first, second = read_links(forward), read_links(reverse)
    check_line_counts(forward, len(first.offsets) - 1, reverse, len(second.offsets) - 1)
    write_links(grow_diag_final_and(first, second), output)
