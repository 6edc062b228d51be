"""Data selection by cross-entropy difference (Moore and Lewis 2010; bilingual, Axelrod et al. 2011)."""

from collections.abc import Sequence
from contextlib import ExitStack

import numpy as np

from phraseloom.arrays import Floats
from phraseloom.corpus.folder import DEV, read_set
from phraseloom.errors import UserError
from phraseloom.files import PathLike, write_bytes
from phraseloom.ids.blocks import Blocks, even_bounds
from phraseloom.ids.vocabulary import Text
from phraseloom.lm.estimate import estimate
from phraseloom.lm.model import LanguageModel
from phraseloom.lm.settings import SelectSettings
from phraseloom.progress import log

LINES_AT_ONCE = 200_000


def _cross_entropy(training: Text, text: Text, order: int) -> Floats:
    model = LanguageModel.from_ngrams(estimate(training, order), training.vocabulary)
    return -model.score(text) / (text.lengths + 1)


def cross_entropy_difference(pool: Text, domain: Text, order: int, seed: int) -> Floats:
    """For each sentence of `pool`, nats per word under the domain's model less those under the pool's.

    Both models know the words that occur twice in the domain, and one word for all others. The pool's
    model learns from a sample as large as the domain, never one that holds the sentence being scored.
    """
    common = np.flatnonzero(np.bincount(domain.words, minlength=len(domain.vocabulary)) > 1).tolist()
    vocabulary = ["", *(domain.vocabulary[word] for word in common)]
    numbers = {word: number for number, word in enumerate(vocabulary)}

    def restricted(text: Text) -> Text:
        known = np.array([numbers.get(word, 0) for word in text.vocabulary], np.int32)
        return Text(vocabulary, known[text.words], text.offsets)

    pool, domain = restricted(pool), restricted(domain)
    difference = _cross_entropy(domain, pool, order)
    halves = np.array_split(np.random.default_rng(seed).permutation(len(pool)), 2)
    for scored, other in zip(halves, reversed(halves), strict=True):
        difference[scored] -= _cross_entropy(pool.take(other[: len(domain)]), pool.take(scored), order)
    return difference


def select(
    pools: Sequence[PathLike],
    domains: Sequence[Text],
    outputs: Sequence[PathLike],
    settings: SelectSettings,
    seed: int = 1,
) -> None:
    """Write the share of one tokenised file, or of a source and a target, that is most like `domains`.

    The monolingual method judges a pair by its source alone. Large text is scored in blocks, each against
    samples of itself, and the best lines of all are kept.
    """
    files = Blocks(pools)
    lines = len(files.words[0])
    if lines < 2:
        raise UserError("has too few lines to select from. Give more text.", pools[0])
    judged = 1 if settings.method == "monolingual" else len(pools)
    bounds = even_bounds(np.ones(lines, np.int8), LINES_AT_ONCE)
    scores = []
    for block in files.read(bounds):
        sides = zip(block.texts[:judged], domains[:judged], strict=True)
        scores.append(
            np.sum([cross_entropy_difference(*side, settings.order, seed) for side in sides], axis=0)
        )
    kept = np.sort(np.argsort(np.concatenate(scores), kind="stable")[: max(round(settings.keep * lines), 1)])
    with ExitStack() as stack:
        streams = [stack.enter_context(write_bytes(output)) for output in outputs]
        for _, first, texts in files.read(bounds):
            own = kept[slice(*np.searchsorted(kept, [first, first + len(texts[0])]))] - first
            for text, stream in zip(texts, streams, strict=True):
                stream.write("".join(f"{line}\n" for line in text.take(own).lines()).encode())
    log.info("Selected %s of %s lines.", f"{len(kept):,}", f"{lines:,}")


def select_like_dev(
    pools: Sequence[PathLike],
    corpus: PathLike,
    outputs: Sequence[PathLike],
    settings: SelectSettings,
    seed: int = 1,
) -> None:
    """`select`, with a prepared corpus's dev set as the domain. A single pool is in the target language."""
    dev = read_set(corpus, DEV)
    source, target = Text.from_lines(dev.source_tokens), Text.from_lines(dev.reference_tokens[0])
    select(pools, [target] if len(pools) == 1 else [source, target], outputs, settings, seed)
