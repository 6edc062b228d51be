"""From segments to what the decoder searches: their sentences, and the pieces of those."""

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from operator import attrgetter
from typing import NamedTuple

from phraseloom.decode.zones import FROM_THE_START
from phraseloom.memory.choice import Match
from phraseloom.text.casing import SENTENCE_ENDS
from phraseloom.text.marks import is_word
from phraseloom.text.markup.parse import Parsed
from phraseloom.text.markup.stand_ins import ORDERED
from phraseloom.text.markup.style import ending_at
from phraseloom.text.pipeline import TextPipeline
from phraseloom.text.segment import Segment
from phraseloom.translate.read.terms import TermMatch

LONGEST_PIECE = 200  # tokens
LONGEST_COUNT = 9  # digits


@dataclass(frozen=True, eq=False)
class Source:
    """A segment, or one branch of an ICU message, ready to translate."""

    segment: Segment
    parsed: Parsed
    tokens: list[str]  # as the models know them
    openers: Sequence[int] = ()  # words that have a capital because they open a quotation, a line or a clause

    @cached_property
    def anchors(self) -> list[int]:
        """The tokens that the translation has too, one for one: slots and brackets."""
        brackets = (
            at for pair in self.parsed.pairs if pair.kind == "bracket" for at in (pair.start, pair.end - 1)
        )
        return sorted([*self.parsed.slots, *brackets])


class Hint(NamedTuple):
    """The user's translation of a piece's tokens `start:end`. A pretrained model reads it in their place."""

    start: int
    end: int
    tokens: Sequence[str]


class Piece(NamedTuple):
    """A stretch of a source that is searched as one sentence."""

    source: Source
    start: int
    end: int
    match: Match | None = None  # the memory's nearest pair, if the piece is its whole source
    terms: Sequence[TermMatch] = ()  # the glossary's, in order, at their places in the source
    hints: Sequence[Hint] = ()  # in order
    is_answered: bool = False  # by the memory, so that it is searched for alternatives only

    @property
    def tokens(self) -> list[str]:
        return self.source.tokens[self.start : self.end]

    @property
    def typed(self) -> list[str]:
        """The same tokens, in the case that they were typed in."""
        return self.source.parsed.tokens[self.start : self.end]

    def edges(self) -> list[int]:
        """Where marks that are not tokens, such as tags and quotes, open and close around words."""
        parsed = self.source.parsed
        return [
            edge - self.start
            for pair in parsed.pairs
            if pair.kind != "bracket" and not (pair.end - pair.start == 1 and pair.start in parsed.slots)
            for edge in (pair.start, pair.end)
            if self.start < edge < self.end
        ]

    def ordered(self) -> list[int]:
        """The slots whose meaning depends on their order, such as `%s`."""
        slots = self.source.parsed.slots
        return [
            at - self.start for at in range(self.start, self.end) if at in slots and slots[at].kind in ORDERED
        ]

    def zones(self, sentences: bool) -> list[tuple[int, int]]:
        """What a pair of marks holds stays together. So, with `sentences`, does each sentence and amount."""
        size, every = self.end - self.start, self.source.parsed.pairs
        pairs = every[
            slice(*(bisect_left(every, at, key=attrgetter("start")) for at in (self.start, self.end)))
        ]
        spans = {(pair.start - self.start, min(pair.end - self.start, size)) for pair in pairs}
        zones = sorted(span for span in spans if 1 < span[1] - span[0] < size)
        if sentences:
            tokens = self.tokens
            zones += [(at, at + 2) for at in range(size - 1) if _is_amount(tokens[at], tokens[at + 1])]
            stops = [
                at for at, token in enumerate(tokens[:-1]) if token in SENTENCE_ENDS or token.endswith(":")
            ]
            ends = {end for at in stops for end in (at, at + 1)} | {ending_at(tokens)}
            zones += [(FROM_THE_START, end) for end in sorted(ends) if 0 < end < size]
        return zones


def counts_in(tokens: Sequence[str]) -> list[int]:
    """The places of the whole numbers that stand before a word in lower case, and so may count it."""
    return [
        at
        for at, (token, after) in enumerate(pairwise(tokens))
        if token.isdecimal() and len(token) <= LONGEST_COUNT and after.isalpha() and not after[0].isupper()
    ]


def _is_amount(left: str, right: str) -> bool:
    """Whether the tokens are a number and its sign, as in `5%` and `€5`."""
    return (left[-1].isdigit() and right in ("￭%", "￭$", "￭€", "￭£", "￭°")) or (
        right[0].isdigit() and left in ("$￭", "€￭", "£￭", "#￭")
    )


def _openers(parsed: Parsed) -> list[int]:
    tokens = parsed.tokens
    places = {*parsed.walls, *(pair.start for pair in parsed.pairs if pair.kind == "quote")}
    places.update(at for at, token in enumerate(tokens, 1) if token[-1] == ":")
    return sorted(
        at for at in places if 0 < at < len(tokens) and tokens[at].istitle() and is_word(tokens[at])
    )


def read_source(segment: Segment, pipeline: TextPipeline) -> Source:
    parsed = pipeline.parse(segment.text, "source", segment.form)
    tokens = pipeline.truecase(parsed.tokens, "source")
    if not (pipeline.truecasers and (pipeline.parses_markup or parsed.walls)):
        return Source(segment, parsed, tokens)
    caser = pipeline.truecasers[0]
    openers = [at for at in _openers(parsed) if caser.usual_form(tokens[at]).islower()]
    for at in openers:
        tokens[at] = caser.usual_form(tokens[at])
    return Source(segment, parsed, tokens, openers)


def mark_edges(source: Source) -> list[int]:
    """The places where a pair of marks opens or closes, and both sides of each anchor."""
    edges = [edge for pair in source.parsed.pairs for edge in (pair.start, pair.end)]
    return edges + [edge for at in source.anchors for edge in (at, at + 1)]


def pieces_of(source: Source, pipeline: TextPipeline, cuts: Iterable[int] = ()) -> list[Piece]:
    """`source` cut at its walls and at `cuts`, and then wherever a piece is too long. It has at least one."""
    size, pieces = len(source.tokens), []
    if size <= LONGEST_PIECE and not (source.parsed.walls or cuts):
        return [Piece(source, 0, size)]
    for start, end in pairwise(sorted({0, size, *source.parsed.walls, *cuts})):
        for tokens in pipeline.pieces(source.tokens[start:end], LONGEST_PIECE):
            pieces.append(Piece(source, start, start := start + len(tokens)))
    return pieces or [Piece(source, 0, 0)]
