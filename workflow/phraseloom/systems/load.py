"""Loading a system from whatever stands for one."""

from collections.abc import Mapping
from dataclasses import asdict, replace
from typing import Any

from phraseloom.decode.settings import DecodeSettings
from phraseloom.files import PathLike
from phraseloom.settings import build
from phraseloom.systems.find import find_system
from phraseloom.systems.store import Description, System


def load_system(path: PathLike, threads: int = 1, settings: Mapping[str, Any] | None = None) -> System:
    """The system that `path` stands for, with `settings` in place of its own search settings."""
    place = find_system(path)
    if place.is_file():
        from phraseloom.systems.moses import load_moses_system

        system = load_moses_system(place)
    else:
        system = Description.load(place).system(threads)
    chosen = build(DecodeSettings, asdict(system.decoder.settings) | dict(settings or {}))
    return replace(system, decoder=replace(system.decoder, settings=chosen))
