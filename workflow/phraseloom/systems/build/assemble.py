"""Making a system's folder from its tuning runs: rerank, translate the sets, and keep the best run."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from phraseloom.arrays import Floats, Ints, best_of
from phraseloom.corpus.folder import DEV, EvaluationSet, read_set, set_names
from phraseloom.decode.features import UNEXPLAINED, Layout, model_scores
from phraseloom.files import PathLike, atomic, write_record, write_text
from phraseloom.ids.vocabulary import Text
from phraseloom.phrases.table import open_table
from phraseloom.systems.build.lists import Lists, read_lists
from phraseloom.systems.build.runs import read_run
from phraseloom.systems.store import Description
from phraseloom.text.pipeline import TextPipeline
from phraseloom.tune.bleu import References, bleu
from phraseloom.tune.loop import fit, make_pool
from phraseloom.tune.settings import TuneSettings

KIND, FORMAT_VERSION = "tuning runs", 1
RUNS_FILE = "runs.json"


@dataclass(frozen=True)
class _Outcome:
    record: dict[str, Any]
    translations: list[str]  # tokens, of every set in turn


def _finish_run(
    run: dict[str, Any],
    lists: Lists,
    scores: Mapping[str, Floats],
    dev: EvaluationSet,
    settings: TuneSettings,
    threads: int,
) -> _Outcome:
    """Choose from each list. With sentence `scores`, all weights are first tuned again on dev's lists."""
    dev_lists: Ints = lists.offsets[: len(dev.source) + 1]
    dev_text = Text.from_lines(lists.hypotheses[: dev_lists[-1]])
    statistics = References(dev.reference_tokens).statistics(dev_text, dev_lists)
    chosen, rerank_weights = lists.offsets[:-1], None
    if scores:
        decoders = {name: len(values) for name, values in run["weights"].items()}
        own = UNEXPLAINED if lists.features.shape[1] > sum(decoders.values()) else ()
        layout = Layout(decoders).extended([*own, *scores])
        features = np.column_stack([lists.features, *scores.values()])
        pool = make_pool(dev_lists, features[: dev_lists[-1]], statistics)
        weights, _ = fit(
            pool,
            layout.vector(run["weights"]),
            np.random.default_rng(run["seed"]),
            replace(settings, optimizer=settings.reranking),
            threads,
        )
        chosen, rerank_weights = (
            best_of(model_scores(features, weights), lists.offsets),
            layout.named(weights),
        )
    dev_bleu = float(bleu(statistics[chosen[: len(dev.source)]].sum(axis=0)))
    record = run | {"rerank_weights": rerank_weights, "dev_bleu": dev_bleu}
    return _Outcome(record, [lists.hypotheses[hypothesis] for hypothesis in chosen.tolist()])


def _write_sets(
    folder: Path, tokens: list[str], sets: Mapping[str, EvaluationSet], pipeline: TextPipeline
) -> None:
    remaining = (line.split(" ") if line else [] for line in tokens)
    for name, content in sets.items():
        lines = [pipeline.decode(next(remaining), source) for source in content.source]
        write_text(folder / f"{name}.txt", "".join(f"{line}\n" for line in lines))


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
    pipeline = TextPipeline.load(untuned.parts.pipeline)
    columns = [open_table(path).read().column(0).to_numpy() for path in scores]
    outcomes, done = [], 0
    for run, found in zip(runs, map(read_lists, lists), strict=True):
        rows = slice(done, done := done + len(found.hypotheses))
        own = {name: column[rows] for name, column in zip(untuned.rerankers, columns, strict=True)}
        outcomes.append(_finish_run(read_run(run), found, own, sets[DEV], settings, threads))
    best = max(outcomes, key=lambda outcome: outcome.record["dev_bleu"])
    with atomic(output) as folder:
        _write_sets(folder, best.translations, sets, pipeline)
        for outcome in outcomes:
            _write_sets(folder / "runs" / str(outcome.record["seed"]), outcome.translations, sets, pipeline)
        summary = {"chosen": best.record["seed"], "runs": [outcome.record for outcome in outcomes]}
        write_record(folder / RUNS_FILE, KIND, FORMAT_VERSION, summary)
        tuned = replace(untuned, weights=best.record["weights"], rerank_weights=best.record["rerank_weights"])
        tuned.save(folder, home=output)
