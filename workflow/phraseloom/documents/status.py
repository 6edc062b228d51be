"""How far each language has got, and accepting translations as they stand. Neither needs a system."""

from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field

from phraseloom.documents.guesses import find_guesses
from phraseloom.documents.jobs import Paths, find_inputs
from phraseloom.documents.languages import ProjectFiles, is_real
from phraseloom.documents.opening import open_targets
from phraseloom.documents.saving import save
from phraseloom.documents.targets import Finding, Target
from phraseloom.errors import UserError
from phraseloom.formats.base import Request
from phraseloom.formats.review import BROKEN, MISSING, STALE
from phraseloom.formats.settings import ReadSettings


@dataclass
class Status:
    """The entries of one language. A page counts as one, and so does an entry with plural forms."""

    finished: int = 0
    draft: int = 0
    stale: int = 0
    missing: int = 0
    broken: int = 0
    problems: list[Finding] = field(default_factory=list)  # those that are stale, missing or broken


def _targets(
    paths: Paths, source: str, target: str | None, settings: ReadSettings | None
) -> Iterator[tuple[str, list[Target]]]:
    """The files of `target`, or else of each language that the paths have a file for."""
    inputs, settings, has_any = find_inputs(paths), settings or ReadSettings(), False
    files = ProjectFiles(inputs, source, settings, target or "")
    for language in [target] if target else files.languages:
        if target:
            own, request = files.near(target), Request(source, target, settings)
        else:
            own, request = files.among(language, files.languages)
        targets, _ = open_targets(own, None, request)
        if targets and (target or is_real(language, targets)):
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
