"""One tuning run of a decoder, and its translations of the dev and test sets."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from phraseloom.corpus.folder import EvaluationSet, all_segments, tuning_set
from phraseloom.files import PathLike, read_record, write_record
from phraseloom.progress import log
from phraseloom.shards import WHOLE, Shard
from phraseloom.systems.store import System
from phraseloom.translate.engine import Engine, Tuning
from phraseloom.translate.models import Models
from phraseloom.translate.read.tasks import SegmentTasks, all_tasks
from phraseloom.tune.bleu import References
from phraseloom.tune.loop import TuningResult, tune_decoder
from phraseloom.tune.metric import references_for
from phraseloom.tune.settings import TuneSettings

KIND, FORMAT_VERSION = "tuning run", 1
DECODED_AT_ONCE = 512  # dev sentences in tuning, which bounds the memory that their lists take


def tunable(
    read: Sequence[SegmentTasks], dev: EvaluationSet, metric: str, tokenized: bool
) -> tuple[list[int], References]:
    """The dev sentences whose translation the weights decide in one list, and their references."""
    numbers = [number for number, segment in enumerate(read) if segment.is_one_search]
    return numbers, references_for(
        [[lines[number] for number in numbers] for lines in dev.reference_tokens], metric, tokenized
    )


def read_run(path: PathLike) -> dict[str, Any]:
    return read_record(path, KIND, FORMAT_VERSION)


def _models(system: System, advice: PathLike | None, own: PathLike | None = None) -> Models:
    """The system's models, with the drafts in `advice` and the proposals in `own`, so that none is loaded."""
    models = system.models()
    if not (advice or own):
        return models
    from phraseloom.systems.build.proposals import StoredProposals, read_drafts  # Arrow is slow to import

    if advice and models.pretrained:
        models.pretrained.known = read_drafts(advice)[1]
    return replace(models, proposer=StoredProposals(own) if own else None)


def tune(
    corpus: PathLike,
    system: System,
    output: PathLike,
    settings: TuneSettings,
    seed: int = 1,
    threads: int = 1,
    advice: PathLike | None = None,
) -> None:
    """Tune the search on the corpus's dev set, and write the weights."""
    engine, dev = Engine(replace(_models(system, advice), drafts_compete=False)), tuning_set(corpus)
    read, searcher = engine.read(dev.segments()), engine.searcher
    numbers, references = tunable(read, dev, settings.metric, engine.models.pipeline.tokenized)
    if numbers:
        tasks = all_tasks(read[number] for number in numbers)
        parts = [tasks[first : first + DECODED_AT_ONCE] for first in range(0, len(tasks), DECODED_AT_ONCE)]
        tuned = tune_decoder(searcher, parts, references, seed, settings, threads)
    else:
        log.warning(
            "warning: nothing was tuned, as the memory or the markup decides every dev line. Give others."
        )
        tuned = TuningResult(searcher.layout.first_weights(), 0.0, [0.0])
    record = {"seed": seed, "weights": searcher.layout.named(tuned.weights), "history": tuned.history}
    write_record(output, KIND, FORMAT_VERSION, record)


def decode_sets(
    corpus: PathLike,
    system: System,
    run: PathLike,
    output: PathLike,
    size: int,
    threads: int = 1,
    own: PathLike | None = None,
    shard: Shard = WHOLE,
    advice: PathLike | None = None,
) -> None:
    """Write the `size` best translations of every dev and test sentence, under a run's weights.

    `own` holds an attention model's proposals, and `advice` a pretrained model's drafts.
    """
    from phraseloom.systems.build.lists import write_lists

    models = _models(system, advice, own)
    engine = Engine(models, Tuning(read_run(run)["weights"]), threads)
    tasks = all_tasks(engine.read(all_segments(corpus)))
    taken = shard.run(len(tasks))
    first = sum(len(task.pieces) for task in tasks[: taken.start])
    write_lists(engine.search(tasks[taken.start : taken.stop], size), output, first)
