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
from phraseloom.pretrained.plain import Plain, PlainModel
from phraseloom.scorers import load_scorer
from phraseloom.text.casing import capitalize
from phraseloom.text.pipeline import TextPipeline
from phraseloom.translate.read.sources import Piece

if TYPE_CHECKING:
    from phraseloom.neural.run.scoring import TrainedScorer


class SentenceModel:
    """Every text is the decoder's tokens, joined by spaces. A subclass overrides either method, or both."""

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


@dataclass(frozen=True)
class Pretrained(SentenceModel):
    """A model from outside, loaded when first needed. It reads and writes plain text, not our tokens."""

    folder: Path
    pipeline: TextPipeline
    threads: int = 1

    @cached_property
    def _model(self) -> PlainModel:
        from phraseloom.pretrained.model import HuggingFaceModel

        return HuggingFaceModel(self.folder, self.threads)

    def propose(self, pieces: Sequence[Piece]) -> list[list[str]]:
        """A translation that loses, repeats or swaps a placeholder is left out."""
        sources = [Plain.of(piece.typed, self.pipeline) for piece in pieces]
        texts = sorted({source.text for source in sources} - {""})
        found = dict(zip(texts, self._model.translate(texts), strict=True)) if texts else {}
        return [
            list(filter(None, (self._as_tokens(source, text) for text in found.get(source.text, ()))))
            for source in sources
        ]

    def _as_tokens(self, source: Plain, translation: str) -> str:
        _, parsed = self.pipeline.parse_pair(source.text, translation, numbered=False)
        return " ".join(source.restored(self.pipeline.truecase(parsed.tokens, "target")) or ())

    def score(self, sources: Sequence[str], hypotheses: Sequence[str]) -> Floats:
        pipeline = self.pipeline
        plain = {line: Plain.of(_capitalized(line, pipeline.source), pipeline) for line in set(sources)}
        targets = [
            plain[source].target(_capitalized(line, pipeline.target), pipeline)
            for source, line in zip(sources, hypotheses, strict=True)
        ]
        return self._model.score([plain[source].text for source in sources], targets)


def _capitalized(line: str, language: str) -> list[str]:
    """Truecased tokens, with a capital on the first again."""
    first, *rest = line.split(" ")
    return [capitalize(first, language), *rest] if line else []
