"""What a model is fine-tuned on: the training pairs as plain text, each with its closest match."""

import heapq
from collections.abc import Iterator, Sequence
from hashlib import blake2b
from typing import NamedTuple

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import Levenshtein

from phraseloom.corpus.folder import CorpusFolder
from phraseloom.corpus.holdout import source_hash
from phraseloom.ids.fuzzy import build_fuzzy_index, candidates
from phraseloom.memory.matches import CANDIDATES
from phraseloom.pretrained.plain import CLOSE_MATCH, STAND_IN, Plain, Request
from phraseloom.text.pipeline import TextPipeline

LEAST_SIMILARITY = CLOSE_MATCH - 0.05  # so that the model also sees matches that it should not trust


class Pair(NamedTuple):
    """Tokens, joined by spaces."""

    source: str
    target: str

    @property
    def digest(self) -> str:
        """Without case, which a few more pairs may change for any word."""
        return blake2b("\t".join(self).casefold().encode(), digest_size=8).hexdigest()


class Example(NamedTuple):
    request: Request
    target: str


def _usable_pairs(text: CorpusFolder) -> Iterator[Pair]:
    """A pair that adds or drops a placeholder would teach the model to do so."""
    with text.source.open("rb") as sources, text.target.open("rb") as targets:
        for lines in zip(sources, targets, strict=True):
            pair = Pair(*(line.decode().rstrip("\n") for line in lines))
            if sorted(STAND_IN.findall(pair.source)) == sorted(STAND_IN.findall(pair.target)):
                yield pair


def sample_pairs(text: CorpusFolder, size: int, seed: int) -> list[Pair]:
    """Up to `size` distinct pairs, in a random order in which those of one source stand together."""
    drawn = heapq.nsmallest(size, ((source_hash(pair.source, seed), pair) for pair in _usable_pairs(text)))
    return list(dict.fromkeys(pair for _, pair in drawn))


def _matches(pairs: Sequence[Pair], memory: Sequence[Pair]) -> Iterator[str]:
    """For each pair, the target of the closest other source in `memory`, if one is close."""
    targets = dict(memory)
    sources, queries = list(targets), [pair.source for pair in pairs]
    near = candidates(build_fuzzy_index(sources), queries, np.ones(len(sources), np.uint8), CANDIDATES)
    for query, numbers in zip(queries, near, strict=True):
        others = [sources[number] for number in numbers if sources[number] != query]
        best = process.extractOne(
            query, others, scorer=Levenshtein.normalized_similarity, score_cutoff=LEAST_SIMILARITY
        )
        yield targets[best[0]] if best else ""


def examples(pairs: Sequence[Pair], memory: Sequence[Pair], pipeline: TextPipeline) -> list[Example]:
    found = []
    for pair, match in zip(pairs, _matches(pairs, memory) if memory else [""] * len(pairs), strict=True):
        source = Plain(pair.source.split(), pipeline)
        request = Request(source.text, source.target(match.split()))
        found.append(Example(request, source.target(pair.target.split())))
    return found
