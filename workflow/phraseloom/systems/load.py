"""Loading a system from whatever stands for one."""

from collections.abc import Mapping
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from phraseloom.corpus.memory import Store
from phraseloom.decode.settings import DecodeSettings
from phraseloom.files import PathLike
from phraseloom.memory.matches import Memory
from phraseloom.neural.records import read_model
from phraseloom.neural.registry import UNKNOWN_WORDS, find_scorer
from phraseloom.neural.settings import AttentionSettings
from phraseloom.pretrained.folder import TO_TRANSLATE, require
from phraseloom.progress import log
from phraseloom.settings import build
from phraseloom.systems.find import corrections_of, find_system
from phraseloom.systems.store import System
from phraseloom.systems.trained import WatchedMemory, trained_on
from phraseloom.text.pipeline import TextPipeline
from phraseloom.translate.engine import Engine


def load_engine(
    path: PathLike, threads: int = 1, settings: Mapping[str, Any] | None = None, as_scored: bool = False
) -> Engine:
    """The system that `path` stands for, with `settings` in place of its own search settings."""
    if (place := find_system(path)).is_file():
        from phraseloom.moses.ini import read_ini
        from phraseloom.systems.moses import moses_engine, moses_table

        config = read_ini(place)
        engine = moses_engine(config, moses_table(config), _changed(config.settings, settings or {}))
        return replace(engine, threads=threads)
    system = System.load(place)
    system = system.as_scored() if as_scored else system
    if system.pretrained:
        require(TO_TRANSLATE)
    system = replace(system, settings=_changed(system.settings, settings or {}, system))
    models = system.models(threads, with_memory=as_scored)
    if not as_scored:
        models = replace(models, memory=_whole_memory(system, place, models.pipeline))
    return Engine(models, system.tuning, threads)


def _whole_memory(system: System, place: Path, pipeline: TextPipeline) -> Memory | None:
    """With the held-out pairs and the corrections. A system of version 1 or 2 has only corrections."""
    if not system.memory and (pipeline.tokenized or pipeline.parses_markup):
        return None
    store, trained = Store.load(system.memory) if system.memory else None, trained_on(place, system)
    return WatchedMemory(store, place, trained) if trained else Memory(store, corrections_of(place))


def _changed(own: DecodeSettings, changes: Mapping[str, Any], system: System | None = None) -> DecodeSettings:
    """A stored system has the length of its lists in `rerank_size`, whichever setting gave it."""
    folders = [some[0] for name, some in system.rerankers.items() if name != UNKNOWN_WORDS] if system else []
    kinds = (read_model(folder)[0] for folder in folders if system and folder in system.networks)
    attends = "attention_size" in changes and any(
        issubclass(find_scorer(kind).settings, AttentionSettings) for kind in kinds
    )
    applies = {
        "rerank_size": system and system.rerankers,
        "attention_size": attends,
        "own_size": system and system.proposer,
        "table_only": system and system.proposer,
        "cuts": system and system.tuning.thresholds,
    }
    for name in changes:
        if not applies.get(name, True):
            log.warning(
                "warning: '%s' does not apply to this system, which has no network that uses it.", name
            )
    size = {"rerank_size": changes["attention_size"]} if attends else {}
    return build(DecodeSettings, {**asdict(own), **changes, **size})
