"""Which files the user's paths stand for, and where the translation of each one goes."""

import glob
import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from phraseloom.errors import UserError
from phraseloom.files import PathLike
from phraseloom.formats.base import NoPairs, Request
from phraseloom.formats.endings import FORMATS, KEYED
from phraseloom.formats.names import Named, best_code, parse_name
from phraseloom.formats.sources import files_inside
from phraseloom.formats.unlabelled import format_by_start
from phraseloom.text.lines import read_chunks

_PROSE = {
    **dict.fromkeys((".md", ".markdown"), "markdown"),
    **dict.fromkeys((".html", ".htm", ".xhtml"), "webpage"),
    ".txt": "prose",
}
# The module in `formats` for each extension. The content of .xml and .ts decides further.
WRITABLE = {
    ".po": "catalog",
    ".pot": "catalog",
    ".ts": "qt",
    **{ending: module for ending, module in FORMATS.items() if module in ("xliff", "delimited", "workbook")},
    **KEYED,
    **_PROSE,
}


class Job(NamedTuple):
    module: str
    source: Path
    output: Path
    existing: Path | None = None  # of a format with one language: the target's file, whose texts are kept
    optional: bool = False  # found in a folder, so it may be for another language

    @property
    def is_keyed(self) -> bool:
        return self.module in KEYED.values()

    @property
    def is_prose(self) -> bool:
        return self.module in _PROSE.values()


class Input(NamedTuple):
    path: Path
    folder: Path  # what the path is relative to under the output
    optional: bool


def find_inputs(paths: Sequence[PathLike], output: PathLike | None) -> Iterator[Input]:
    """The files named, and those of a known format in the folders named, apart from earlier outputs."""
    apart = Path(output).resolve() if output is not None else None
    for path in (Path(os.path.normpath(Path(given).absolute())) for given in paths):
        if path.is_dir():
            inner = apart if apart and path.resolve() in apart.parents else None
            for file in files_inside(path):
                if file.suffix.lower() in WRITABLE and not (inner and file.resolve().is_relative_to(inner)):
                    yield Input(file, path, True)
        elif not path.exists():
            raise UserError("no such file or folder. Check the path.", path)
        elif path.suffix.lower() in WRITABLE:
            yield Input(path, path.parent, False)
        else:
            raise UserError(f"cannot be translated: the name must end in {', '.join(WRITABLE)}.", path)


def has_content(path: Path) -> bool:
    return path.is_file() and path.stat().st_size > 0


def _module(path: Path, request: Request) -> str:
    ending = path.suffix.lower()
    if ending not in (".xml", ".ts"):
        return WRITABLE[ending]
    module = format_by_start(next(read_chunks(path, request.settings.encoding), ""))
    if module not in ("android", "qt", "xliff"):
        raise NoPairs("is not XLIFF, a Qt catalogue or Android's resources. Check the file.", path)
    return module


def _relatives(name: Named, languages: Sequence[str]) -> dict[str, Path]:
    """The same file in each language that there is, by code."""
    pattern = glob.escape(name.family[0]) + "*" + glob.escape(name.after)
    names = {path: parse_name(path, languages) for path in map(Path, sorted(glob.glob(pattern)))}  # noqa: PTH207
    return {other.code: path for path, other in names.items() if other.family == name.family}


def _one_language(found: Input, module: str, request: Request) -> tuple[Path, Path | None, Path]:
    """The source's file, the target's if there is one, and the target's path relative to the folder."""
    languages, is_prose = (request.source, request.target), module in _PROSE.values()
    name, relative = parse_name(found.path, languages), found.path.relative_to(found.folder)
    relatives = _relatives(name, languages)
    source = relatives.get(best_code(request.source, list(relatives)) or "")
    code = best_code(request.target, list(relatives))
    target = relatives[code] if code and relatives[code] != source else None
    is_named = name.before.endswith("values-") or len(relatives) > 1 or found.path.stem == name.code
    if source is None and not is_prose and (found.path == target or is_named):
        raise NoPairs(
            f"is named for {name.code}, and no file for {request.source} is beside it. Give that.", found.path
        )
    if source is None:  # what looked like a language is a word, as in how-to.md
        return found.path, None, relative
    if found.path not in (source, target):
        raise request.not_for_target(found.path, name.code or "no language")
    has_place = bool(name.code) or module == "properties" or name.before.endswith("values-")
    if target is None and has_place:
        target = name.path_for(request.target)
    # The language may be in a folder above the one that was named.
    if target and target.is_relative_to(found.folder):
        relative = target.relative_to(found.folder)
    return source, target, relative


def job_for(found: Input, output: Path | None, is_folder: bool, request: Request) -> Job:
    """With no `output`, a file is filled where it is, and the target's file is made beside the source's."""
    module, source, target = _module(found.path, request), found.path, None
    relative = found.path.relative_to(found.folder)
    if module in (*KEYED.values(), *_PROSE.values()):
        source, target, relative = _one_language(found, module, request)
    elif relative.suffix.lower() == ".pot":
        relative = relative.with_suffix(".po")
    if output is None:
        output = target or found.folder / relative
    elif is_folder:
        output /= relative
    elif WRITABLE.get(output.suffix.lower(), module) not in (module, WRITABLE[source.suffix.lower()]):
        raise UserError(f"a translation keeps its format. End the name in {relative.suffix}.", output)
    job = Job(module, source, output, None, found.optional)
    if job.is_keyed or job.is_prose:
        others = (
            path for path in (output, target) if path and has_content(path) and not path.samefile(source)
        )
        return job._replace(existing=next(others, None))
    return job
