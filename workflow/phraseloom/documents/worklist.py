"""One language's entries to review. Each is drafted when it is asked for, with all that has been learnt."""

import os
import re
import time
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from phraseloom.corpus.corrections import accepted
from phraseloom.corpus.folder import Written
from phraseloom.documents.catalogues import Catalogue
from phraseloom.documents.fill import in_syntax
from phraseloom.documents.jobs import Input
from phraseloom.documents.opening import open_targets
from phraseloom.documents.revision import Revision
from phraseloom.errors import UserError
from phraseloom.formats.base import Request
from phraseloom.formats.document import Entry, with_note
from phraseloom.formats.review import DRAFT, FINISHED
from phraseloom.formats.settings import Syntax
from phraseloom.text.segment import Segment
from phraseloom.translator import Translation, Translator


class Row(NamedTuple):
    """An entry in the list. A person's text has no confidence."""

    id: str
    file: str
    state: str
    source: str
    text: str
    confidence: float | None


class Form(NamedTuple):
    """A segment of an entry."""

    segment: Segment
    in_file: str
    text: str  # to start from: a person's, or else the draft
    draft: Translation | None  # None for a name that is copied on purpose


class Card(NamedTuple):
    """All that a reviewer is shown about an entry."""

    row: Row
    reason: str
    comments: list[str]
    forms: list[Form]


class Conflict(UserError):
    """The file no longer has what the reviewer was shown."""


class Unfit(UserError):
    """A translation that changes the markup. It can be saved all the same, but not learnt."""


class _Step(NamedTuple):
    id: str
    file: Revision
    taught: list[Written]


class Worklist:
    """Not for several threads at once. Only files that exist inside the named paths are ever written."""

    def __init__(self, translator: Translator, inputs: Sequence[Input], request: Request) -> None:
        self._translator, self._memory = translator, translator.engine.models.memory
        self._language = request.target
        self.files = [
            Revision(target, name, self._memory)
            for target in open_targets(inputs, None, request)[0]
            if isinstance(target, Catalogue)
            and target.is_there
            and (name := _name(target.job.output, inputs))
        ]
        self._rated: dict[str, Row] = {}  # as each entry was last drafted
        self._last: _Step | None = None

    def rows(self, seconds: float) -> tuple[list[Row], int, list[str]]:
        """The unfinished entries in order, how many of them lack a confidence, and why a file is left out.

        A draft whose file gives no confidence is made again to get one, for about so many `seconds`.
        """
        rows, unrated, problems = {}, [], []
        for file in self.files:
            try:
                file.refresh()
            except UserError as error:
                problems.append(str(error))
                continue
            for row, is_rated in self._listed(file):
                rows[row.id] = row
                unrated += [] if is_rated else [row.id]
        end, size = time.monotonic() + seconds, 1
        while unrated and time.monotonic() < end:
            rows |= {card.row.id: card.row for card in self._cards(unrated[:size])}
            unrated, size = unrated[size:], 2 * size
        return list(rows.values()), len(unrated), problems

    def _listed(self, file: Revision) -> Iterator[tuple[Row, bool]]:
        for name, entry in file.entries.items():
            if not (finding := file.finding(entry)):
                continue
            at, text = next(iter(file.texts(entry).items()))
            row = Row(name, file.name, finding.state, entry.segments[at].text, text, None)
            if not file.to_draft(entry):
                yield row, True
            elif name in self._rated:
                yield self._rated[name]._replace(state=finding.state), True
            elif finding.state == DRAFT and (noted := re.search(r"confidence=(\S+)", file.note(entry))):
                yield row._replace(confidence=float(noted[1])), True
            else:
                yield row, False

    def _file_of(self, name: str) -> Revision | None:
        return next((file for file in self.files if name in file.entries), None)

    def cards(self, names: Sequence[str]) -> list[Card]:
        """Those of the entries that the files still have, each with a new draft."""
        for file in dict.fromkeys(filter(None, map(self._file_of, names))):
            file.refresh()
        return self._cards(names)

    def _cards(self, names: Sequence[str]) -> list[Card]:
        found = [(name, file, file.entries[name]) for name in names if (file := self._file_of(name))]
        wanted = (
            (entry.original(at), entry.syntax)
            for _, file, entry in found
            for at in file.texts(entry)
            if entry.syntax is not Syntax.VERBATIM
        )
        drafts = in_syntax(wanted, self._translator.segments)
        cards = [_card(name, file, entry, drafts) for name, file, entry in found]
        self._rated |= {card.row.id: card.row for card in cards if card.row.state != FINISHED}
        return cards

    def accept(self, name: str, typed: Sequence[str], was: Sequence[str], force: bool = False) -> None:
        """Teach the `typed` texts, and save them in place of those that the entry `was` shown with.

        They are taught first: after a crash in between, the next draft is the reviewer's text.
        """
        if file := self._file_of(name):
            file.refresh(to_accept=True)
        if not (file and (entry := file.entries.get(name))):
            raise Conflict("This entry has been removed from its file, or its source has changed.")
        texts = file.checked(entry, typed)
        if list(file.texts(entry).values()) not in (list(was), list(texts.values())):
            raise Conflict(
                "This entry has been changed in its file. Compare, and accept again to replace it."
            )
        pairs = []
        for at, text in texts.items():
            source, context, form = entry.segments[at]
            try:
                pairs.append(accepted(Written(source, text, context, form), self._language))
            except UserError as error:
                if not force:
                    raise Unfit(error.message) from None
        taught = self._translator.teach(pairs) if self._memory else []
        file.accept(entry, texts)
        self._last = _Step(name, file, taught)

    def undo(self) -> tuple[str, bool]:
        """Take back what the last acceptance taught. Returns its entry, and whether its file is as before."""
        if not self._last:
            raise UserError("There is nothing to undo.")
        name, file, taught = self._last
        is_restored = file.undo()
        for pair in taught:
            self._translator.forget(pair.source, pair.target, context=pair.context, form=pair.form)
        self._last = None
        return name, is_restored


def _name(path: Path, inputs: Sequence[Input]) -> str:
    """The file's path within what the user named; "" if it is elsewhere, or a link leads elsewhere."""
    for place in dict.fromkeys(found.folder if found.optional else found.path for found in inputs):
        if path.resolve().is_relative_to(place.resolve()):
            return os.path.relpath(path, place.parent)
    return ""


def _card(
    name: str, file: Revision, entry: Entry, drafts: Mapping[tuple[Segment, Syntax], Translation]
) -> Card:
    finding, open_places, forms = file.finding(entry), file.to_draft(entry), {}
    for at, in_file in file.texts(entry).items():
        segment = entry.original(at)
        draft = drafts.get((segment, entry.syntax))
        text = in_file if at not in open_places else draft.text if draft else segment.text
        forms[at] = Form(segment, in_file, text, draft)
    rated = (one.draft.confidence if one.draft else 1.0 for at, one in forms.items() if at in open_places)
    confidence = min((value for value in rated if value is not None), default=None)
    first = next(iter(forms.values()))
    row = Row(
        name, file.name, finding.state if finding else FINISHED, first.segment.text, first.text, confidence
    )
    comments = (with_note(comment, "").strip() for comment in file.document.comments(entry))
    reason = finding.reason if finding else ""
    return Card(row, reason, list(filter(None, dict.fromkeys(comments))), list(forms.values()))
