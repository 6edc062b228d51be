"""Files in, files out. Every file is read and translated before the first is written."""

import os
import shutil
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path

from phraseloom.documents.fill import Summary, fill
from phraseloom.documents.jobs import WRITABLE, Input, Job, find_inputs, has_content, job_for
from phraseloom.errors import UserError
from phraseloom.files import PathLike, atomic, is_stream
from phraseloom.formats.base import NoPairs, Request
from phraseloom.formats.document import Document, Entry
from phraseloom.formats.settings import ReadSettings
from phraseloom.progress import log
from phraseloom.systems.translator import Translator
from phraseloom.text.segment import Segment

_MARKS_DRAFTS = ("catalog", "xliff", "qt")


def translate_files(
    system: PathLike | Translator,
    paths: PathLike | Sequence[PathLike],
    output: PathLike | None = None,
    *,
    in_place: bool = False,
    overwrite: bool = False,
    min_confidence: float | None = None,
    source: str | None = None,
    target: str | None = None,
    settings: ReadSettings | None = None,
) -> Summary:
    """Fill the empty entries of files and folders, and write them under `output` or `in_place`.

    `output` is a folder, or a file if one file is given. With `overwrite`, entries that have a translation
    get a new one too. `source` and `target` replace the system's language codes, as `pt_BR` may for `pt`.
    """
    if (output is None) != in_place:
        raise UserError("say where the translations go: give either -o OUT or --in-place.")
    if min_confidence is not None and not 0 <= min_confidence <= 1:
        raise UserError(f"the least confidence must be from 0 to 1, not {min_confidence}.")
    paths = [paths] if isinstance(paths, str | os.PathLike) else list(paths)
    inputs = list(find_inputs(paths, output))
    if not inputs:
        raise UserError(
            f"holds no file ending in {', '.join(WRITABLE)}. Check the path.", next(iter(paths), None)
        )
    translator = system if isinstance(system, Translator) else Translator(system)
    pipeline = translator.system.pipeline
    request = Request(source or pipeline.source, target or pipeline.target, settings or ReadSettings())
    if "und" in (request.source, request.target):
        raise UserError("the system does not say what its languages are. Give --source and --target.")

    documents, passed_over = _open_all(inputs, output, request, overwrite)
    summary = fill(list(documents.values()), translator.segments, overwrite, min_confidence)
    summary.passed_over = passed_over
    contents = {
        job: document.content()
        for job, document in documents.items()
        if document.drafts or not (job.output.is_file() and job.output.samefile(job.existing or job.source))
    }
    for job, content in contents.items():
        _write(job.output, content)
        summary.written.append(job.output)
    return summary


def _is_folder(output: PathLike, inputs: Sequence[Input]) -> bool:
    path, is_single = Path(output), len(inputs) == 1 and not inputs[0].optional
    if path.is_file() and not is_single:
        raise UserError("is a file, but a folder is needed for several translations. Name a folder.", path)
    looks_like_file = path.exists() or (path.suffix and not os.fspath(output).endswith("/"))
    return path.is_dir() or not (is_single and looks_like_file)


def _load(job: Job, request: Request) -> Document:
    load = import_module(f"phraseloom.formats.{job.module}").load
    return load(job.source, request, job.existing) if job.is_keyed else load(job.source, request)


def _open_all(
    inputs: Sequence[Input], output: PathLike | None, request: Request, overwrite: bool
) -> tuple[dict[Job, Document], list[str]]:
    """The documents, and why each other file is passed over."""
    is_folder = output is not None and _is_folder(output, inputs)
    given = set() if output is None else {found.path.resolve() for found in inputs}
    documents: dict[Job, Document] = {}
    jobs: dict[Path, Job] = {}
    passed_over: list[NoPairs] = []
    for found in inputs:
        try:
            job = job_for(found, None if output is None else Path(output), is_folder, request)
            if _is_taken(job, jobs):
                continue
            document = _load(job, request)
            if job.is_keyed and not document.entries:
                raise NoPairs("holds no text to translate. Check the file.", job.source)
        except NoPairs as error:
            if not found.optional:
                raise
            passed_over.append(error)
            continue
        if job.output.resolve() in given or (given and job.output.resolve() == job.source.resolve()):
            raise UserError("is an input. Name another output, or ask for --in-place.", job.output)
        jobs[job.output] = job
        if job.is_prose and job.existing and not overwrite:
            log.info("%s is translated already, and is kept. --overwrite translates it again.", job.existing)
            document = _Kept(job.existing, len(document.entries))
        elif not overwrite:
            _check_nothing_is_lost(job, document, request)
        documents[job] = document
    if not documents:
        raise passed_over[0]
    return documents, list(map(str, passed_over))


def _is_taken(job: Job, jobs: dict[Path, Job]) -> bool:
    """Whether an earlier job covers this one, as en.json's does fr.json's, or x.po's does x.pot's."""
    earlier = jobs.get(job.output)
    if earlier and job.source not in (earlier.source, earlier.source.with_suffix(".pot")):
        message = f"would be written from both {earlier.source} and {job.source}. Name a folder above both."
        raise UserError(message, job.output)
    return earlier is not None


class _Kept(Document):
    """Running text that the target has already. It has no keys by which to tell what is new."""

    def __init__(self, path: Path, passages: int) -> None:
        super().__init__(Entry([Segment("")], [str(path)], 1) for _ in range(passages))
        self.path = path

    def content(self) -> bytes:
        return self.path.read_bytes()


def _finished(document: Document) -> set[tuple[str, ...]]:
    entries = (entry for entry in document.entries if not entry.status and any(entry.translations))
    return {(entry.segments[0].text, *entry.translations) for entry in entries}


def _check_nothing_is_lost(job: Job, document: Document, request: Request) -> None:
    """Refuse to replace a catalogue that someone has worked on, such as a reviewed earlier output."""
    if job.module not in _MARKS_DRAFTS or not has_content(job.output) or is_stream(job.output):
        return
    if lost := _finished(_load(job._replace(source=job.output), request)) - _finished(document):
        raise UserError(
            f"has {len(lost):,} finished translation(s) that {job.source.name} lacks, which would be lost. "
            "Name another output, or fill this file itself with --in-place.",
            job.output,
        )


def _write(path: Path, content: bytes) -> None:
    with atomic(path) as scratch:
        scratch.write_bytes(content)
        if path.is_file() and scratch != path:
            shutil.copymode(path, scratch)
