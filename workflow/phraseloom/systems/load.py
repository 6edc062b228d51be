"""Loading a system from whatever stands for one."""

from collections.abc import Mapping
from dataclasses import asdict, replace
from typing import Any

from phraseloom.decode.settings import DecodeSettings
from phraseloom.files import PathLike
from phraseloom.neural.records import read_model
from phraseloom.neural.registry import UNKNOWN_WORDS, find_scorer
from phraseloom.neural.settings import AttentionSettings
from phraseloom.progress import log
from phraseloom.settings import build
from phraseloom.systems.find import corrections_of, find_system
from phraseloom.systems.rerank import SentenceFeature
from phraseloom.systems.store import Description, System
from phraseloom.systems.trained import WatchedMemory, trained_on


def _as_they_apply(settings: Mapping[str, Any], system: System) -> dict[str, Any]:
    """A stored system has the length of its lists in `rerank_size`, whichever setting gave it."""
    kinds = (
        read_model(feature.models[0])[0]
        for feature in system.rerankers
        if isinstance(feature, SentenceFeature) and feature.name != UNKNOWN_WORDS
    )
    attends = "attention_size" in settings and any(
        issubclass(find_scorer(kind).settings, AttentionSettings) for kind in kinds
    )
    applies = {
        "rerank_size": bool(system.rerankers),
        "attention_size": attends,
        "own_size": bool(system.proposer),
        "table_only": bool(system.proposer),
        "cuts": bool(system.cuts),
    }
    for name in settings:
        if not applies.get(name, True):
            log.warning(
                "warning: '%s' does not apply to this system, which has no network that uses it.", name
            )
    return dict(settings) | ({"rerank_size": settings["attention_size"]} if attends else {})


def load_system(
    path: PathLike, threads: int = 1, settings: Mapping[str, Any] | None = None, as_scored: bool = False
) -> System:
    """The system that `path` stands for, with `settings` in place of its own search settings."""
    place = find_system(path)
    if place.is_file():
        from phraseloom.systems.moses import load_moses_system

        system = load_moses_system(place)
    else:
        description = Description.load(place)
        system = description.system(threads, corrections_of(place), as_scored)
        if system.memory and not as_scored and (trained := trained_on(place, description)):
            system = replace(system, memory=WatchedMemory(system.memory.store, place, trained))
    chosen = build(DecodeSettings, asdict(system.decoder.settings) | _as_they_apply(settings or {}, system))
    return replace(system, decoder=replace(system.decoder, settings=chosen))
