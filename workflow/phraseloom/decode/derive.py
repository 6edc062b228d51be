"""Forced decoding: finding the phrases behind a translation that the decoder did not make.

The translation is read left to right, by options that match it or by single words that nothing explains.
A cell holds the best few ways to read so many target words while covering so many source words.
"""

from typing import NamedTuple

import numpy as np

from phraseloom.arrays import Floats, Ints, Record, Records
from phraseloom.decode.chart import NONE, Options, orientation
from phraseloom.decode.nbest import replay
from phraseloom.kernels import inline, kernel
from phraseloom.lm.query import Automaton

HALF = 62  # bits in each of a coverage's two words
LONGEST_SOURCE = 2 * HALF
WAYS = 4  # in a cell
UNEXPLAINED = -10.0  # for a word of either side: worse than any pair, once the weights sum to one

WAY = np.dtype(
    [
        ("score", np.float64),
        ("low", np.int64),  # coverage of the first HALF source words
        ("high", np.int64),
        ("parent", np.int32),
        ("option", np.int32),
        ("start", np.int32),
        ("end", np.int32),
    ]
)


class Puzzle(NamedTuple):
    spans: Ints  # as in `Sentence`
    words: Ints  # of the translation, in the batch's vocabulary
    alone: Ints  # for each of those, the option that writes it from no source word
    distortion_weight: float


def make_ways(source_words: int, target_words: int) -> Records:
    """Empty cells, and after them room for one way under consideration."""
    ways = np.empty((target_words + 1) * (source_words + 1) * WAYS + 1, WAY)
    ways["score"] = -np.inf
    return ways


@inline
def _bits(start: int, end: int) -> int:
    return (1 << min(max(end, 0), HALF)) - (1 << min(max(start, 0), HALF))


@inline
def _matches(options: Options, option: Record, words: Ints, at: int) -> bool:
    length = option.end_word - option.first_word
    if not 0 < length <= len(words) - at:
        return False
    for step in range(length):  # noqa: SIM110
        if options.words[option.first_word + step].output != words[at + step]:
            return False
    return True


@inline
def _offer(ways: Records, cell: int) -> None:
    """Put the last of `ways` in place of a worse one with the same future, or else of the cell's worst."""
    new, place = ways[len(ways) - 1], cell * WAYS
    for index in range(cell * WAYS, (cell + 1) * WAYS):
        old = ways[index]
        if old.score > -np.inf and old.low == new.low and old.high == new.high and old.end == new.end:
            place = index
            break
        if old.score < ways[place].score:
            place = index
    if new.score > ways[place].score:
        ways[place] = new


@inline
def _extend(
    ways: Records, puzzle: Puzzle, options: Options, at: int, number: int, start: int, end: int
) -> None:
    """Extend every way that has read `at` words by an option for a span; an empty span stands for none."""
    width, option, new = len(puzzle.spans) + 1, options.options[number], ways[len(ways) - 1]
    low, high = _bits(start, end), _bits(start - HALF, end - HALF)
    onward = (option.end_word - option.first_word) * width + end - start
    for index in range(at * width * WAYS, (at + 1) * width * WAYS):
        way = ways[index]
        if way.score == -np.inf or way.low & low or way.high & high:
            continue
        new.low, new.high, new.parent, new.option = way.low | low, way.high | high, index, number
        if start == end:
            new.score, new.start, new.end = way.score + UNEXPLAINED, way.end, way.end
        else:
            turn = orientation(way.start, way.end, start, end)
            reordering = option.previous[turn] + (options.options[way.option].next[turn] if at else 0)
            new.score = (
                way.score + option.score + reordering - puzzle.distortion_weight * abs(start - way.end)
            )
            new.start, new.end = start, end
        _offer(ways, index // WAYS + onward)


@inline
def _best_complete(ways: Records, width: int) -> int:
    first = len(ways) - 1 - width * WAYS
    best, highest = first, -np.inf
    for index in range(first, len(ways) - 1):
        score = ways[index].score - UNEXPLAINED * ((index - first) // WAYS)
        if score > highest:
            best, highest = index, score
    return best


@kernel
def derive(
    puzzle: Puzzle, options: Options, model: Automaton, ways: Records, steps: Records, features: Floats
) -> int:
    """Write the best derivation's features, and its steps at the end of `steps`. Returns where they start."""
    sources, longest = puzzle.spans.shape
    root = ways[0]
    root.score, root.low, root.high, root.option, root.start, root.end = 0.0, 0, 0, 0, NONE, 0
    for at in range(len(puzzle.words)):
        _extend(ways, puzzle, options, at, puzzle.alone[at], 0, 0)
        for start in range(sources):
            for place in range(min(longest, sources - start)):
                choices = puzzle.spans[start, place]
                if choices == NONE:
                    continue
                for number in range(options.lists[choices], options.lists[choices + 1]):
                    if _matches(options, options.options[number], puzzle.words, at):
                        _extend(ways, puzzle, options, at, number, start, start + place + 1)
    index, first = _best_complete(ways, sources + 1), len(steps)
    while index:
        first -= 1
        way, step = ways[index], steps[first]
        step.option, step.start, step.end, index = way.option, way.start, way.end, way.parent
    replay(steps[first:], options, model, features)
    return first
