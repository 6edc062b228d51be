"""Parsing many lines of text at once with Arrow, while keeping line numbers for messages."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from phraseloom.arrays import Bools, Floats, Ints, offsets_of, run_sums
from phraseloom.errors import UserError
from phraseloom.files import PathLike

_NUMBER = r"(?i)^[-+]?((\d+\.?\d*|\.\d+)(e[-+]?\d+)?|inf)$"


@dataclass(frozen=True)
class LineBlock:
    """Where each of several values stands in a file."""

    path: PathLike
    lines: Ints

    def take(self, rows: Ints | Bools) -> "LineBlock":
        return LineBlock(self.path, self.lines[rows])

    def check(self, good: Bools, complaint: str) -> None:
        if not good.all():
            raise UserError(complaint, self.path, int(self.lines[np.argmin(good)]))


def split_words(lines: pa.Array) -> tuple[pa.Array, Ints]:
    """The words of all lines, which spaces and tabs separate, and the offsets of the lines."""
    split = pc.split_pattern(pc.replace_substring(lines, "\t", " "), " ")
    words = split.flatten()
    real = pc.binary_length(words).to_numpy() > 0
    offsets = split.offsets.to_numpy().astype(np.int64)
    if real.all():
        return words, offsets
    return words.filter(real), offsets_of(run_sums(real.astype(np.int64), offsets))


def parse_numbers(words: pa.Array, block: LineBlock) -> Floats:
    try:
        numbers = words.cast(pa.float64()).to_numpy(zero_copy_only=False)
        good = ~np.isnan(numbers)
    except pa.ArrowInvalid:
        good = pc.match_substring_regex(words, _NUMBER).to_numpy(zero_copy_only=False)
    if not good.all():
        wrong = words[int(np.argmin(good))].as_py()
        block.check(good, f"'{wrong[:40]}' is not a number. Correct or remove this line.")
    return numbers
