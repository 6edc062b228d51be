"""A sentence as the decoder gets it: its tokens, and the limits on how they are translated."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import regex

from phraseloom.memory.links import Linked
from phraseloom.text.scripts import is_unspaced
from phraseloom.translate.models import Models
from phraseloom.translate.read.sources import Piece, counts_in
from phraseloom.translate.read.terms import TermMatch, terms_within

_is_camel_case = regex.compile(r"\p{Lu}*+\p{Ll}++\p{Lu}\p{L}*+").fullmatch


class Query(NamedTuple):
    tokens: list[str]
    terms: Sequence[TermMatch]  # the spans whose translation is given
    ordered: Sequence[int]  # the tokens that keep their order
    zones: Sequence[tuple[int, int]]  # the spans whose translations stay together
    piece: Piece  # the sentence that it is, or is a repair of
    drafts: Sequence[Linked] = ()  # a pretrained model's translations of that sentence, best first

    def is_name(self, at: int) -> bool:
        """Whether the token has a capital that its place does not explain. If it is unknown, it is copied."""
        return self.tokens[at] != self.tokens[at].lower() and (at > 0 or self.tokens[at].isupper())


def query_of(piece: Piece, models: Models) -> Query:
    inside = terms_within(piece.terms, piece.start, piece.end)
    if copies := _copies(piece, models):
        taken = {at for term in inside for at in range(term.start, term.end)}
        inside += [TermMatch(at, at + 1, [[piece.typed[at]]], False) for at in copies if at not in taken]
        inside.sort()
    runs = [*_foreign_runs(piece.tokens, models), *_names(piece.tokens, models)]
    ordered = [*piece.ordered(), *(at for run in runs for at in range(*run))]
    counted = [(at, at + 2) for at in counts_in(piece.tokens) if models.pipeline.reads_counts]
    zones = [*piece.zones(models.pipeline.parses_markup), *runs, *counted]
    return Query(piece.tokens, inside, ordered, zones, piece)


def _foreign_runs(tokens: Sequence[str], models: Models) -> list[tuple[int, int]]:
    """Unknown characters in a row of a script without spaces. They are copied, and must stay one word."""
    if not models.pipeline.parses_markup or "".join(tokens).isascii():
        return []
    return _runs([bool(is_unspaced(token)) and not models.dictionary.certainty(token) for token in tokens])


def _names(tokens: Sequence[str], models: Models) -> list[tuple[int, int]]:
    """Capitalised words in a row that stay as they are, such as `Microsoft Word`. They keep their order."""
    casers = models.pipeline.truecasers
    if not casers or casers[0].capitalizes_nouns or sum(map(str.istitle, tokens)) < 2:
        return []

    def stays(word: str) -> bool:
        return all(entry.target == (word,) for entry in models.dictionary([word])[:1])

    return _runs([token.istitle() and token.isalpha() and stays(token) for token in tokens])


def _copies(piece: Piece, models: Models) -> list[int]:
    """Words to copy whatever the table has: a name alone, and a keyword that only the background knows."""
    casers, tokens = models.pipeline.truecasers, piece.tokens
    if not casers:
        return []
    if len(piece.source.tokens) == 1:
        return [0] if _is_camel_case(piece.typed[0]) else []
    loud = [False, *map(str.isupper, tokens), False]  # several in a row are emphasis
    return [
        at
        for at, token in enumerate(tokens)
        if loud[at : at + 3] == [False, True, False]
        and casers[0].is_keyword(token)
        and casers[0].usual_form(token).islower()
        and {entry.is_own for entry in models.dictionary([token])} == {False}
    ]


def _runs(flags: Sequence[bool]) -> list[tuple[int, int]]:
    edges = np.flatnonzero(np.diff([False, *flags, False])).reshape(-1, 2).tolist()
    return [(start, end) for start, end in edges if end - start > 1]
