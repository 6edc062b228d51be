"""Outputs that appear whole or not at all, and the versioned JSON that describes stored artefacts."""

import csv
import fcntl
import gzip
import io
import json
import os
import re
import shutil
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from typing import IO, Any, cast

from phraseloom.errors import UserError

PathLike = str | os.PathLike[str]
SEAL_KIND = "list of checksums"  # a record that folders of any kind may hold
GZIP_LEVEL = 3
_RECORD_START = re.compile(rb'{\s*"format": "([ -!#-~]+)",\s*"version"')
_SCRATCH = re.compile(r"/\.partial\.[^/]*$")
_LITTER = ".snakemake_timestamp", ".DS_Store"


def _remove(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


def _kinds(folder: Path) -> set[str]:
    """The kinds of the records that `write_record` has left in a folder."""
    kinds = set()
    for path in filter(Path.is_file, folder.glob("*.json")):
        with path.open("rb") as stream:
            if found := _RECORD_START.match(stream.read(100)):
                kinds.add(found[1].decode())
    return kinds - {SEAL_KIND}


def _check_folder(path: PathLike, kinds: set[str], name: str) -> None:
    """Refuse to put a folder with these kinds of record in the place of anything else."""
    place = Path(path)
    if place.is_dir() and kinds and kinds <= _kinds(place):
        return
    if place.is_file() or any(not one.is_dir() and one.name not in _LITTER for one in place.rglob("*")):
        raise UserError(
            f"exists and is not a {name}, and its content would be lost. Name a new folder.", path
        )


def check_output(path: PathLike, kind: str | None = None, inputs: Iterable[PathLike] = ()) -> None:
    """Refuse an output that would destroy one of the `inputs` from which it is made.

    With `kind` the output is a folder that holds a record of that kind. It may replace only its like, or
    an empty folder. `atomic` checks this too, but a long job should ask before it starts.
    """
    final = Path(os.path.realpath(path))
    for one in map(Path, inputs):
        places = Path(os.path.realpath(one)), Path(os.path.realpath(one.parent), one.name)
        if any(place.is_relative_to(final) for place in places) and (final.is_file() or final.is_dir()):
            raise UserError(f"is or holds the input {one}, which would be lost. Name another output.", path)
    if kind:
        _check_folder(path, {kind}, "prepared corpus" if kind == "cleaning" else kind)


def is_stream(path: PathLike) -> bool:
    """Whether `path` is a pipe, a device or an open descriptor, which can only be written in place."""
    place = Path(path).absolute()
    descriptor = str(place).startswith(("/dev/stdout", "/dev/stderr", "/dev/fd/", "/proc/self/fd/"))
    return descriptor or (place.exists() and not (place.is_file() or place.is_dir()))


def _move_folder(scratch: Path, final: Path) -> None:
    if final.exists() and (final.is_mount() or final.samefile(os.curdir)):  # the folder itself must stay
        for old in final.iterdir():
            _remove(old)
        for new in scratch.iterdir():
            shutil.move(new, final / new.name)
    else:
        _remove(final)
        scratch.replace(final)


def try_lock(descriptor: int, wait: bool = False) -> bool:
    """Lock an open file until it is closed or this process dies. False if another holds it."""
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | (0 if wait else fcntl.LOCK_NB))
    except BlockingIOError:
        return False
    except OSError:
        pass  # a file system without locks
    return True


@contextmanager
def _scratch_beside(final: Path) -> Iterator[Path]:
    """The first scratch name that no living writer holds, so that what a killed one left is cleared."""
    for number in count():
        scratch = final.with_name(f".partial.{number}.{final.name}")
        lock = final.with_name(f".partial.lock.{number}.{final.name}")
        with lock.open("ab") as held:
            if not try_lock(held.fileno()) or os.fstat(held.fileno()).st_nlink == 0:
                continue
            try:
                _remove(scratch)
                yield scratch
            finally:
                _remove(scratch)
                lock.unlink(missing_ok=True)
            return


