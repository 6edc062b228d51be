"""The language-model stage: tokenised text in, a model out."""

import tempfile
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path

import numpy as np

from phraseloom.arrays import Allocate, on_disk
from phraseloom.corpus.folder import DEV, read_set
from phraseloom.errors import UserError
from phraseloom.files import PathLike, check_output
from phraseloom.ids.vocabulary import Text, read_text
from phraseloom.lm.arpa_writer import write_arpa
from phraseloom.lm.estimate import estimate, smooth
from phraseloom.lm.mixture import interpolated, own_weight
from phraseloom.lm.model import KIND, LanguageModel
from phraseloom.lm.ngrams import Ngrams
from phraseloom.lm.query import build_automaton
from phraseloom.lm.settings import LanguageModelSettings
from phraseloom.progress import log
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


def _estimated(
    paths: Sequence[PathLike],
    settings: LanguageModelSettings,
    scratch: Path | None,
    memory_mb: int,
    threads: int,
) -> tuple[Ngrams, list[str], Allocate]:
    """The n-grams, their words, and where to put further arrays. With `scratch`, that is on disk."""
    if scratch is None:
        text = read_text(*paths)
        words = _required(text.vocabulary, paths[0])
        return estimate(text, settings.order, settings.prune), words, np.zeros
    from phraseloom.lm.counting import count_on_disk, vocabulary_of

    scratch = Path(tempfile.mkdtemp(dir=scratch))
    words, allocate = _required(vocabulary_of(paths), paths[0]), on_disk(scratch)
    orders = count_on_disk(paths, words, settings.order, scratch, allocate, memory_mb, threads)
    return smooth(orders, settings.prune, allocate), words, allocate


def language_model(
    texts: PathLike | Sequence[PathLike],
    output: PathLike,
    settings: LanguageModelSettings | None = None,
    threads: int = 1,
    mapped: bool = False,
    memory_mb: int = MEMORY_MB,
    background: PathLike | None = None,
    like: PathLike | None = None,
    held_out: PathLike | None = None,
) -> None:
    """Estimate a Kneser-Ney model, and write it as ARPA or, if `mapped`, as the decoder's folder.

    Text that is too large for `memory_mb` gives the same model, by way of the disk. With `background` text,
    a model of all the text is mixed in, as far as suits the dev set of the prepared corpus `like`. Text that
    is `held_out` joins `texts` after that has been decided.
    """
    paths = [texts] if isinstance(texts, str) or not isinstance(texts, Sequence) else texts
    later, outside = ([path] if path else [] for path in (held_out, background))
    chosen, every = settings or LanguageModelSettings(), [*paths, *later, *outside]
    warn_of_idle(chosen)
    check_output(output, KIND if mapped else None, every)
    with ExitStack() as stack:
        scratch = (
            None if _fits(every, chosen.order, memory_mb) else stack.enter_context(scratch_folder(output))
        )

        def model_of(*files: PathLike) -> LanguageModel:
            ngrams, words, allocate = _estimated(files, chosen, scratch, memory_mb, threads)
            return LanguageModel(ngrams, build_automaton(ngrams, allocate), words)

        if outside and like and any(Path(path).stat().st_size for path in paths):
            dev = Text.from_lines(read_set(like, DEV).reference_tokens[0])
            both = model_of(*paths), model_of(*paths, *outside)
            weight = own_weight(*both, dev)
            log.info("The model of your own text gets a weight of %.2f.", weight)
            both = (model_of(*paths, *later), model_of(*every)) if later else both
            model = interpolated(*both, weight)
            ngrams, words = model.ngrams, model.words
        elif mapped:
            model = model_of(*every)
        else:
            ngrams, words, _ = _estimated(every, chosen, scratch, memory_mb, threads)
        if mapped:
            model.save(output)
        else:
            write_arpa(ngrams, escape_words(words), output, threads)


def import_model(arpa: PathLike, output: PathLike) -> None:
    """Convert an ARPA model to the decoder's folder."""
    check_output(output, KIND, [arpa])
    LanguageModel.load(arpa).save(output)
