"""Aligning one block: text that is in memory."""

import numpy as np

from phraseloom.align.agreement import align_jointly, count_jointly
from phraseloom.align.cells import number_cells
from phraseloom.align.counts import Counted, Shared
from phraseloom.align.diagonal import align_direction, count_direction
from phraseloom.align.links import Links, take_links
from phraseloom.align.settings import AlignSettings
from phraseloom.align.symmetrize import grow_diag_final_and
from phraseloom.arrays import Ints
from phraseloom.ids.vocabulary import Text
from phraseloom.kernels import thread_map


def _distinct(source: Text, target: Text) -> tuple[Text, Text, Ints]:
    """Each sentence pair once, and for each original pair its place among those.

    A repeated pair is no new evidence about its words, and so the phrase pairs of a corpus do not depend on
    how often its sentences recur.
    """
    first_seen: dict[tuple[str, str], int] = {}
    pairs = zip(source.lines(), target.lines(), strict=True)
    firsts = [first_seen.setdefault(pair, number) for number, pair in enumerate(pairs)]
    distinct, original = np.unique(firsts, return_inverse=True)
    return source.take(distinct), target.take(distinct), original


def count_text(source: Text, target: Text, settings: AlignSettings, threads: int = 1) -> Counted:
    """What the text teaches by itself, for `align_text` to be given as part of `shared`."""
    source, target, _ = _distinct(source, target)
    cells = number_cells(source, target)
    if not len(cells.pair):
        return {}
    if settings.model == "hmm":
        return count_jointly(source, target, cells, settings, threads)
    forward, backward = thread_map(
        lambda reverse: count_direction(source, target, cells, reverse, settings), (False, True), threads
    )
    return forward | backward


def align_text(
    source: Text, target: Text, settings: AlignSettings, threads: int = 1, shared: Shared | None = None
) -> Links:
    """Merged links of both directions. `shared` has the counts of all blocks, if the text is one of them."""
    source, target, original = _distinct(source, target)
    cells = number_cells(source, target)
    if not len(cells.pair):
        nothing = np.zeros(0, np.int32)
        return Links(nothing, nothing, np.zeros(len(original) + 1, np.int64))
    if settings.model == "hmm":
        forward, backward = align_jointly(source, target, cells, settings, threads, shared)
    else:
        forward, backward = thread_map(
            lambda reverse: align_direction(source, target, cells, reverse, settings, shared),
            (False, True),
            threads,
        )
    return take_links(grow_diag_final_and(forward, backward), original)
