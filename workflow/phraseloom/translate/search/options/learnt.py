"""Options from pairs that the table has not seen: corrections, and pairs that were held out.

A pair's words are linked, and its phrases extracted, only when a sentence to translate shares words with it.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache

from phraseloom.corpus.folder import Written
from phraseloom.decode.batch import Origin
from phraseloom.decode.choices import BatchSpan
from phraseloom.memory.links import normal_form
from phraseloom.memory.matches import Corrections
from phraseloom.text.inflection import is_content_word
from phraseloom.translate.models import Models
from phraseloom.translate.search.options.source import Offer, OptionSource, Tokens
from phraseloom.translate.search.queries import Query

LONGEST_PHRASE = 5
RECENT = 5  # corrections that are asked about a phrase
FADING, DOUBT = 0.8, 0.3  # the weight of each older correction, and of the chance that all are wrong
TRUST = 0.7  # the share of a phrase's probability that corrections take from the table, at most
PRIOR = 0.1  # each translation in the user's own text counts as this many corrections
PER_WORD = 0.5  # the lexical weight of a target word


class LearntPhrases(OptionSource):
    def __init__(self, models: Models) -> None:
        super().__init__(models)
        assert models.memory
        self._memory, self._corrections, self._indexed = models.memory, models.memory.corrections, 0
        self._having: dict[Tokens, list[Written]] = defaultdict(list)  # the corrections with each phrase
        self._phrases = lru_cache(maxsize=1 << 10)(self._extract)

    @staticmethod
    def applies(models: Models) -> bool:
        return models.memory is not None

    def offers(self, queries: Sequence[Query], unknown: Sequence[str]) -> Iterator[tuple[BatchSpan, Offer]]:
        """The corrections are asked about every span, and the stored pairs about the `unknown` words."""
        self._index(self._memory.corrections)
        stored = zip(unknown, self._memory.holding(unknown), strict=True)
        holding = {word: pairs for word, pairs in stored if pairs}
        found: dict[Tokens, list[Offer]] = {}
        for number, query in enumerate(queries):
            if not self._having and holding.keys().isdisjoint(query.tokens):
                continue
            for start, end in _spans(len(query.tokens)):
                if (source := tuple(query.tokens[start:end])) not in found:
                    found[source] = self.taught(source) or self._recalled(holding, source)
                for offer in found[source]:
                    yield (number, start, end), offer

    def taught(self, source: Tokens) -> list[Offer]:
        """The translations of a phrase in the latest corrections that have it."""
        self._index(self._memory.corrections)
        recent = self._having.get(tuple(map(normal_form, source)), ())[: -RECENT - 1 : -1]
        return self._offers_from(list(filter(self._corrections.stands, recent)), source)

    def _recalled(self, holding: Mapping[str, Sequence[Written]], source: Tokens) -> list[Offer]:
        """Offers from the stored pairs that hold an unknown word of `source`, with its capitals."""
        names = [token for token in source if token.isalpha() and not token.islower()]
        pairs = (pair for word in source for pair in holding.get(word, ()))
        offers = self._offers_from([pair for pair in pairs if all(n in pair.source for n in names)], source)
        # The link of an unknown word is a guess, and a function word is hardly ever the right one.
        language = self.models.pipeline.target
        return [one for one in offers if any(is_content_word(word, language) for word in one.target)]

    def _index(self, corrections: Corrections) -> None:
        if corrections is not self._corrections:
            self._corrections, self._indexed, self._having = corrections, 0, defaultdict(list)
        for pair in corrections.pairs[self._indexed :]:
            words = tuple(map(normal_form, self.models.pipeline.parse(pair.source, form=pair.form).tokens))
            for phrase in {words[start:end] for start, end in _spans(len(words))}:
                self._having[phrase].append(pair)
        self._indexed = len(corrections.pairs)

    def _extract(self, pair: Written) -> dict[Tokens, list[Tokens]]:
        """For each source phrase of `pair`, its translation at each place; an empty one where it has none."""
        phrases: dict[Tokens, list[Tokens]] = {}
        if linked := self.models.linker.link(pair):
            words = tuple(map(normal_form, linked.source))
            for start, end in _spans(len(words)):
                target = tuple(linked.target[slice(*linked.target_span(start, end) or (0, 0))])
                phrases.setdefault(words[start:end], []).append(
                    target if len(target) <= end - start + 3 else ()
                )
        return phrases

    def _offers_from(self, pairs: Sequence[Written], source: Tokens) -> list[Offer]:
        """The translations of `source` in `pairs`, of which the earlier count for more."""
        weights: dict[Tokens, float] = defaultdict(float)
        for age, pair in enumerate(pairs):
            for target in self._phrases(pair).get(tuple(map(normal_form, source)), ()):
                weights[target] += FADING**age
        if not any(weights):
            return []
        total = sum(weights.values()) + DOUBT
        rivals = sum(entry.is_own for entry in self.models.dictionary(source))
        trust = TRUST * len(pairs) / (len(pairs) + PRIOR * rivals)
        return [
            Offer(target, trust * weight / total, Origin.LEARNT, lexical=PER_WORD ** len(target))
            for target, weight in weights.items()
            if target
        ]


def _spans(size: int) -> Iterator[tuple[int, int]]:
    return (
        (start, end)
        for start in range(size)
        for end in range(start + 1, min(start + LONGEST_PHRASE, size) + 1)
    )
