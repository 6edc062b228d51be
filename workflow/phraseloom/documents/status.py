"""How far each language has got, and accepting translations as they stand. Neither needs a system."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from importlib import import_module

from phraseloom.documents.guesses import find_guesses
from phraseloom.documents.jobs import TABLES, Input, Paths, find_inputs, module_of
from phraseloom.documents.layout import Layout
from phraseloom.documents.opening import open_targets
from phraseloom.documents.saving import save
from phraseloom.documents.targets import Finding, Target
from phraseloom.errors import UserError
from phraseloom.formats.base import NoPairs, Request
from phraseloom.formats.review import BROKEN, MISSING, STALE
from phraseloom.formats.settings import ReadSettings
from phraseloom.formats.tables import headed_languages
from phraseloom.text.languages import closeness, is_language, standard_tag


@dataclass
class Status:
    """The entries of one language. A page counts as one, and so does an entry with plural forms."""

    finished: int = 0
    draft: int = 0
    stale: int = 0
    missing: int = 0
    broken: int = 0
    problems: list[Finding] = field(default_factory=list)  # those that are stale, missing or broken


def _stated(found: Input, code: str, request: Request) -> set[str] | None:
    """The languages that a file with both sides is for; None if the format has one language."""
    module = module_of(found.path, request)
    reader = import_module(f"phraseloom.formats.{module}")
    if module in TABLES:
        with suppress(UserError):
            return {
                one for head in reader.heads(found.path, request) for one in headed_languages(head, request)
            } or {code}
        return set()
    if found.path.suffix.lower() == ".pot":
        return set()
    return (
        {one or code for one in reader.stated_languages(found.path, request)}
        if hasattr(reader, "stated_languages")
        else None
    )


def _targets(
    paths: Paths, source: str, target: str | None, settings: ReadSettings | None
) -> Iterator[tuple[str, list[Target]]]:
    """The files of `target`, or else of each language that the paths have a file for."""
    inputs, layout = find_inputs(paths), Layout([source])
    request = Request(source, target or source, settings or ReadSettings())
    own: dict[str, list[Input]] = defaultdict(list)
    shared = []
    for found in inputs:
        code = layout.name(found.path, found.folder).code
        with suppress(NoPairs):
            stated = _stated(found, code, request)
            if stated is None and (not code or closeness(source, code) > 1):
                shared.append(found)
            for language in {code} if stated is None else stated:
                if language and closeness(source, language) < 2:
                    own[standard_tag(language) if is_language(language) else language].append(found)
    if target:
        own = {target: [found for language in own if closeness(target, language) for found in own[language]]}
    has_any = False
    for language, files in sorted(own.items()):
        asked = Request(source, language, request.settings)
        targets, _ = open_targets(list(dict.fromkeys([*files, *shared])), None, asked)
        if not any(one.is_there for one in targets if one.job.is_prose):  # this language has no pages
            targets = [one for one in targets if not one.job.is_prose]
        is_begun = any(one.is_translated(entry) for one in targets for entry in one.document.entries)
        if targets and (
            target or is_begun or (is_language(language) and any(one.is_there for one in targets))
        ):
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
