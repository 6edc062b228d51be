"""Making a system's folder from its tuning runs: rerank, translate the sets, and keep the best run."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
from sacrebleu.metrics import CHRF

from phraseloom.arrays import Floats, offsets_of, ranges
from phraseloom.corpus.account import trained_corrections
from phraseloom.corpus.folder import DEV, CorpusFolder, EvaluationSet, all_segments, read_set, set_names
from phraseloom.decode.features import model_scores
from phraseloom.decode.hypotheses import Hypotheses
from phraseloom.files import PathLike, atomic, write_record, write_text
from phraseloom.ids.vocabulary import Text
from phraseloom.phrases.table import open_table
from phraseloom.results import RUNS_FILE, RUNS_KIND, RUNS_VERSION
from phraseloom.systems.build.details import describe, write_details
from phraseloom.systems.build.lists import read_hypotheses
from phraseloom.systems.build.runs import read_run, tunable
from phraseloom.systems.cascade import Cut, fit_cuts, reranked
from phraseloom.systems.confidence import Confidence
from phraseloom.systems.engine import Engine
from phraseloom.systems.finishing import Finisher, Translation
from phraseloom.systems.store import KIND as SYSTEM
from phraseloom.systems.store import Description
from phraseloom.systems.tasks import Job
from phraseloom.tune.bleu import References
from phraseloom.tune.loop import fit, make_pool
from phraseloom.tune.metric import quality
from phraseloom.tune.settings import TuneSettings

KIND, FORMAT_VERSION = RUNS_KIND, RUNS_VERSION


@dataclass(frozen=True)
class _Outcome:
    record: dict[str, Any]
    translations: list[Translation]  # of every set in turn
    cuts: Sequence[Cut]


@dataclass(frozen=True)
class _Assembly:
    untuned: Description
    engine: Engine
    dev: EvaluationSet
    jobs: list[Job]  # of every set in turn, dev first
    settings: TuneSettings
    threads: int

    def finish_run(self, run: dict[str, Any], found: Hypotheses, scores: Mapping[str, Floats]) -> _Outcome:
        """Choose from each list. With sentence `scores`, all weights are first tuned again on dev's lists."""
        dev_jobs, tokenized = self.jobs[: len(self.dev.source)], self.engine.pipeline.tokenized
        numbers, references = tunable(dev_jobs, self.dev, self.settings.metric, tokenized)
        pieces = offsets_of(np.array([sum(len(task.pieces) for task in job.tasks) for job in self.jobs]))[
            numbers
        ]
        weights = own_weights = self.engine.layout.vector(run["weights"])
        rerank_weights, cuts = None, []
        if scores:
            layout = self.untuned.layout(self.engine.layout)
            whole = replace(found, features=np.column_stack([found.features, *scores.values()]))
            weights = layout.vector(run["weights"])
            if numbers:
                sizes = np.diff(found.lists)[pieces]
                dev = whole.take(ranges(found.lists[pieces], sizes), offsets_of(sizes))
                pool = make_pool(dev.lists, dev.features, references.statistics(dev.text, dev.lists))
                settings = replace(self.settings, optimizer=self.settings.reranking)
                weights, _ = fit(pool, weights, np.random.default_rng(run["seed"]), settings, self.threads)
                if self.untuned.proposer and self.untuned.settings.cuts:
                    cuts = fit_cuts(dev, weights, len(scores))
            found = reranked(found, [column.take for column in scores.values()], weights, cuts)
            rerank_weights = layout.named(weights)
        finished = Finisher(self.engine, own_weights)(self.jobs, found, model_scores(found.features, weights))
        chosen = found.text.take(found.lists[pieces])
        record = run | {
            "rerank_weights": rerank_weights,
            "dev_bleu": _quality(chosen, tunable(dev_jobs, self.dev, "bleu", tokenized)[1]),
            "dev_score": _quality(chosen, references),  # by the metric that was tuned for
        }
        return _Outcome(record, [best for best, *_ in finished], cuts)

    def confidence(self, translations: Sequence[Translation]) -> Confidence | None:
        metric, rows, qualities = CHRF(), [], []
        for one, *references in zip(translations, *self.dev.references, strict=False):
            if one.signs and any(references):
                rows.append(one.signs)
                qualities.append(metric.sentence_score(one.text, list(filter(None, references))).score / 100)
        return Confidence.fit(rows, qualities) if rows else None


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
    untuned: Description,
    runs: Sequence[PathLike],
    lists: Sequence[PathLike],
    scores: Sequence[PathLike],
    output: PathLike,
    settings: TuneSettings,
    threads: int = 1,
) -> None:
    """Write a system's folder. It takes the weights of the run that is best on dev.

    Each run has a file in `lists`, and each of the description's rerankers one in `scores`.
    """
    sets = {name: read_set(corpus, name) for name in set_names(corpus)}
    engine = untuned.parts.engine(untuned.settings)
    segments = all_segments(corpus)
    assembly = _Assembly(untuned, engine, sets[DEV], engine.read(segments), settings, threads)
    columns = [open_table(path).read().column(0).to_numpy() for path in scores]
    outcomes, done = [], 0
    for run, found in zip(runs, map(read_hypotheses, lists), strict=True):
        rows = slice(done, done := done + len(found.features))
        own = {name: column[rows] for name, column in zip(untuned.rerankers, columns, strict=True)}
        outcomes.append(assembly.finish_run(read_run(run), found, own))
    best = max(outcomes, key=lambda outcome: outcome.record["dev_score"])
    with atomic(output, SYSTEM) as folder:
        _write_sets(folder, best.translations, sets)
        for outcome in outcomes:
            _write_sets(folder / "runs" / str(outcome.record["seed"]), outcome.translations, sets)
        summary = {"chosen": best.record["seed"], "runs": [outcome.record for outcome in outcomes]}
        write_record(folder / RUNS_FILE, KIND, FORMAT_VERSION, summary)
        tuned = replace(
            untuned,
            weights=best.record["weights"],
            rerank_weights=best.record["rerank_weights"],
            confidence=assembly.confidence(best.translations),
            cuts=best.cuts,
            corrections=trained_corrections(CorpusFolder(corpus).cleaning),
        )
        tuned.save(folder, home=output)
        details = describe(segments, best.translations, engine.read.memory, tuned.confidence)
        for name, content in sets.items():
            write_details(folder, name, list(islice(details, len(content.source))))
