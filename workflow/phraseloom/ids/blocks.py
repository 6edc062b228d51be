"""Files that match line for line, read a block of lines at a time."""

from collections.abc import Iterator, Sequence
from itertools import islice, pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np

from phraseloom.arrays import Ints, offsets_of
from phraseloom.errors import UserError
from phraseloom.files import PathLike
from phraseloom.ids.vocabulary import Text, check_line_counts
from phraseloom.shards import WHOLE, Shard
from phraseloom.text.lines import read_lines


class Block(NamedTuple):
    number: int
    first: int  # lines before it
    texts: list[Text]  # one for each file


class Blocks:
    """Files whose words have been counted. A pipe can be read only once, so its lines are kept."""

    def __init__(self, paths: Sequence[PathLike]) -> None:
        self.paths = paths
        self._kept = {n: list(read_lines(path)) for n, path in enumerate(paths) if not Path(path).is_file()}
        self.words = [np.fromiter(map(_words, self.lines(n)), np.int32) for n in range(len(paths))]
        for path, words in zip(paths[1:], self.words[1:], strict=True):
            check_line_counts(paths[0], len(self.words[0]), path, len(words))

    def lines(self, file: int) -> Iterator[str]:
        return iter(self._kept[file]) if file in self._kept else read_lines(self.paths[file])

    def require_text(self, files: int) -> None:
        """Refuse to go on if one of the first `files` has no word."""
        for path, words in zip(self.paths[:files], self.words, strict=False):
            if not words.any():
                raise UserError("is empty. Give tokenised text, one sentence a line.", path)

    def read(self, bounds: Sequence[int], shard: Shard = WHOLE) -> Iterator[Block]:
        """The blocks between `bounds` that are dealt to `shard`."""
        files, done = [self.lines(n) for n in range(len(self.paths))], 0
        for number, (first, end) in enumerate(pairwise(bounds)):
            if shard.takes(number):
                texts = [Text.from_lines(islice(file, first - done, end - done)) for file in files]
                yield Block(number, first, texts)
                done = end


def _words(line: str) -> int:
    """Exact for text with single spaces, and cheaper than splitting it."""
    return line.count(" ") + 1 if line.strip(" \t\r") else 0


def even_bounds(sizes: Ints, limit: int, multiple: int = 1) -> list[int]:
    """Where to cut lines of these `sizes` into equal blocks of up to about `limit`, a `multiple` of them."""
    totals = offsets_of(sizes)
    blocks = max(-(-int(totals[-1]) // (limit * multiple)), 1) * multiple
    cuts = np.searchsorted(totals, np.arange(1, blocks) * (totals[-1] / blocks))
    return np.unique([0, *cuts, len(sizes)]).tolist()
