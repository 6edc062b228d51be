"""Models of whole sentences. Each proposes translations, scores them, or does both."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from phraseloom.arrays import Floats
from phraseloom.ids.vocabulary import Text
from phraseloom.lm.endings import endings_of, is_endings_model
from phraseloom.lm.model import LanguageModel
from phraseloom.scorers import load_scorer
from phraseloom.translate.read.sources import Piece

if TYPE_CHECKING:
    from phraseloom.neural.run.scoring import TrainedScorer


class SentenceModel:
    """Every text is the decoder's tokens, joined by spaces. A subclass proposes, scores, or does both."""

    def reading(self, piece: Piece) -> str:
        """All that the model reads of a piece. `score` gets it as the source."""
        return " ".join(piece.tokens)

    def propose(self, pieces: Sequence[Piece]) -> list[list[str]]:
        """Some translations of each piece, best first."""
        return [[] for _ in pieces]

    def score(self, sources: Sequence[str], hypotheses: Sequence[str]) -> Floats:
        """A feature for each hypothesis, given the source at the same index."""
        return np.zeros(len(hypotheses), np.float32)


@dataclass(frozen=True)
class TrainedNetwork(SentenceModel):
    """A network that the workflow trained, loaded when first needed. Only an attention model proposes."""

    folder: Path
    threads: int = 1
    beam: int = 1

    @cached_property
    def _scorer(self) -> "TrainedScorer":
        return load_scorer(self.folder, self.threads)

    def propose(self, pieces: Sequence[Piece]) -> list[list[str]]:
        from phraseloom.neural.run.translate import own_translations

        return own_translations(self._scorer, [" ".join(piece.tokens) for piece in pieces], self.beam)

    def score(self, sources: Sequence[str], hypotheses: Sequence[str]) -> Floats:
        return np.asarray(self._scorer.score_sentences(sources, hypotheses), np.float32)


@dataclass(frozen=True)
class UnknownWords(SentenceModel):
    """The paper's word penalty, `wp`: it counts the words that some networks do not know."""

    folders: Sequence[Path]

    def score(self, sources: Sequence[str], hypotheses: Sequence[str]) -> Floats:
        from phraseloom.neural.data.vocabulary import count_unknown

        return np.asarray(count_unknown(self.folders, hypotheses), np.float32)


@dataclass(frozen=True)
class Endings(SentenceModel):
    """The log probability of the words' endings."""

    folder: Path

    @cached_property
    def _model(self) -> LanguageModel:
        return LanguageModel.load(self.folder)

    def score(self, sources: Sequence[str], hypotheses: Sequence[str]) -> Floats:
        return self._model.score(endings_of(Text.from_lines(hypotheses))).astype(np.float32)


def trained_model(folder: Path, threads: int = 1, beam: int = 1) -> SentenceModel:
    """What the workflow has left in a folder under `models/`."""
    return Endings(folder) if is_endings_model(folder) else TrainedNetwork(folder, threads, beam)
