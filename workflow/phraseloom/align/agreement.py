"""Two HMMs, one for each direction, trained to agree (Liang et al. 2006).

Both count a link by the product of their two posteriors, so neither can keep a link that the other rejects.
"""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from phraseloom.align.cells import Cells
from phraseloom.align.counts import Counted, LinkCounts, Shared
from phraseloom.align.lexicon import FLOOR, Lexicon
from phraseloom.align.links import Links
from phraseloom.align.settings import AlignSettings
from phraseloom.align.trellis import (
    REACH,
    TALLIES,
    Jumps,
    Trellis,
    hmm,
    make_jumps,
    make_trellis,
    model_one,
    refitted,
)
from phraseloom.arrays import Floats, Ints, owners
from phraseloom.ids.vocabulary import Text
from phraseloom.kernels import inline, kernel, thread_map
from phraseloom.progress import Progress

MODEL_ONE_PASSES = 4
SHARED_PASSES = 2  # of a block that starts from what all blocks have counted
CELLS_PER_TASK = 1 << 18


class _Task(NamedTuple):
    """Some consecutive sentence pairs."""

    pairs: Ints  # the word pair in each cell, a row for each source word
    source_lengths: Ints
    target_lengths: Ints


class _Posteriors(NamedTuple):
    """What one direction is given for a task, and overwrites with what it finds."""

    links: Floats  # each sentence's grid, a row for each predicted word
    nulls: Floats  # each predicted word's probability given NULL; then the posterior of that
    tallies: Floats


@inline
def _look_up(pairs: Ints, probabilities: Floats, forward: Floats, backward: Floats) -> None:
    sources, targets = backward.shape
    for source in range(sources):
        for target in range(targets):
            both = probabilities[pairs[np.uint64(source * targets + target)]]
            forward[target, source], backward[source, target] = both[0], both[1]


@kernel
def _infer(
    task: _Task,
    probabilities: Floats,
    directions: tuple[_Posteriors, ...],
    jumps: tuple[Jumps, Jumps],
    trellis: Trellis,
    grids: Floats,
    use_jumps: bool,
) -> None:
    """Set both directions' posteriors. Their `links` are both laid out as the task's cells."""
    cell = first_source = first_target = 0
    for sentence in range(len(task.source_lengths)):
        sources, targets = task.source_lengths[sentence], task.target_lengths[sentence]
        size = sources * targets
        forward, backward = grids[0, :targets, :sources], grids[1, :sources, :targets]
        _look_up(task.pairs[cell : cell + size], probabilities, forward, backward)
        for reverse in range(2 if size else 0):
            weights, first = (backward, first_source) if reverse else (forward, first_target)
            nulls = directions[reverse].nulls[first : first + len(weights)]
            if use_jumps:
                hmm(trellis, weights, nulls, jumps[reverse], directions[reverse].tallies)
            else:
                model_one(weights, nulls, jumps[reverse].null_probability)
        for source in range(sources):
            for target in range(targets):
                directions[0].links[cell] = forward[target, source]
                directions[1].links[cell] = backward[source, target]
                cell += 1
        first_source, first_target = first_source + sources, first_target + targets


@kernel
def _count(pairs: Ints, forward: Floats, backward: Floats, counts: Floats) -> None:
    for cell in range(len(pairs)):
        if forward[cell] > 1e-6 and backward[cell] > 1e-6:
            counts[pairs[cell]] += forward[cell] * backward[cell]


