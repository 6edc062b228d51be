"""Tokenised text as word ids."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from phraseloom.arrays import Ints, offsets_of, ranges
from phraseloom.errors import UserError
from phraseloom.files import PathLike
from phraseloom.ids.strings import Strings, join_spans, number_words, pack, unpack
from phraseloom.text.lines import read_lines


@dataclass(frozen=True)
class Text:
    """Sentences as one array of ids. Sentence `n` is `words[offsets[n]:offsets[n + 1]]`."""

    vocabulary: list[str]
    words: Ints
    offsets: Ints

    @classmethod
    def from_lines(cls, lines: Iterable[str]) -> "Text":
        """Split lines at spaces. Ids follow the words' sorted order."""
        vocabulary, words, offsets = number_words("\n".join([*lines, ""]).encode())
        order = sorted(range(len(vocabulary)), key=vocabulary.__getitem__)
        rank = np.empty(len(order), np.int32)
        rank[order] = np.arange(len(order))
        return cls([vocabulary[word] for word in order], rank[words], offsets)

    def __len__(self) -> int:
        return len(self.offsets) - 1

    @property
    def lengths(self) -> Ints:
        return np.diff(self.offsets)

    @cached_property
    def packed_vocabulary(self) -> Strings:
        return pack(self.vocabulary)

    def take(self, sentences: Ints) -> "Text":
        lengths = self.lengths[sentences]
        return Text(
            self.vocabulary, self.words[ranges(self.offsets[sentences], lengths)], offsets_of(lengths)
        )

    def tokens(self, sentence: int) -> list[str]:
        return [
            self.vocabulary[word]
            for word in self.words[slice(*self.offsets[sentence : sentence + 2])].tolist()
        ]

    def lines(self) -> list[str]:
        return unpack(join_spans(self.vocabulary, self.words, self.offsets[:-1], self.lengths))


def read_text(*paths: PathLike) -> Text:
    """The sentences of tokenised files, one file after the other."""
    lines: list[str] = []
    for path in paths:
        lines.extend(read_lines(path))
    return Text.from_lines(lines)


def read_parallel(source: PathLike, target: PathLike) -> tuple[Text, Text]:
    """Two tokenised files that translate each other line by line."""
    sides = read_text(source), read_text(target)
    check_line_counts(source, len(sides[0]), target, len(sides[1]))
    for path, side in zip((source, target), sides, strict=True):
        if not side.vocabulary:
            raise UserError("is empty. Give tokenised text, one sentence a line.", path)
    return sides


def check_line_counts(first: PathLike, first_lines: int, second: PathLike, second_lines: int) -> None:
    if first_lines != second_lines:
        raise UserError(
            f"{first} has {first_lines:,} lines but {second} has {second_lines:,}. "
            "They must match line for line: look for a missing or a split line."
        )