@contextmanager
def atomic(path: PathLike, kind: str | None = None, inputs: Iterable[PathLike] = ()) -> Iterator[Path]:
    """Yield a scratch path, for a file or a folder, that becomes `path` when the block succeeds.

    A symbolic link is written through. What may be replaced is as for `check_output`; without `kind`, a
    folder replaces one that holds all its kinds of record.
    """
    check_output(path, kind, inputs)
    if is_stream(path):
        yield Path(path)
        return
    final = Path(os.path.realpath(path))
    final.parent.mkdir(parents=True, exist_ok=True)
    try:
        with _scratch_beside(final) as scratch:
            yield scratch
            if scratch.is_dir():
                _check_folder(path, {kind} if kind else _kinds(scratch), kind or "result of this command")
                _move_folder(scratch, final)
            elif final.is_dir():
                raise UserError("is a folder. Name a file.", path)
            else:
                scratch.replace(final)
    except OSError as error:
        if error.errno is not None and (not error.filename or _SCRATCH.search(str(error.filename))):
            error.filename = str(path)
        raise


@contextmanager
def write_bytes(path: PathLike) -> Iterator[IO[bytes]]:
    """Open `path` for atomic writing, gzipped if its name ends in `.gz`."""
    with atomic(path) as scratch, scratch.open("wb") as stream:
        if Path(path).suffix == ".gz":
            with gzip.GzipFile("", "wb", GZIP_LEVEL, stream, mtime=0) as packed:
                yield cast(IO[bytes], packed)
        else:
            yield stream


def write_text(path: PathLike, text: str) -> None:
    """Write `text` atomically, as UTF-8 with its line ends unchanged."""
    with write_bytes(path) as stream:
        stream.write(text.encode())


def rewrite(path: Path, content: bytes) -> None:
    """Write a user's file atomically. If it exists, it keeps its permissions."""
    with atomic(path) as scratch:
        with scratch.open("wb") as stream:
            stream.write(content)
            if scratch != path:  # a pipe has no disk to wait for
                stream.flush()
                os.fsync(stream.fileno())
        if path.is_file() and scratch != path:
            shutil.copymode(path, scratch)


def write_tsv(path: PathLike, columns: Iterable[str], rows: Iterable[Mapping[str, Any]]) -> None:
    text = io.StringIO()
    writer = csv.DictWriter(text, list(columns), delimiter="\t", lineterminator="\n")
    writer.writeheader()
    writer.writerows(rows)
    write_text(path, text.getvalue())


def copy_files(files: Iterable[Path], folder: Path) -> None:
    """`shutil.copytree` would bury a full disk in a list of errors."""
    folder.mkdir(parents=True, exist_ok=True)
    for path in files:
        shutil.copyfile(path, folder / path.name)


def write_record(path: PathLike, kind: str, version: int, content: Mapping[str, Any]) -> None:
    """Store `content` as JSON, marked with the kind of artefact and its format version."""
    record = {"format": kind, "version": version, **content}
    write_text(path, json.dumps(record, indent=1, ensure_ascii=False) + "\n")


def read_record(path: PathLike, kind: str, version: int) -> dict[str, Any]:
    """The content that `write_record` stored, refusing another kind or a version above `version`."""
    try:
        record = json.loads(Path(path).read_bytes())
    except (FileNotFoundError, NotADirectoryError):
        raise UserError(f"not found, so this is not a phraseloom {kind}. Check the path.", path) from None
    except (ValueError, RecursionError):
        raise damaged(path) from None
    if not isinstance(record, dict) or record.pop("format", None) != kind:
        raise UserError(f"this is not a phraseloom {kind}. Check the path.", path)
    if not isinstance(found := record.pop("version", 0), int):
        raise damaged(path)
    check_version(path, found, version)
    return record


def check_version(path: PathLike, found: int, known: int) -> None:
    """Refuse an artefact that a later release wrote."""
    if found > known:
        raise UserError(
            f"has format version {found}, newer than the {known} that this release reads. "
            "Upgrade phraseloom.",
            path,
        )


def damaged(path: PathLike) -> UserError:
    """The error for a stored artefact that cannot be read."""
    return UserError("is truncated or damaged. Copy it again, or delete it and rerun the workflow.", path)
