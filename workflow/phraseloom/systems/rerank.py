"""Sentence scorers, which rerank the decoder's n-best lists."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any
from weakref import WeakValueDictionary

import numpy as np

from phraseloom.arrays import Floats
from phraseloom.pretrained.plain import Plain, PlainModel
from phraseloom.scorers import UNKNOWN_WORDS, load_scorer
from phraseloom.text.casing import capitalize
from phraseloom.text.pipeline import TextPipeline

_loaded: WeakValueDictionary[tuple[Path, int, int], Any] = WeakValueDictionary()


def _shared_scorer(model: Path, threads: int) -> Any:
    """One copy of a model for all who use it. The folder's time notices a model that was trained again."""
    key = model, threads, model.stat().st_mtime_ns if model.exists() else 0
    return _loaded.get(key) or _loaded.setdefault(key, load_scorer(model, threads))


@dataclass(frozen=True)
class Proposer:
    """An attention model, as a source of translations for the lists."""

    model: Path
    threads: int = 1

    @cached_property
    def _scorer(self) -> Any:
        return _shared_scorer(self.model, self.threads)

    def __call__(self, sources: Sequence[str], width: int) -> list[list[str]]:
        from phraseloom.neural.run.translate import own_translations

        return own_translations(self._scorer, sources, width)


@dataclass(frozen=True)
class SentenceFeature:
    """One network's score or, under the name `wp`, the count of words unknown to several networks."""

    name: str
    models: Sequence[Path]
    threads: int = 1

    @cached_property
    def _scorer(self) -> Any:
        return _shared_scorer(self.models[0], self.threads)

    def __call__(self, sources: Sequence[str], hypotheses: Sequence[str]) -> Floats:
        if self.name == UNKNOWN_WORDS:
            from phraseloom.neural.data.vocabulary import count_unknown

            return np.asarray(count_unknown(self.models, hypotheses), np.float32)
        return np.asarray(self._scorer.score_sentences(sources, hypotheses), np.float32)


@dataclass(frozen=True)
class PlainFeature:
    """The score of a model that reads plain text."""

    name: str
    model: PlainModel
    pipeline: TextPipeline

    def __call__(self, sources: Sequence[str], hypotheses: Sequence[str]) -> Floats:
        pipeline = self.pipeline
        plain = {line: Plain.of(_as_sentence(line, pipeline.source), pipeline) for line in set(sources)}
        targets = [
            plain[source].target(_as_sentence(line, pipeline.target), pipeline)
            for source, line in zip(sources, hypotheses, strict=True)
        ]
        return self.model.score([plain[source].text for source in sources], targets)


def _as_sentence(line: str, language: str) -> list[str]:
    """Truecased tokens, with a capital on the first again."""
    first, *rest = line.split(" ")
    return [capitalize(first, language), *rest] if line else []
