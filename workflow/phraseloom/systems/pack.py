"""Packing a system into one folder that can be moved."""

import shutil
from dataclasses import replace
from pathlib import Path

from phraseloom.corpus.folder import EXAMPLES_FILE
from phraseloom.errors import UserError
from phraseloom.files import PathLike, atomic
from phraseloom.phrases.sieve import sieve_path
from phraseloom.phrases.table import TABLE_FILE, write_table
from phraseloom.systems.store import FILE, Description, Parts

TABLE, EXAMPLES = TABLE_FILE, EXAMPLES_FILE


def _copy(source: Path, destination: Path) -> Path:
    """Copy a file or a flat folder. `shutil.copytree` would bury a full disk in a list of errors."""
    if source.is_dir():
        for file in source.glob("[!.]*"):
            _copy(file, destination / file.name)
    else:
        destination.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source, destination)
    return destination


def _pack_folder(system: PathLike, parts: Parts, folder: Path) -> Description:
    description = Description.load(system)
    for name in vars(parts):
        _copy(getattr(description.parts, name), getattr(parts, name))
    extras = {
        TABLE: description.table,
        sieve_path(TABLE).name: sieve_path(description.table),
        EXAMPLES: description.parts.pipeline.with_name(EXAMPLES),
    }
    for name, path in extras.items():
        if path.exists():
            _copy(path, folder / name)
    rerankers = {
        name: [_copy(model, folder / "models" / model.name) for model in models]
        for name, models in description.rerankers.items()
    }
    proposer = description.proposer and _copy(
        description.proposer, folder / "models" / description.proposer.name
    )
    return replace(description, parts=parts, table=folder / TABLE, rerankers=rerankers, proposer=proposer)


def _pack_moses(ini: Path, parts: Parts, folder: Path) -> Description:
    from phraseloom.moses.ini import read_ini
    from phraseloom.systems.moses import moses_system, moses_table

    config = read_ini(ini)
    table = moses_table(config)
    system = moses_system(config, table)
    write_table(table, folder / TABLE)
    system.pipeline.save(parts.pipeline)
    system.decoder.index.save(parts.index)
    system.decoder.language_model.save(parts.language_model)
    return Description(parts, folder / TABLE, system.decoder.settings, system.layout.named(system.weights))


def pack(system: PathLike, output: PathLike) -> None:
    """Copy a system's folder and all that it needs, or convert a `moses.ini`, into the folder `output`."""
    place = Path(output)
    if place.exists() and not (place.is_dir() and not any(place.iterdir())):
        raise UserError("already exists. Name a new folder, or remove this one first.", output)
    with atomic(output) as folder:
        parts = Parts(folder / "pipeline.json", folder / "index", folder / "language_model")
        source = Path(system).parent if Path(system).name == FILE else Path(system)
        (_pack_moses if source.is_file() else _pack_folder)(source, parts, folder).save(folder)
