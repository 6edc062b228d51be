"""Options for a word that the table lacks, from one that it has: the same in another case or form."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache
from math import exp

from rapidfuzz.distance import Prefix

from phraseloom.decode.batch import Origin
from phraseloom.decode.choices import BatchSpan
from phraseloom.text.inflection import share_stem
from phraseloom.text.marks import is_word
from phraseloom.translate.models import Models
from phraseloom.translate.search.options.source import Offer, OptionSource
from phraseloom.translate.search.queries import Query

SHORTEST_STEM, LONGEST_ENDING = 4, 3
RELATIVES, TARGETS = 3, 4  # known words for an unknown one, and translations of each
PER_LETTER = -0.5  # log probability, for each letter of the two endings
LIKELY = 0.1  # p(target | source)


class Backoff(OptionSource):
    def __init__(self, models: Models) -> None:
        super().__init__(models)
        self._guesses = lru_cache(maxsize=1 << 14)(self._guess)

    @staticmethod
    def applies(models: Models) -> bool:
        return models.pipeline.parses_markup and bool(models.pipeline.truecasers)

    def offers(self, queries: Sequence[Query], unknown: Sequence[str]) -> Iterator[tuple[BatchSpan, Offer]]:
        guesses = {word: some for word in unknown if (some := self._guesses(word))}
        for number, query in enumerate(queries if guesses else ()):
            for at, word in enumerate(query.tokens):
                if word in guesses and not query.is_name(at):
                    yield from (((number, at, at + 1), offer) for offer in guesses[word])

    @cached_property
    def _source_words(self) -> list[str]:
        return sorted(self.models.pipeline.truecasers[0].usual, key=str.lower)

    def _relatives(self, word: str) -> Iterator[tuple[int, str]]:
        """The words that differ from `word` only in their endings, each after the length of those."""
        stem, words = word[: max(len(word) - LONGEST_ENDING, SHORTEST_STEM)], self._source_words
        for at in range(bisect_left(words, stem, key=str.lower), len(words)):
            if not (other := words[at]).lower().startswith(stem):
                return
            shared = Prefix.similarity(word, other.lower())
            near = len(other) - shared <= LONGEST_ENDING and (
                shared >= SHORTEST_STEM or other.lower() == word
            )
            if near and share_stem(word, other, self.models.pipeline.source):
                yield len(word) + len(other) - 2 * shared, other

    def _guess(self, word: str) -> list[Offer]:
        offers, polarity = [], self.models.polarity
        relatives = sorted(self._relatives(word.lower()))[:RELATIVES]
        if polarity.ours.is_word(word) and polarity.plain_negation:  # `won't` must at least say `not`
            relatives.append((LONGEST_ENDING, polarity.plain_negation))
        for distance, other in relatives:
            usable = [
                entry
                for entry in self.models.dictionary([other])
                if entry.forward >= LIKELY and all(map(is_word, entry.target)) and entry.target != (other,)
            ]
            share = exp(PER_LETTER * distance)
            offers += [Offer(one.target, share, Origin.GUESSED, like=one.row) for one in usable[:TARGETS]]
        return offers
