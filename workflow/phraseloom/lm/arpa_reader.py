"""Reading ARPA files, pruned ones included."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from phraseloom.arrays import Floats, Ints, offsets_of, ranges
from phraseloom.errors import UserError
from phraseloom.files import PathLike
from phraseloom.ids.columns import LineBlock, parse_numbers, split_words
from phraseloom.lm.ngrams import BEGIN, END, RESERVED, UNKNOWN, Ngrams
from phraseloom.progress import log
from phraseloom.text.lines import read_lines

BLOCK_LINES = 500_000
MISSING_UNKNOWN = -100.0  # KenLM's log10 probability for <unk> in a model without one
_COUNT = re.compile(r"ngram\s+(\d+)\s*=\s*(\d+)")
_REMEDY = "Give a whole ARPA model, as text; KenLM's binary files cannot be read."


class _Section(NamedTuple):
    words: Ints  # [n-gram, place]
    probabilities: Floats
    backoffs: Floats


class _ArpaReader:
    def __init__(self, path: PathLike) -> None:
        self.path = path
        self.lines = read_lines(path)
        self.line = 0
        self.vocabulary = list(RESERVED)

    def _content(self) -> Iterator[str]:
        for line in self.lines:
            self.line += 1
            if line.strip():
                yield line.strip()

    def _expect(self, found: str | None, wanted: str) -> None:
        if found != wanted:
            seen = "the end of the file" if found is None else f"'{found[:60]}'"
            raise UserError(f"expected '{wanted}' but found {seen}. {_REMEDY}", self.path, self.line or None)

    def sections(self) -> list[_Section]:
        self._expect(next((line for line in self._content() if line == "\\data\\"), None), "\\data\\")
        sizes = []
        while (heading := next(self._content(), None)) and (count := _COUNT.fullmatch(heading)):
            sizes.append(int(count[2]))
        sections = []
        for length, size in enumerate(sizes or [0], 1):
            self._expect(heading, f"\\{length}-grams:")
            steps = [min(BLOCK_LINES, size - done) for done in range(0, size, BLOCK_LINES)] or [0]
            blocks = [self._block(length, step) for step in steps]
            sections.append(_Section._make(map(np.concatenate, zip(*blocks, strict=True))))
            heading = next(self._content(), None)
        self._expect(heading, "\\end\\")
        return sections

    def _block(self, length: int, size: int) -> _Section:
        lines = list(islice(self.lines, size))
        block = LineBlock(self.path, np.arange(len(lines)) + self.line + 1)
        self.line += len(lines)
        fields, offsets = split_words(pa.array(lines, pa.string()))
        starts, widths = offsets[:-1], np.diff(offsets)
        block.check(
            (widths == length + 1) | (widths == length + 2),
            f"expected a probability, {length} words and perhaps a back-off. "
            "Check this line, and the counts at the top of the file.",
        )
        if len(lines) < size:
            raise UserError(f"the file ends before its last {length}-gram. {_REMEDY}", self.path, self.line)
        backoffs = np.zeros(size, np.float32)
        has_backoff = widths == length + 2
        backoffs[has_backoff] = parse_numbers(
            fields.take(offsets[1:][has_backoff] - 1), block.take(has_backoff)
        )
        words = fields.take(ranges(starts + 1, np.full(size, length)))
        if length == 1:
            self.vocabulary += [word for word in words.to_pylist() if word not in RESERVED]
        ids = pc.index_in(words, pa.array(self.vocabulary)).fill_null(-1).to_numpy().reshape(size, length)
        block.check(
            (ids >= 0).all(axis=1), "has a word that is not among the 1-grams. List every word there."
        )
        return _Section(ids, parse_numbers(fields.take(starts), block), backoffs)


def _trie(sections: list[_Section], words: int) -> Ngrams:
    """Give a node to every n-gram, and to every prefix of one."""
    levels = [np.arange(words)]  # of each node, its context's number in the level below * words + its word
    nodes = [section.words[:, 0].astype(np.int64) for section in sections]
    for place in range(1, len(sections)):
        keys = [nodes[n] * words + sections[n].words[:, place] for n in range(place, len(sections))]
        level, numbers = np.unique(np.concatenate(keys), return_inverse=True)
        nodes[place:] = np.split(numbers, np.cumsum([len(part) for part in keys[:-1]], dtype=int))
        levels.append(level)
    offsets = offsets_of(np.array([1, *map(len, levels)]))
    context, word = np.zeros((2, offsets[-1]), np.int32)
    probabilities, backoffs = np.full(offsets[-1], np.nan, np.float32), np.zeros(offsets[-1], np.float32)
    for place, (level, section) in enumerate(zip(levels, sections, strict=True)):
        here = slice(*offsets[place + 1 : place + 3])
        context[here], word[here] = level // words + offsets[place], level % words
        probabilities[here][nodes[place]] = np.maximum(section.probabilities, MISSING_UNKNOWN)
        backoffs[here][nodes[place]] = np.maximum(section.backoffs, MISSING_UNKNOWN)
    return Ngrams(context, word, probabilities, backoffs, offsets[1:])


def read_arpa(path: PathLike) -> tuple[Ngrams, list[str]]:
    """The model, and its ordinary words as the file spells them."""
    reader = _ArpaReader(path)
    sections = reader.sections()
    ngrams = _trie(sections, len(reader.vocabulary))
    unigrams = ngrams.log10_probability[1:]
    if np.isnan(unigrams[[BEGIN, END]]).any():
        raise UserError("lacks <s> or </s>. Estimate the model with sentence boundaries.", path)
    if np.isnan(unigrams[UNKNOWN]):
        log.warning("%s has no <unk>, so unknown words get a log10 probability of %g.", path, MISSING_UNKNOWN)
        unigrams[UNKNOWN] = MISSING_UNKNOWN
    return ngrams, reader.vocabulary[len(RESERVED) :]
