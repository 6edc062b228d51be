"""Checksums, which tell whether a stored file is still the one that was written.

A folder of arrays is *sealed*: it holds the checksums of its own files. A system keeps a *fingerprint* of
each of its parts, which is the checksum of each of the part's files.
"""

import zlib
from collections.abc import Iterable
from pathlib import Path

from phraseloom.files import SEAL_KIND, damaged, read_record, write_record

SEAL, _FORMAT = "checksums.json", (SEAL_KIND, 1)
# A network's learning curve holds timings, which differ between runs that give the same network.
_UNCHECKED = SEAL, "curve.json"
BLOCK = 1 << 16
# So that a system of any size starts quickly, a file above this size is checked in SAMPLES places only.
LARGE, SAMPLES = 40_000_000, 128

Fingerprint = dict[str, str]  # by file name; a part that is one file has the name ""


def _checksum(path: Path, starts: Iterable[int]) -> str:
    value = 0
    with path.open("rb", buffering=0) as stream:
        for start in starts:
            stream.seek(start)
            value = zlib.crc32(stream.read(BLOCK), value)
    return f"{value:08x}"


def _quick_checksum(path: Path) -> str:
    size = path.stat().st_size
    spread = (number * (size - BLOCK) // (SAMPLES - 1) for number in range(SAMPLES))
    return f"{size}-{_checksum(path, spread if size > LARGE else range(0, size, BLOCK))}"


def checksum(path: Path) -> str:
    """The size and the CRC-32 of what a quick check reads; for a large file, then that of all of it."""
    size = path.stat().st_size
    return _quick_checksum(path) + (f"-{_checksum(path, range(0, size, BLOCK))}" if size > LARGE else "")


def _matches(path: Path, expected: str, thorough: bool) -> bool:
    if not path.is_file():
        return False
    if thorough:
        return checksum(path) == expected
    return _quick_checksum(path).split("-") == expected.split("-")[:2]


def files_in(folder: Path) -> list[Path]:
    """The files that make up a part. Hidden ones are Snakemake's or the operating system's."""
    return sorted(path for path in folder.glob("[!.]*") if path.is_file())


def _measured(part: Path) -> Fingerprint:
    if part.is_dir():
        return {path.name: checksum(path) for path in files_in(part) if path.name not in _UNCHECKED}
    return {"": checksum(part)}


def seal(folder: Path) -> None:
    write_record(folder / SEAL, *_FORMAT, {"files": _measured(folder)})


def is_sealed(part: Path) -> bool:
    return (part / SEAL).is_file()


def is_fingerprint(value: object) -> bool:
    return isinstance(value, dict) and all(
        "/" not in name and isinstance(one, str) for name, one in value.items()
    )


def fingerprint(part: Path) -> Fingerprint:
    """Of a file or a folder. A seal is taken at its word; `check_seal` holds the files to it."""
    if not is_sealed(part):
        return _measured(part)
    files = read_record(part / SEAL, *_FORMAT).get("files", ())
    if not is_fingerprint(files):
        raise damaged(part / SEAL)
    return files


def _first_changed(part: Path, expected: Fingerprint, thorough: bool) -> Path | None:
    return next((part / n for n, one in expected.items() if not _matches(part / n, one, thorough)), None)


def check_seal(folder: Path, thorough: bool = False) -> None:
    if changed := _first_changed(folder, fingerprint(folder), thorough):
        raise damaged(changed)


def changed_file(part: Path, expected: Fingerprint, thorough: bool = False) -> Path | None:
    """A file of `part` that no longer fits a fingerprint taken earlier."""
    if not is_sealed(part):
        return _first_changed(part, expected, thorough)
    sealed = fingerprint(part)
    return next((part / name for name, one in expected.items() if sealed.get(name) != one), None)
