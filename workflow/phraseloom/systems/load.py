"""Loading a system from whatever stands for one."""

from collections.abc import Mapping
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from phraseloom.decode.settings import DecodeSettings
from phraseloom.files import PathLike
from phraseloom.settings import build
from phraseloom.systems.store import FILE, Description, System


def load_system(path: PathLike, threads: int = 1, settings: Mapping[str, Any] | None = None) -> System:
    """The system in a folder or a `moses.ini`, with `settings` in place of its own search settings."""
    place = Path(path)
    if place.name == FILE:
        place = place.parent
    elif not (place / FILE).exists() and (place / "moses.ini").exists():
        place /= "moses.ini"
    if place.is_file():
        from phraseloom.systems.moses import load_moses_system

        system = load_moses_system(place)
    else:
        system = Description.load(place).system(threads)
    chosen = build(DecodeSettings, asdict(system.decoder.settings) | dict(settings or {}))
    return replace(system, decoder=replace(system.decoder, settings=chosen))
