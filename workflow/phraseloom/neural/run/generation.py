"""The model's second use: target phrases for tokenised source phrases."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from phraseloom.arrays import Ints
from phraseloom.neural.run import phrase_search as search
from phraseloom.neural.run.phrase_search import Beam
from phraseloom.neural.run.scoring import TrainedScorer

_PIECES_PER_WORD = 4  # room for subwords in a target of a given number of words
_HYPOTHESES = 2048  # in a batch


class Candidate(NamedTuple):
    target: str
    score: float  # log p(target | source)


def _generate(
    scorer: TrainedScorer,
    sources: Sequence[str],
    max_words: int,
    each: int,
    find: Callable[[Tensor, int], Beam],
) -> list[list[Candidate]]:
    """Each source's distinct targets, best first. `find(c, longest)` keeps `each` hypotheses for a source."""
    network = scorer.encoder_decoder()
    vocabulary = network.vocabularies["target"]
    subwords = vocabulary.pieces is not None
    encoded = network.vocabularies["source"].encode(sources)
    longest = max_words * (_PIECES_PER_WORD if subwords else 1)

    def work(rows: Ints) -> list[tuple[int, str, float]]:
        found = find(network.summaries(scorer.batch(encoded, rows)), longest)
        texts = map(vocabulary.decode, found.symbols.tolist())
        return list(zip(rows[found.source.cpu().numpy()].tolist(), texts, found.score.tolist(), strict=True))

    batches = scorer.runner.map(work, len(sources), max(_HYPOTHESES // each, 1), "generating, sources")
    scores = {(row, text): score for batch in batches for row, text, score in batch}
    if subwords:  # pieces can spell a word in several ways, and its score is that of the usual one
        pairs = [
            (row, text) for row, text in scores if text.count(" ") < max_words and "" not in text.split(" ")
        ]
        again = scorer.score([sources[row] for row, _ in pairs], [text for _, text in pairs])
        scores = dict(zip(pairs, again.tolist(), strict=True))
    candidates: list[list[Candidate]] = [[] for _ in sources]
    for (row, text), score in sorted(scores.items(), key=lambda item: -item[1]):
        candidates[row].append(Candidate(text, score))
    return candidates


def best_targets(
    scorer: TrainedScorer, sources: Sequence[str], beam: int, max_words: int, margin: float = math.inf
) -> list[list[Candidate]]:
    """By beam search, up to `beam` targets for each source that score within `margin` of its best."""
    decoder = scorer.encoder_decoder().decoder
    find = partial(search.beam_search, decoder, width=beam, margin=margin)
    return _generate(scorer, sources, max_words, beam, lambda c, longest: find(c, longest=longest))


def sampled_targets(
    scorer: TrainedScorer, source: str, samples: int, max_words: int, temperature: float = 1.0, seed: int = 1
) -> list[Candidate]:
    """The distinct targets among `samples` drawn from the model."""
    decoder = scorer.encoder_decoder().decoder
    random = torch.Generator(scorer.runner.hardware.device).manual_seed(seed)

    def draw(c: Tensor, longest: int) -> Beam:
        sizes = np.diff([*range(0, samples, _HYPOTHESES), samples]).tolist()
        parts = [search.sample(decoder, c.expand(size, -1), longest, temperature, random) for size in sizes]
        found = Beam(*map(torch.cat, zip(*parts, strict=True)))
        return found._replace(source=torch.zeros_like(found.source))

    return _generate(scorer, [source], max_words, samples, draw)[0]
