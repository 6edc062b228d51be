"""A sentence as the decoder gets it: its tokens, and the limits on how they are translated."""

from bisect import bisect_left
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from phraseloom.text.scripts import is_unspaced
from phraseloom.translate.models import Models
from phraseloom.translate.read.sources import Piece, counts_in
from phraseloom.translate.read.terms import TermMatch


class Query(NamedTuple):
    tokens: list[str]
    terms: Sequence[TermMatch]  # the spans whose translation is given
    ordered: Sequence[int]  # the tokens that keep their order
    zones: Sequence[tuple[int, int]]  # the spans whose translations stay together
    piece: Piece | None  # the sentence that it is, or is a repair of; None for a fragment

    def is_name(self, at: int) -> bool:
        """Whether the token has a capital that its place does not explain. If it is unknown, it is copied."""
        return self.tokens[at] != self.tokens[at].lower() and (at > 0 or self.tokens[at].isupper())


def query_of(piece: Piece, terms: Sequence[TermMatch], models: Models) -> Query:
    """`terms` are those of the piece's whole source, in order."""
    inside = [
        term._replace(start=term.start - piece.start, end=term.end - piece.start)
        for term in terms[slice(*(bisect_left(terms, (at,)) for at in (piece.start, piece.end)))]
        if term.end <= piece.end
    ]
    runs = _foreign_runs(piece.tokens, models)
    ordered = [*piece.ordered(), *(at for run in runs for at in range(*run))]
    counted = [(at, at + 2) for at in counts_in(piece.tokens) if models.pipeline.reads_counts]
    zones = [*piece.zones(models.pipeline.parses_markup), *runs, *counted]
    return Query(piece.tokens, inside, ordered, zones, piece)


def _foreign_runs(tokens: Sequence[str], models: Models) -> list[tuple[int, int]]:
    """Unknown characters in a row of a script without spaces. They are copied, and must stay one word."""
    if not models.pipeline.parses_markup or "".join(tokens).isascii():
        return []
    flags = [bool(is_unspaced(token)) and not models.dictionary.certainty(token) for token in tokens]
    edges = np.flatnonzero(np.diff([False, *flags, False])).reshape(-1, 2).tolist()
    return [(start, end) for start, end in edges if end - start > 1]
