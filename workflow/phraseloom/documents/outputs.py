"""Comparing a catalogue that `-o` finds already there (`output`) with the project's own (`home`)."""

from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

from phraseloom.errors import UserError
from phraseloom.formats.document import Entry
from phraseloom.formats.keyed.document import KeyedDocument
from phraseloom.formats.record import ACCEPTED, COPIED, Fact, Verdict
from phraseloom.formats.review import Review


class _ReviewedSegment(NamedTuple):
    review: Review
    entry: Entry
    at: int

    @property
    def verdict(self) -> Verdict | None:
        return self.review.verdicts[self.entry].get(self.at)

    @property
    def is_human(self) -> bool:
        return self.verdict is not None and not self.verdict.fact.is_ours


def refusal(path: Path, why: str) -> UserError:
    return UserError(
        f"{why}, and its content would be lost. Name another output, or delete this one if you have "
        "finished with it. To go on with it alone, fill it with --in-place.",
        path,
    )


def _segments(review: Review) -> list[_ReviewedSegment]:
    return [
        _ReviewedSegment(review, entry, at)
        for entry in review.document.entries
        for at in range(len(entry.segments))
    ]


def _pairs(output: Review, home: Review) -> list[tuple[_ReviewedSegment, _ReviewedSegment]]:
    """The segments that have the same key and source in both."""
    waiting: dict[tuple[str, str], list[_ReviewedSegment]] = defaultdict(list)
    for segment in reversed(_segments(home)):
        waiting[segment.entry.keys[segment.at], segment.entry.segments[segment.at].text].append(segment)
    found = (
        (own, waiting[own.entry.keys[own.at], own.entry.segments[own.at].text]) for own in _segments(output)
    )
    return [(own, others.pop()) for own, others in found if others]


def _is_newer(own: _ReviewedSegment, other: _ReviewedSegment) -> bool:
    """Whether the input has a finished text where the output has none, our draft or an older copy."""
    present, offered = own.verdict, other.verdict
    is_misaligned = own.entry.is_misaligned or other.entry.is_misaligned
    if not offered or is_misaligned or other.review.is_draft(other.entry, other.at):
        return False
    if present and present.fact.text == offered.fact.text:
        return offered.fact.kind == ACCEPTED and (present.fact.is_ours or present.is_stale)
    return not present or present.fact.is_ours or present.fact.kind == COPIED


def adopt_newer(output: Review, home: Review) -> set[Fact]:
    """Give a file with one language the newer translations beside the source. Returns the facts to record.

    They include those of drafts that were copied back there, which must not return as a person's texts.
    """
    assert isinstance(output.document, KeyedDocument) and isinstance(home.document, KeyedDocument)
    facts = {segment.verdict.fact for segment in _segments(home) if segment.verdict and not segment.is_human}
    for own, other in _pairs(output, home):
        if other.verdict and _is_newer(own, other):
            output.document.adopt(own.entry, own.at, home.document)
            facts.add(other.verdict.fact._replace(kind=COPIED))
    return facts


def can_be_remade(output: Review, home: Review) -> bool:
    """Whether an untouched output holds no translation that the input has since lost."""
    if pairs := _pairs(output, home):
        return not any(own.is_human and not other.verdict for own, other in pairs)
    return not any(segment.is_human for segment in _segments(output))


def is_up_to_date(output: Review, home: Review) -> bool:
    """Whether the output has the input's entries, and hides none of its translations."""
    pairs = _pairs(output, home)
    return len(pairs) == len(_segments(output)) == len(_segments(home)) and not any(
        _is_newer(*pair) for pair in pairs
    )
