"""One tuning run of a decoder, and its translations of the dev and test sets."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from phraseloom.corpus.folder import DEV, CorpusFolder, EvaluationSet, all_segments, read_set
from phraseloom.decode.settings import DecodeSettings
from phraseloom.files import PathLike, read_record, write_record
from phraseloom.progress import log
from phraseloom.shards import WHOLE, Shard
from phraseloom.systems.store import Parts
from phraseloom.systems.tasks import Job
from phraseloom.tune.bleu import References
from phraseloom.tune.loop import Tuned, tune_decoder
from phraseloom.tune.metric import references_for
from phraseloom.tune.settings import TuneSettings

KIND, FORMAT_VERSION = "tuning run", 1


def parts_of(
    corpus: PathLike, index: PathLike, language_model: PathLike, pretrained: Path | None = None
) -> Parts:
    folder = CorpusFolder(corpus)
    memory = folder.memory if folder.memory.exists() else None
    return Parts(folder.pipeline, Path(index), Path(language_model), memory, pretrained)


def tunable(
    jobs: Sequence[Job], dev: EvaluationSet, metric: str, tokenized: bool
) -> tuple[list[int], References]:
    """The dev sentences whose translation the weights decide in one list, and their references."""
    numbers = [number for number, job in enumerate(jobs) if job.is_one_search]
    return numbers, references_for(
        [[lines[number] for number in numbers] for lines in dev.reference_tokens], metric, tokenized
    )


def read_run(path: PathLike) -> dict[str, Any]:
    return read_record(path, KIND, FORMAT_VERSION)


def tune(
    corpus: PathLike,
    parts: Parts,
    output: PathLike,
    search: DecodeSettings,
    settings: TuneSettings,
    seed: int = 1,
    threads: int = 1,
    advice: Path | None = None,
) -> None:
    """Tune the decoder on the corpus's dev set, and write the weights."""
    engine, dev = parts.engine(search, advice), read_set(corpus, DEV)
    jobs = engine.read(dev.segments())
    numbers, references = tunable(jobs, dev, settings.metric, engine.pipeline.tokenized)
    if numbers:
        tuned = tune_decoder(
            engine, [jobs[number].tasks[0] for number in numbers], references, seed, settings, threads
        )
    else:
        log.warning(
            "warning: nothing was tuned, as the memory or the markup decides every dev line. Give others."
        )
        tuned = Tuned(engine.layout.first_weights(), 0.0, [0.0])
    record = {"seed": seed, "weights": engine.layout.named(tuned.weights), "history": tuned.history}
    write_record(output, KIND, FORMAT_VERSION, record)


def decode_sets(
    corpus: PathLike,
    parts: Parts,
    run: PathLike,
    output: PathLike,
    search: DecodeSettings,
    size: int,
    threads: int = 1,
    own: PathLike | None = None,
    shard: Shard = WHOLE,
    advice: Path | None = None,
) -> None:
    """Write the `size` best translations of every dev and test sentence, under a run's weights.

    `own` is a file from `translate_sets`, whose translations join the lists, and `advice` one from
    `advise_sets`.
    """
    from phraseloom.systems.build.lists import read_translations, write_lists

    engine = parts.engine(search, advice)
    tasks = [task for job in engine.read(all_segments(corpus)) for task in job.tasks]
    taken = shard.run(len(tasks))
    first, end = (sum(len(task.pieces) for task in tasks[:stop]) for stop in (taken.start, taken.stop))
    weights = engine.layout.vector(read_run(run)["weights"])
    proposed = read_translations(own)[first:end] if own else None
    found = engine.decode(engine.prepare(tasks[taken.start : taken.stop]), weights, size, threads, proposed)
    write_lists(found, output, first)
