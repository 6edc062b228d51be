"""A catalogue that `-o` finds in its way: whether to go on with it, to make it again, or to stop."""

from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

from phraseloom.errors import UserError
from phraseloom.formats.document import Entry
from phraseloom.formats.keyed import KeyedDocument
from phraseloom.formats.record import ACCEPTED, COPIED, Fact, Verdict
from phraseloom.formats.review import Review


class _Place(NamedTuple):
    review: Review
    entry: Entry
    at: int

    @property
    def verdict(self) -> Verdict | None:
        return self.review.verdicts[self.entry].get(self.at)

    @property
    def is_a_persons(self) -> bool:
        return self.verdict is not None and not self.verdict.fact.is_ours


def refusal(path: Path, why: str) -> UserError:
    return UserError(
        f"{why}, and its content would be lost. Name another output, or delete this one if you have "
        "finished with it. To go on with it alone, fill it with --in-place.",
        path,
    )


def _places(review: Review) -> list[_Place]:
    return [
        _Place(review, entry, at) for entry in review.document.entries for at in range(len(entry.segments))
    ]


def _pairs(output: Review, home: Review) -> list[tuple[_Place, _Place]]:
    """The segments that have the same key and source in both."""
    waiting: dict[tuple[str, str], list[_Place]] = defaultdict(list)
    for place in reversed(_places(home)):
        waiting[place.entry.keys[place.at], place.entry.segments[place.at].text].append(place)
    found = (
        (own, waiting[own.entry.keys[own.at], own.entry.segments[own.at].text]) for own in _places(output)
    )
    return [(own, others.pop()) for own, others in found if others]


def _is_newer(own: _Place, other: _Place) -> bool:
    """Whether the input has a finished text where the output has none, our draft or an older copy."""
    present, offered = own.verdict, other.verdict
    if (
        not offered
        or other.review.is_draft(other.entry, other.at)
        or own.entry.is_misfit
        or other.entry.is_misfit
    ):
        return False
    if present and present.fact.text == offered.fact.text:
        return offered.fact.kind == ACCEPTED and (present.fact.is_ours or present.is_stale)
    return not present or present.fact.is_ours or present.fact.kind == COPIED


def adopt_newer(output: Review, home: Review) -> set[Fact]:
    """Give a file with one language the newer translations beside the source. Returns the facts to record.

    They include those of drafts that were copied back there, which must not return as a person's texts.
    """
    assert isinstance(output.document, KeyedDocument) and isinstance(home.document, KeyedDocument)
    facts = {place.verdict.fact for place in _places(home) if place.verdict and not place.is_a_persons}
    for own, other in _pairs(output, home):
        if other.verdict and _is_newer(own, other):
            output.document.adopt(own.entry, own.at, home.document)
            facts.add(other.verdict.fact._replace(kind=COPIED))
    return facts


def can_be_remade(output: Review, home: Review) -> bool:
    """Whether an untouched output holds no translation that the input has since lost."""
    if pairs := _pairs(output, home):
        return not any(own.is_a_persons and not other.verdict for own, other in pairs)
    return not any(place.is_a_persons for place in _places(output))


def is_up_to_date(output: Review, home: Review) -> bool:
    """Whether the output has the input's entries, and hides none of its translations."""
    pairs = _pairs(output, home)
    return len(pairs) == len(_places(output)) == len(_places(home)) and not any(
        _is_newer(*pair) for pair in pairs
    )
