"""Which files a corpus entry stands for, decided from their names alone."""

import glob
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from os import PathLike
from pathlib import Path
from typing import NamedTuple

from phraseloom.errors import UserError
from phraseloom.text.languages import closeness, is_code

Spec = str | PathLike[str] | Sequence[str | PathLike[str]]

# The module in `readers` for each extension of a file that holds both languages.
FORMATS = {
    ".csv": "delimited",
    ".tsv": "delimited",
    ".tab": "delimited",
    ".xlsx": "workbook",
    ".xlsm": "workbook",
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".json": "jsonl",
    ".parquet": "parquet",
    ".tmx": "tmx",
    ".xlf": "xliff",
    ".xliff": "xliff",
    ".sdlxliff": "xliff",
    ".mqxliff": "xliff",
    ".mxliff": "xliff",
    ".po": "catalog",
    ".mo": "catalog",
}
_COMPRESSION = re.compile(r"\.(gz|bz2|xz)$", re.IGNORECASE)
_SIDE_EXTENSION = re.compile(r"\.(txt|sgml?)$", re.IGNORECASE)
_REFERENCE_NUMBER = re.compile(r"(?:\.?ref|\.)?(\d{1,2})$")


class Part(NamedTuple):
    """Files that are read together: one with both languages, or a source file and its references."""

    reader: str
    files: tuple[Path, ...]
    optional: bool = False  # found in a folder or by a glob, so it may be for other languages


class _Side(NamedTuple):
    """What the name of a file with one language says."""

    stem: str
    language: int  # 0 for the source, 1 for the target
    closeness: int
    number: int  # of the reference; -1 if it has none
    path: Path


def _plain_name(path: Path) -> str:
    return _COMPRESSION.sub("", path.name)


def extension(path: Path) -> str:
    """The extension in lower case, behind any of compression."""
    return Path(_plain_name(path)).suffix.lower()


def _side(path: Path, languages: Sequence[str]) -> _Side | None:
    """Reads names such as `train.en`, `test.fr.1.gz`, `news_en-US.txt` and `news-ref.fr.sgm`."""
    if extension(path) in FORMATS:
        return None
    name = _SIDE_EXTENSION.sub("", _plain_name(path))
    numbered = _REFERENCE_NUMBER.search(name)
    if numbered and not name.endswith(tuple(languages)):
        name, number = name[: numbered.start()], int(numbered[1])
    else:
        number = -1
    if len(languages) == 2 and name.endswith(("-".join(languages), "-".join(languages[::-1]))):
        return None
    for start in [0, *(found.end() for found in re.finditer("[._-]", name))]:
        code = name[start:]
        scores = [closeness(wanted, code) if is_code(code) or code == wanted else 0 for wanted in languages]
        if any(scores):
            stem = re.sub(r"[._-](src|ref)$", "", name[: max(start - 1, 0)])
            return _Side(stem, scores.index(max(scores)), max(scores), number, path)
    return None


def prefix_of(path: Path, source: str, target: str) -> Path | None:
    """The prefix that stands for `path` and its translation, if `path` holds one language."""
    side = _side(path, (source, target))
    return path.parent / side.stem if side else None


def _with_prefix(prefix: Path, languages: Sequence[str]) -> list[Path]:
    if not prefix.name or not prefix.parent.is_dir():
        return []
    near = (path for path in prefix.parent.iterdir() if path.name.startswith(prefix.name))
    return sorted(
        p for p in near if (side := _side(p, languages)) and side.stem == prefix.name and p.is_file()
    )


def _inside(folder: Path) -> Iterator[Path]:
    for path in sorted(folder.iterdir()):
        if path.name.startswith((".", "~$", "__MACOSX")):
            continue
        if path.is_file():
            yield path
        elif path.is_dir() and not path.is_symlink():
            yield from _inside(path)


def _matching(entry: Path) -> list[Path]:
    """The files in a folder, or those that a glob matches."""
    if entry.is_dir():
        return list(_inside(entry))
    matches = sorted(map(Path, glob.glob(str(entry), recursive=True)))  # noqa: PTH207
    return list(
        dict.fromkeys(file for path in matches for file in (_inside(path) if path.is_dir() else [path]))
    )


