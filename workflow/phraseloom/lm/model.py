"""A language model with its vocabulary, and the folder from which it is memory-mapped."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from phraseloom.arrays import Floats, Ints, load_arrays, save_arrays
from phraseloom.files import PathLike, atomic, read_record, write_record
from phraseloom.ids.vocabulary import Text
from phraseloom.lm.ngrams import RESERVED, UNKNOWN, Ngrams
from phraseloom.lm.query import Automaton, build_automaton, score_spans
from phraseloom.text.escape import unescape

KIND, FORMAT_VERSION = "language model", 1


@dataclass(frozen=True)
class LanguageModel:
    ngrams: Ngrams
    automaton: Automaton
    words: list[str]  # the ordinary ones, whose ids follow the reserved

    @classmethod
    def from_ngrams(cls, ngrams: Ngrams, words: list[str]) -> "LanguageModel":
        return cls(ngrams, build_automaton(ngrams), words)

    @classmethod
    def indifferent(cls) -> "LanguageModel":
        """The model under which every sentence scores zero."""
        nodes = 1 + len(RESERVED)
        words, zeros = np.arange(-1, nodes - 1, dtype=np.int32), np.zeros(nodes, np.float32)
        return cls.from_ngrams(Ngrams(np.zeros_like(words), words, zeros, zeros, np.array([1, nodes])), [])

    @property
    def order(self) -> int:
        return len(self.ngrams.offsets) - 1

    @classmethod
    def load(cls, path: PathLike) -> "LanguageModel":
        """Map a folder that `save` wrote, or read an ARPA file."""
        if not Path(path).is_dir():
            from phraseloom.lm.arpa_reader import read_arpa

            return cls.from_ngrams(*read_arpa(path))
        record = read_record(Path(path) / "model.json", KIND, FORMAT_VERSION)
        ngrams = Ngrams(*load_arrays(Path(path), Ngrams._fields))
        return cls(ngrams, Automaton(*load_arrays(Path(path), Automaton._fields)), record["words"])

    def save(self, path: PathLike) -> None:
        with atomic(path) as folder:
            save_arrays(folder, self.ngrams._asdict() | self.automaton._asdict())
            write_record(folder / "model.json", KIND, FORMAT_VERSION, {"words": self.words})

    @cached_property
    def _numbers(self) -> dict[str, int]:
        numbers = {word: number for number, word in enumerate(self.words, len(RESERVED))}
        return {unescape(word): number for word, number in numbers.items() if "&" in word} | numbers

    def ids(self, words: Sequence[str]) -> Ints:
        """The id of each word, whether or not the model's own spelling is escaped."""
        return np.array([self._numbers.get(word, UNKNOWN) for word in words], np.int32)

    def score(self, text: Text) -> Floats:
        """The natural-log probability of each sentence, its end included."""
        return score_spans(self.automaton, self.ids(text.vocabulary)[text.words], text.offsets, True).totals
