"""Options from a pretrained model's drafts: their phrases, and how far they agree with every other option."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from phraseloom.decode.batch import Batch, Origin
from phraseloom.decode.chart import NONE
from phraseloom.decode.choices import BatchSpan, with_lists
from phraseloom.decode.features import UNKNOWN_AT, UNKNOWN_VALUE
from phraseloom.memory.links import Linked, normal_form
from phraseloom.translate.models import Models
from phraseloom.translate.read.sources import Piece
from phraseloom.translate.search.drafts import slot_places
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


class ProposedPhrases(OptionSource):
    features = tuple(SCALES)

    @staticmethod
    def applies(models: Models) -> bool:
        return models.pretrained is not None

    def offers(self, queries: Sequence[Query], unknown: Sequence[str]) -> Iterator[tuple[BatchSpan, Offer]]:
        for number, query in enumerate(queries):
            words, phrases = tuple(map(normal_form, query.tokens)), _phrase_shares(query)
            for size in set(map(len, phrases)):
                for start, end in enumerate(range(size, len(words) + 1)):
                    if targets := phrases.get(words[start:end]):
                        offers = self._new(query.tokens[start:end], targets)
                        yield from (((number, start, end), one) for one in offers)

    def _new(self, source: Sequence[str], targets: dict[Tokens, float]) -> Iterator[Offer]:
        known, size = {entry.target for entry in self.models.dictionary(source)}, len(source)
        for target, share in targets.items():
            if target not in known:
                features = {ONLY: SCALES[ONLY] * size}
                yield Offer(target, NEW_PAIR * share, Origin.NETWORK, NEW_WORD**size, features=features)

    def score(self, batch: Batch, queries: Sequence[Query]) -> Batch:
        """The model's agreement with an option depends on the sentence, so no two spans may share a list."""
        shares = {number: _word_shares(query) for number, query in enumerate(queries) if query.drafts}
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


def _weighted(drafts: Sequence[Linked]) -> Iterator[tuple[Linked, float]]:
    weights = [DECAY**rank for rank in range(len(drafts))]
    return ((draft, weight / sum(weights)) for draft, weight in zip(drafts, weights, strict=True))


def _word_shares(query: Query) -> dict[str, float]:
    """The weighted share of the drafts that have each word, in its `normal_form`."""
    shares: dict[str, float] = defaultdict(float)
    for draft, weight in _weighted(query.drafts):
        for word in set(map(normal_form, draft.target)):
            shares[word] += weight
    return shares


def _phrase_shares(query: Query) -> dict[Tokens, dict[Tokens, float]]:
    """The same for the targets of each source phrase, which keep their case."""
    shares: dict[Tokens, dict[Tokens, float]] = defaultdict(lambda: defaultdict(float))
    for draft, weight in _weighted(query.drafts):
        for ours, theirs in dict.fromkeys(_phrase_pairs(draft, query.piece)):
            shares[ours][theirs] += weight
    return shares


def _phrase_pairs(linked: Linked, piece: Piece) -> Iterator[tuple[Tokens, Tokens]]:
    """None crosses the edge of a mark, or swaps placeholders: markup is placed by where phrases meet."""
    source, target = tuple(map(normal_form, linked.source)), tuple(linked.target)
    edges, places = piece.edges(), slot_places(piece, linked)
    if not edges and places == sorted(places):
        yield source, target
    for start in range(len(source)):
        last = min(start + LONGEST_PHRASE, len(source), *(edge for edge in edges if edge > start))
        for end in range(start + 1, last + 1):
            if span := linked.target_span(start, end):
                yield source[start:end], target[slice(*span)]
