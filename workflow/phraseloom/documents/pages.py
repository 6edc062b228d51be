"""A page of running text. It has no keys, so the whole file is one draft or one translation."""

from collections.abc import Callable, Iterator
from pathlib import Path

from phraseloom.documents.jobs import FileJob, has_content
from phraseloom.documents.targets import Finding, Outcome, Target
from phraseloom.formats import record, review
from phraseloom.formats.base import Request
from phraseloom.formats.document import Entry
from phraseloom.formats.prose.plain import on_one_line
from phraseloom.formats.record import WHOLE_FILE, TextInFile, Verdict, read_facts
from phraseloom.progress import log


class Page(Target):
    def __init__(self, job: FileJob, request: Request, overwrite: bool) -> None:
        super().__init__(job, request)
        self.source, self.document = job.source.read_bytes(), job.load(None, request)
        self.verdict = self._judge(job.output) if self.is_there and not overwrite else None
        self.copy: bytes | None = None
        if self.verdict and self.is_copy and not self.facts:
            log.info("%s is there already, and is kept. --overwrite replaces it.", job.output)
        is_free = not self.verdict or self.verdict.fact.is_ours or self.verdict.fact.kind == record.COPIED
        if self.is_copy and is_free and not overwrite and has_content(job.home):
            home = self._judge(job.home)
            if not home.fact.is_ours:
                self.copy = job.home.read_bytes()
                self.verdict = home._replace(fact=home.fact._replace(kind=record.COPIED))

    @property
    def is_wanted(self) -> bool:
        """Whether there is no translation, or only our draft of an earlier source."""
        return not self.verdict or (self.verdict.fact.is_ours and self.verdict.is_stale)

    def _judge(self, path: Path) -> Verdict:
        text = TextInFile(WHOLE_FILE, self.source, path.read_bytes())
        return self.record(self.facts_about(path, [text.translation])).judge([text])[0]

    def wanted(self, entry: Entry) -> list[int]:
        return [0] if self.is_wanted else []

    def is_translated(self, entry: Entry) -> bool:
        return not self.is_wanted

    def findings(self) -> Iterator[Finding]:
        path = self.job.output
        if self.document.drafts or not self.document.entries:
            return
        if not self.verdict:
            yield Finding(review.MISSING, path, path.name)
        elif self.verdict.is_stale:
            yield Finding(review.STALE, path, path.name, "its source has changed")
        else:
            yield Finding(review.DRAFT if self.verdict.fact.is_ours else review.FINISHED, path, path.name)

    def _has_drafted_lines(self) -> bool:
        """Whether plain text that a person has edited still has lines as we drafted them."""
        drafts = {fact.text.hash for fact in self.facts if fact.is_ours and fact.key != WHOLE_FILE}
        lines = self.request.lines(self.job.output) if drafts else ()
        return any(record.digest(line.strip()) in drafts for line in lines)

    def accept(self, is_chosen: Callable[[set[str]], bool] | None) -> int:
        if not self.verdict or not (is_chosen({self.job.output.name}) if is_chosen else not self.is_wanted):
            return 0
        if not (self.verdict.fact.is_ours or self.verdict.is_stale or self._has_drafted_lines()):
            return 0
        text = TextInFile(WHOLE_FILE, self.source, self.found[self.job.output] or b"")
        self.verdict = Verdict(self.record(set()).fact(text, record.ACCEPTED), True, False)
        return 1

    def outcome(self) -> Outcome:
        """Plain text can be read as a corpus, so its drafts are also recorded line by line."""
        if self.verdict and not self.is_wanted:
            is_unrelated = self.is_copy and not (self.facts or self.copy)
            content = None if self.copy == self.found[self.job.output] else self.copy
            known = read_facts(self.job.home) if self.copy else self.facts
            is_accepted = self.verdict.fact.kind == record.ACCEPTED
            lines = {fact for fact in known if fact.key != WHOLE_FILE and not is_accepted}
            return Outcome(content, set() if is_unrelated else {self.verdict.fact, *lines})
        content = self.document.content()
        texts = [TextInFile(WHOLE_FILE, self.source, content)]
        if self.job.format.is_plain_text:
            drafts = self.document.drafts.items()
            texts += (
                TextInFile("", one.segments[0].text, on_one_line(draft.texts[0])) for one, draft in drafts
            )
        return Outcome(content, {self.record(set()).fact(text, record.DRAFT) for text in texts})
