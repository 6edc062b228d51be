"""A catalogue that a reviewer goes through, and that is saved after each entry.

Parsing thousands of entries takes too long to do for each. So the document stays loaded, its accepted entries
add up, and it is read again only when someone else has changed a file.
"""

import json
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from phraseloom.documents.catalogues import Catalogue
from phraseloom.documents.guesses import find_guesses
from phraseloom.documents.jobs import has_content
from phraseloom.documents.saving import save_outcome
from phraseloom.documents.targets import Finding, Outcome, bytes_of
from phraseloom.errors import UserError
from phraseloom.formats import record
from phraseloom.formats.document import NOTE, Draft, Entry
from phraseloom.formats.record import Fact, TextInFile
from phraseloom.formats.review import FINISHED
from phraseloom.memory.matches import Memory

MOST_PENDING = 200  # accepted entries, after which the file is read again: each one slows a save a little

Texts = Mapping[int, str]  # by the positions of an entry's segments


class _Acceptance(NamedTuple):
    texts: Texts
    facts: set[Fact]


class Revision:
    """Entries go by an id that outlasts edits elsewhere in the file, and a restart."""

    def __init__(self, catalogue: Catalogue, name: str, memory: Memory | None) -> None:
        self.name, self._memory = name, memory
        self._start_from(catalogue)

    def _start_from(self, catalogue: Catalogue) -> None:
        find_guesses([catalogue], self._memory)
        self._catalogue, self.document = catalogue, catalogue.document
        self._source, self._facts = bytes_of(catalogue.job.source), catalogue.outcome().facts
        self._accepted: dict[Entry, _Acceptance] = {}
        self._last: tuple[Entry, _Acceptance | None] | None = None  # what `undo` goes back to
        self.entries: dict[str, Entry] = {}
        uses, groups = Counter[str](), Counter(entry.group for entry in self.document.entries)
        for entry in self.document.entries:
            is_alone = entry.group is None or groups[entry.group] == 1  # else `translate` must add them all
            if is_alone and not entry.is_misaligned and catalogue.needed(entry):
                identity = json.dumps([self.name, entry.keys, entry.segments])
                uses[identity] += 1
                self.entries[record.digest(f"{identity} {uses[identity]}")] = entry

    def _is_current(self) -> bool:
        job, found = self._catalogue.job, self._catalogue.found
        found = {job.source: self._source} | found
        return all(bytes_of(path) == content for path, content in found.items())

    def refresh(self, to_accept: bool = False) -> None:
        """Read the files again if they have changed."""
        if self._is_current() and not (to_accept and len(self._accepted) >= MOST_PENDING):
            return
        job = self._catalogue.job
        if not has_content(job.output):
            raise UserError("is gone or empty. Put it back, and try again.", job.output)
        self._start_from(Catalogue(job, self._catalogue.request, overwrite=False))

    def finding(self, entry: Entry) -> Finding | None:
        """None if the entry is finished."""
        found = None if entry in self._accepted else self._catalogue.finding(entry)
        return found if found and found.state != FINISHED else None

    def texts(self, entry: Entry) -> Texts:
        """What the file has now, for each segment that ought to have a translation."""
        if entry in self._accepted:
            return self._accepted[entry].texts
        return {at: entry.translations[at] for at in self._catalogue.needed(entry)}

    def note(self, entry: Entry) -> str:
        """Our comment on the entry's draft, or ""."""
        found = (NOTE.search(comment) for comment in self.document.comments(entry))
        return next((one[0] for one in found if one), "")

    def to_draft(self, entry: Entry) -> set[int]:
        """The segments that have no text of a person's."""
        if entry in self._accepted:
            return set()
        verdicts = self._catalogue.review.verdicts[entry]

        def is_machines(at: int) -> bool:
            if at not in verdicts or entry in self.document.guesses:
                return True
            fact, is_known, _ = verdicts[at]
            return fact.is_ours or (entry.is_marked and not is_known and bool(self.note(entry)))

        return set(filter(is_machines, self._catalogue.needed(entry)))

    def checked(self, entry: Entry, typed: Sequence[str]) -> Texts:
        """The `typed` texts as the file is to have them. One that it cannot hold is an error."""
        present = self.texts(entry)
        if len(typed) != len(present) or not all(map(str.strip, typed)):
            raise UserError("A translation is empty. Type one, or go on to another entry.")
        texts = {
            at: _with_line_breaks(text, entry.segments[at].text, present[at])
            for at, text in zip(present, typed, strict=True)
        }
        for at, text in self._changes(entry, texts).items():
            if flaw := self.document.flaw(text):
                raise UserError(f"{flaw}. Mend it.")
            if entry.coded and not entry.coded[at].restore(text)[1]:
                raise UserError("Each tag of the source must come once, and pairs must not cross. Mend them.")
        return texts

    def accept(self, entry: Entry, texts: Texts) -> None:
        """Save the `checked` texts, as finished."""
        fact, verdicts = self._catalogue.review.record.fact, self._catalogue.review.verdicts
        facts = {
            fact(TextInFile(entry.keys[at], entry.segments[at].text, text), record.ACCEPTED)
            for at, text in texts.items()
        }
        others = (one.fact for other in self.document.sharing_mark(entry) for one in verdicts[other].values())
        facts |= {one._replace(kind=record.DRAFT) for one in others if one.is_ours}
        before = self._accepted.get(entry)
        self._save(entry, _Acceptance(texts, facts))
        self._last = entry, before

    def undo(self) -> bool:
        """Put the last accepted entry back as it was. That cannot be done once the file has been edited."""
        if not (self._last and self._is_current()):
            return False
        self._save(*self._last)
        self._last = None
        return True

    @staticmethod
    def _changes(entry: Entry, texts: Texts) -> dict[int, str]:
        return {at: text for at, text in texts.items() if text != entry.translations[at]}

    def _set(self, entry: Entry, acceptance: _Acceptance | None) -> None:
        self._accepted.pop(entry, None)
        self.document.drafts.pop(entry, None)
        self.document.accepted.discard(entry)
        if acceptance is None:
            return
        self._accepted[entry] = acceptance
        if changes := self._changes(entry, acceptance.texts):
            self.document.fill(entry, Draft(changes, is_final=True))
        elif entry.is_marked:
            self.document.accepted.add(entry)

    def _save(self, entry: Entry, acceptance: _Acceptance | None) -> None:
        """The facts about the replaced drafts stay, in case an editor saves its older copy over ours."""
        catalogue, before = self._catalogue, self._accepted.get(entry)
        self._set(entry, acceptance)
        try:
            content, facts = self.document.content(), (one.facts for one in self._accepted.values())
            is_same = content == catalogue.found[catalogue.job.output]
            save_outcome(catalogue, Outcome(None if is_same else content, self._facts.union(*facts)))
        except Exception:
            self._set(entry, before)
            raise


def _with_line_breaks(typed: str, source: str, present: str) -> str:
    """A browser drops carriage returns, and gettext wants outer line breaks on both sides or on neither."""
    if "\r\n" in source + present:
        typed = re.sub(r"\r?\n", "\r\n", typed)
    start, end = source.removesuffix(source.lstrip("\r\n")), source.removeprefix(source.rstrip("\r\n"))
    if bool(start) != (typed[0] in "\r\n"):
        typed = start + typed.lstrip("\r\n")
    return typed if bool(end) == (typed[-1] in "\r\n") else typed.rstrip("\r\n") + end
