"""Tokenised text as word ids."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from phraseloom.arrays import Ints, offsets_of, ranges
from phraseloom.errors import UserError
from phraseloom.files import PathLike
from phraseloom.ids.strings import NEWLINE, Strings, join_spans, pack, unpack
from phraseloom.ids.words import number_words
from phraseloom.text.lines import read_lines

_BLANKS = bytes.maketrans(b"\t\r\n", b"   ")


@dataclass(frozen=True)
class Text:
    """Sentences as one array of ids. Sentence `n` is `words[offsets[n]:offsets[n + 1]]`."""

    vocabulary: list[str]
    words: Ints
    offsets: Ints

    @classmethod
    def from_lines(cls, lines: Iterable[str]) -> "Text":
        """Split lines at spaces and tabs. Ids follow the words' sorted order."""
        text = "\n".join([*lines, ""]).encode()
        ends = np.flatnonzero(np.frombuffer(text, np.uint8) == NEWLINE) + 1
        spaced = np.frombuffer(bytearray(text).translate(_BLANKS), np.uint8)
        vocabulary, words, lengths = number_words(Strings(spaced, np.append(0, ends)))
        order = sorted(range(len(vocabulary)), key=vocabulary.__getitem__)
        rank = np.empty(len(order), np.int32)
        rank[order] = np.arange(len(order))
        return cls([vocabulary[word] for word in order], rank[words], offsets_of(lengths))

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
        start, end = self.offsets[sentence : sentence + 2]
        return [self.vocabulary[word] for word in self.words[start:end].tolist()]

    def lines(self) -> list[str]:
        return unpack(join_spans(self.vocabulary, self.words, self.offsets[:-1], self.lengths))


def read_text(*paths: PathLike) -> Text:
    """The sentences of tokenised files, one file after the other."""
    return Text.from_lines(line for path in paths for line in read_lines(path))


def check_line_counts(first: PathLike, first_lines: int, second: PathLike, second_lines: int) -> None:
    if first_lines != second_lines:
        raise UserError(
            f"{first} has {first_lines:,} lines but {second} has {second_lines:,}. "
            "They must match line for line: look for a missing or a split line."
        )
