"""Writing translated files with their records, unless someone else has changed them meanwhile."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from phraseloom.documents.targets import Outcome, Target, bytes_of
from phraseloom.errors import UserError
from phraseloom.files import is_stream, rewrite, try_lock
from phraseloom.formats.record import Fact, record_content, record_path


def _check_unchanged(target: Target) -> None:
    for path, content in target.found.items():
        if bytes_of(path) != content:
            raise UserError("has changed since it was read, so it is not written. Try again.", path)


@contextmanager
def _folder_locked(path: Path) -> Iterator[None]:
    """Lock the folder, so that no other run writes between our check of a file and our write."""
    folder = path.resolve().parent
    folder.mkdir(parents=True, exist_ok=True)
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        try_lock(descriptor, wait=True)
        yield
    finally:
        os.close(descriptor)


def save_outcome(target: Target, outcome: Outcome) -> None:
    """The record covers both versions while the file is replaced, so a crash leaves no draft unrecorded."""
    path = target.job.output

    def write(place: Path, content: bytes) -> None:
        rewrite(place, content)
        target.found[place] = content

    def write_facts(facts: set[Fact]) -> None:
        if facts != target.facts:
            write(record_path(path), record_content(facts))
            target.facts = facts

    with _folder_locked(path):
        _check_unchanged(target)
        if outcome.content is not None:
            write_facts(target.facts | outcome.facts)
            write(path, outcome.content)
        write_facts(outcome.facts)


def save(targets: Sequence[Target], dry_run: bool = False) -> tuple[list[Path], list[Path]]:
    """The files and the records that are written. All are made and checked before the first is."""
    outcomes = {target: target.outcome() for target in targets}
    files = [target.job.output for target, outcome in outcomes.items() if outcome.content is not None]
    changed = [
        target
        for target, outcome in outcomes.items()
        if not is_stream(target.job.output) and (outcome.content is not None or outcome.facts != target.facts)
    ]
    records = [record_path(target.job.output) for target in changed if outcomes[target].facts != target.facts]
    if not dry_run:
        for target in changed:
            _check_unchanged(target)
        for target in changed:
            save_outcome(target, outcomes[target])
        for target, outcome in outcomes.items():
            if is_stream(target.job.output) and outcome.content is not None:
                rewrite(target.job.output, outcome.content)
    return files, records
