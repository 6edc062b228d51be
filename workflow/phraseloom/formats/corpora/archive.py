"""zip and tar downloads, read as the folder that they hold."""

import lzma
import shutil
import tarfile
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import IO

from phraseloom.errors import UserError
from phraseloom.formats.base import NoPairs, Request, Unit
from phraseloom.formats.corpora.reading import read_groups
from phraseloom.formats.corpora.sources import corpus_groups
from phraseloom.formats.registry import Kind, extension
from phraseloom.text.lines import check_expansion, open_binary

MAX_MEMBERS = 100_000


def read(path: Path, request: Request) -> Iterator[Unit]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name, "files")
        _unpack(path, folder)
        places: dict[Path, Path] = {}
        try:
            groups = corpus_groups(folder, request.source, request.target)
            if groups[0].format.kind is Kind.ARCHIVE:
                raise UserError("holds only other archives. Unpack it first.", folder)
            for unit in read_groups(groups, request):
                if unit.path not in places:
                    places[unit.path] = path / unit.path.relative_to(folder)
                yield unit._replace(path=places[unit.path])
        except UserError as error:
            kind = NoPairs if isinstance(error, NoPairs) or error.path == folder else UserError
            raise kind(str(error).replace(str(folder), str(path))) from None


def _members(path: Path) -> Iterator[tuple[str, int, IO[bytes] | None]]:
    """The name and size of each member, and its content if it is an ordinary file."""
    if extension(path) == ".zip":
        with zipfile.ZipFile(path) as archive:
            for info in archive.infolist():
                yield info.filename, info.file_size, None if info.is_dir() else archive.open(info)
    else:
        with open_binary(path) as stream, tarfile.open(fileobj=stream, mode="r|") as tar:
            for member in tar:
                yield member.name, member.size, tar.extractfile(member) if member.isfile() else None


def _unpack(path: Path, folder: Path) -> None:
    """Links are left out, and no name leads outside `folder`."""
    folder.mkdir()
    stored, expanded = path.stat().st_size, 0
    try:
        for count, (name, size, content) in enumerate(_members(path), 1):
            expanded += size
            check_expansion(path, stored, expanded)
            if count > MAX_MEMBERS:
                raise UserError(
                    f"holds over {MAX_MEMBERS:,} files, which is the limit. Unpack it first.", path
                )
            steps = [step for step in PurePosixPath(name.replace("\\", "/")).parts if step.strip("./")]
            if content and steps:
                copy = folder.joinpath(*steps)
                copy.parent.mkdir(parents=True, exist_ok=True)
                with content, copy.open("wb") as stream:
                    shutil.copyfileobj(content, stream)
    except (zipfile.BadZipFile, tarfile.TarError, zlib.error, lzma.LZMAError, EOFError, RuntimeError):
        raise UserError(
            "is truncated, damaged or has a password. Download it again, or unpack it.", path
        ) from None
