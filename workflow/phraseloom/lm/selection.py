"""Data selection by cross-entropy difference (Moore and Lewis 2010; bilingual, Axelrod et al. 2011)."""

from collections.abc import Sequence

import numpy as np

from phraseloom.arrays import Floats, Ints
from phraseloom.errors import UserError
from phraseloom.files import PathLike, write_text
from phraseloom.lm.estimate import estimate
from phraseloom.lm.model import LanguageModel
from phraseloom.lm.settings import SelectSettings
from phraseloom.progress import log
from phraseloom.text.vocabulary import Text, check_line_counts, read_text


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


def most_in_domain(
    pools: Sequence[Text], domains: Sequence[Text], settings: SelectSettings, seed: int
) -> Ints:
    """The numbers of the sentences to keep, in their first order. Each pool is judged by its domain."""
    sides = zip(pools, domains, strict=True)
    scores = np.sum([cross_entropy_difference(*side, settings.order, seed) for side in sides], axis=0)
    return np.sort(np.argsort(scores, kind="stable")[: max(round(settings.keep * len(scores)), 1)])


def select(
    pools: Sequence[PathLike],
    domains: Sequence[Text],
    outputs: Sequence[PathLike],
    settings: SelectSettings,
    seed: int = 1,
) -> None:
    """Write the share of one tokenised file, or of a source and a target, that is most like `domains`.

    The monolingual method judges a pair by its source alone.
    """
    texts = [read_text(path) for path in pools]
    check_line_counts(pools[0], len(texts[0]), pools[-1], len(texts[-1]))
    if len(texts[0]) < 2:
        raise UserError("has too few lines to select from. Give more text.", pools[0])
    judged = 1 if settings.method == "monolingual" else len(texts)
    kept = most_in_domain(texts[:judged], domains[:judged], settings, seed)
    for text, output in zip(texts, outputs, strict=True):
        write_text(output, "".join(f"{line}\n" for line in text.take(kept).lines()))
    log.info("Selected %s of %s lines.", f"{len(kept):,}", f"{len(texts[0]):,}")
