"""Which system a path stands for."""

from pathlib import Path

from phraseloom.corpus.folder import CorpusFolder
from phraseloom.errors import UserError
from phraseloom.files import PathLike
from phraseloom.formats.names import best_code
from phraseloom.progress import log
from phraseloom.results import CORRECTIONS_FILE, SYSTEM_FILE, ResultsFolder


def is_packed(system: Path) -> bool:
    return CorpusFolder(system).pipeline.exists()


def corrections_of(system: Path) -> Path:
    """The file of corrections, which a results folder's systems share. A packed system has its own."""
    results = ResultsFolder.holding(system)
    return (results.path if results and not is_packed(system) else system).absolute() / CORRECTIONS_FILE


def find_system(path: PathLike, quiet: bool = False) -> Path:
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
        if not quiet:
            log.info("Using %s, the best system on the dev set.", best)
        return best
    return place


def systems_in(path: PathLike) -> list[Path]:
    """`path` itself, or the system of each language if it is the folder of a run with `targets`."""
    if (languages := ResultsFolder(path).languages()) is None:
        return [Path(path)]
    return [find_system(Path(path, code), quiet=True) for code, obstacle in languages.items() if not obstacle]


def language_folder(path: PathLike, target: str | None) -> Path:
    """`path` itself, or the folder of `target` if both it and a run with `targets` are given."""
    languages = ResultsFolder(path).languages()
    if not (languages and target):
        return Path(path)
    if not (code := best_code(target, list(languages))):
        raise UserError(f"has no system for {target}. The languages are: {', '.join(languages)}.", path)
    if obstacle := languages[code]:
        raise UserError(f"has no system for {code}: {obstacle.reason}", path)
    return Path(path, code)
