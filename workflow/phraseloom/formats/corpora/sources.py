"""Which files a corpus entry stands for, decided from their names."""

import glob
import re
from collections.abc import Container, Iterable, Sequence
from functools import cache
from itertools import groupby
from os import PathLike
from pathlib import Path
from typing import NamedTuple

from phraseloom.errors import UserError
from phraseloom.formats.base import NoPairs
from phraseloom.formats.corpora.sides import Side, is_lone_table, side_of, stems_of_others
from phraseloom.formats.folders import files_inside, is_repository, project_files
from phraseloom.formats.names import android_source, best_code, parse_name
from phraseloom.formats.record import record_path
from phraseloom.formats.registry import (
    FORMATS,
    LINE_ALIGNED,
    SELF_CONTAINED,
    UNLABELLED,
    Format,
    Kind,
    by_suffix,
    corpus_suffixes,
    extension,
)
from phraseloom.text.languages import closeness, is_language

NEW_LANGUAGE = "For a language with no translations yet, add `background: builtin:apps` under `corpus`."
Spec = str | PathLike[str] | Sequence[str | PathLike[str]]


class NoTranslations(NoPairs):
    """A folder with catalogues, of which none is for the target language yet."""


class FileGroup(NamedTuple):
    """Files that are read together: one with both languages, or a source file and its references."""

    format: Format
    files: tuple[Path, ...]
    optional: bool = False  # found in a folder or by a glob, so it may be for other languages
    may_be_stray: bool = False  # found among catalogues, so it may be anything, and need not be readable
    needs_header: bool = False  # a table in a repository, which counts only if it names its languages


def prefix_of(path: Path, source: str, target: str) -> Path | None:
    """The prefix that stands for `path` and its translation, if `path` holds one language."""
    side = side_of(path, (source, target))
    if not side or (is_lone_table(side) and len(_with_prefix(path.parent / side.stem, (source, target))) < 2):
        return None
    return path.parent / side.stem


def _with_prefix(prefix: Path, languages: Sequence[str]) -> list[Path]:
    if not prefix.name or not prefix.parent.is_dir():
        return []
    near = (path for path in prefix.parent.iterdir() if prefix.name in path.name)
    return sorted(
        p for p in near if (side := side_of(p, languages)) and side.stem == prefix.name and p.is_file()
    )


def _is_catalogue(path: Path, languages: Sequence[str]) -> bool:
    """As far as its name tells."""
    format = by_suffix(path, Kind.KEYED, Kind.BILINGUAL)
    if not (format and format.is_catalogue):
        return is_template(path)
    return (format.kind is Kind.BILINGUAL and not format.needs_content) or bool(
        parse_name(path, languages).code
    )


def _in_repository(folder: Path, languages: Sequence[str]) -> list[Path]:
    """What may be translations among a program's files. None is, unless it has catalogues."""
    known = {suffix for format in FORMATS for suffix in (*format.suffixes, format.template_suffix)}
    kept = []
    for path in project_files(folder):
        suffix = extension(path)
        if suffix in (".ts", ".xml"):  # mostly TypeScript, and layouts
            kept += [path] * bool((name := parse_name(path, languages)).code or name.is_android)
        elif (suffix and suffix in known) or any(closeness(language, suffix[1:]) for language in languages):
            kept.append(path)
    return kept if any(_is_catalogue(path, languages) for path in kept) else []


def _matching(entry: Path) -> list[Path]:
    """The files in a folder, or those that a glob matches."""
    if entry.is_dir():
        return list(files_inside(entry))
    matches = sorted(map(Path, glob.glob(str(entry), recursive=True)))  # noqa: PTH207
    return list(
        dict.fromkeys(file for path in matches for file in (files_inside(path) if path.is_dir() else [path]))
    )


def _aligned(sides: Sequence[Side], languages: Sequence[str]) -> FileGroup:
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
    format, other = (by_suffix(file, Kind.ALIGNED) for file in files[:2])
    return FileGroup(format if format and format is other else LINE_ALIGNED, tuple(files))


def _keyed(files: Sequence[Path], languages: Sequence[str]) -> dict[Path, FileGroup | None]:
    """Each pair of keyed files or of pages, by the target's file. Their other versions map to None."""
    families: dict[tuple[Format, tuple[str, str]], dict[str, Path]] = {}
    for path in files:
        format = by_suffix(path, Kind.KEYED, Kind.PROSE)
        if format and (format.kind is Kind.KEYED or format.pairs_blocks):
            name = parse_name(path, languages)
            if name.code or not by_suffix(path, *SELF_CONTAINED):  # a bare `train.json` is a table
                families.setdefault((format, name.family), {})[name.code] = path
    groups: dict[Path, FileGroup | None] = {}
    for (format, _), family in families.items():
        first = parse_name(next(iter(family.values())), languages)
        if first.is_android and "" not in family and (default := android_source(first)):
            family = {"": default} | family
        source, target = (best_code(wanted, list(family)) or "" for wanted in languages)
        if target and source != target and source in family:
            for path in family.values():
                groups.setdefault(path)
            groups[family[target]] = FileGroup(format, (family[source], family[target]), optional=True)
    return groups


