"""Which files the user's paths stand for, and where the translation of each one goes."""

import os
from collections.abc import Sequence
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from typing import NamedTuple

from phraseloom.documents.layout import Layout
from phraseloom.errors import UserError
from phraseloom.files import PathLike
from phraseloom.formats.base import NoPairs, Request
from phraseloom.formats.document import Document
from phraseloom.formats.endings import FORMATS, KEYED, PROSE
from phraseloom.formats.names import Named
from phraseloom.formats.sources import files_inside
from phraseloom.formats.unlabelled import format_by_start
from phraseloom.text.languages import closeness, same_script
from phraseloom.text.lines import read_chunks

Paths = PathLike | Sequence[PathLike]

_OTHER_PEOPLES = ("node_modules", "site-packages")
# The module in `formats` for each extension. The content of .xml and .ts decides further.
WRITABLE = {
    ".po": "catalog",
    ".pot": "catalog",
    ".ts": "qt",
    **{ending: module for ending, module in FORMATS.items() if module in ("xliff", "delimited", "workbook")},
    **KEYED,
    **PROSE,
}
TABLES = ("delimited", "workbook")


class Input(NamedTuple):
    path: Path
    folder: Path  # what the path is relative to under the output
    optional: bool  # found in a folder, so it may be anything


class Job(NamedTuple):
    module: str
    source: Path
    home: Path  # where the project keeps the translations: the source itself, if that has both languages
    output: Path
    name: Named  # of the source

    @property
    def is_template(self) -> bool:
        return self.source.suffix.lower() == ".pot"

    @property
    def is_keyed(self) -> bool:
        return self.module in KEYED.values()

    @property
    def is_prose(self) -> bool:
        return self.module in PROSE.values()

    def load(self, path: Path | None, request: Request) -> Document:
        """The document whose translations are in `path`; with None, the source's."""
        load = import_module(f"phraseloom.formats.{self.module}").load
        request = replace(request, codes=True)
        return load(self.source, request, path) if self.is_keyed else load(path or self.source, request)


def find_inputs(paths: Paths, output: PathLike | None = None) -> list[Input]:
    """The files named, and those of a known format in the folders named, apart from earlier outputs."""
    paths = [paths] if isinstance(paths, str | os.PathLike) else list(paths)
    apart, inputs = Path(output).resolve() if output is not None else None, []
    for path in (Path(os.path.normpath(Path(given).absolute())) for given in paths):
        if path.is_dir():
            inner = apart if apart and path.resolve() in apart.parents else None
            for file in files_inside(path, _OTHER_PEOPLES):
                if file.suffix.lower() in WRITABLE and not (inner and file.resolve().is_relative_to(inner)):
                    inputs.append(Input(file, path, True))
        elif not path.exists():
            raise UserError("no such file or folder. Check the path.", path)
        elif path.suffix.lower() in WRITABLE:
            inputs.append(Input(path, path.parent, False))
        else:
            raise UserError(f"cannot be translated: the name must end in {', '.join(WRITABLE)}.", path)
    if not inputs:
        message = f"holds no file ending in {', '.join(WRITABLE)}. Check the path."
        raise UserError(message, next(iter(paths), None))
    return inputs


def has_content(path: Path) -> bool:
    return path.is_file() and path.stat().st_size > 0


def module_of(path: Path, request: Request) -> str:
    ending = path.suffix.lower()
    if ending not in (".xml", ".ts"):
        return WRITABLE[ending]
    try:
        module = format_by_start(next(read_chunks(path, request.settings.encoding), ""))
    except UserError as error:  # a video, say
        raise NoPairs(error.message, path, error.line) from None
    if module not in ("android", "qt", "xliff"):
        raise NoPairs("is not XLIFF, a Qt catalogue or Android's resources. Check the file.", path)
    return module


def _is_folder(output: PathLike, inputs: Sequence[Input]) -> bool:
    path, is_single = Path(output), len(inputs) == 1 and not inputs[0].optional
    if path.is_file() and not is_single:
        raise UserError("is a file, but a folder is needed for several translations. Name a folder.", path)
    looks_like_file = path.exists() or (path.suffix and not os.fspath(output).endswith("/"))
    return path.is_dir() or not (is_single and looks_like_file)


class Planner:
    """Gives each input its job, or says why it has none. With no `output`, files are filled in place."""

    def __init__(self, inputs: Sequence[Input], output: PathLike | None, request: Request) -> None:
        self.request, self.layout = request, Layout((request.source, request.target))
        self.output = None if output is None else Path(output)
        self._is_folder = output is not None and _is_folder(output, inputs)
        self.names = {found: self.layout.name(found.path, found.folder) for found in inputs}

    def is_target(self, code: str) -> bool:
        target, source = self.request.target, self.request.source
        return closeness(target, code) > closeness(source, code) and same_script(target, code)

    def _one_language(self, found: Input, module: str) -> tuple[Path, Path, Named]:
        """The source's file, the target's, and the source's name."""
        name, request = self.names[found], self.request
        source = self.layout.source(name)
        if source is None and module in PROSE.values() and not found.optional:
            source, name = found.path, self.layout.unlabelled(found.path)  # the code is a word, as in id.md
        if source is None:
            message = f"is named for {name.code}, and no file for {request.source} is beside it. Give that."
            raise NoPairs(message, found.path)
        name = name if source == found.path else self.layout.name(source, found.folder)
        target = self.layout.target(name, source)
        if found.path not in (source, target):
            raise request.not_for_target(found.path, self.names[found].code or "no language")
        return source, target, name

    def job(self, found: Input) -> Job:
        module, source, name = module_of(found.path, self.request), found.path, self.names[found]
        home, output = source, source.with_suffix(".po") if source.suffix.lower() == ".pot" else source
        if module in (*KEYED.values(), *PROSE.values()):
            source, home, name = self._one_language(found, module)
            has_place = name.code or module == "properties" or name.is_android or home.exists()
            # The language may be in a folder above the one that was named.
            is_at_home = not self.output or (has_place and home.is_relative_to(found.folder))
            output = home if is_at_home else found.path
        if self.output and self._is_folder:
            output = self.output / output.relative_to(found.folder)
        elif self.output:
            if WRITABLE.get(self.output.suffix.lower(), module) not in (
                module,
                WRITABLE[source.suffix.lower()],
            ):
                raise UserError(
                    f"a translation keeps its format. End the name in {output.suffix}.", self.output
                )
            output = self.output
        return Job(module, source, home, output, name)