class _Aligner:
    """The two models. Tasks are summed in a fixed order, so the number of threads changes nothing."""

    def __init__(self, source: Text, target: Text, cells: Cells, settings: AlignSettings) -> None:
        self.predicted, self.cells = (target, source), cells
        self.lengths = source.lengths, target.lengths
        self.lexicon = Lexicon(source, target, cells, settings)
        self.nulls = [np.ones(len(text.vocabulary), np.float32) for text in self.predicted]
        first = make_jumps(0.3 * 0.6 ** np.abs(np.arange(-REACH, REACH + 1) - 1), 0.005, settings.unlinked)
        self.jumps = first, first
        self.elsewhere: dict[str, LinkCounts] = {}
        cuts = np.searchsorted(cells.offsets, np.arange(CELLS_PER_TASK, cells.offsets[-1], CELLS_PER_TASK))
        self.tasks = [slice(*ends) for ends in pairwise(np.unique([0, *cuts, len(source)]).tolist())]

    def _words(self, reverse: int, part: slice) -> Ints:
        text = self.predicted[reverse]
        return text.words[text.offsets[part.start] : text.offsets[part.stop]]

    def infer(self, part: slice, use_jumps: bool) -> tuple[_Task, tuple[_Posteriors, ...]]:
        pairs = self.cells.pair[self.cells.offsets[part.start] : self.cells.offsets[part.stop]]
        task = _Task(pairs, self.lengths[0][part], self.lengths[1][part])
        nulls = (self.nulls[reverse][self._words(reverse, part)] for reverse in range(2))
        directions = tuple(
            _Posteriors(np.empty(len(pairs), np.float32), own, np.zeros(TALLIES)) for own in nulls
        )
        longest = int(max(task.source_lengths.max(), task.target_lengths.max()))
        grids = np.empty((2, longest, longest), np.float32)
        _infer(
            task, self.lexicon.probabilities, directions, self.jumps, make_trellis(longest), grids, use_jumps
        )
        return task, directions

    def start_from(self, shared: Shared) -> None:
        """Take the lexicon of all blocks. Each later pass replaces this block's part of its counts."""
        summed = {kind: shared(kind, pairs) for kind, pairs in self.lexicon.pairs.items()}
        self.lexicon.fit(
            np.zeros(len(self.cells.source)), {kind: one.everywhere for kind, one in summed.items()}
        )
        self.elsewhere = {kind: one.elsewhere for kind, one in summed.items()}

    def train(self, passes: list[bool], threads: int) -> Floats:
        """Make the `passes`, each with jumps or without. Returns the last one's links of each word pair."""
        progress = Progress("aligning, passes", len(passes))
        for use_jumps in passes[:-1]:
            self.improve(use_jumps, threads)
            progress.advance()
        return self.improve(passes[-1], threads)

    def improve(self, use_jumps: bool, threads: int) -> Floats:
        """One pass of expectation and maximisation."""
        counts, tallies = np.zeros(len(self.cells.source)), np.zeros((2, TALLIES))
        nulls = [np.full(len(each), 1e-3) for each in self.nulls]
        found = thread_map(lambda part: self.infer(part, use_jumps), self.tasks, threads)
        for part, (task, directions) in zip(self.tasks, found, strict=True):
            _count(task.pairs, directions[0].links, directions[1].links, counts)
            for reverse, direction in enumerate(directions):
                np.add.at(nulls[reverse], self._words(reverse, part), direction.nulls.astype(float))
                tallies[reverse] += direction.tallies
        self.lexicon.fit(counts, self.elsewhere)
        self.nulls = [np.maximum(each / each.sum(), FLOOR).astype(np.float32) for each in nulls]
        if use_jumps:
            self.jumps = refitted(self.jumps[0], tallies[0]), refitted(self.jumps[1], tallies[1])
        return counts

    def links(self, threshold: float, threads: int) -> Iterator[Links]:
        """Each direction's links whose posterior reaches `threshold`."""

        def likely(part: slice) -> list[Ints]:
            first, (_, directions) = self.cells.offsets[part.start], self.infer(part, True)
            return [first + np.flatnonzero(direction.links >= threshold) for direction in directions]

        for linked in map(np.concatenate, zip(*thread_map(likely, self.tasks, threads), strict=True)):
            offsets = np.searchsorted(linked, self.cells.offsets)
            sentence = owners(offsets)
            source, target = np.divmod(linked - self.cells.offsets[sentence], self.lengths[1][sentence])
            yield Links(source.astype(np.int32), target.astype(np.int32), offsets)


def _passes_alone(settings: AlignSettings) -> list[bool]:
    return [False] * MODEL_ONE_PASSES + [True] * (settings.iterations - 1)


def count_jointly(source: Text, target: Text, cells: Cells, settings: AlignSettings, threads: int) -> Counted:
    """Train both directions, and give the counts that other blocks can learn from."""
    aligner = _Aligner(source, target, cells, settings)
    return aligner.lexicon.counted(aligner.train(_passes_alone(settings), threads))


def align_jointly(
    source: Text,
    target: Text,
    cells: Cells,
    settings: AlignSettings,
    threads: int = 1,
    shared: Shared | None = None,
) -> tuple[Links, Links]:
    """Train both directions, and give the links of each, forward and then backward."""
    aligner = _Aligner(source, target, cells, settings)
    if shared:
        aligner.start_from(shared)
    aligner.train([True] * SHARED_PASSES if shared else _passes_alone(settings), threads)
    forward, backward = aligner.links(settings.threshold, threads)
    return forward, backward