def _named_pair(path: Path) -> tuple[str, str] | None:
    """The two languages in a name such as `news.en-de.tsv`, or in its folder's."""
    for name in path.name, path.parent.name:
        for found in re.finditer(r"(?<![a-zA-Z])(?=([a-z]{2,3})[-_2]([a-z]{2,3})(?![a-zA-Z]))", name):
            if is_language(found[1]) and is_language(found[2]):
                return found[1], found[2]
    return None


def _without_rivals(files: Sequence[Path], languages: Sequence[str]) -> list[Path]:
    """`files` without those that the name of another rules out.

    That is `pt_PT.po` beside `pt.po`, `x.zh_TW` beside any `y.zh`, `en-de.tsv` beside `en-fr.tsv`, and a
    third language's catalogue beside any of the target's.
    """
    names = {path: parse_name(path, languages) for path in files if by_suffix(path, *SELF_CONTAINED)}
    families: dict[tuple[str, str], list[str]] = {}
    for name in names.values():
        families.setdefault(name.family, []).append(name.code)
    sides = {path: side for path in files if (side := side_of(path, languages))}
    in_script = {side.language for side in sides.values() if side.in_script}
    pairs = {path: pair for path in names if (pair := _named_pair(path))}
    wanted = {path for path, pair in pairs.items() if all(best_code(code, pair) for code in languages)}
    has_target = any(closeness(languages[1], name.code) for name in names.values())

    def is_ruled_out(path: Path) -> bool:
        if path in sides:
            return sides[path].language in in_script and not sides[path].in_script
        if wanted and path in pairs:
            return path not in wanted and any(best_code(code, pairs[path]) for code in languages)
        name = names.get(path)
        if not name or not name.code or closeness(languages[0], name.code):
            return False
        if not closeness(languages[1], name.code):
            return has_target and _is_catalogue(path, languages)
        return name.code != best_code(languages[1], families[name.family])

    return [path for path in files if not is_ruled_out(path)]


def _alone(path: Path, languages: Sequence[str], named: bool) -> list[FileGroup]:
    """The file as a corpus in itself; nothing if it was only found, and has no corpus's suffix."""
    format = by_suffix(path, *SELF_CONTAINED, Kind.KEYED, Kind.UNKNOWN)
    if format and not format.needs_content:
        return [FileGroup(format, (path,), not named)] if named or not format.has_one_language else []
    is_candidate = named or format or extension(path) == "." + "-".join(languages)
    return [FileGroup(UNLABELLED, (path,), not named)] if is_candidate else []


def _is_compiled_copy(path: Path, present: Container[Path]) -> bool:
    """As `de.mo` is beside `de.po`."""
    format = by_suffix(path, Kind.BILINGUAL)
    return bool(format and format.compiled_from and path.with_suffix(format.compiled_from) in present)


def _group(files: Sequence[Path], languages: Sequence[str], named: bool) -> list[FileGroup]:
    """`files` in the groups that are read together. Unless they were `named`, unrelated ones are left out."""
    sides_of: dict[Path | tuple[Path, str], list[Side]] = {}
    present, keyed = set(files), _keyed(files, languages)
    for path in files if named else _without_rivals(files, languages):
        if path not in keyed and (side := side_of(path, languages)):
            sides_of.setdefault((path.parent, side.stem), []).append(side)
        elif named or not _is_compiled_copy(path, present):
            sides_of[path] = []
    groups: list[FileGroup] = []
    unmatched = []  # such as x.en beside x.de
    other_stems = cache(lambda: stems_of_others(files, languages))
    has_catalogues = not named and any(_is_catalogue(path, languages) for path in files)
    beside_keyed = {(path.parent, path.suffix) for path in keyed}
    for key, sides in sides_of.items():
        if key in keyed:
            groups += filter(None, [keyed[key]])
        elif isinstance(key, Path):
            if named or (key.parent, key.suffix) not in beside_keyed:  # as percentages.json is
                groups += _alone(key, languages, named)
        elif len(sides) == 1 and is_lone_table(sides[0]):
            groups += _alone(sides[0].path, languages, named)
        elif (
            not named
            and len({side.language for side in sides}) == 1
            and (has_catalogues or key in other_stems())
        ):
            unmatched.append(sides)
        else:
            groups.append(_aligned(sides, languages))
    if has_catalogues:
        others = Kind.TABLE, Kind.UNKNOWN
        groups = [group._replace(may_be_stray=group.format.kind in others) for group in groups]
    elif unmatched and not groups:
        _aligned(unmatched[0], languages)  # raises the error that names the missing file
    # An archive beside other corpora is most likely the download that they came from.
    unpacked = [group for group in groups if named or group.format.kind is not Kind.ARCHIVE]
    return unpacked if any(group.format is not UNLABELLED for group in unpacked) else groups


