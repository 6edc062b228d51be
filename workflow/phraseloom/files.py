"""Outputs that appear whole or not at all, and the versioned JSON that describes stored artefacts."""

import gzip
import json
import os
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any, cast

from phraseloom.errors import UserError

PathLike = str | os.PathLike[str]


def _remove(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


@contextmanager
def atomic(path: PathLike) -> Iterator[Path]:
    """Yield a scratch path, for a file or a folder, that becomes `path` when the block succeeds.

    The scratch name is fixed, so what a killed run left behind is cleared by the next one.
    """
    final = Path(path)
    if final.exists() and not (final.is_file() or final.is_dir()):  # /dev/stdout, a pipe
        yield final
        return
    final.parent.mkdir(parents=True, exist_ok=True)
    scratch = final.with_name(f".partial.{final.name}")
    _remove(scratch)
    try:
        yield scratch
        if scratch.is_dir() and final.is_dir():
            shutil.rmtree(final)
        scratch.replace(final)
    except OSError as error:
        if error.errno is not None and error.filename in (None, str(scratch)):
            error.filename = str(final)
        raise
    finally:
        _remove(scratch)


@contextmanager
def write_bytes(path: PathLike) -> Iterator[IO[bytes]]:
    """Open `path` for atomic writing, gzipped if its name ends in `.gz`."""
    with atomic(path) as scratch, scratch.open("wb") as stream:
        if scratch.suffix == ".gz":
            with gzip.GzipFile("", "wb", 3, stream, mtime=0) as packed:
                yield cast(IO[bytes], packed)
        else:
            yield stream


def write_text(path: PathLike, text: str) -> None:
    """Write `text` atomically, as UTF-8 with its line ends unchanged."""
    with write_bytes(path) as stream:
        stream.write(text.encode())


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
    except ValueError:
        raise damaged(path) from None
    if not isinstance(record, dict) or record.pop("format", None) != kind:
        raise UserError(f"this is not a phraseloom {kind}. Check the path.", path)
    check_version(path, record.pop("version", 0), version)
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
