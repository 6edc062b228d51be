"""One tuning run of a decoder, and its translations of the dev and test sets."""

from pathlib import Path
from typing import Any

from phraseloom.corpus.folder import DEV, CorpusFolder, all_sources, read_set
from phraseloom.decode.settings import DecodeSettings
from phraseloom.decode.widen import widened
from phraseloom.files import PathLike, read_record, write_record
from phraseloom.ids.vocabulary import Text
from phraseloom.shards import WHOLE, Shard
from phraseloom.systems.store import Parts
from phraseloom.tune.bleu import References
from phraseloom.tune.loop import tune_decoder
from phraseloom.tune.settings import TuneSettings

KIND, FORMAT_VERSION = "tuning run", 1


def parts_of(corpus: PathLike, index: PathLike, language_model: PathLike) -> Parts:
    return Parts(CorpusFolder(corpus).pipeline, Path(index), Path(language_model))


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
) -> None:
    """Tune the decoder on the corpus's dev set, and write the weights."""
    _, decoder = parts.decoder(search)
    dev = read_set(corpus, DEV)
    source, references = Text.from_lines(dev.source_tokens), References(dev.reference_tokens)
    tuned = tune_decoder(decoder, source, references, seed, settings, threads)
    record = {"seed": seed, "weights": decoder.layout.named(tuned.weights), "history": tuned.history}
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
) -> None:
    """Write the `size` best translations of every dev and test sentence, under a run's weights.

    `own` is a file from `translate_sets`, whose translations join the lists.
    """
    from phraseloom.systems.build.lists import read_translations, write_lists

    _, decoder = parts.decoder(search)
    sources = all_sources(corpus)
    taken = shard.run(len(sources))
    weights = decoder.layout.vector(read_run(run)["weights"])
    found = decoder.decode(
        decoder.prepare(Text.from_lines(sources[taken.start : taken.stop])), weights, size, threads
    )
    if own:
        found = widened(decoder, found, read_translations(own)[taken.start : taken.stop], weights)
    write_lists(found, output, taken.start)
