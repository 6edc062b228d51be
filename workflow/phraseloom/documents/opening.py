"""Opening the files to fill. A source, or another language's file, is never among them."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from phraseloom.documents.catalogues import Catalogue
from phraseloom.documents.evidence import Evidence
from phraseloom.documents.jobs import FileJob, Input, Planner
from phraseloom.documents.pages import Page
from phraseloom.documents.targets import Target
from phraseloom.errors import UserError
from phraseloom.files import PathLike, is_stream
from phraseloom.formats.base import NoPairs, Pages, Request
from phraseloom.formats.keyed.document import KeyedDocument
from phraseloom.formats.record import Record, read_facts
from phraseloom.formats.registry import Kind, by_suffix

Identity = tuple[int, int] | Path


def _identity(path: Path) -> Identity:
    """The same for all the links to a file, and for all spellings of its name."""
    return (path.stat().st_dev, path.stat().st_ino) if path.exists() else Path(os.path.realpath(path))


def _check_output(job: FileJob, planner: Planner, sources: set[Identity]) -> None:
    """Refuse a source, and another language's file, by whatever name it is reached."""
    output, real = job.output, Path(os.path.realpath(job.output))
    if is_stream(output):
        return
    if _identity(output) in sources and planner.output:
        raise UserError("is an input. Name another output, or ask for --in-place.", output)
    if _identity(output) in sources:
        raise NoPairs("is the same file as a source, which is never written. Remove the link.", output)
    request = planner.request
    code, named = (planner.locales.name(path, path.parent).code for path in (real, output.absolute()))
    if planner.is_target(code):
        return
    if (output.is_symlink() and real.name != output.name) or (code and code != named):
        raise NoPairs(f"leads to {real}, which is not named for {request.target}. Remove the link.", output)
    is_ours = Record(read_facts(real), request.source, request.target).facts
    if code and job.is_keyed and real.exists() and not is_ours:
        raise request.not_for_target(output, code)


def _open(job: FileJob, request: Request, overwrite: bool) -> Target:
    target = (Page if job.format.kind is Kind.PROSE else Catalogue)(job, request, overwrite)
    if isinstance(keyed := target.document, KeyedDocument) and not keyed.has_text:
        raise NoPairs("holds no text to translate. Check the file.", job.source)
    return target


def open_targets(
    inputs: Sequence[Input], output: PathLike | None, request: Request, overwrite: bool = False
) -> tuple[list[Target], list[NoPairs]]:
    """The files to fill, and why each other file of a folder is passed over."""
    pages = tuple(found.path for found in inputs if by_suffix(found.path, Kind.PROSE))
    request = replace(request, pages=Pages(pages))
    planner, passed_over = Planner(inputs, output, request), []

    def pass_over(found: Input, error: NoPairs) -> None:
        if not found.optional:
            raise error
        passed_over.append(error)

    jobs: dict[Input, FileJob] = {}
    for found in inputs:
        try:
            jobs[found] = planner.job(found)
        except NoPairs as error:
            pass_over(found, error)
    sources = {_identity(job.source) for job in jobs.values() if job.source != job.output}
    sources |= {_identity(found.path) for found in inputs if output is not None}
    targets: dict[Path, Target] = {}
    evidence = Evidence(planner)
    for found, job in jobs.items():
        real = Path(os.path.realpath(job.output))
        earlier = targets[real].job.source if real in targets else None
        if earlier and _is_same_job(earlier, job):
            continue
        try:
            if found.optional:
                evidence.check(found.folder, job)
            _check_output(job, planner, sources)
            target = _open(job, request, overwrite)
        except NoPairs as error:
            pass_over(found, error)
            continue
        if earlier:
            raise UserError(
                f"would be written from both {earlier} and {job.source}. Name a folder above both.",
                job.output,
            )
        targets[real] = target
    return list(targets.values()), passed_over


def _is_same_job(earlier: Path, job: FileJob) -> bool:
    """Whether the source is a link to the `earlier` one, or its template, as x.pot is of x.po."""
    return earlier.samefile(job.source) or (
        job.is_template and earlier.with_suffix(job.source.suffix) == job.source
    )
