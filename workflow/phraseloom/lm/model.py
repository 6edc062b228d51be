"""A language model with its vocabulary, and the folder from which it is memory-mapped."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from phraseloom.arrays import Floats, Ints, load_arrays, save_arrays
from phraseloom.files import PathLike, atomic, read_record, write_record
from phraseloom.lm.ngrams import RESERVED, UNKNOWN, Ngrams
from phraseloom.lm.query import Automaton, build_automaton, score_spans
from phraseloom.moses.escape import escape
from phraseloom.text.vocabulary import Text

KIND, FORMAT_VERSION = "language model", 1


@dataclass(frozen=True)
class LanguageModel:
    automaton: Automaton
    words: list[str]  # the ordinary ones, whose ids follow the reserved
    order: int

    @classmethod
    def from_ngrams(cls, ngrams: Ngrams, words: list[str]) -> "LanguageModel":
        return cls(build_automaton(ngrams), words, len(ngrams.offsets) - 1)

    @classmethod
    def load(cls, path: PathLike) -> "LanguageModel":
        """Map a folder that `save` wrote, or read an ARPA file."""
        if not Path(path).is_dir():
            from phraseloom.lm.arpa_reader import read_arpa

            return cls.from_ngrams(*read_arpa(path))
        record = read_record(Path(path) / "model.json", KIND, FORMAT_VERSION)
        return cls(Automaton(*load_arrays(Path(path), Automaton._fields)), record["words"], record["order"])

    def save(self, path: PathLike) -> None:
        with atomic(path) as folder:
            save_arrays(folder, self.automaton._asdict())
            write_record(folder / "model.json", KIND, FORMAT_VERSION, {"order": self.order, "words": self.words})

    @cached_property
    def _numbers(self) -> dict[str, int]:
        return {word: number for number, word in enumerate(self.words, len(RESERVED))}

    def ids(self, words: Sequence[str]) -> Ints:
        """Look each word up as it is, and then as an ARPA file would have escaped it."""
        known = self._numbers
        return np.array([known.get(word) or known.get(escape(word), UNKNOWN) for word in words], np.int32)

    def score(self, text: Text) -> Floats:
        """The natural-log probability of each sentence, its end included."""
        return score_spans(self.automaton, self.ids(text.vocabulary)[text.words], text.offsets, True).totals
