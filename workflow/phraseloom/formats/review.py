"""How far each translation can be trusted, by its file's marks and by the record."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from phraseloom.formats.base import Request, Unit
from phraseloom.formats.document import FUZZY, Document, Entry, entry_units
from phraseloom.formats.record import ACCEPTED, Fact, Record, TextInFile, Verdict

FINISHED, DRAFT, STALE, MISSING, BROKEN = "finished", "draft", "stale", "missing", "broken"


def texts_of(entry: Entry) -> dict[int, TextInFile]:
    """The entry's translations, by the positions of its segments."""
    return {
        at: TextInFile(entry.keys[at], entry.segments[at].text, translation, entry.is_marked)
        for at, translation in enumerate(entry.translations)
        if translation.strip()
    }


class Review:
    """A document, and the record's verdict on each of its translations."""

    def __init__(self, document: Document, facts: Iterable[Fact], request: Request) -> None:
        self.document, self.record = document, Record(facts, request.source, request.target)
        texts = {entry: texts_of(entry) for entry in document.entries}
        every = [text for own in texts.values() for text in own.values()]
        verdicts = iter(self.record.judge(every, document.source_is_key))
        self.verdicts = {entry: {at: next(verdicts) for at in own} for entry, own in texts.items()}

    def fault(self, entry: Entry, at: int) -> str:
        """Why the translation cannot be one of its source, or ""."""
        from phraseloom.text.markup.compare import placeholder_difference  # `--help` does not wait for it

        if entry.is_misaligned:
            return "its list has another length than the source's"
        if self.verdicts[entry][at].fact.kind == ACCEPTED and not self.verdicts[entry][at].is_stale:
            return ""
        source, _, form = entry.segments[at]
        return placeholder_difference(source, entry.translations[at], form, self.record.target)

    def is_draft(self, entry: Entry, at: int) -> bool:
        """An edit finishes a draft, unless the format has a flag of its own that is still set."""
        fact, is_known, _ = self.verdicts[entry][at]
        is_edited = is_known and self.document.marks_by_note and not entry.is_flagged
        return fact.is_ours or (entry.is_marked and not is_edited)

    def state(self, entry: Entry, at: int) -> str:
        if at not in self.verdicts[entry]:
            return BROKEN if entry.is_misaligned else MISSING
        if self.verdicts[entry][at].is_stale:
            return STALE
        return BROKEN if self.fault(entry, at) else DRAFT if self.is_draft(entry, at) else FINISHED

    def units(self, path: Path, request: Request) -> Iterator[Unit]:
        """The finished translations, to learn from. The rest are counted."""
        for entry in self.document.entries:
            if entry.status not in ("", FUZZY):
                request.skipped[entry.status] += 1
                continue
            for at, translation in enumerate(entry.translations):
                state = self.state(entry, at)
                status = "" if state in (FINISHED, MISSING) else state
                one = replace(entry, segments=[entry.segments[at]], translations=[translation], status=status)
                yield from entry_units([one], path, request)


def _state(verdict: Verdict, is_noted: bool) -> str:
    is_draft = verdict.fact.is_ours or (is_noted and not verdict.is_known)
    return STALE if verdict.is_stale else DRAFT if is_draft else FINISHED


def finished_rows(rows: Iterable[tuple[Unit, bool]], facts: set[Fact], request: Request) -> Iterator[Unit]:
    """The units of a table that are neither drafts nor stale. Each comes with whether it has our note."""
    states: Iterable[tuple[Unit, Sequence[str]]] = ((unit, [DRAFT] * noted) for unit, noted in rows)
    if facts:  # `translate` has held this table in memory, so it fits
        rows = list(rows)
        forward = [TextInFile(unit.context, unit.source, unit.targets[0], noted) for unit, noted in rows]
        backward = [text._replace(source=text.translation, translation=text.source) for text in forward]
        sides = zip(
            Record(facts, request.source, request.target).judge(forward),
            Record(facts, request.target, request.source).judge(backward),
            strict=True,
        )
        states = (
            (unit, [_state(own, noted and not other.is_known), _state(other, False)])
            for (unit, noted), (own, other) in zip(rows, sides, strict=True)
        )
    for unit, found in states:
        reason = next((state for state in found if state != FINISHED), "")
        if reason and unit.targets[0].strip():
            request.skipped[reason] += 1
        else:
            yield unit
