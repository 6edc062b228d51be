"""Options for a word that the table lacks, from one that it has: the same in another case or form."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache

import numpy as np
from rapidfuzz.distance import Prefix

from phraseloom.decode.batch import GUESSED
from phraseloom.decode.decoder import Decoder
from phraseloom.decode.dictionary import Dictionary, Entry
from phraseloom.decode.features import COLUMNS_AT, PREVIOUS_AT
from phraseloom.decode.offers import Offer, blank_features
from phraseloom.text.marks import is_word

SHORTEST_STEM, LONGEST_ENDING = 4, 3
RELATIVES, TARGETS = 3, 4  # known words for an unknown one, and translations of each
PER_LETTER = -0.5  # added to each log score, for each letter of the two endings
LIKELY = 0.1  # p(target | source)


class Backoff:
    def __init__(self, vocabulary: Sequence[str], decoder: Decoder, dictionary: Dictionary) -> None:
        """`vocabulary` is the corpus's source words."""
        self.vocabulary, self.decoder, self.dictionary = vocabulary, decoder, dictionary
        self.offers = lru_cache(maxsize=1 << 14)(self._offers)

    @cached_property
    def _sorted(self) -> list[str]:
        return sorted(self.vocabulary, key=str.lower)

    def _relatives(self, word: str) -> Iterator[tuple[int, str]]:
        """The words that differ from `word` only in their endings, each after the length of those."""
        stem = word[: max(len(word) - LONGEST_ENDING, SHORTEST_STEM)]
        for at in range(bisect_left(self._sorted, stem, key=str.lower), len(self._sorted)):
            other = self._sorted[at]
            if not other.lower().startswith(stem):
                return
            shared = Prefix.similarity(word, other.lower())
            if len(other) - shared <= LONGEST_ENDING and (shared >= SHORTEST_STEM or other.lower() == word):
                yield len(word) + len(other) - 2 * shared, other

    def _offers(self, word: str) -> list[Offer]:
        found = []
        for distance, other in sorted(self._relatives(word.lower()))[:RELATIVES]:
            likely = (entry for entry in self.dictionary([other]) if entry.forward >= LIKELY)
            usable = [
                entry for entry in likely if all(map(is_word, entry.target)) and entry.target != (other,)
            ]
            found += [self._offer(entry, distance) for entry in usable[:TARGETS]]
        return found

    def _offer(self, entry: Entry, distance: int) -> Offer:
        index = self.decoder.index
        columns = [index.columns[name][entry.row] for name in self.decoder.columns]
        scores = index.arrays.scores[entry.row] + PER_LETTER * distance
        features = blank_features(entry.target, COLUMNS_AT + len(scores) + len(columns))
        features[PREVIOUS_AT:] = np.concatenate([index.arrays.reordering[entry.row], scores, columns])
        return Offer(entry.target, features, GUESSED)
