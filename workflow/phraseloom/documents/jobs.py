"""Which files the user's paths stand for, and where the translation of each one goes."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from phraseloom.errors import UserError
from phraseloom.files import PathLike
from phraseloom.formats.base import NoPairs, Request
from phraseloom.formats.document import Document
from phraseloom.formats.folders import project_files
from phraseloom.formats.names import LocaleFiles, LocalePath, without_code
from phraseloom.formats.registry import Format, Kind, by_content, fillable_suffixes
from phraseloom.text.languages import closeness, same_script
from phraseloom.text.lines import peek_text

Paths = PathLike | Sequence[PathLike]


class Input(NamedTuple):
    path: Path
    folder: Path  # what the path is relative to under the output
    optional: bool  # found in a folder, so it may be anything


class FileJob(NamedTuple):
    """One file to translate."""

    format: Format
    source: Path
    home: Path  # where the project keeps the translations: the source itself, if that has both languages
    output: Path
    name: LocalePath  # of the source

    @property
    def is_template(self) -> bool:
        return self.source.suffix.lower() == self.format.template_suffix

    @property
    def is_keyed(self) -> bool:
        return self.format.kind is Kind.KEYED

    def load(self, path: Path | None, request: Request) -> Document:
        """The document whose translations are in `path`; with None, the source's."""
        request = replace(request, codes=True, home=self.home)
        if self.is_keyed:
            return self.format.load(self.source, request, path)
        return self.format.load(path or self.source, request)


def find_inputs(paths: Paths, output: PathLike | None = None) -> list[Input]:
    """The files named, and those of a known format in the folders named, apart from earlier outputs."""
    paths = [paths] if isinstance(paths, str | os.PathLike) else list(paths)
    suffixes = fillable_suffixes()
    apart, inputs = Path(output).resolve() if output is not None else None, []
    for path in (Path(os.path.normpath(Path(given).absolute())) for given in paths):
        if path.is_dir():
            inner = apart if apart and path.resolve() in apart.parents else None
            for file in project_files(path):
                if file.suffix.lower() in suffixes and not (inner and file.resolve().is_relative_to(inner)):
                    inputs.append(Input(file, path, True))
        elif not path.exists():
            raise UserError("no such file or folder. Check the path.", path)
        elif path.suffix.lower() in suffixes:
            inputs.append(Input(path, path.parent, False))
        else:
            raise UserError(f"cannot be translated: the name must end in {', '.join(suffixes)}.", path)
    if not inputs:
        message = f"holds no file ending in {', '.join(suffixes)}. Check the path."
        raise UserError(message, next(iter(paths), None))
    return inputs


def has_content(path: Path) -> bool:
    return path.is_file() and path.stat().st_size > 0


def format_of(path: Path, request: Request) -> Format:
    format = fillable_suffixes()[path.suffix.lower()]
    if not format.needs_content:
        return format
    found = by_content(peek_text(path, request.settings.encoding))
    if not (found and found.drafts and found.roots):
        raise NoPairs("is not XLIFF, a Qt catalogue or Android's resources. Check the file.", path)
    return found


def _is_folder(output: PathLike, inputs: Sequence[Input]) -> bool:
    path, is_single = Path(output), len(inputs) == 1 and not inputs[0].optional
    if path.is_file() and not is_single:
        raise UserError("is a file, but a folder is needed for several translations. Name a folder.", path)
    looks_like_file = path.exists() or (path.suffix and not os.fspath(output).endswith("/"))
    return path.is_dir() or not (is_single and looks_like_file)


class Planner:
    """Gives each input its job, or says why it has none. With no `output`, files are filled in place."""

    def __init__(self, inputs: Sequence[Input], output: PathLike | None, request: Request) -> None:
        self.request, self.locales = request, LocaleFiles((request.source, request.target))
        self.output = None if output is None else Path(output)
        self._is_folder = output is not None and _is_folder(output, inputs)
        self.names = {found: self.locales.name(found.path, found.folder) for found in inputs}

    def is_target(self, code: str) -> bool:
        target, source = self.request.target, self.request.source
        return closeness(target, code) > closeness(source, code) and same_script(target, code)

    def _one_language(self, found: Input, format: Format) -> tuple[Path, Path, LocalePath]:
        """The source's file, the target's, and the source's name."""
        name, request = self.names[found], self.request
        source = self.locales.source(name)
        if source is None and format.kind is Kind.PROSE and not found.optional:
            source, name = found.path, without_code(found.path)  # the code is a word, as in id.md
        if source is None:
            message = f"is named for {name.code}, and no file for {request.source} is beside it. Give that."
            raise NoPairs(message, found.path)
        is_namesake = not name.is_android or source.name == found.path.name
        name = self.locales.name(source, found.folder) if source != found.path and is_namesake else name
        target = self.locales.target(name, source, request.is_rivals)
        if found.path not in (source, target):
            raise request.not_for_target(found.path, self.names[found].code or "no language")
        return source, target, name

    def job(self, found: Input) -> FileJob:
        format, source, name = format_of(found.path, self.request), found.path, self.names[found]
        home = output = source
        if source.suffix.lower() == format.template_suffix:
            output = source.with_suffix(format.suffixes[0])
        if format.has_one_language:
            source, home, name = self._one_language(found, format)
            # Under `-o`, a file keeps its name unless the project has a place for the target's file, within
            # the folder that was named.
            has_place = name.code or format.naming.has_default_file or home.exists()
            is_at_home = not self.output or (has_place and home.is_relative_to(found.folder))
            output = home if is_at_home else found.path
        if self.output and self._is_folder:
            output = self.output / output.relative_to(found.folder)
        elif self.output:
            asked, given = (fillable_suffixes().get(path.suffix.lower()) for path in (self.output, source))
            if asked not in (None, format, given):
                message = f"a translation keeps its format. End the name in {output.suffix}."
                raise UserError(message, self.output)
            output = self.output
        return FileJob(format, source, home, output, name)
