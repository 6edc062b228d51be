"""The corrections that a system was trained on. Deleting one from the file leaves it in the models."""

import json
import re
from collections.abc import Collection, Iterable
from hashlib import sha256
from pathlib import Path

from phraseloom.corpus.account import trained_corrections
from phraseloom.corpus.corrections import as_utf8, digest, parse_corrections, read_file
from phraseloom.corpus.folder import CorpusFolder, Written
from phraseloom.corpus.memory import Store
from phraseloom.errors import UserError
from phraseloom.files import read_record
from phraseloom.memory.matches import Corrections, Memory
from phraseloom.progress import log
from phraseloom.results import ResultsFolder
from phraseloom.systems.find import corrections_of, is_packed
from phraseloom.systems.store import System

_UNKNOWN = "unknown"  # stands for a correction that is gone, and whose digest was never taken


def trained_on(place: Path, system: System) -> set[str]:
    """The digests of the corrections in the system's models, and in the corpus's examples beside them.

    The two differ after a run that stopped half way.
    """
    corpus = CorpusFolder(system.pipeline.parent)
    own = _by_provenance(place) if system.corrections is None else system.corrections
    return {*own, *trained_corrections(corpus.cleaning)}


def _by_provenance(system: Path) -> list[str]:
    """For a system that does not list them: the file's first lines, if they are still what the run read.

    If the corpus stage had corrections, they were its last input, after the corpus's own files.
    """
    file = corrections_of(system)
    try:
        record = read_record(ResultsFolder(file.parent).provenance / "corpus.json", "provenance", 1)
        roles = json.loads(record["settings"]["corpus"])
        corpus_files = sum(len(paths) for role, paths in roles.items() if role not in ("sizes", "tokenized"))
        last, expected = list(record["inputs"].items())[-1]
    except (ValueError, LookupError, TypeError, AttributeError):
        return []
    if not (found := re.fullmatch(r"input (\d+)\.jsonl", last)) or int(found[1]) <= corpus_files:
        return []
    content, read, size = file.read_bytes() if file.is_file() else b"", sha256(), 0
    for line in b"", *content.splitlines(keepends=True):
        read.update(line)
        size += len(line)
        if read.hexdigest() == expected:
            return [digest(pair) for _, pair in parse_corrections(as_utf8(content[:size])[0], file)]
    return [_UNKNOWN]


def current_corrections(system: Path, trained: Collection[str]) -> bytes:
    """The system's file of corrections, if it still has all that are `trained` on. Otherwise an error."""
    content = read_file(file := corrections_of(system))
    _check(system, trained, (pair for _, pair in parse_corrections(content, file)))
    return content


def _check(system: Path, trained: Collection[str], present: Iterable[Written]) -> None:
    if not set(trained) <= set(map(digest, present)):
        remedy = (
            "Change it in the results folder, run `phraseloom run CONFIG`, and pack again"
            if is_packed(system)
            else f"Run `phraseloom run CONFIG`, with {system.resolve().name} among its `systems`"
        )
        raise UserError(
            f"needs a run: it was trained on a correction that has since been deleted or edited in "
            f"{corrections_of(system)}, and still knows its words. {remedy}.",
            system,
        )


class WatchedMemory(Memory):
    """Warns at the start, and after each edit of the file, if the system needs a run."""

    def __init__(self, store: Store | None, system: Path, trained: Collection[str]) -> None:
        super().__init__(store, corrections_of(system))
        self._system, self.trained = system, trained
        self._checked: Corrections | None = None
        self.refresh()

    def refresh(self) -> None:
        super().refresh()
        if self.corrections is not self._checked:  # an edit replaces them, and an added line does not
            self._checked = self.corrections
            try:
                _check(self._system, self.trained, self.corrections.pairs)
            except UserError as error:
                log.warning("warning: %s", error)
