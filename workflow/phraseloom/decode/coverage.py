"""Which source words a hypothesis has covered, and what covering the others should score.

Coverage is a first `gap` and a `window` of bits, of which bit `n` stands for position `gap + n`. The
distortion limit keeps the window short, whatever the length of the sentence.
"""

import numpy as np

from phraseloom.arrays import Floats
from phraseloom.decode.chart import NONE, Options, Sentence
from phraseloom.kernels import inline

TO_THE_END = 0  # the column of the future table for all that follows a position


@inline
def is_covered(gap: int, window: int, position: int) -> bool:
    return position < gap or (position - gap < 63 and window >> (position - gap) & 1 == 1)


@inline
def cover(gap: int, window: int, start: int, end: int) -> tuple[int, int]:
    """The coverage with `start:end` added."""
    if start > gap:
        return gap, window | ((1 << (end - start)) - 1) << (start - gap)
    window, gap = window >> min(end - gap, 63), end
    while window & 1:
        window, gap = window >> 1, gap + 1
    return gap, window


@inline
def fill_future(future: Floats, sentence: Sentence, options: Options) -> None:
    """Set `future[start, width]` to the best estimate for that span, from any division into phrases."""
    length, longest = sentence.spans.shape
    future[length, TO_THE_END] = 0.0
    for start in range(length - 1, -1, -1):
        future[start, :] = -np.inf
        for first in range(1, min(longest, length - start) + 1):
            choices = sentence.spans[start, first - 1]
            if choices == NONE:
                continue
            best = options.options[options.lists[choices]].estimate
            future[start, TO_THE_END] = max(
                future[start, TO_THE_END], best + future[start + first, TO_THE_END]
            )
            for width in range(first, min(future.shape[1], length - start + 1)):
                rest = future[start + first, width - first] if width > first else 0.0
                future[start, width] = max(future[start, width], best + rest)


@inline
def outlook(future: Floats, length: int, gap: int, window: int, end: int) -> tuple[float, int]:
    """The estimate for the uncovered words, and the jumps it takes to visit them in order from `end`."""
    estimate, jumps = 0.0, 0
    while window:
        width = 0
        while not window & 1:
            window, width = window >> 1, width + 1
        estimate += future[gap, width]
        jumps += abs(gap - end)
        gap = end = gap + width
        while window & 1:
            window, gap = window >> 1, gap + 1
    return estimate + future[gap, TO_THE_END], jumps + (abs(gap - end) if gap < length else 0)
