"""Pinned wheels, whose gettext catalogues and licences are read. They are never installed, nor run."""

import hashlib
import re
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from zipfile import ZipFile

import yaml

from phraseloom.errors import UserError
from phraseloom.files import PathLike
from phraseloom.progress import log

_CATALOGUE = re.compile(r"(?:.*/)?([^/]+)/LC_MESSAGES/[^/]+\.[pm]o")
_NOTICE = re.compile(r"[^/]+\.dist-info/(?:licenses/)?(?:LICEN[CS]E|COPYING|NOTICE|AUTHORS)[^/]*")
_PIP_OPTIONS = "--no-deps", "--only-binary", ":all:", "--ignore-requires-python"


@dataclass(frozen=True)
class Wheel:
    name: str
    version: str
    sha256: str
    licence: str
    pairs: Mapping[str, int] = field(default_factory=dict)  # by the name of a locale's folder

    @property
    def pin(self) -> str:
        return f"{self.name}=={self.version}"


def read_manifest(path: PathLike) -> tuple[dict[str, Any], list[Wheel]]:
    """The manifest's other keys, and its wheels."""
    try:
        listed = yaml.safe_load(Path(path).read_bytes())
        return listed, [Wheel(**wheel) for wheel in listed.pop("wheels")]
    except (yaml.YAMLError, AttributeError, KeyError, TypeError):
        raise UserError("is not a list of wheels like workflow/demo.yaml. Check the path.", path) from None


def _find(wheel: Wheel, folder: Path) -> Path | None:
    for path in folder.glob(f"*-{wheel.version}-*.whl"):
        with path.open("rb") as stream:
            if hashlib.file_digest(stream, "sha256").hexdigest() == wheel.sha256:
                return path
    return None


def _download(wheels: Sequence[Wheel], cache: Path, remedy: str) -> None:
    """A wheel appears in `cache` whole or not at all, since other runs may be reading there."""
    log.info("Downloading %s", ", ".join(wheel.name for wheel in wheels))
    cache.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".partial.", dir=cache) as scratch:
        requirements = Path(scratch, "requirements.txt")
        requirements.write_text("".join(f"{wheel.pin} --hash=sha256:{wheel.sha256}\n" for wheel in wheels))
        options = *_PIP_OPTIONS, "--require-hashes", "--no-input", "--quiet", "--retries", "2"
        command = [sys.executable, "-m", "pip", "download", *options, "-r", str(requirements), "-d", scratch]
        done = subprocess.run(command, capture_output=True, text=True, errors="replace")
        if done.returncode:
            cause = " ".join(done.stderr[max(done.stderr.find("ERROR"), 0) :].split())[:400]
            by_hand = shlex.join(["pip", "download", *_PIP_OPTIONS, *(wheel.pin for wheel in wheels)])
            raise UserError(
                f"pip could not download the wheels: {cause}\nOn a machine with a network, run\n  {by_hand}\n"
                f"and put the files in {cache}. Or {remedy}."
            )
        for path in Path(scratch).glob("*.whl"):
            path.replace(cache / path.name)


def fetch(wheels: Sequence[Wheel], cache: Path, remedy: str) -> list[Path]:
    """The file of each wheel, downloaded unless `cache` has it. `remedy` says how to do without them."""
    found = [_find(wheel, cache) for wheel in wheels]
    if missing := [wheel for wheel, path in zip(wheels, found, strict=True) if not path]:
        _download(missing, cache, remedy)
    paths = []
    for wheel, path in zip(wheels, found, strict=True):
        if not (path := path or _find(wheel, cache)):
            raise UserError(f"has no {wheel.name} with the pinned hash. Empty it and try again.", cache)
        paths.append(path)
    return paths


def catalogues(archive: ZipFile, locales: Iterable[str]) -> list[str]:
    """The names of the wheel's catalogues for these locales. A PO file has more than its MO."""
    names, wanted = set(archive.namelist()), set(locales)
    found = (name for name in names if (parts := _CATALOGUE.fullmatch(name)) and parts[1] in wanted)
    return sorted(name for name in found if name.endswith(".po") or name[:-2] + "po" not in names)


def notice(wheel: Wheel, archive: ZipFile) -> bytes:
    """The wheel's licence, notices and list of authors, under its name."""
    names = sorted(filter(_NOTICE.fullmatch, archive.namelist()))
    title = f"{'=' * 80}\n{wheel.name} {wheel.version} ({wheel.licence})\n{'=' * 80}\n"
    texts = (f"\n--- {name.rpartition('/')[2]}\n\n".encode() + archive.read(name) for name in names)
    return b"".join([title.encode(), *texts, b"\n"])
