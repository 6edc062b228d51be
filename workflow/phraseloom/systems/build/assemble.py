"""Making a system's folder from its tuning runs: rerank, translate the sets, and keep the best run."""

import shutil
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import numpy as np
from sacrebleu.metrics import CHRF

from phraseloom.arrays import Floats, offsets_of, ranges, starts_of
from phraseloom.corpus.account import trained_corrections
from phraseloom.corpus.folder import (
    DEV,
    CorpusFolder,
    EvaluationSet,
    all_segments,
    read_set,
    set_names,
    tuning_set,
)
from phraseloom.decode.features import LETTERS, Layout
from phraseloom.decode.hypotheses import Hypotheses
from phraseloom.evaluate.details import write_details
from phraseloom.files import PathLike, atomic, write_record, write_text
from phraseloom.ids.vocabulary import Text
from phraseloom.phrases.table import open_table
from phraseloom.pretrained.settings import PRETRAINED
from phraseloom.results import RUNS_FILE, RUNS_KIND, RUNS_VERSION
from phraseloom.systems.build.details import describe
from phraseloom.systems.build.lists import read_lists
from phraseloom.systems.build.runs import read_run, tunable
from phraseloom.systems.store import KIND as SYSTEM
from phraseloom.systems.store import System
from phraseloom.translate.engine import Engine, Tuning
from phraseloom.translate.read.tasks import SegmentTasks
from phraseloom.translate.search.cascade import fit_thresholds
from phraseloom.translate.write.confidence import Confidence
from phraseloom.translate.write.finishing import Translation
from phraseloom.tune.bleu import References
from phraseloom.tune.loop import fit, make_pool
from phraseloom.tune.metric import quality
from phraseloom.tune.settings import TuneSettings

T = TypeVar("T")
TRUSTED, DOUBTED = 4.0, 0.25  # as priors of `minimum_risk`


class _Outcome(NamedTuple):
    record: dict[str, Any]  # for runs.json
    tuning: Tuning
    translations: list[Translation]  # of every set in turn


@dataclass(frozen=True)
class _Assembly:
    engine: Engine
    dev: EvaluationSet
    read: list[SegmentTasks]  # every set in turn, dev first
    settings: TuneSettings

    def finish_run(self, run: dict[str, Any], found: Hypotheses, scores: Mapping[str, Floats]) -> _Outcome:
        """Choose from each list. With rerankers' `scores`, all weights are first tuned again on dev."""
        dev_read, tokenized = self.read[: len(self.dev.source)], self.engine.models.pipeline.tokenized
        numbers, references = tunable(dev_read, self.dev, self.settings.metric, tokenized)
        pieces = [sum(len(task.pieces) for task in segment.tasks) for segment in self.read]
        dev_lists = starts_of(np.array(pieces))[numbers]
        tuning = Tuning(run["weights"])
        if scores:
            sizes = np.diff(found.lists)[dev_lists]
            dev = found.with_features(scores).take(ranges(found.lists[dev_lists], sizes), offsets_of(sizes))
            tuning = self._tuned_again(run, dev, references)
        engine = replace(self.engine, tuning=tuning)
        found = engine.rerank(found, {name: column.take for name, column in scores.items()})
        chosen = found.text.take(found.lists[dev_lists])
        record = run | {
            "rerank_weights": tuning.rerank_weights,
            "dev_bleu": _quality(chosen, tunable(dev_read, self.dev, "bleu", tokenized)[1]),
            "dev_score": _quality(chosen, references),  # by the metric that was tuned for
        }
        return _Outcome(record, tuning, [best for best, *_ in engine.finish(self.read, found)])

    def _tuned_again(self, run: dict[str, Any], dev: Hypotheses, references: References) -> Tuning:
        models, weights = self.engine.models, dev.layout.vector(run["weights"])
        if len(dev.features):
            pool = make_pool(dev.lists, dev.features, references.statistics(dev.text, dev.lists))
            priors = _priors(dev.layout, models.rerankers) if models.drafts_compete else None
            settings = replace(self.settings, optimizer=self.settings.reranking)
            weights, _ = fit(
                pool, weights, np.random.default_rng(run["seed"]), settings, self.engine.threads, priors
            )
        named, prunes = dev.layout.named(weights), models.proposer and models.decoder.settings.cuts
        return Tuning(run["weights"], named, fit_thresholds(dev, named, models.rerankers) if prunes else ())

    def confidence(self, translations: Sequence[Translation]) -> Confidence | None:
        metric, rows, qualities = CHRF(), [], []
        for one, *references in zip(translations, *self.dev.references, strict=False):
            if one.quality_features and any(references):
                rows.append(one.quality_features)
                qualities.append(metric.sentence_score(one.text, list(filter(None, references))).score / 100)
        return Confidence.fit(rows, qualities) if rows else None


