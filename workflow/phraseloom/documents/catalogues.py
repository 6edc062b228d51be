"""A catalogue or a table, whose entries are judged one by one."""

import tempfile
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

from phraseloom.documents.jobs import WRITABLE, Job, has_content
from phraseloom.documents.targets import Finding, Outcome, Target
from phraseloom.errors import UserError
from phraseloom.formats import record
from phraseloom.formats.base import Request
from phraseloom.formats.document import FUZZY, Document, Entry
from phraseloom.formats.keyed import KeyedDocument
from phraseloom.formats.record import WHOLE_FILE, Fact, Text, read_facts
from phraseloom.formats.review import BROKEN, DRAFT, FINISHED, MISSING, STALE, Review, texts_of

_WORST_FIRST = (BROKEN, STALE, MISSING, DRAFT, FINISHED)


def _places(review: Review) -> dict[tuple[str, str], list[tuple[Entry, int]]]:
    """The segments by key and source."""
    places: dict[tuple[str, str], list[tuple[Entry, int]]] = {}
    for entry in review.document.entries:
        for at, segment in enumerate(entry.segments):
            places.setdefault((entry.keys[at], segment.text), []).append((entry, at))
    return places


class Catalogue(Target):
    """Starts from the output if a person may have worked on it, and otherwise from the project's file."""

    def __init__(self, job: Job, request: Request, overwrite: bool) -> None:
        super().__init__(job, request)
        self.overwrite = overwrite
        self.added: set[Fact] = set()
        self.guesses: set[Entry] = set()
        known = self.facts | read_facts(job.home)
        self.review = self.home = self._review(job.home if has_content(job.home) else None, known)
        if self.is_copy and self.is_there and (job.is_keyed or not overwrite):
            self._meet_output()
        self.document = self.review.document

    def _review(self, path: Path | None, facts: set[Fact]) -> Review:
        document = self.job.load(path, self.request)
        if isinstance(document, KeyedDocument):
            ours = {(fact.key, fact.text.hash): fact.kind for fact in facts if fact.is_ours}

            def is_ours(text: Text) -> bool:
                kind = ours.get((text.key, record.digest(text.translation)))
                return kind == record.DRAFT or (kind == record.MARKED and text.is_marked)

            document.empty_misfits(is_ours)
        return Review(document, facts, self.request)

    def _whole(self, content: bytes) -> Fact:
        """That the output is a copy of the input with our drafts, and nothing else."""
        return self.record(set()).fact(Text(WHOLE_FILE, "", content), record.COPIED)

    def _refusal(self, why: str) -> UserError:
        return UserError(
            f"{why}, and its content would be lost. Name another output, or if you have finished with this "
            "one, delete it. To go on with it, fill it with --in-place.",
            self.job.output,
        )

    def _meet_output(self) -> None:
        """Choose between the output that is there and the input, so that neither's translations are lost."""
        job, content = self.job, self.found[self.job.output] or b""
        if not job.is_keyed and content == job.home.read_bytes():
            return
        try:
            output = self._review(job.output, self.facts)
        except UserError as error:
            raise self._refusal(f"is no translation of {job.source.name} ({error.message[:-1]})") from None
        here, there = _places(output), _places(self.home)
        pairs = [
            pair
            for place in here.keys() & there.keys()
            for pair in zip(here[place], there[place], strict=False)
        ]
        newer = [(own, other) for own, other in pairs if self._is_newer(output, own, other)]
        if isinstance(output.document, KeyedDocument) and isinstance(self.home.document, KeyedDocument):
            keyed = output.document
            if not self.facts and keyed.theirs and not keyed.theirs.keys() & keyed.source.resources.keys():
                raise self._refusal(f"has none of the keys of {job.source.name}")
            for (entry, at), (other, other_at) in newer:
                keyed.adopt(entry, at, self.home.document)
                self.added.add(self.home.verdicts[other][other_at].fact._replace(kind=record.COPIED))
            self.added |= {
                v.fact for own in self.home.verdicts.values() for v in own.values() if v.fact.is_ours
            }
            self.review = output
            return
        theirs = {
            (entry, at) for entry, own in output.verdicts.items() for at in own if not own[at].fact.is_ours
        }
        emptied = any(own in theirs and not entry.translations[at].strip() for own, (entry, at) in pairs)
        if self._whole(content) in self.facts and not emptied and (pairs or not theirs):
            return
        if newer or {place: len(found) for place, found in here.items()} != {
            place: len(found) for place, found in there.items()
        }:
            raise self._refusal(f"has been worked on, but {job.source.name} has entries that differ from it")
        self.review = output

    def _is_newer(self, output: Review, own: tuple[Entry, int], other: tuple[Entry, int]) -> bool:
        """Whether the input has a person's text where the output has none, our draft or an older copy."""
        (entry, at), (home, home_at) = own, other
        present, offered = output.verdicts[entry].get(at), self.home.verdicts[home].get(home_at)
        if not offered or offered.fact.is_ours or entry.is_misfit or home.is_misfit:
            return False
        if self.job.is_keyed and self.home.is_draft(home, home_at):
            return False
        if present and present.fact.text == offered.fact.text:
            return offered.fact.kind == record.ACCEPTED and (present.fact.is_ours or present.is_stale)
        return not present or present.fact.is_ours or present.fact.kind == record.COPIED

    def _adopted(self, entry: Entry) -> set[int]:
        return (
            set(self.document.adopted.get(entry, ())) if isinstance(self.document, KeyedDocument) else set()
        )

    def _outdated(self, entry: Entry) -> set[int]:
        return {at for at, one in self.review.verdicts[entry].items() if one.fact.is_ours and one.is_stale}

    def _needed(self, entry: Entry) -> list[int]:
        is_open = entry.status in ("", FUZZY)
        return [at for at, segment in enumerate(entry.segments) if is_open and segment.text.strip()]

    def wanted(self, entry: Entry) -> list[int]:
        if entry.is_misfit:
            return []
        if self.overwrite or entry in self.guesses:
            return [at for at in self._needed(entry) if at not in self._adopted(entry)]
        kept = self.review.verdicts[entry].keys() - self._outdated(entry) | self._adopted(entry)
        return [at for at in self._needed(entry) if at not in kept]

    def is_translated(self, entry: Entry) -> bool:
        is_open = entry.status in ("", FUZZY) and entry not in self.guesses
        return is_open and bool(
            self.review.verdicts[entry].keys() - self._outdated(entry) | self._adopted(entry)
        )

    def give_up(self, entry: Entry) -> None:
        """Our draft for an earlier source must not stay in its place."""
        if (outdated := self._outdated(entry)) and not self.is_translated(entry):
            self.document.withdraw(entry, outdated)

    def _finding(self, entry: Entry) -> Finding | None:
        draft = self.document.drafts.get(entry)
        left = [
            at
            for at in self._needed(entry)
            if at not in {*(draft.texts if draft else ()), *self._adopted(entry)}
        ]
        if not left:
            return None
        state, at = min(
            ((self.review.state(entry, at), at) for at in left), key=lambda one: _WORST_FIRST.index(one[0])
        )
        reason = {
            STALE: "its source has changed",
            BROKEN: state == BROKEN and self.review.fault(entry, at),
        }.get(state)
        if entry in self.guesses:
            state, reason = STALE, "msgmerge took it from another message"
        named = self.job.is_keyed and entry.segments[0].context
        return Finding(state, self.job.output, named or entry.segments[0].text, reason or "")

    def findings(self) -> Iterator[Finding]:
        return filter(None, map(self._finding, self.document.entries))

    def accept(self, is_chosen: Callable[[set[str]], bool] | None) -> int:
        count = 0
        for entry, verdicts in self.review.verdicts.items():
            if entry.is_misfit or not verdicts or not self._needed(entry):
                continue
            if is_chosen:
                names = {*entry.keys, *(name for segment in entry.segments for name in segment[:2])}
                is_fit = is_chosen(names - {""})
            else:
                is_faulty = any(self.review.fault(entry, at) for at in verdicts)
                is_fit = not (is_faulty or self._outdated(entry) or entry in self.guesses)
            if is_fit and (
                entry.is_marked or any(self.review.state(entry, at) != FINISHED for at in verdicts)
            ):
                self.added |= {
                    self.review.record.fact(one, record.ACCEPTED) for one in texts_of(entry).values()
                }
                self.document.accepted |= {entry} if entry.is_marked else set()
                count += 1
        return count

    def _reread(self, content: bytes) -> Document:
        """Digests are of texts as a reader will get them, after the format's escapes and spacing."""
        job = self.job
        settings = self.document.settings_once_filled or self.request.settings
        ending = job.output.suffix if job.output.suffix.lower() in WRITABLE else job.source.suffix
        with tempfile.TemporaryDirectory() as folder:
            (path := Path(folder, f"translated{ending}")).write_bytes(content)
            return job.load(path, replace(self.request, settings=settings))

    def outcome(self) -> Outcome:
        document, is_fresh = self.document, self.review is self.home and self.is_copy
        is_changed = document.drafts or document.accepted or any(map(self._adopted, document.entries))
        content = document.content() if is_changed or is_fresh or not self.is_there else None
        saved = document if content is None else self._reread(content)
        facts = set(self.added)
        for entry, reread in zip(document.entries, saved.entries, strict=True):
            texts, kind = texts_of(reread), record.MARKED if reread.is_marked else record.DRAFT
            drafted = document.drafts[entry].texts if entry in document.drafts else {}
            facts |= {self.review.record.fact(texts[at], kind) for at in drafted if at in texts}
            for at, (fact, is_known, _) in self.review.verdicts[entry].items():
                # A mark on a text that the record lacks may be that of a draft, so nothing is known of it.
                is_unclear = (
                    not is_known and entry.is_marked and (document.marks_by_note or entry in self.guesses)
                )
                if not (is_unclear or at in drafted or at in self._adopted(entry)):
                    facts.add(fact._replace(kind=record.COPIED) if is_fresh and not fact.is_ours else fact)
        accepted = {(fact.key, fact.text) for fact in self.added if fact.kind == record.ACCEPTED}
        facts = {fact for fact in facts if fact in self.added or (fact.key, fact.text) not in accepted}
        spare, language = document.keys_without_entry(), self.review.record.target
        unused = self.facts - self.review.record.used
        facts |= {fact for fact in unused if fact.key in spare or fact.text.language != language}
        if is_fresh and content and not self.job.is_keyed:
            facts.add(self._whole(content))
        return Outcome(None if content == self.found[self.job.output] else content, facts)
