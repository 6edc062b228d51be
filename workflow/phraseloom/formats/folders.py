"""Listing the files of a folder, and those of a project as git would see them."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from phraseloom.results import ResultsFolder

_DEPENDENCIES = frozenset({"node_modules", "site-packages", "bower_components", "vendor", "Pods", "Carthage"})
_Rules = Sequence[tuple[str, Any]]  # each .gitignore's folder and patterns, the innermost first
_listings: list[dict[Path, list[Path]]] = []


def _entries(folder: Path) -> Iterator[tuple[Path, bool]]:
    """Each file and subfolder in name order, and whether it is a folder. Hidden ones and results are not."""
    with os.scandir(folder) as found:
        entries = sorted(found, key=lambda entry: entry.name)
    for entry in entries:
        if entry.name.startswith((".", "~$", "__MACOSX")):
            continue
        if entry.is_file():
            yield folder / entry.name, False
        elif entry.is_dir(follow_symlinks=False) and not ResultsFolder(entry.path).has_been_run():
            yield folder / entry.name, True


def files_inside(folder: Path) -> Iterator[Path]:
    """The files at any depth."""
    for path, is_folder in _entries(folder):
        yield from files_inside(path) if is_folder else [path]


def is_repository(folder: Path) -> bool:
    return (folder / ".git").exists() or (folder / ".gitignore").is_file()


def _with_own_rules(folder: Path, rules: _Rules) -> _Rules:
    if not (file := folder / ".gitignore").is_file():
        return rules
    from pathspec import GitIgnoreSpec

    lines = file.read_text(encoding="utf-8-sig", errors="replace").splitlines()
    return [(os.path.join(os.path.abspath(folder), ""), GitIgnoreSpec.from_lines(lines)), *rules]  # noqa: PTH100, PTH118


def _is_ignored(path: Path, is_folder: bool, rules: _Rules) -> bool:
    name = os.path.abspath(path) + "/" * is_folder  # noqa: PTH100 (links stay as they are)
    verdicts = (patterns.check_file(name.removeprefix(home)).include for home, patterns in rules)
    return next((verdict for verdict in verdicts if verdict is not None), False)


def _rules_above(folder: Path) -> _Rules:
    """Those of the repository around `folder`, unless they ignore it: the user has named it."""
    folder = Path(os.path.abspath(folder))  # noqa: PTH100
    root = next((one for one in (folder, *folder.parents) if (one / ".git").exists()), folder)
    rules: _Rules = []
    for parent in reversed(folder.parents):
        if parent.is_relative_to(root):
            rules = _with_own_rules(parent, rules)
    return [] if _is_ignored(folder, True, rules) else rules


def _unignored(folder: Path, rules: _Rules) -> Iterator[Path]:
    rules = _with_own_rules(folder, rules)
    for path, is_folder in _entries(folder):
        if not (rules and _is_ignored(path, is_folder, rules)):
            if not is_folder:
                yield path
            elif path.name not in _DEPENDENCIES:
                yield from _unignored(path, rules)


def project_files(folder: Path) -> list[Path]:
    """As `files_inside`, without what a `.gitignore` names and without other people's packages."""
    known = _listings[-1] if _listings else {}
    if folder not in known:
        known[folder] = list(_unignored(folder, _rules_above(folder)))
    return known[folder]


@contextmanager
def listing_once() -> Iterator[None]:
    """Within this, a project is listed only once, though each of its languages asks."""
    _listings.append({})
    try:
        yield
    finally:
        _listings.pop()