def _entries(spec: Spec) -> list[Path]:
    entries = [spec] if isinstance(spec, str | PathLike) else spec
    if not all(isinstance(entry, str | PathLike) and str(entry) for entry in entries):
        raise UserError(f"a corpus is a path or a list of paths, not {spec!r}.")
    return [Path(entry).expanduser() for entry in entries]


def _is_file(path: Path) -> bool:
    return path.exists() and not path.is_dir()


def is_template(path: Path) -> bool:
    return any(extension(path) == one.template_suffix for one in FORMATS if one.template_suffix)


def _lacks_target(files: Sequence[Path], groups: Sequence[FileGroup], languages: Sequence[str]) -> bool:
    """Whether all that was found is templates, or keyed files of the source and of other languages."""
    codes = {path: parse_name(path, languages).code for path in files if by_suffix(path, Kind.KEYED)}
    named = list(filter(None, codes.values()))
    has_default = any(not by_suffix(path, *SELF_CONTAINED) for path in codes)  # as `values/strings.xml` is
    has_source = has_default or best_code(languages[0], named) or any(map(is_template, files))
    others = [
        one for one in groups if one.files[1:] or not (one.files[0] in codes or is_template(one.files[0]))
    ]
    is_table = (
        any(group.files[0] in codes and not codes[group.files[0]] for group in groups) and not has_default
    )
    return bool(has_source) and not (best_code(languages[1], named) or others or is_table)


def _of_repository(groups: Iterable[FileGroup]) -> list[FileGroup]:
    """Without the data that a program has for other reasons, such as its tests' JSON and archives."""
    return [
        group._replace(needs_header=group.format.kind is Kind.TABLE)
        for group in groups
        if group.format.kind is not Kind.ARCHIVE
        and (group.format.kind is not Kind.TABLE or group.format.drafts)
        and (group.format is not UNLABELLED or extension(group.files[0]) == ".ts")
    ]


def _searched(entry: Path, languages: Sequence[str]) -> Iterable[FileGroup]:
    """The groups of a prefix, a folder or a glob."""
    prefixed, (source, target) = _with_prefix(entry, languages), languages
    tracked = _in_repository(entry, languages) if not prefixed and is_repository(entry) else []
    files = prefixed or tracked or _matching(entry)
    groups = _group(files, languages, named=False)
    if tracked:
        groups = _of_repository(groups)
    if _lacks_target(files, groups, languages):
        raise NoTranslations(f"has catalogues, but none in {target}. Check the code. {NEW_LANGUAGE}", entry)
    if groups:
        return groups
    if entry.is_dir() or files:
        raise UserError(
            f"holds no corpus: no pair of files such as x.{source} and x.{target}, and nothing ending in "
            f"{', '.join(corpus_suffixes())}. Check the path and the language codes.",
            entry,
        )
    near = sorted(path.name for path in entry.parent.glob(glob.escape(entry.name) + ".*"))[:6]
    raise UserError(
        f"no such file or folder, and no {entry.name}.{source} with {entry.name}.{target}. "
        + (f"There is {', '.join(near)}. " if near else "")
        + "Check the path and the language codes.",
        entry,
    )


def corpus_groups(spec: Spec, source: str, target: str) -> list[FileGroup]:
    """What a prefix, file, folder or glob, or a list of those, stands for."""
    if source.lower() == target.lower():
        raise UserError(f"source and target are both '{source}'. Give two different language codes.")
    groups: list[FileGroup] = []
    for are_files, entries in groupby(_entries(spec), _is_file):
        if are_files:
            groups += _group(list(entries), (source, target), named=True)
        else:
            groups += [group for entry in entries for group in _searched(entry, (source, target))]
    if not groups:
        raise UserError("the list of corpora is empty. Name at least one.")
    return groups


def corpus_files(spec: Spec, source: str, target: str) -> list[Path]:
    """Every file of a corpus entry, and then the records that say which of their texts are drafts."""
    groups = corpus_groups(spec, source, target)
    files = [file for group in groups for file in group.files]
    return [*files, *filter(Path.is_file, map(record_path, files))]


def monolingual_files(spec: Spec, language: str) -> list[Path]:
    """Every file of text in `language`. In a folder: those named for it, or failing that `*.txt`."""
    files: list[Path] = []
    for entry in _entries(spec):
        found = [entry] if _is_file(entry) else _with_prefix(entry, [language])
        if not found:
            found = _matching(entry)
            if entry.is_dir():
                texts = [path for path in found if extension(path) in ("", *LINE_ALIGNED.suffixes)]
                found = [path for path in found if side_of(path, [language])] or texts
        if not found:
            raise UserError(f"no text here, and no {entry.name}.{language}. Check the path.", entry)
        files += found
    return files
