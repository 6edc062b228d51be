"""How far each language has got, and accepting translations as they stand. Neither needs a system."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass, field

from phraseloom.documents.guesses import find_guesses
from phraseloom.documents.jobs import Input, Paths, find_inputs, format_of
from phraseloom.documents.opening import open_targets
from phraseloom.documents.saving import save
from phraseloom.documents.targets import Finding, Target
from phraseloom.errors import UserError
from phraseloom.formats.base import NoPairs, Request
from phraseloom.formats.names import LocaleFiles
from phraseloom.formats.record import read_facts
from phraseloom.formats.registry import (
    Format,
    Kind,
    by_suffix,
)
from phraseloom.formats.review import BROKEN, MISSING, STALE
from phraseloom.formats.settings import ReadSettings
from phraseloom.progress import log
from phraseloom.text.languages import closeness, is_language, standard_tag
from phraseloom.text.lines import EncodingError


@dataclass
class Status:
    """The entries of one language. A page counts as one, and so does an entry with plural forms."""

    finished: int = 0
    draft: int = 0
    stale: int = 0
    missing: int = 0
    broken: int = 0
    problems: list[Finding] = field(default_factory=list)  # those that are stale, missing or broken


def _languages(found: Input, format: Format, code: str, request: Request) -> set[str]:
    """The languages that a file is for, by its content, its record or the `code` in its path; else ""."""
    if format.has_one_language:
        return {code}
    try:
        stated = format.stated_languages(found.path, request)
    except UserError as error:
        if format.kind is not Kind.TABLE or not found.optional:
            raise
        if isinstance(error, EncodingError):
            log.warning("warning: passed over %s", error)
        stated = set()  # a folder's table may be anything
    stated = {one for one in stated if one and closeness(request.source, one) < 2}
    return stated or ({code} if code else {fact.text.language for fact in read_facts(found.path)} or {""})


def _by_language(
    inputs: list[Input], source: str, target: str | None, settings: ReadSettings
) -> dict[str, list[Input]]:
    """Each language's files, then the sources. Source pages count only for a language that has pages."""
    locales, request = LocaleFiles([source]), Request(source, target or source, settings)
    own: dict[str, list[Input]] = defaultdict(list)
    sources = []
    for found in inputs:
        with suppress(NoPairs):
            format = format_of(found.path, request)
            languages = _languages(found, format, locales.name(found.path, found.folder).code, request)
            for language in languages if found.path.suffix.lower() != format.template_suffix else ():
                if format.has_one_language and (not language or closeness(source, language) > 1):
                    sources.append(found)
                elif target and (not language or closeness(target, language)):
                    own[target].append(found)
                elif language and not target and closeness(source, language) < 2:
                    own[standard_tag(language) if is_language(language) else language].append(found)
    for files in own.values() if own or not target else [own[target]]:
        has_pages = any(by_suffix(found.path, Kind.PROSE) for found in files)
        files += (found for found in sources if has_pages or not by_suffix(found.path, Kind.PROSE))
    return own


def _targets(
    paths: Paths, source: str, target: str | None, settings: ReadSettings | None
) -> Iterator[tuple[str, list[Target]]]:
    """The files of `target`, or else of each language that the paths have a file for."""
    inputs, settings, has_any = find_inputs(paths), settings or ReadSettings(), False
    for language, files in sorted(_by_language(inputs, source, target, settings).items()):
        targets, _ = open_targets(files, None, Request(source, language, settings))
        # Beside en.json, all.json only looks like a language's file.
        is_real = any(one.is_translated(entry) for one in targets for entry in one.document.entries) or (
            is_language(language) and any(one.is_there for one in targets)
        )
        if targets and (target or is_real):
            find_guesses(targets)
            has_any = True
            yield language, targets
    if not has_any:
        raise UserError(f"holds no translation from {source}. Check the path and --source.", inputs[0].folder)


def status(
    paths: Paths, source: str, target: str | None = None, *, settings: ReadSettings | None = None
) -> dict[str, Status]:
    """The state of the translations in files and folders, by language. Nothing is written."""
    found = {}
    for language, targets in _targets(paths, source, target, settings):
        findings = [finding for one in targets for finding in one.findings()]
        problems = [finding for finding in findings if finding.state in (STALE, MISSING, BROKEN)]
        found[language] = Status(**Counter(finding.state for finding in findings), problems=problems)
    return found


def accept(
    paths: Paths,
    source: str,
    target: str | None = None,
    *,
    keys: Collection[str] = (),
    settings: ReadSettings | None = None,
) -> int:
    """Approve drafts and stale translations as they stand, and return how many entries that was.

    `keys` chooses entries by key or by source text. Without it, all are accepted but the broken ones, and
    those that a machine wrote for another source.
    """
    chosen, met = {keys} if isinstance(keys, str) else set(keys), set()

    def is_chosen(names: set[str]) -> bool:
        met.update(names & chosen)
        return bool(names & chosen)

    files = [
        one for _, targets in _targets(paths, source, target, settings) for one in targets if one.is_there
    ]
    counts = {one: one.accept(is_chosen if chosen else None) for one in files}
    if unknown := sorted(chosen - met):
        raise UserError(f"no translated entry has the key or source {unknown[0]!r}. See `phraseloom status`.")
    changed = [one for one, count in counts.items() if count]
    if shared := [path for path, times in Counter(one.job.output for one in changed).items() if times > 1]:
        raise UserError("has drafts in several languages. Choose one with --target.", shared[0])
    save(changed)
    return sum(counts.values())
