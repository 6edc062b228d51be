"""Which translation answers a segment, when the memory has several for its source."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from rapidfuzz.distance import Levenshtein

from phraseloom.corpus.folder import Written
from phraseloom.corpus.memory import Stored
from phraseloom.text.segment import Segment


class Match(NamedTuple):
    pair: Written
    similarity: float  # one less the edit distance of the sources, in characters, as a share of the longer
    corrected: bool
    agreement: float = 1.0  # the share of the pairs that fit as well and have this target


def _context_matters(segment: Segment, known: Sequence[Written]) -> bool:
    """Whether another context has another translation, as `S` has for Saturday and for Sunday."""
    own = {pair.target for pair in known if pair.context == segment.context}
    return bool(own) and any(pair.target not in own for pair in known)


def _replaces_form(correction: Written, form: str, known: Sequence[Written]) -> bool:
    """A correction that names no plural form replaces the one whose translation is most like it."""
    targets = {pair.form: pair.target for pair in known if pair.form}
    if form not in targets:
        return False
    nearest = min(reversed(targets.values()), key=lambda one: Levenshtein.distance(one, correction.target))
    return targets[form] == nearest


def choose(
    segment: Segment, stored: Sequence[Stored], corrected: Sequence[Written], similarity: float
) -> Match:
    """Among one source's pairs: by form and context, then the latest correction, then the commonest."""
    pairs = [pair for pair, _ in stored]

    def fit(pair: Written) -> tuple[bool, bool]:
        return pair.form == segment.form or not segment.form, pair.context == segment.context

    def correction_rank(number: int) -> tuple[bool, bool, bool, int]:
        pair = corrected[number]
        in_form, in_context = fit(pair)
        if not (in_form or pair.form):
            in_form = _replaces_form(pair, segment.form, [*pairs, *corrected[:number]])
        return in_form, in_context or (not pair.context and is_general), in_context, number

    ranks = [(*fit(pair), pair.form == segment.form, pair.source == segment.text) for pair in pairs]
    if corrected:
        is_general = not _context_matters(segment, [pair for pair in pairs if fit(pair)[0]])
        *fits, _, latest = max(map(correction_rank, range(len(corrected))))
        if not stored or tuple(fits) >= max(ranks)[:2]:
            return Match(corrected[latest], similarity, True)
    votes, best = Counter[str](), max(ranks)
    fitting = [one for one, rank in zip(stored, ranks, strict=True) if rank == best]
    for pair, times in fitting:
        votes[pair.target] += times
    pair = max((pair for pair, _ in fitting), key=lambda pair: votes[pair.target])
    return Match(pair, similarity, False, votes[pair.target] / votes.total())
