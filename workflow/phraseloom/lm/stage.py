"""The language-model stage: tokenised text in, a model out."""

from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path

import numpy as np

from phraseloom.arrays import Allocate, on_disk
from phraseloom.errors import UserError
from phraseloom.files import PathLike, check_output
from phraseloom.ids.vocabulary import read_text
from phraseloom.lm.arpa_writer import write_arpa
from phraseloom.lm.estimate import estimate, smooth
from phraseloom.lm.model import KIND, LanguageModel
from phraseloom.lm.query import build_automaton
from phraseloom.lm.settings import LanguageModelSettings
from phraseloom.settings import warn_of_idle
from phraseloom.shards import MEMORY_MB
from phraseloom.spill import OWN_MB, scratch_folder
from phraseloom.text.escape import escape_words
from phraseloom.text.lines import read_chunks

BYTES_PER_NGRAM = 60  # at worst, for each word of the text and each order


def _fits(paths: Sequence[PathLike], order: int, memory_mb: int) -> bool:
    """Whether the model can be made in memory. It must be for a pipe, which can be read only once."""
    if not all(Path(path).is_file() for path in paths):
        return True
    words = sum(chunk.count(" ") + 2 * chunk.count("\n") for path in paths for chunk in read_chunks(path))
    return words * order * BYTES_PER_NGRAM <= (memory_mb - OWN_MB) * 1e6


def _required(words: list[str], path: PathLike) -> list[str]:
    if not words:
        raise UserError("is empty. Give tokenised text, one sentence a line.", path)
    return words


def language_model(
    texts: PathLike | Sequence[PathLike],
    output: PathLike,
    settings: LanguageModelSettings | None = None,
    threads: int = 1,
    mapped: bool = False,
    memory_mb: int = MEMORY_MB,
) -> None:
    """Estimate a Kneser-Ney model, and write it as ARPA or, if `mapped`, as the decoder's folder.

    Text that is too large for `memory_mb` gives the same model, by way of the disk.
    """
    paths = [texts] if isinstance(texts, str) or not isinstance(texts, Sequence) else texts
    settings = settings or LanguageModelSettings()
    warn_of_idle(settings)
    check_output(output, KIND if mapped else None, paths)
    with ExitStack() as stack:
        allocate: Allocate = np.zeros
        if _fits(paths, settings.order, memory_mb):
            text = read_text(*paths)
            words = _required(text.vocabulary, paths[0])
            ngrams = estimate(text, settings.order, settings.prune)
        else:
            from phraseloom.lm.counting import count_on_disk, vocabulary_of

            scratch = stack.enter_context(scratch_folder(output))
            words = _required(vocabulary_of(paths), paths[0])
            allocate = on_disk(scratch)
            orders = count_on_disk(paths, words, settings.order, scratch, allocate, memory_mb, threads)
            ngrams = smooth(orders, settings.prune, allocate)
            del orders
        if mapped:
            LanguageModel(ngrams, build_automaton(ngrams, allocate), words).save(output)
        else:
            write_arpa(ngrams, escape_words(words), output, threads)


def import_model(arpa: PathLike, output: PathLike) -> None:
    """Convert an ARPA model to the decoder's folder."""
    check_output(output, KIND, [arpa])
    LanguageModel.load(arpa).save(output)
