"""Which system a path stands for."""

from pathlib import Path

from phraseloom.corpus.folder import CorpusFolder
from phraseloom.files import PathLike
from phraseloom.progress import log
from phraseloom.results import CORRECTIONS_FILE, SYSTEM_FILE, ResultsFolder


def is_packed(system: Path) -> bool:
    return CorpusFolder(system).pipeline.exists()


def corrections_of(system: Path) -> Path:
    """The file of corrections, which a results folder's systems share. A packed system has its own."""
    results = ResultsFolder.holding(system)
    return (results.path if results and not is_packed(system) else system).absolute() / CORRECTIONS_FILE


def find_system(path: PathLike) -> Path:
    """A system's folder or a `moses.ini`. A results folder stands for its best system on the dev set."""
    place = Path(path)
    if place.name == SYSTEM_FILE:
        return place.parent
    if (place / SYSTEM_FILE).exists():
        return place
    if (place / "moses.ini").exists():
        return place / "moses.ini"
    if ResultsFolder(place).exists():
        best = ResultsFolder(place).best_system()
        log.info("Using %s, the best system on the dev set.", best)
        return best
    return place
