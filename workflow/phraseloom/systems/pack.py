"""Packing a system into one folder that can be moved."""

import shutil
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from phraseloom.checksums import files_in, is_sealed, seal
from phraseloom.corpus.corrections import read_file
from phraseloom.corpus.examples import open_examples
from phraseloom.corpus.folder import EXAMPLES_FILE, CorpusFolder
from phraseloom.corpus.memory import Store
from phraseloom.decode.index import PhraseIndex
from phraseloom.errors import UserError
from phraseloom.files import PathLike, atomic, copy_files
from phraseloom.lm.model import LanguageModel
from phraseloom.moses.ini import read_ini
from phraseloom.neural.records import read_model
from phraseloom.phrases.table import write_table
from phraseloom.progress import log
from phraseloom.results import CORRECTIONS_FILE, TABLE_FILE
from phraseloom.systems.find import find_system
from phraseloom.systems.moses import moses_engine, moses_table, table_complaint
from phraseloom.systems.store import System
from phraseloom.systems.trained import current_corrections, trained_on
from phraseloom.text.pipeline import TextPipeline


def _copy(source: Path, destination: Path) -> Path:
    """Copy a file or a flat folder."""
    if source.is_dir():
        copy_files(files_in(source), destination)
    else:
        destination.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source, destination)
    return destination


def _check_all(system: System) -> PhraseIndex:
    """Read every byte of the parts, which loading has no time for."""
    TextPipeline.load(system.pipeline)
    LanguageModel.load(system.language_model, thorough=True)
    if system.memory:
        Store.load(system.memory, thorough=True)
    if system.scored_index and system.scored_language_model:
        PhraseIndex.load(system.scored_index, thorough=True)
        LanguageModel.load(system.scored_language_model, thorough=True)
    for model in system.networks:
        read_model(model)
    return PhraseIndex.load(system.index, thorough=True)


def _pack_table(system: System, index: PhraseIndex, folder: Path) -> None:
    """Copy what `lookup` and `export` read. The system translates without it."""
    if complaint := table_complaint(system.table, index):
        log.warning(
            "%s %s, so the packed system translates, but `lookup`, `glossary` and `export` cannot use it.",
            system.table,
            complaint,
        )
        return
    _copy(system.table, folder / TABLE_FILE)
    if (examples := CorpusFolder(system.pipeline.parent).examples).is_file():
        _copy(examples, CorpusFolder(folder).examples)


def _pack_folder(source: Path, packed: System, folder: Path) -> System:
    system = System.load(source, thorough=True)
    trained = trained_on(source, system)
    corrections = current_corrections(source, trained)
    _pack_table(system, _check_all(system), folder)
    parts: dict[str, Any] = {name: packed.parts.get(name, folder / name) for name in system.parts}
    copies = {path: _copy(path, parts[name]) for name, path in system.parts.items()}
    copies |= {model: _copy(model, folder / "models" / model.name) for model in system.trained}
    for arrays in packed.index, packed.language_model:
        if arrays.is_dir() and not is_sealed(arrays):
            seal(arrays)
    if (notices := CorpusFolder(source).notices).is_file():
        _copy(notices, CorpusFolder(folder).notices)
    if corrections:
        (folder / CORRECTIONS_FILE).write_bytes(corrections)
    return replace(
        system,
        **parts,
        table=packed.table,
        rerankers={name: [copies[one] for one in own] for name, own in system.rerankers.items()},
        proposer=system.proposer and copies[system.proposer],
        corrections=sorted(trained),
    )


def _pack_moses(ini: Path, packed: System, folder: Path) -> System:
    config = read_ini(ini)
    engine = moses_engine(config, table := moses_table(config), config.settings)
    write_table(table, packed.table)
    engine.models.pipeline.save(packed.pipeline)
    engine.models.decoder.index.save(packed.index)
    engine.models.decoder.language_model.save(packed.language_model)
    return replace(packed, settings=config.settings, tuning=engine.tuning)


def _private_text(system: System, folder: Path) -> Iterator[str]:
    """A line for each part of a packed system from which the user's text can be read."""
    if system.memory:
        sources = len(Store.load(system.memory).arrays.roles)
        yield f"the memory: the corpus's pairs in full, held-out ones too (sources: {sources:,})"
    if lines := sum(bool(line.strip()) for line in read_file(folder / CORRECTIONS_FILE).splitlines()):
        yield f"{CORRECTIONS_FILE}: your corrections in full, replaced ones too (lines: {lines:,})"
    if (folder / EXAMPLES_FILE).is_file():
        with open_examples(folder / EXAMPLES_FILE) as examples:
            yield f"{EXAMPLES_FILE}: the training pairs in full (pairs: {examples.metadata.num_rows:,})"
    yield "the phrase table and the language model: words and phrases of all the text behind them"
    if system.networks:
        yield "the networks: the words of the training text, and what they have learnt by heart"
    if system.pretrained:
        yield "the pretrained model: whatever it was trained on, and what it has learnt of your text by heart"


def pack(system: PathLike, output: PathLike) -> None:
    """Copy a system's folder and all that it needs, or convert a `moses.ini`, into the folder `output`.

    A results folder stands for its best system on the dev set. One that was trained on a correction that
    has since been deleted or edited is refused. A warning lists the private text that the folder holds.
    """
    place, source = Path(output), find_system(system)
    if place.exists() and not (place.is_dir() and not any(place.iterdir())):
        raise UserError("already exists. Name a new folder, or remove this one first.", output)
    with atomic(output) as folder:
        parts = CorpusFolder(folder).pipeline, folder / "index", folder / "language_model"
        places = System(*parts, table=folder / TABLE_FILE)
        packed = (_pack_moses if source.is_file() else _pack_folder)(source, places, folder)
        packed.save(folder)
        held = "".join(f"\n  {line}" for line in _private_text(packed, folder))
    log.warning("Whoever gets %s can read your text in:%s\nIt holds no glossary file.", output, held)
