"""What a reviewer should look at in a translation."""

from collections.abc import Iterator, Sequence
from functools import partial

from phraseloom.decode.batch import Origin
from phraseloom.decode.hypotheses import Hypothesis
from phraseloom.decode.polarity import MOSTLY
from phraseloom.text.marks import is_word
from phraseloom.text.markup.no_prose import has_unknown_syntax
from phraseloom.text.markup.parse import Parsed
from phraseloom.text.markup.stand_ins import PLACEHOLDERS
from phraseloom.text.scripts import width
from phraseloom.translate.models import Models
from phraseloom.translate.read.sources import Source

UNKNOWN_WORD, NEGATION, LENGTH = "unknown-word", "negation", "length"
TERM, MARKUP, SYNTAX, UNTRANSLATED = "term", "markup", "syntax", "untranslated"
ODD_RATIO, SLACK = 1.7, 12  # times longer or shorter than usual, once so many letters are added to both sides
LIKELY = 0.05  # p(target | source) of a word's usual translations


def markup_of(parsed: Parsed) -> list[str]:
    """The placeholders and tags that a translation must have too."""
    slots = [slot.text for slot in parsed.slots.values() if slot.kind in PLACEHOLDERS]
    return sorted([*slots, *(pair.closing.strip() for pair in parsed.pairs if pair.kind == "tag")])


class Reviewer:
    def __init__(self, models: Models) -> None:
        self.dictionary, self.polarity, style = models.dictionary, models.polarity, models.pipeline.style
        self.reads_markup = not models.pipeline.tokenized
        self.ratio = style.length_ratio if style else 1.0

    def __call__(self, source: Source, found: Hypothesis) -> Iterator[str]:
        if any(self._is_word(source, at) for at in self._unknown(source, found)):
            yield UNKNOWN_WORD
        if self._changes_negation(source.tokens, found.tokens) or self._loses_prefix(source, found):
            yield NEGATION
        expected, size = (width("".join(tokens)) for tokens in (source.tokens, found.tokens))
        if not 1 / ODD_RATIO < (size + SLACK) / (self.ratio * expected + SLACK) < ODD_RATIO:
            yield LENGTH
        if source.parsed.unpaired:
            yield MARKUP
        if self.reads_markup and has_unknown_syntax(source.segment.text, source.parsed):
            yield SYNTAX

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

    def _changes_negation(self, source: Sequence[str], target: Sequence[str]) -> bool:
        """This asks more than the search does, which must leave room for a free translation."""
        polarity = self.polarity
        if polarity.may_lose(source, target) or polarity.adds(source, target, MOSTLY):
            return True
        written = {token.lower() for token in target}
        negators = filter(polarity.ours.is_word, () if polarity.theirs else source)
        return any(written.isdisjoint(polarity.usual_words(word, LIKELY)) for word in negators)

    def _loses_prefix(self, source: Source, found: Hypothesis) -> bool:
        """Whether `unpublish` has only the translations of `publish`."""
        stems = {at: some for at, some in enumerate(map(self.polarity.affirmed, source.tokens)) if some}
        if not stems or any(map(self.polarity.theirs.is_word, found.tokens)):
            return False
        usual = partial(self.polarity.usual_words, likely=LIKELY)
        for step, first in found.spans():
            for at in stems.keys() & range(step.start, step.end):
                plain = frozenset().union(*map(usual, stems[at]))
                others = (source.tokens[place] for place in range(step.start, step.end) if place != at)
                words = {word.lower() for word in found.tokens[first : first + step.length] if len(word) > 3}
                if words & plain and words <= plain.union(*map(usual, others)):
                    return True
        return False
