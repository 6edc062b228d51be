"""What a reviewer should look at in a translation."""

from collections.abc import Iterator

from phraseloom.decode.batch import Origin
from phraseloom.decode.dictionary import Dictionary
from phraseloom.decode.hypotheses import Hypothesis
from phraseloom.text.marks import is_word
from phraseloom.text.markup.parse import Parsed
from phraseloom.text.markup.stand_ins import PLACEHOLDERS
from phraseloom.text.negation import negations
from phraseloom.text.pipeline import TextPipeline
from phraseloom.text.scripts import width
from phraseloom.translate.read.sources import Source

UNKNOWN_WORD, NEGATION, LENGTH = "unknown-word", "negation", "length"
TERM, MARKUP, UNTRANSLATED = "term", "markup", "untranslated"
ODD_RATIO, SLACK = 1.7, 12  # times longer or shorter than usual, once so many letters are added to both sides
LIKELY = 0.05  # p(target | source) of a word's usual translations


def markup_of(parsed: Parsed) -> list[str]:
    """The placeholders and tags that a translation must have too."""
    slots = [slot.text for slot in parsed.slots.values() if slot.kind in PLACEHOLDERS]
    return sorted([*slots, *(pair.closing.strip() for pair in parsed.pairs if pair.kind == "tag")])


class Reviewer:
    def __init__(self, pipeline: TextPipeline, dictionary: Dictionary) -> None:
        self.dictionary, self.ratio = dictionary, pipeline.style.length_ratio if pipeline.style else 1.0
        self.ours, self.theirs = negations(pipeline.source), negations(pipeline.target)

    def __call__(self, source: Source, found: Hypothesis) -> Iterator[str]:
        if any(self._is_word(source, at) for at in self._unknown(source, found)):
            yield UNKNOWN_WORD
        if self._loses_negation(source, found):
            yield NEGATION
        expected, size = (width("".join(tokens)) for tokens in (source.tokens, found.tokens))
        if not 1 / ODD_RATIO < (size + SLACK) / (self.ratio * expected + SLACK) < ODD_RATIO:
            yield LENGTH
        if source.parsed.unpaired:
            yield MARKUP

    def _unknown(self, source: Source, found: Hypothesis) -> Iterator[int]:
        """The places of tokens that the table lacks: copied, guessed, or left to a network."""
        left = set(range(len(source.tokens)))
        for step in found.steps:
            if step.origin in (Origin.COPIED, Origin.GUESSED):
                yield step.start
            if step.origin != Origin.NETWORK:
                left.difference_update(range(step.start, step.end))
        yield from (at for at in left if not self.dictionary.certainty(source.tokens[at]))

    @staticmethod
    def _is_word(source: Source, at: int) -> bool:
        return is_word(source.tokens[at]) and at not in source.parsed.slots

    def _usual_words(self, word: str, likely: float = LIKELY) -> set[str]:
        return {
            one.lower()
            for entry in self.dictionary([word])
            if entry.forward >= likely
            for one in entry.target
        }

    def _loses_negation(self, source: Source, found: Hypothesis) -> bool:
        """Whether `not` has none of its translations, or `unpublish` only those of `publish`."""
        negators = [token for token in source.tokens if self.ours.is_word(token)]
        known = (list(filter(self.dictionary.certainty, self.ours.stems(token))) for token in source.tokens)
        stems = {at: some for at, some in enumerate(known) if some}
        if not (negators or stems) or any(map(self.theirs.is_word, found.tokens)):
            return False
        written = {token.lower() for token in found.tokens}
        prefixed = any(map(self.theirs.stems, written)) and not stems
        if not prefixed and any(written.isdisjoint(self._negating(word)) for word in negators):
            return True
        for step, first in found.spans():
            for at in stems.keys() & range(step.start, step.end):
                plain = set().union(*(self._usual_words(stem) for stem in stems[at]))
                others = (
                    word
                    for place, word in enumerate(source.tokens[step.start : step.end], step.start)
                    if place != at
                )
                explained = plain.union(*map(self._usual_words, others))
                words = {word.lower() for word in found.tokens[first : first + step.length] if len(word) > 3}
                if words & plain and words <= explained:
                    return True
        return False

    def _negating(self, word: str) -> set[str]:
        """The table's words for a negation, which count where the target's are not listed."""
        return set() if self.theirs.words else self._usual_words(word)
