"""Translating lines of text with a system."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any, overload

import numpy as np

from phraseloom.arrays import Floats, Ints, owners
from phraseloom.decode.decoder import NBest
from phraseloom.decode.features import model_scores
from phraseloom.decode.widen import widened
from phraseloom.files import PathLike
from phraseloom.ids.vocabulary import Text
from phraseloom.systems.explain import Phrase, phrases_of, score_names
from phraseloom.systems.load import load_system
from phraseloom.systems.terms import Terms
from phraseloom.text.segment import Segment

LONGEST_PIECE = 200  # tokens
BATCH_HYPOTHESES = 100_000
BATCH_LINES = 2_500


@dataclass(frozen=True)
class Translation:
    text: str
    tokens: list[str]
    score: float
    features: Floats  # in the order of `Translator.system.layout`
    phrases: list[Phrase]  # empty unless asked for
    flags: tuple[str, ...] = ()  # what a reviewer should look at, such as "unknown-word"
    origin: str = "table"  # or "memory", "repaired" or "network"
    match: int = 0  # how close the memory's nearest source is, from 0 to 100
    confidence: float | None = None  # from 0 to 1; None from a system that has none fitted


class Translator:
    """A system, loaded once: a folder from the workflow or from `pack`, or a `moses.ini`.

    `glossary` is a file of terms or a mapping of them, and overrides the table. `settings` replace
    those of the system's `decode` section.
    """

    def __init__(
        self,
        system: PathLike,
        threads: int = 1,
        glossary: PathLike | Mapping[str, str] | None = None,
        settings: Mapping[str, Any] | None = None,
    ) -> None:
        self.system, self.threads = load_system(system, threads, settings), threads
        pipeline = self.system.pipeline
        if glossary is None or isinstance(glossary, Mapping):
            pairs = list((glossary or {}).items())
        else:
            from phraseloom.glossary.terms import read_terms

            pairs = read_terms(glossary, pipeline.source, pipeline.target)
        self._terms = Terms(pairs, pipeline)

    @overload
    def translate(self, text: str) -> str: ...  # type: ignore[overload-overlap]

    @overload
    def translate(self, text: Iterable[str]) -> list[str]: ...

    def translate(self, text: str | Iterable[str]) -> str | list[str]:
        """The translation of a string, line by line, or of each of several lines."""
        if isinstance(text, str):
            return "\n".join(self.translate(text.split("\n")))
        return [best.text for best, *_ in self.nbest(text)]

    def explain(self, line: str) -> Translation:
        """The translation of a line, with the phrases that it is made of."""
        return next(self.nbest([line], explain=True))[0]

    def segments(self, segments: Iterable[Segment]) -> Iterator[Translation]:
        """The translation of each of a document's segments."""
        return (best for best, *_ in self.nbest(segment.text for segment in segments))

    def nbest(
        self, lines: Iterable[str], size: int = 1, explain: bool = False
    ) -> Iterator[list[Translation]]:
        """For each line, up to `size` distinct translations, best first."""
        remaining = iter(lines)
        while batch := list(islice(remaining, min(BATCH_LINES, BATCH_HYPOTHESES // self._depth(size) + 1))):
            yield from self._translate_batch(batch, size, explain)

    def _depth(self, size: int) -> int:
        return max(size, self.system.decoder.settings.rerank_size) if self.system.rerankers else size

    def _search(self, pieces: Sequence[Sequence[str]], size: int) -> tuple[NBest, Floats, Floats, Ints]:
        """The lists, every hypothesis's features and score, and the hypotheses in their final order."""
        system, sources = self.system, [" ".join(piece) for piece in pieces]
        batch = system.decoder.prepare(Text.from_lines(sources), list(self._terms.find(pieces)))
        found = system.decoder.decode(batch, system.weights, self._depth(size), self.threads)
        if system.rerank_weights is None:
            return (
                found,
                found.features,
                model_scores(found.features, system.weights),
                np.arange(len(found.features)),
            )
        if system.proposer:
            own = system.proposer(sources, system.decoder.settings.own_size)
            found = widened(system.decoder, found, own, system.weights)
        sentences = owners(found.lists)
        arguments = [sources[sentence] for sentence in sentences.tolist()], found.text.lines()
        features = np.column_stack(
            [found.features.astype(np.float32), *(f(*arguments) for f in system.rerankers)]
        )
        scores = model_scores(features, system.rerank_weights)
        return found, features, scores, np.lexsort((-scores, sentences))

    def _translate_batch(self, lines: Sequence[str], size: int, explain: bool) -> Iterator[list[Translation]]:
        pipeline, decoder = self.system.pipeline, self.system.decoder
        cut = [pipeline.pieces(pipeline.encode(line, "source"), LONGEST_PIECE) for line in lines]
        found, features, scores, order = self._search([piece for pieces in cut for piece in pieces], size)
        names = score_names(decoder.index.arrays.scores.shape[1], decoder.columns)
        first = 0
        for line, pieces in zip(lines, cut, strict=True):
            lists = [
                order[found.lists[n] : found.lists[n + 1]][:size] for n in range(first, first + len(pieces))
            ]
            translations = []
            for chosen in _combinations(lists, scores, size):
                tokens, phrases, shift = [], [], 0
                for piece, hypothesis in enumerate(chosen):
                    tokens += found.text.tokens(hypothesis)
                    phrases += phrases_of(found, first + piece, hypothesis, names, shift) if explain else []
                    shift += len(pieces[piece])
                text = pipeline.decode(tokens, line)
                translations.append(
                    Translation(text, tokens, scores[chosen].sum(), features[chosen].sum(0), phrases)
                )
            first += len(pieces)
            yield translations


def _combinations(lists: Sequence[Ints], scores: Floats, size: int) -> list[list[int]]:
    """The `size` best ways to take a hypothesis from each list."""
    best = [[hypothesis] for hypothesis in lists[0].tolist()]
    for hypotheses in lists[1:]:
        longer = [
            [*start, last] for n, start in enumerate(best, 1) for last in hypotheses[: size // n].tolist()
        ]
        best = sorted(longer, key=lambda chosen: -scores[chosen].sum())[:size]
    return best
