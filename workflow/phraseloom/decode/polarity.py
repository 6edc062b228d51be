"""Whether a translation has lost a negation, or gained one."""

from collections.abc import Sequence
from functools import cached_property, lru_cache

from phraseloom.decode.dictionary import Dictionary
from phraseloom.text.inflection import is_content_word
from phraseloom.text.marks import is_word
from phraseloom.text.pipeline import TextPipeline

OFTEN, MOSTLY = 0.3, 0.7  # shares of a word's translations that are negated
POSSIBLE = 0.01  # p(target | source)
SHORT = 3  # letters

Tokens = Sequence[str]


class Polarity:
    def __init__(self, pipeline: TextPipeline, dictionary: Dictionary) -> None:
        self.dictionary, (self.ours, self.theirs) = dictionary, pipeline.negations
        self._language = pipeline.source
        self.is_negative = lru_cache(maxsize=1 << 16)(self._is_negative)
        self.usual_words = lru_cache(maxsize=1 << 14)(self._usual_words)

    def _usual_words(self, word: str, likely: float = POSSIBLE) -> frozenset[str]:
        entries = (entry for entry in self.dictionary([word]) if entry.forward >= likely)
        return frozenset(token.lower() for entry in entries for token in entry.target)

    def affirmed(self, word: str) -> list[str]:
        """The known words that `word` is the opposite of, as `unpublish` is of `publish`."""
        return list(filter(self.dictionary.certainty, self.ours.stems(word)))

    def _is_negative(self, word: str, share: float = OFTEN) -> bool:
        """Whether a source word may be translated with a negation, as `not`, `invalid` and `failed` may."""
        if self.ours.is_word(word) or self.affirmed(word):
            return True
        entries = self.dictionary([word]) if is_content_word(word, self._language) else ()
        return sum(entry.forward for entry in entries if self._negates(entry.target)) >= share

    @cached_property
    def _target_words(self) -> frozenset[str]:
        return frozenset(word.lower() for word in self.dictionary.index.words)

    def _is_opposite(self, word: str) -> bool:
        """Whether a target word is a known one after a negating prefix: `ungültig`, but not `Unterseite`."""
        return any(stem in self._target_words for stem in self.theirs.stems(word))

    def _companions(self, negation: str) -> frozenset[str]:
        """The words that need a negation beside them to translate this one, as `kann` does for `cannot`."""
        targets = (entry.target for entry in self.dictionary([negation]))
        return frozenset(word.lower() for target in targets if self._negates(target) for word in target)

    @cached_property
    def plain_negation(self) -> str | None:
        """The source's word of negation that the table knows best."""
        return max(filter(self.dictionary.certainty, sorted(self.ours.words)), key=self._rows, default=None)

    def _rows(self, word: str) -> int:
        return sum(self._negates(entry.target) for entry in self.dictionary([word]))

    def _negates(self, target: Tokens) -> bool:
        return any(map(self.theirs.is_word, target))

    def adds(self, source: Tokens, target: Tokens, share: float = OFTEN) -> bool:
        return self._negates(target) and not any(self.is_negative(word, share) for word in source)

    def may_lose(self, source: Tokens, target: Tokens) -> bool:
        """Whether the source has a word of negation, and the target neither such a word nor such a prefix."""
        if not any(map(self.ours.is_word, source)) or self._negates(target):
            return False
        return bool(self.theirs) and not any(map(self._is_opposite, target))

    def loses(self, source: Tokens, target: Tokens) -> bool:
        """The same, where every word of the target is known to say something else. `fehlt` is `not found`."""
        if not self.may_lose(source, target):
            return False
        each = (
            self._companions(word) if self.ours.is_word(word) else self.usual_words(word) for word in source
        )
        plain = frozenset[str]().union(*each)
        return all(word.lower() in plain for word in target if len(word) > SHORT and is_word(word))

    def is_kept(self, source: Tokens, target: Tokens) -> bool:
        return not (self.adds(source, target) or self.loses(source, target))
