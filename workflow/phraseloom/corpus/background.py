"""Parallel text of another domain, as tokens in the manner of the user's own corpus."""

from collections import Counter
from collections.abc import Iterator

from phraseloom.corpus.cleaning import judged, normalized_pairs, written_pairs
from phraseloom.corpus.folder import CorpusFolder, all_segments
from phraseloom.corpus.memory import key_of
from phraseloom.corpus.settings import CleanSettings
from phraseloom.errors import UserError
from phraseloom.files import PathLike, write_bytes
from phraseloom.formats.base import Request, describe_counts
from phraseloom.formats.corpora.reading import read_units
from phraseloom.formats.corpora.sources import Spec
from phraseloom.formats.settings import ReadSettings
from phraseloom.progress import Progress, log
from phraseloom.text.pipeline import TextPipeline

EVALUATED = "source also in dev or test"


def _usable_pairs(
    corpus: PathLike, background: Spec, read: ReadSettings, clean: CleanSettings, dropped: Counter[str]
) -> Iterator[tuple[str, str]]:
    pipeline, progress = TextPipeline.load(CorpusFolder(corpus).pipeline), Progress("Reading", None)
    evaluated = {key_of(segment.text).casefold() for segment in all_segments(corpus)}
    for unit in read_units(background, Request(pipeline.source, pipeline.target, read, dropped)):
        progress.advance(note="pairs")
        for pair in (one for whole in written_pairs(unit) for one in normalized_pairs(whole, pipeline)):
            reason, *tokens = judged(pair, pipeline, clean)
            if not evaluated.isdisjoint(key_of(text).casefold() for text in (unit.source, pair.source)):
                reason = EVALUATED
            if reason:
                dropped[reason] += 1
            else:
                yield pipeline.truecase_pair(*tokens)


def prepare_background(
    corpus: PathLike,
    background: Spec,
    source: PathLike,
    target: PathLike,
    read: ReadSettings,
    clean: CleanSettings,
) -> None:
    """Write the two sides of `background`, cleaned and tokenised as the prepared `corpus` was.

    A pair is left out if dev or a test set has its source, in any case and whatever its translation.
    """
    dropped, kept = Counter[str](), 0
    with write_bytes(source) as sources, write_bytes(target) as targets:
        for ours, theirs in _usable_pairs(corpus, background, read, clean, dropped):
            sources.write(f"{ours}\n".encode(errors="replace"))
            targets.write(f"{theirs}\n".encode(errors="replace"))
            kept += 1
        left_out = f" (left out: {describe_counts(dropped)})" if dropped else ""
        if not kept:
            raise UserError(f"'corpus.background' has no usable pair{left_out}. Check it, or remove it.")
    log.info("The background has %s pairs%s.", f"{kept:,}", left_out)
