"""Packing a system into one folder that can be moved."""

import shutil
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from phraseloom.checksums import files_in, is_sealed, seal
from phraseloom.corpus.corrections import read_file
from phraseloom.corpus.examples import open_examples
from phraseloom.corpus.folder import EXAMPLES_FILE, CorpusFolder
from phraseloom.corpus.memory import Store
from phraseloom.decode.index import PhraseIndex
from phraseloom.errors import UserError
from phraseloom.files import PathLike, atomic
from phraseloom.lm.model import LanguageModel
from phraseloom.moses.ini import read_ini
from phraseloom.neural.records import read_model
from phraseloom.phrases.common_targets import common_targets_path
from phraseloom.phrases.sieve import sieve_path
from phraseloom.phrases.table import write_table
from phraseloom.progress import log
from phraseloom.results import CORRECTIONS_FILE, TABLE_FILE
from phraseloom.systems.find import find_system
from phraseloom.systems.moses import moses_system, moses_table, table_complaint
from phraseloom.systems.store import Description, Parts
from phraseloom.systems.trained import current_corrections, trained_on
from phraseloom.text.pipeline import TextPipeline

TABLE, EXAMPLES = TABLE_FILE, EXAMPLES_FILE


def _copy(source: Path, destination: Path) -> Path:
    """Copy a file or a flat folder. `shutil.copytree` would bury a full disk in a list of errors."""
    if source.is_dir():
        for file in files_in(source):
            _copy(file, destination / file.name)
    else:
        destination.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source, destination)
    return destination


def _check_all(description: Description) -> PhraseIndex:
    """Read every byte of the parts, which loading has no time for."""
    TextPipeline.load(description.parts.pipeline)
    LanguageModel.load(description.parts.language_model, thorough=True)
    if description.parts.memory:
        Store.load(description.parts.memory, thorough=True)
    for model in description.models:
        read_model(model)
    return PhraseIndex.load(description.parts.index, thorough=True)


def _pack_table(description: Description, index: PhraseIndex, folder: Path) -> None:
    """Copy what `lookup` and `export` read. The system translates without it."""
    if complaint := table_complaint(description.table, index):
        log.warning(
            "%s %s, so the packed system translates, but `lookup`, `glossary` and `export` cannot use it.",
            description.table,
            complaint,
        )
        return
    _copy(description.table, folder / TABLE)
    extras = {
        sieve_path(description.table): sieve_path(folder / TABLE),
        common_targets_path(description.table): common_targets_path(folder / TABLE),
        CorpusFolder(description.parts.pipeline.parent).examples: CorpusFolder(folder).examples,
    }
    for source, destination in extras.items():
        if source.is_file():
            _copy(source, destination)


def _pack_folder(system: Path, places: Parts, folder: Path) -> Description:
    description = Description.load(system, thorough=True)
    trained = trained_on(system, description)
    corrections = current_corrections(system, trained)
    _pack_table(description, _check_all(description), folder)
    parts = {
        name: _copy(path, places.named().get(name, folder / path.name))
        for name, path in description.parts.named().items()
    }
    for arrays in places.index, places.language_model:
        if arrays.is_dir() and not is_sealed(arrays):
            seal(arrays)
    if corrections:
        (folder / CORRECTIONS_FILE).write_bytes(corrections)
    models = {model: _copy(model, folder / "models" / model.name) for model in description.models}
    if description.parts.pretrained:
        models[description.parts.pretrained] = parts["pretrained"]
    return replace(
        description,
        parts=Parts(**parts),
        table=folder / TABLE,
        rerankers={name: [models[one] for one in own] for name, own in description.rerankers.items()},
        proposer=description.proposer and models[description.proposer],
        corrections=sorted(trained),
    )


def _pack_moses(ini: Path, parts: Parts, folder: Path) -> Description:
    config = read_ini(ini)
    table = moses_table(config)
    system = moses_system(config, table)
    write_table(table, folder / TABLE)
    system.pipeline.save(parts.pipeline)
    system.decoder.index.save(parts.index)
    system.decoder.language_model.save(parts.language_model)
    return Description(parts, folder / TABLE, system.decoder.settings, system.layout.named(system.weights))


def _private_text(description: Description, folder: Path) -> Iterator[str]:
    """A line for each part of a packed system from which the user's text can be read."""
    if description.parts.memory:
        sources = len(Store.load(description.parts.memory).arrays.roles)
        yield f"the memory: the corpus's pairs in full, held-out ones too (sources: {sources:,})"
    if lines := sum(bool(line.strip()) for line in read_file(folder / CORRECTIONS_FILE).splitlines()):
        yield f"{CORRECTIONS_FILE}: your corrections in full, replaced ones too (lines: {lines:,})"
    if (folder / EXAMPLES).is_file():
        with open_examples(folder / EXAMPLES) as examples:
            yield f"{EXAMPLES}: the training pairs in full (pairs: {examples.metadata.num_rows:,})"
    yield "the phrase table and the language model: words and phrases of all the text behind them"
    if description.models:
        yield "the networks: the words of the training text, and what they have learnt by heart"
    if description.parts.pretrained:
        yield "the pretrained model: whatever it was trained on"


def pack(system: PathLike, output: PathLike) -> None:
    """Copy a system's folder and all that it needs, or convert a `moses.ini`, into the folder `output`.

    A results folder stands for its best system on the dev set. One that was trained on a correction that
    has since been deleted or edited is refused. A warning lists the private text that the folder holds.
    """
    place, source = Path(output), find_system(system)
    if place.exists() and not (place.is_dir() and not any(place.iterdir())):
        raise UserError("already exists. Name a new folder, or remove this one first.", output)
    with atomic(output) as folder:
        parts = Parts(CorpusFolder(folder).pipeline, folder / "index", folder / "language_model")
        description = (_pack_moses if source.is_file() else _pack_folder)(source, parts, folder)
        description.save(folder)
        held = "".join(f"\n  {line}" for line in _private_text(description, folder))
    log.warning("Whoever gets %s can read your text in:%s\nIt holds no glossary file.", output, held)
