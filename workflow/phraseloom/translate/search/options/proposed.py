"""Options from a sentence model's n-best list: its phrases, and how far it agrees with every other option."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from phraseloom.corpus.folder import Written
from phraseloom.decode.batch import Batch, Origin
from phraseloom.decode.chart import NONE
from phraseloom.decode.choices import BatchSpan, with_lists
from phraseloom.decode.features import UNKNOWN_AT, UNKNOWN_VALUE
from phraseloom.memory.links import Linked, normal_form
from phraseloom.pretrained.plain import Plain
from phraseloom.translate.models import Models
from phraseloom.translate.read.sources import Piece
from phraseloom.translate.search.options.source import Offer, OptionSource, Tokens
from phraseloom.translate.search.queries import Query

# For an option: how far the model uses its words, whether only the model has it, and whether it copies an
# unknown word. The last takes the place of the fixed penalty, so that a name may still be copied.
WORDS, ONLY, COPIED = "PretrainedWords0", "PretrainedOnly0", "Copied0"
# With these, the weight from which every feature starts tuning is a sensible one. A dev set may be tiny.
SCALES = {WORDS: 5.0, ONLY: -3.0, COPIED: -30.0}
NEW_PAIR, NEW_WORD = 0.1, 0.3  # the probability of a pair that the table lacks, and a source word's weight
LONGEST_PHRASE = 5  # source tokens; the whole sentence is a phrase too
DECAY = 0.6  # the weight of a translation, beside that of the one before it


class _Shares(NamedTuple):
    """The weighted share of a sentence's translations that have each thing. Keys are in `normal_form`."""

    phrases: dict[Tokens, dict[Tokens, float]]  # the targets of a source phrase, in their own case
    words: dict[str, float]


class ProposedPhrases(OptionSource):
    features = tuple(SCALES)

    def __init__(self, models: Models) -> None:
        super().__init__(models)
        self._latest: dict[Piece, _Shares] = {}  # the repairs of a batch ask about its sentences again

    @staticmethod
    def applies(models: Models) -> bool:
        return models.phrase_proposer is not None

    def offers(self, queries: Sequence[Query], unknown: Sequence[str]) -> Iterator[tuple[BatchSpan, Offer]]:
        for number, (phrases, _) in self._shares(queries):
            tokens = queries[number].tokens
            words = tuple(map(normal_form, tokens))
            for size in set(map(len, phrases)):
                for start, end in enumerate(range(size, len(words) + 1)):
                    if targets := phrases.get(words[start:end]):
                        yield from (
                            ((number, start, end), one) for one in self._new(tokens[start:end], targets)
                        )

    def _new(self, source: Sequence[str], targets: dict[Tokens, float]) -> Iterator[Offer]:
        known, size = {entry.target for entry in self.models.dictionary(source)}, len(source)
        for target, share in targets.items():
            if target not in known:
                features = {ONLY: SCALES[ONLY] * size}
                yield Offer(target, NEW_PAIR * share, Origin.NETWORK, NEW_WORD**size, features=features)

    def score(self, batch: Batch, queries: Sequence[Query]) -> Batch:
        """The model's agreement with an option depends on the sentence, so no two spans may share a list."""
        shares = {number: words for number, (_, words) in self._shares(queries) if words}
        spans = [
            (number, start, start + place + 1)
            for number in shares
            for start, place in np.argwhere(batch.spans[slice(*batch.source.offsets[number:][:2])] != NONE)
        ]
        batch = with_lists(batch, dict.fromkeys(spans, ()), shared=False)
        features, starts = batch.features, batch.layout.starts
        for number, start, end in spans:
            own = batch.spans[batch.source.offsets[number] + start, end - start - 1]
            for choice in range(batch.lists[own], batch.lists[own + 1]):
                each = [shares[number].get(normal_form(word), 0) for word in batch.targets.tokens(choice)]
                # A correction outranks the model, so it counts as fully agreed.
                agreed = len(each) if batch.origins[choice] == Origin.LEARNT else sum(each)
                features[choice, starts[WORDS]] = SCALES[WORDS] * (agreed - len(each) / 2)
        features[:, starts[COPIED]] = SCALES[COPIED] * features[:, UNKNOWN_AT] / UNKNOWN_VALUE
        features[:, UNKNOWN_AT] = 0
        return batch

    def _shares(self, queries: Sequence[Query]) -> list[tuple[int, _Shares]]:
        """Those of each query that is a whole sentence, after its number."""
        assert self.models.phrase_proposer
        pieces = {number: query.piece for number, query in enumerate(queries) if query.piece}
        if not self._latest.keys() >= set(pieces.values()):
            distinct = list(dict.fromkeys(pieces.values()))
            lists = self.models.phrase_proposer.propose(distinct)
            self._latest = dict(zip(distinct, map(self._count, distinct, lists), strict=True))
        return [(number, self._latest[piece]) for number, piece in pieces.items()]

    def _count(self, piece: Piece, translations: Sequence[str]) -> _Shares:
        usable = list(self._linked(piece, translations))
        weights = [DECAY**rank for rank in range(len(usable))]
        shares = _Shares(defaultdict(lambda: defaultdict(float)), defaultdict(float))
        for linked, weight in zip(usable, weights, strict=True):
            for ours, theirs in dict.fromkeys(_phrase_pairs(linked, piece.edges())):
                shares.phrases[ours][theirs] += weight / sum(weights)
            for word in set(map(normal_form, linked.target)):
                shares.words[word] += weight / sum(weights)
        return shares

    def _linked(self, piece: Piece, translations: Sequence[str]) -> Iterator[Linked]:
        """The linker reads plain text, in which it links a placeholder's alias like any name."""
        pipeline = self.models.pipeline
        source = Plain.of(piece.typed, pipeline)
        for line in translations:
            linked = self.models.linker.link(Written(source.text, source.target(line.split(" "), pipeline)))
            if (
                linked
                and (ours := source.restored(linked.source))
                and (theirs := source.restored(linked.target))
            ):
                yield Linked(ours, theirs, linked.links)


def _phrase_pairs(linked: Linked, edges: Sequence[int]) -> Iterator[tuple[Tokens, Tokens]]:
    """None crosses one of the `edges`, since markup is placed by where phrases meet."""
    source, target = tuple(map(normal_form, linked.source)), tuple(linked.target)
    if not edges:
        yield source, target
    for start in range(len(source)):
        last = min(start + LONGEST_PHRASE, len(source), *(edge for edge in edges if edge > start))
        for end in range(start + 1, last + 1):
            if span := linked.target_span(start, end):
                yield source[start:end], target[slice(*span)]
