"""What made each output, recorded in the results folder itself.

An output is up to date if the command, the settings and the content of the inputs that would make it now
are those in its record. Neither dates nor the place of the folder come into it.
"""

import contextlib
import hashlib
import json
import os
import re
import time
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from phraseloom.errors import UserError
from phraseloom.files import PathLike, read_record, write_record
from phraseloom.results import ResultsFolder

_RECORD, _DIGESTS = ("provenance", 1), ("digests", 1)
CLOCK_TICK = 2  # seconds. A file this young could change again without its dates showing it.


def _read(path: Path, kind: str, version: int) -> dict[str, Any]:
    """A record that is lost or damaged only costs work, so it counts as empty."""
    try:
        return read_record(path, kind, version)
    except UserError:
        return {}


def _files(folder: Path) -> list[str]:
    inside = (path.relative_to(folder) for path in folder.rglob("*") if path.is_file())
    return sorted(path.as_posix() for path in inside if not any(part[0] == "." for part in path.parts))


class Digests:
    """SHA-256 of files and folders. A file is read again only if the file system has seen it change."""

    def __init__(self, store: Path) -> None:
        self._store, self._stored = store, _read(store, *_DIGESTS).get("files", {})
        self._known: dict[str, list[str]] = dict(self._stored)  # by inode: its state, and its digest

    def __call__(self, path: Path) -> str:
        if path.is_dir():
            listing = {name: self(path / name) for name in _files(path)}
            return hashlib.sha256(json.dumps(listing).encode()).hexdigest()
        stat = path.stat()
        # No program can set ctime back, as `cp -p` and `unzip` do with mtime.
        inode, state = str(stat.st_ino), f"{stat.st_size} {stat.st_mtime_ns} {stat.st_ctime_ns}"
        match self._known.get(inode):
            case [known, digest] if known == state:
                return digest
        settled = time.time() - stat.st_ctime > CLOCK_TICK
        with path.open("rb") as stream:
            digest = hashlib.file_digest(stream, "sha256").hexdigest()
        if settled and stat.st_ino:
            self._known[inode] = [state, digest]
        return digest

    def save(self) -> None:
        if self._known != self._stored and self._store.parent.is_dir():
            with contextlib.suppress(OSError):  # the folder may be read-only, and this only saves time
                write_record(self._store, *_DIGESTS, {"files": self._known})
            self._stored = dict(self._known)


@dataclass(frozen=True)
class Recipe:
    """How a job makes its outputs, in terms that stay the same when folders move."""

    command: str
    settings: Any
    inputs: dict[str, str | None]  # the digest of each


class Provenance:
    """The records of one results folder: `provenance/<output's path>.json`."""

    def __init__(self, output: PathLike) -> None:
        self._results = ResultsFolder(output)
        self.digests = Digests(self._results.provenance / "digests.json")

    def _inside(self, path: PathLike) -> str | None:
        relative = os.path.relpath(path, self._results.path)
        return None if Path(relative).parts[:1] == (os.pardir,) else relative

    def _place(self, output: PathLike) -> Path:
        return self._results.provenance / f"{self._inside(output)}.json"

    def covers(self, output: PathLike) -> bool:
        return self._inside(output) is not None

    def _digest(self, path: str) -> str | None:
        """An intermediate file that was deleted to save room still counts as what it was."""
        if Path(path).exists():
            return self.digests(Path(path))
        return _read(self._place(path), *_RECORD).get("digest") if self.covers(path) else None

    def _portable(self, value: Any, names: Mapping[str, str]) -> Any:
        """`value` without the results folder's path, also where that stands in JSON or a command line."""
        if isinstance(value, Mapping):
            return {str(key): self._portable(part, names) for key, part in value.items()}
        if isinstance(value, list | tuple):
            return [self._portable(part, names) for part in value]
        if isinstance(value, bool | int | float | None):
            return value
        text, home = str(value), f"{self._results.path}/"
        spellings = "|".join(map(re.escape, (home, json.dumps(home)[1:-1])))
        return names.get(text) or re.sub(rf"""(?<![^\s"'])({spellings})""", "", text)

    def recipe(self, command: str, settings: Any, inputs: Sequence[str], made: Sequence[str]) -> Recipe:
        """`made` are those inputs that the run makes. The user's own go by their order and their suffix."""
        names = {
            path: (path in made and self._inside(path)) or f"input {number}{Path(path).suffix}"
            for number, path in enumerate(inputs, 1)
        }
        digests = {name: self._digest(path) for path, name in names.items()}
        own = {path: name for path, name in names.items() if path not in made}
        return Recipe(command, self._portable(settings, own), digests)

    def recorded(self, output: PathLike) -> Recipe | None:
        """How `output` was made. None if that is not known, or if it is a folder that has lost a file."""
        match _read(self._place(output), *_RECORD):
            case {"command": command, "settings": settings, "inputs": dict(inputs), "files": list(files)}:
                whole = not Path(output).exists() or all(Path(output, name).exists() for name in files)
                return Recipe(command, settings, inputs) if whole else None
        return None

    def record(self, output: PathLike, recipe: Recipe) -> None:
        content = {"digest": self.digests(Path(output)), "files": _files(Path(output))}
        write_record(self._place(output), *_RECORD, asdict(recipe) | content)

    def forget(self, output: PathLike) -> None:
        self._place(output).unlink(missing_ok=True)
