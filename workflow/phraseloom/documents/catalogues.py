"""A catalogue or a table, whose entries are judged one by one."""

import tempfile
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

from phraseloom.documents import outputs
from phraseloom.documents.jobs import FileJob, has_content
from phraseloom.documents.targets import Finding, Outcome, Target
from phraseloom.errors import UserError
from phraseloom.formats import record
from phraseloom.formats.base import Request
from phraseloom.formats.document import FUZZY, Document, Entry
from phraseloom.formats.keyed.document import KeyedDocument
from phraseloom.formats.record import WHOLE_FILE, Fact, TextInFile
from phraseloom.formats.registry import fillable_suffixes
from phraseloom.formats.review import BROKEN, DRAFT, FINISHED, MISSING, STALE, Review, texts_of

_WORST_FIRST = (BROKEN, STALE, MISSING, DRAFT, FINISHED)


class Catalogue(Target):
    """Starts from the output if a person may have worked on it, and otherwise from the project's file."""

    def __init__(self, job: FileJob, request: Request, overwrite: bool) -> None:
        super().__init__(job, request)
        self.overwrite = overwrite
        self.added: set[Fact] = set()
        self.review = self.home = self._review(job.home if has_content(job.home) else None)
        if self.is_copy and self.is_there and (job.is_keyed or not overwrite):
            self._use_existing_output()
        self.document = self.review.document

    def _review(self, path: Path | None) -> Review:
        document = self.job.load(path, self.request)
        texts = (text for entry in document.entries for text in entry.translations)
        facts = self.facts_about(path, texts) if path else set()
        if isinstance(document, KeyedDocument):
            ours = {(fact.key, fact.text.hash): fact.kind for fact in facts if fact.is_ours}

            def is_ours(text: TextInFile) -> bool:
                kind = ours.get((text.key, record.digest(text.translation)))
                return kind == record.DRAFT or (kind == record.MARKED and text.is_marked)

            document.empty_misaligned(is_ours)
        return Review(document, facts, self.request)

    def _whole(self, content: bytes) -> Fact:
        """The fact by which a later run sees that nobody has edited this output."""
        return self.record(set()).fact(TextInFile(WHOLE_FILE, "", content), record.COPIED)

    def _use_existing_output(self) -> None:
        """`-o` has found a file: go on with it, make it again from the input, or refuse."""
        job, content, name = self.job, self.found[self.job.output] or b"", self.job.source.name
        if not job.is_keyed and content == job.home.read_bytes():
            return
        try:
            output = self._review(job.output)
        except UserError as error:
            raise outputs.refusal(job.output, f"is no translation of {name} ({error.message[:-1]})") from None
        if isinstance(keyed := output.document, KeyedDocument):
            if not self.facts and keyed.theirs and keyed.theirs.keys().isdisjoint(keyed.source.resources):
                raise outputs.refusal(job.output, f"has none of the keys of {name}")
            self.added = outputs.adopt_newer(output, self.home)
        elif self._whole(content) in self.facts and outputs.can_be_remade(output, self.home):
            return
        elif not outputs.is_up_to_date(output, self.home):
            raise outputs.refusal(
                job.output, f"has been worked on, but {name} has entries that differ from it"
            )
        self.review = output

    def _adopted(self, entry: Entry) -> set[int]:
        adopted = self.document.adopted if isinstance(self.document, KeyedDocument) else {}
        return set(adopted.get(entry, ()))

    def _settled(self, entry: Entry) -> set[int]:
        """The segments that need no draft: their text stays, or is copied from the input."""
        return (self.review.verdicts[entry].keys() - self._outdated(entry)) | self._adopted(entry)

    def _outdated(self, entry: Entry) -> set[int]:
        return {at for at, one in self.review.verdicts[entry].items() if one.fact.is_ours and one.is_stale}

    def needed(self, entry: Entry) -> list[int]:
        """The positions of the segments that ought to have a translation."""
        is_open = entry.status in ("", FUZZY)
        return [at for at, segment in enumerate(entry.segments) if is_open and segment.text.strip()]

    def wanted(self, entry: Entry) -> list[int]:
        if entry.is_misaligned:
            return []
        kept = (
            self._adopted(entry) if self.overwrite or entry in self.document.guesses else self._settled(entry)
        )
        return [at for at in self.needed(entry) if at not in kept]

    def is_translated(self, entry: Entry) -> bool:
        return (
            entry.status in ("", FUZZY) and entry not in self.document.guesses and bool(self._settled(entry))
        )

    def give_up(self, entry: Entry) -> None:
        """Our draft for an earlier source must not stay in its place."""
        if (outdated := self._outdated(entry)) and not self.is_translated(entry):
            self.document.withdraw(entry, outdated)

    def finding(self, entry: Entry) -> Finding | None:
        draft = self.document.drafts.get(entry)
        new = self._adopted(entry).union(draft.texts if draft else ())
        places = {self.review.state(entry, at): at for at in self.needed(entry) if at not in new}
        if not places:
            return None
        state = min(places, key=_WORST_FIRST.index)
        if entry in self.document.guesses:
            state, reason = STALE, "msgmerge took it from another message"
        elif state == BROKEN:
            reason = self.review.fault(entry, places[state])
        else:
            reason = "its source has changed" if state == STALE else ""
        named = self.job.is_keyed and entry.segments[0].context
        return Finding(state, self.job.output, named or entry.segments[0].text, reason)

    def findings(self) -> Iterator[Finding]:
        return filter(None, map(self.finding, self.document.entries))

    def accept(self, is_chosen: Callable[[set[str]], bool] | None) -> int:
        count = 0
        for entry, verdicts in self.review.verdicts.items():
            if entry.is_misaligned or not verdicts or not self.needed(entry):
                continue
            if is_chosen:
                names = {*entry.keys, *(name for segment in entry.segments for name in segment[:2])}
                is_fit = is_chosen(names - {""})
            else:
                is_faulty = any(self.review.fault(entry, at) for at in verdicts)
                is_fit = not (is_faulty or self._outdated(entry) or entry in self.document.guesses)
            is_finished = all(self.review.state(entry, at) == FINISHED for at in verdicts)
            if is_fit and (entry.is_marked or not is_finished):
                self.added.update(
                    self.review.record.fact(one, record.ACCEPTED) for one in texts_of(entry).values()
                )
                if entry.is_marked:
                    self.document.accepted.add(entry)
                count += 1
        return count

    def _reread(self, content: bytes) -> Document:
        """The saved file, loaded again: the record must hash each text as a later run will read it."""
        job = self.job
        settings = self.document.settings_once_filled or self.request.settings
        ending = job.output.suffix if job.output.suffix.lower() in fillable_suffixes() else job.source.suffix
        with tempfile.TemporaryDirectory() as folder:
            (path := Path(folder, f"translated{ending}")).write_bytes(content)
            return job.load(path, replace(self.request, settings=settings))

    def _facts_of(self, entry: Entry, saved: Entry) -> Iterator[Fact]:
        draft, texts = self.document.drafts.get(entry), texts_of(saved)
        drafted = draft.texts.keys() if draft else set()
        for at in drafted & texts.keys():
            yield self.review.record.fact(texts[at], record.MARKED if saved.is_marked else record.DRAFT)
        # A guess of msgmerge, or an unknown text with our comment, must not be recorded as a person's.
        is_doubtful = entry.is_marked and (self.document.marks_by_note or entry in self.document.guesses)
        for at, (fact, is_known, _) in self.review.verdicts[entry].items():
            if fact.kind == record.MARKED and not saved.is_marked:  # the mark went with a neighbour's
                fact = fact._replace(kind=record.DRAFT)
            if at not in drafted | self._adopted(entry) and (is_known or not is_doubtful):
                yield fact._replace(kind=record.COPIED) if self._is_fresh and not fact.is_ours else fact

    @property
    def _is_fresh(self) -> bool:
        """Whether the output is being made from the input."""
        return self.is_copy and self.review is self.home

    def outcome(self) -> Outcome:
        document = self.document
        is_changed = document.drafts or document.accepted or any(map(self._adopted, document.entries))
        content = document.content() if is_changed or self._is_fresh or not self.is_there else None
        saved = document if content is None else self._reread(content)
        accepted = {(fact.key, fact.text) for fact in self.added if fact.kind == record.ACCEPTED}
        facts = self.added | {
            fact
            for entries in zip(document.entries, saved.entries, strict=True)
            for fact in self._facts_of(*entries)
            if (fact.key, fact.text) not in accepted
        }
        spare, language = document.keys_without_entry(), self.review.record.target
        unused = self.facts - self.review.record.used
        facts |= {fact for fact in unused if fact.key in spare or fact.text.language != language}
        if self._is_fresh and content and not self.job.is_keyed:
            facts.add(self._whole(content))
        return Outcome(None if content == self.found[self.job.output] else content, facts)
