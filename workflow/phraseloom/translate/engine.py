"""The one path from segments to translations: read, search, rerank and finish.

`translate` takes the four steps at once. The workflow takes the same steps in separate jobs, and stores the
n-best lists and their scores in between, so that systems can share them.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from itertools import islice, pairwise, starmap

from phraseloom.arrays import Floats, Ints, owners
from phraseloom.decode.features import Layout, Weights
from phraseloom.decode.hypotheses import Hypotheses
from phraseloom.errors import UserError
from phraseloom.memory.matches import Memory
from phraseloom.text.segment import Segment
from phraseloom.translate.models import Models
from phraseloom.translate.read.sources import Piece
from phraseloom.translate.read.tasks import Reader, SegmentTasks, Task, all_tasks
from phraseloom.translate.read.terms import Terms
from phraseloom.translate.search.cascade import Threshold, reranked
from phraseloom.translate.search.searcher import Searcher
from phraseloom.translate.sentence_models import SentenceModel
from phraseloom.translate.write.confidence import Confidence
from phraseloom.translate.write.finishing import Finisher, Translation, as_whole
from phraseloom.translate.write.placing import place_exactly


@dataclass(frozen=True)
class Tuning:
    """All that is fitted on the dev set."""

    weights: Weights = field(default_factory=dict)  # of the search
    rerank_weights: Weights | None = None  # of the search's features again, and of the rerankers
    thresholds: Sequence[Threshold] = ()  # one before each reranker, or none
    confidence: Confidence | None = None

    @property
    def final_weights(self) -> Weights:
        return self.rerank_weights or self.weights


@dataclass(frozen=True)
class Engine:
    """A system that is ready to translate."""

    models: Models
    tuning: Tuning = field(default_factory=Tuning)
    threads: int = 1
    glossary: Sequence[tuple[str, str]] = ()
    aliases: Mapping[str, str] = field(default_factory=dict)  # a moses.ini's own names for features

    @cached_property
    def read(self) -> Reader:
        models = self.models
        terms = Terms(self.glossary, models.pipeline, models.decoder.index.words if models.memory else ())
        return Reader(models.pipeline, terms, models.memory)

    @cached_property
    def searcher(self) -> Searcher:
        return Searcher(self.models)

    @cached_property
    def layout(self) -> Layout:
        """The features of a finished translation."""
        return self.searcher.list_layout.extended(list(self.models.rerankers))

    def learning_memory(self) -> Memory:
        if self.models.memory is None:
            raise UserError(
                "this system has no memory, so it cannot learn. Train it on raw text, with `memory: true`."
            )
        return self.models.memory

    def list_size(self, wanted: int) -> int:
        """How long the n-best lists are from which `wanted` translations are chosen."""
        return max(wanted, self.models.decoder.settings.rerank_size) if self.models.rerankers else wanted

    def translate(
        self, segments: Sequence[Segment], size: int = 1, explain: bool = False
    ) -> list[list[Translation]]:
        """For each segment, up to `size` distinct translations, best first."""
        read = self.read(segments, alternatives=size > 1)
        self.searcher.add_hints(tasks := all_tasks(read))
        found = self.search(tasks, self.list_size(size))
        pieces = [piece for task in tasks for piece in task.pieces]
        scorers = {name: partial(_score, one, pieces, found) for name, one in self.models.rerankers.items()}
        return list(self.finish(read, self.rerank(found, scorers, prune=size == 1), size, explain))

    def search(self, tasks: Sequence[Task], size: int) -> Hypotheses:
        """An n-best list for each piece of each task."""
        weights = self.searcher.layout.vector(self.tuning.weights)
        return self.searcher.decode(self.searcher.prepare(tasks), weights, size, self.threads)

    def rerank(
        self, found: Hypotheses, scorers: Mapping[str, Callable[[Ints], Floats]], prune: bool = True
    ) -> Hypotheses:
        """The lists in their final order. Each reranker's scorer is asked for hypotheses by number."""
        if not (scorers and len(found.features)):
            return found.widened_to(self.layout)
        thresholds = self.tuning.thresholds if prune and self.models.decoder.settings.cuts else ()
        return reranked(found, scorers, self.tuning.final_weights, thresholds)

    def finish(
        self, read: Sequence[SegmentTasks], found: Hypotheses, size: int = 1, explain: bool = False
    ) -> Iterator[list[Translation]]:
        """Each segment's translations, from the ranked list of each of its pieces."""
        finisher = Finisher(self.models, self.layout, self.tuning.confidence, explain)
        scores = found.scores(self.tuning.final_weights)
        lists = starmap(range, pairwise(found.lists.tolist()))
        for tasks, whole in read:
            each = []
            for task in tasks:
                own = list(islice(lists, len(task.pieces)))
                best = finisher.translations(task, own, found, scores, 1 if whole else size)
                each.append(best or [self._between_marks(task, finisher)])
            yield [as_whole(whole, [first for first, *_ in each])] if whole else each[0]

    def _between_marks(self, task: Task, finisher: Finisher) -> Translation:
        """The last resort, when no hypothesis has room for the markup: no word may cross a mark."""
        hypothesis, found = self.searcher.between_marks(task, self.tuning.weights)
        features = found.widened_to(self.layout).features.sum(axis=0)
        score = found.scores(self.tuning.weights).sum()
        return finisher.written(task, hypothesis, place_exactly(task.source, hypothesis), features, score)


def _score(model: SentenceModel, pieces: Sequence[Piece], found: Hypotheses, rows: Ints) -> Floats:
    readings = list(map(model.reading, pieces))
    return model.score([readings[at] for at in owners(found.lists)[rows]], found.text.take(rows).lines())
