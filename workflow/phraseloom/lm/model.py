"""A language model with its vocabulary, and the folder from which it is memory-mapped."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from phraseloom.arrays import Floats, Ints, load_arrays, require, save_arrays
from phraseloom.checksums import check_seal, is_sealed, seal
from phraseloom.files import PathLike, atomic, damaged, read_record, write_record
from phraseloom.ids.vocabulary import Text
from phraseloom.lm import soundness
from phraseloom.lm.ngrams import RESERVED, UNKNOWN, Ngrams
from phraseloom.lm.query import Automaton, build_automaton, score_spans
from phraseloom.text.escape import unescape

KIND, FORMAT_VERSION = "language model", 1
FILE = "model.json"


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
    def load(cls, path: PathLike, thorough: bool = False) -> "LanguageModel":
        """Map a folder that `save` wrote, or read an ARPA file. `thorough` checks even large arrays whole."""
        if not Path(path).is_dir():
            from phraseloom.lm.arpa_reader import read_arpa

            return cls.from_ngrams(*read_arpa(path))
        folder = Path(path)
        words = read_record(folder / FILE, KIND, FORMAT_VERSION).get("words")
        if not isinstance(words, list):
            raise damaged(folder / FILE)
        if is_sealed(folder):
            check_seal(folder, thorough)
        ngrams = Ngrams(*load_arrays(folder, Ngrams._fields))
        automaton = Automaton(*load_arrays(folder, Automaton._fields))
        require(folder, soundness.shapes(ngrams, automaton, len(words)))
        if not is_sealed(folder):
            require(folder, soundness.contents(ngrams, automaton, thorough))
        return cls(ngrams, automaton, words)

    def save(self, path: PathLike) -> None:
        with atomic(path, KIND) as folder:
            save_arrays(folder, self.ngrams._asdict() | self.automaton._asdict())
            write_record(folder / FILE, KIND, FORMAT_VERSION, {"words": self.words})
            seal(folder)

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
