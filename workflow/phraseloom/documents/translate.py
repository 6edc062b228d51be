"""Files in, files out. Every file is read and translated before the first is written."""

from collections.abc import Sequence
from pathlib import Path

from phraseloom.documents.fill import Summary, fill
from phraseloom.documents.guesses import find_guesses
from phraseloom.documents.jobs import Input, Paths, find_inputs
from phraseloom.documents.languages import ProjectFiles
from phraseloom.documents.opening import open_targets
from phraseloom.documents.projects import Load, fill_languages
from phraseloom.documents.saving import save
from phraseloom.errors import UserError
from phraseloom.files import PathLike
from phraseloom.formats.base import Request
from phraseloom.formats.review import BROKEN, STALE
from phraseloom.formats.settings import SYNTAXES, ReadSettings, Syntax
from phraseloom.results import ResultsFolder
from phraseloom.systems.find import language_folder
from phraseloom.text.languages import closeness
from phraseloom.translator import Translator


def translate_files(
    system: PathLike | Translator,
    paths: Paths,
    output: PathLike | None = None,
    *,
    in_place: bool = False,
    overwrite: bool = False,
    min_confidence: float | None = None,
    source: str | None = None,
    target: str | None = None,
    settings: ReadSettings | None = None,
    dry_run: bool = False,
    syntax: str | None = None,
    load: Load = Translator,
) -> Summary:
    """Fill the empty entries of files and folders, and write them under `output` or `in_place`.

    `output` is a folder, or a file if one file is given. With `overwrite`, entries that have a translation
    get a new one too. `source` and `target` replace the system's language codes, as `pt_BR` may for `pt`.
    With `dry_run`, the summary says what would be written, and nothing is. `syntax` names the message
    syntax, in place of the one that each file shows.

    The results of a run with `targets` fill every language, or only `target`. `load` opens each system.
    """
    if (output is None) != in_place:
        raise UserError("say where the translations go: give either -o OUT or --in-place.")
    if min_confidence is not None and not 0 <= min_confidence <= 1:
        raise UserError(f"the least confidence must be from 0 to 1, not {min_confidence}.")
    if syntax and syntax not in SYNTAXES:
        raise UserError(f"there is no syntax {syntax!r}. The choices are: {', '.join(SYNTAXES)}.")
    inputs, settings = find_inputs(paths, output), settings or ReadSettings()
    languages_by_output: dict[Path, str] = {}

    def fill_language(translator: Translator, inputs: Sequence[Input], request: Request) -> Summary:
        targets, passed_over = open_targets(inputs, output, request, overwrite)
        if not targets:
            raise _nothing_to_translate(passed_over, inputs[0].folder)
        for job in (one.job for one in targets if one.job.format.has_one_language):
            if (first := languages_by_output.setdefault(job.output, request.target)) != request.target:
                raise UserError(f"is the output for {first} too. Give --target, or --in-place.", job.output)
        find_guesses(targets, translator.engine.models.memory)
        summary = fill(targets, translator.segments, min_confidence, Syntax(syntax) if syntax else None)
        summary.passed_over, summary.dry_run = list(map(str, passed_over)), dry_run
        summary.stale = [one for file in targets for one in file.findings() if one.state in (STALE, BROKEN)]
        summary.caveats = sorted({file.document.caveat for file in targets if file.document.drafts} - {""})
        summary.written, summary.records = save(targets, dry_run)
        return summary

    languages = None if isinstance(system, Translator) else ResultsFolder(system).languages()
    if not isinstance(system, Translator):
        if languages and not target:
            return fill_languages(Path(system), languages, inputs, source, settings, load, fill_language)
        system = load(language_folder(system, target))
    pipeline = system.engine.models.pipeline
    request = Request(source or pipeline.source, target or pipeline.target, settings)
    if "und" in (request.source, request.target):
        raise UserError("the system does not say what its languages are. Give --source and --target.")
    if languages and all(found.optional for found in inputs):  # the same files as when all are filled
        files, others = ProjectFiles(inputs, request.source, settings), languages.keys() - {pipeline.target}
        own, among = files.among(request.target, [request.target, *others])
        if own and any(closeness(request.target, code) for code in files.languages):
            inputs, request = own, among
    return fill_language(system, inputs, request)


def _nothing_to_translate(passed_over: Sequence[UserError], folder: Path) -> UserError:
    if len(passed_over) == 1:
        return passed_over[0]
    reasons = "".join(f"\n  {error}" for error in passed_over[:5])
    return UserError(f"has nothing to translate. Passed over {len(passed_over):,} files:{reasons}", folder)