def _priors(layout: Layout, rerankers: Iterable[str]) -> Floats:
    """A fine-tuned model's score is the best judge. Given a small dev set, the decoder's many features would
    fit its noise, and then put patched sentences before the model's.
    """
    priors = np.full(layout.width, DOUBTED)
    priors[layout.places(*rerankers)] = 1
    priors[layout.places(PRETRAINED, LETTERS)] = TRUSTED
    return priors


def _quality(chosen: Text, references: References) -> float:
    return (
        float(quality(references.statistics(chosen, np.arange(len(chosen) + 1)).sum(axis=0)))
        if len(chosen)
        else 0.0
    )


def _write_sets(folder: Path, translations: Sequence[Translation], sets: Mapping[str, EvaluationSet]) -> None:
    remaining = (" ".join(one.text.splitlines()) for one in translations)
    for name, content in sets.items():
        write_text(folder / f"{name}.txt", "".join(f"{next(remaining)}\n" for _ in content.source))


def assemble(
    corpus: PathLike,
    untuned: System,
    runs: Sequence[PathLike],
    lists: Sequence[PathLike],
    scores: Sequence[PathLike],
    output: PathLike,
    settings: TuneSettings,
    threads: int = 1,
    delivered: tuple[Path, Path, Path] | None = None,
) -> None:
    """Write a system's folder. It takes the weights of the run that is best on dev.

    Each run has a file in `lists`, and each of the system's rerankers one in `scores`. The table, index and
    language model that are `delivered` take the place of its own, once the sets have been translated.
    """
    sets = {name: read_set(corpus, name) for name in set_names(corpus)}
    engine = Engine(untuned.models(), threads=threads)
    segments, dev = all_segments(corpus), tuning_set(corpus)
    assembly = _Assembly(engine, dev, engine.read(segments), settings)

    def scored(lines: list[T]) -> list[T]:
        """Without those of the borrowed pairs."""
        return lines[: len(sets[DEV].source)] + lines[len(dev.source) :]

    columns = [open_table(path).read().column(0).to_numpy() for path in scores]
    outcomes, done = [], 0
    for run, path in zip(runs, lists, strict=True):
        found = read_lists(path, engine.searcher.list_layout)
        rows = slice(done, done := done + len(found.features))
        own = {name: column[rows] for name, column in zip(untuned.rerankers, columns, strict=True)}
        outcomes.append(assembly.finish_run(read_run(run), found, own))
    best = max(outcomes, key=lambda outcome: outcome.record["dev_score"])
    with atomic(output, SYSTEM) as folder:
        _write_sets(folder, scored(best.translations), sets)
        for outcome in outcomes:
            _write_sets(folder / "runs" / str(outcome.record["seed"]), scored(outcome.translations), sets)
        summary = {"chosen": best.record["seed"], "runs": [outcome.record for outcome in outcomes]}
        write_record(folder / RUNS_FILE, RUNS_KIND, RUNS_VERSION, summary)
        tuning = replace(best.tuning, confidence=assembly.confidence(best.translations))
        corrections = trained_corrections(CorpusFolder(corpus).cleaning)
        system = replace(untuned, tuning=tuning, corrections=corrections)
        (system.delivering(*delivered) if delivered else system).save(folder, home=output)
        if (notices := CorpusFolder(corpus).notices).is_file():
            shutil.copyfile(notices, CorpusFolder(folder).notices)
        details = describe(
            scored(segments), scored(best.translations), engine.models.memory, tuning.confidence
        )
        for name, content in sets.items():
            write_details(folder, name, list(islice(details, len(content.source))))