def _aligned(sides: Sequence[_Side], languages: Sequence[str]) -> Part:
    """A source file and its references. Of `x.en` and `x.en.gz`, the first is taken."""
    files: list[Path] = []
    for language, code in enumerate(languages):
        found = [side for side in sides if side.language == language]
        if not found:
            missing = sides[0].path.parent / f"{sides[0].stem}.{code}"
            raise UserError(
                f"not found, though {sides[0].path.name} is there. Line-aligned text needs a file for each "
                "language: give the prefix that the two share.",
                missing,
            )
        best = max(side.closeness for side in found)
        by_number = {side.number: side.path for side in reversed(found) if side.closeness == best}
        if language == 0 and len(by_number) > 1:
            raise UserError("has numbered source files; only references may be numbered.", found[0].path)
        files += [by_number[number] for number in sorted(by_number)]
    return Part("sgml" if extension(files[0]) in (".sgm", ".sgml") else "aligned", tuple(files))


def _group(files: Sequence[Path], languages: Sequence[str], named: bool) -> list[Part]:
    """`files` as parts, in order. Unless they were `named` one by one, strangers are passed over."""
    groups: dict[Path | tuple[Path, str], list[_Side]] = {}
    present = set(files)
    for path in files:
        if side := _side(path, languages):
            groups.setdefault((path.parent, side.stem), []).append(side)
        elif named or not (extension(path) == ".mo" and path.with_suffix(".po") in present):
            groups[path] = []
    parts = []
    for key, sides in groups.items():
        if not isinstance(key, Path):
            parts.append(_aligned(sides, languages))
        elif named or extension(key) in FORMATS or extension(key) in (".txt", "." + "-".join(languages)):
            parts.append(Part(FORMATS.get(extension(key), "unlabelled"), (key,), optional=not named))
    return parts


def _entries(spec: Spec) -> list[Path]:
    entries = [spec] if isinstance(spec, str | PathLike) else spec
    if not all(isinstance(entry, str | PathLike) and str(entry) for entry in entries):
        raise UserError(f"a corpus is a path or a list of paths, not {spec!r}.")
    return [Path(entry).expanduser() for entry in entries]


def _is_file(path: Path) -> bool:
    return path.exists() and not path.is_dir()


def _searched(entry: Path, languages: Sequence[str]) -> Iterable[Part]:
    """The parts of a prefix, a folder or a glob."""
    files = _with_prefix(entry, languages) or _matching(entry)
    if parts := _group(files, languages, named=False):
        return parts
    source, target = languages
    if entry.is_dir() or files:
        raise UserError(
            f"holds no corpus: no pair of files such as x.{source} and x.{target}, and nothing ending in "
            f"{', '.join(FORMATS)}. Check the path and the language codes.",
            entry,
        )
    near = sorted(path.name for path in entry.parent.glob(glob.escape(entry.name) + ".*"))[:6]
    raise UserError(
        f"no such file or folder, and no {entry.name}.{source} with {entry.name}.{target}. "
        + (f"There is {', '.join(near)}. " if near else "")
        + "Check the path and the language codes.",
        entry,
    )


def corpus_parts(spec: Spec, source: str, target: str) -> list[Part]:
    """What a prefix, file, folder or glob, or a list of those, stands for."""
    if source.lower() == target.lower():
        raise UserError(f"source and target are both '{source}'. Give two different language codes.")
    parts: list[Part] = []
    for are_files, entries in groupby(_entries(spec), _is_file):
        if are_files:
            parts += _group(list(entries), (source, target), named=True)
        else:
            parts += [part for entry in entries for part in _searched(entry, (source, target))]
    if not parts:
        raise UserError("the list of corpora is empty. Name at least one.")
    return parts


def corpus_files(spec: Spec, source: str, target: str) -> list[Path]:
    """Every file of a corpus entry."""
    return [file for part in corpus_parts(spec, source, target) for file in part.files]


def monolingual_files(spec: Spec, language: str) -> list[Path]:
    """Every file of text in `language`. In a folder: those named for it, or failing that `*.txt`."""
    files: list[Path] = []
    for entry in _entries(spec):
        found = [entry] if _is_file(entry) else _with_prefix(entry, [language])
        if not found:
            found = _matching(entry)
            if entry.is_dir():
                texts = [path for path in found if extension(path) in (".txt", "")]
                found = [path for path in found if _side(path, [language])] or texts
        if not found:
            raise UserError(f"no text here, and no {entry.name}.{language}. Check the path.", entry)
        files += found
    return files
