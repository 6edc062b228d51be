"""Every occurrence of a phrase pair in some text, counted a run of source phrases at a time.

An occurrence takes 24 bytes, and making a row of the table some hundreds. So few rows exist at once.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import pairwise

import numpy as np
import pyarrow as pa

from phraseloom.arrays import Floats, Ints, Records, starts_of
from phraseloom.ids.ngrams import rank_ngrams
from phraseloom.ids.vocabulary import Text
from phraseloom.kernels import kernel, thread_map
from phraseloom.phrases.boxes import BOX, Grid, find_boxes
from phraseloom.phrases.counting import (
    PhrasePairs,
    count_alignments,
    count_pairs,
    span_products,
    word_weights,
)
from phraseloom.phrases.scores import COUNTED, scored, single
from phraseloom.phrases.spelling import alignment_column, phrase_column
from phraseloom.phrases.table import SIDES, number_column

BOXES_PER_RUN = 1 << 14

Known = Callable[[Sequence[Text], int, Ints, Ints], Floats]  # as `words.look_up`


# A box, with what would cost a random read of a large array to find out once the boxes are sorted.
RANKED = np.dtype(
    [*BOX.descr, ("source_rank", np.int32), ("target_rank", np.int32), ("target_count", np.int32)]
)


@kernel
def _count(boxes: Records, ranks: tuple[Ints, Ints], by_source: Ints, by_target: Ints) -> None:
    """Count the boxes of each source rank, and of each target phrase: [length - 1, rank]."""
    for box in boxes:
        by_source[ranks[0][box.source_length - 1, box.source]] += 1
        by_target[box.target_length - 1, ranks[1][box.target_length - 1, box.target]] += 1


@kernel
def _place(boxes: Records, ranks: tuple[Ints, Ints], starts: Ints, by_target: Ints, ranked: Records) -> None:
    """The second half of a counting sort. Each of the `starts` is left at the end of its rank's boxes."""
    for box in boxes:
        rank = ranks[0][box.source_length - 1, box.source]
        new = ranked[starts[rank]]
        starts[rank] += 1
        new.source, new.source_length, new.previous = box.source, box.source_length, box.previous
        new.target, new.target_length, new.next = box.target, box.target_length, box.next
        new.source_rank, new.target_rank = rank, ranks[1][box.target_length - 1, box.target]
        new.target_count = by_target[box.target_length - 1, new.target_rank]


def _ranked_runs(
    sides: Sequence[Text], grid: Grid, longest: int, threads: int
) -> tuple[Records, list[slice]]:
    """The boxes by source rank and then in the text's order, and runs of them that part no rank."""
    source, target = thread_map(lambda side: rank_ngrams(side.words, longest), sides, threads)
    boxes = find_boxes(grid, longest)
    by_source, by_target = np.zeros(source.shape[1], np.int32), np.zeros_like(target)
    _count(boxes, (source, target), by_source, by_target)
    ends, ranked = starts_of(by_source), np.empty(len(boxes), RANKED)
    _place(boxes, (source, target), ends, by_target, ranked)
    cuts = ends[np.searchsorted(ends, np.arange(BOXES_PER_RUN, len(boxes), BOXES_PER_RUN))]
    return ranked, [slice(*run) for run in pairwise(sorted({0, *cuts.tolist(), len(boxes)}))]


class Occurrences:
    """Unless the word translation probabilities are `known`, they are counted in this text."""

    def __init__(
        self, sides: Sequence[Text], grid: Grid, longest: int, threads: int, known: Known | None = None
    ) -> None:
        self.sides, self.grid, self.longest, self.threads = sides, grid, longest, threads
        ends = grid.link_source, grid.link_target

        def weights(n: int) -> Floats:
            look_up = known and partial(known, sides, n)
            return word_weights(sides[n].words, sides[1 - n].words, ends[n], ends[1 - n], look_up)

        self.boxes, self.runs = _ranked_runs(sides, grid, longest, threads)
        self.weights = [weights(0), weights(1)]

    def _keys(self, boxes: Records) -> tuple[Ints, int]:
        """Keys that sort as the pairs do, and the number that divides them into a source's and a target's."""
        source, target = (
            boxes[f"{side}_rank"].astype(np.int64) * self.longest + (boxes[f"{side}_length"] - 1)
            for side in SIDES
        )
        width = len(self.sides[1].words) * self.longest
        return (source - source.min()) * width + target, width

    def _counted(self, pairs: PhrasePairs) -> pa.Table:
        spans = [(pairs.boxes[side], pairs.boxes[f"{side}_length"]) for side in SIDES]
        phrases = (phrase_column(self.sides[n], *spans[n]) for n in (0, 1))
        lexical = (single(span_products(self.weights[n], *spans[n])) for n in (0, 1))
        numbers = map(number_column, [*lexical, pairs.counts, *pairs.orientations.reshape(-1, 6).T])
        return pa.table([*phrases, alignment_column(self.grid, pairs.boxes), *numbers], schema=COUNTED)

    def rows(self) -> Iterator[pa.Table]:
        """The phrase table of this text alone, sorted by the words of the source and of the target."""

        def of_run(run: slice) -> pa.Table:
            keys, width = self._keys(self.boxes[run])
            pairs, keys = count_pairs(self.grid, self.boxes[run], keys)
            source = np.cumsum(np.diff(keys // width, prepend=-1) > 0)
            source_totals = np.bincount(source, pairs.counts).astype(np.int64)[source]
            return scored(self._counted(pairs), source_totals, pairs.boxes["target_count"].astype(np.int64))

        return thread_map(of_run, self.runs, self.threads)

    def partial_counts(self, first: int) -> Iterator[pa.Table]:
        """Rows for `merge`, if this text is a block that starts at line `first`."""

        def of_run(run: slice) -> pa.Table:
            pairs, places = count_alignments(self.grid, self.boxes[run], self._keys(self.boxes[run])[0])
            return self._counted(pairs).append_column(
                "first", number_column(places + run.start + (first << 32))
            )

        return thread_map(of_run, self.runs, self.threads)
