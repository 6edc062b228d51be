"""Whole systems, from Moses's files and to them."""

from collections.abc import Sequence
from pathlib import Path

import pyarrow as pa

from phraseloom.decode.decoder import Decoder
from phraseloom.decode.features import LANGUAGE_MODEL, REORDERING, TRANSLATION
from phraseloom.decode.index import PhraseIndex
from phraseloom.decode.indexing import build_index
from phraseloom.decode.settings import DecodeSettings
from phraseloom.errors import UserError
from phraseloom.files import PathLike
from phraseloom.lm.arpa_writer import write_arpa
from phraseloom.lm.model import LanguageModel
from phraseloom.moses.ini import MosesConfig, write_ini
from phraseloom.moses.tables import read_moses_table, table_words, write_phrase_table, write_reordering_table
from phraseloom.phrases.table import REORDERING_COLUMNS, open_pairs, probability_columns
from phraseloom.progress import log
from phraseloom.systems.find import find_system
from phraseloom.systems.store import System
from phraseloom.systems.trained import current_corrections, trained_on
from phraseloom.text.escape import escape_words
from phraseloom.text.pipeline import TextPipeline
from phraseloom.translate.engine import Engine, Tuning
from phraseloom.translate.models import Models


def moses_table(config: MosesConfig) -> pa.Table:
    table = read_moses_table(config.files[TRANSLATION], config.files.get(REORDERING))
    scores, weights = len(probability_columns(table.column_names)), len(config.weights[TRANSLATION])
    if scores != weights:
        raise UserError(
            f"gives {config.names[TRANSLATION]} {weights} weights, but {config.files[TRANSLATION]} has "
            f"{scores} scores a line. Correct num-features and the weights.",
            config.path,
        )
    return table


def moses_engine(config: MosesConfig, table: pa.Table, settings: DecodeSettings) -> Engine:
    arpa = config.files.get(LANGUAGE_MODEL)
    model = LanguageModel.load(arpa) if arpa else LanguageModel.indifferent()
    decoder = Decoder(build_index(table), model, settings=settings)
    tuning = Tuning(decoder.layout.named(decoder.layout.vector(config.weights)))
    return Engine(Models(TextPipeline.pretokenized(), decoder), tuning, aliases=config.names)


def _export_tables(
    table: PathLike, folder: Path, scorers: Sequence[str] | None = None, other_words: Sequence[str] = ()
) -> dict[str, Path]:
    files = {TRANSLATION: folder / "phrase-table.gz"}
    write_phrase_table(table, files[TRANSLATION], scorers, other_words)
    if set(REORDERING_COLUMNS) <= set(open_pairs(table).schema_arrow.names):
        files[REORDERING] = folder / "reordering-table.gz"
        write_reordering_table(table, files[REORDERING], other_words)
    return files


def table_complaint(table: Path, index: PhraseIndex) -> str | None:
    """Why `table` cannot stand for a system's index. The workflow may have made it again since."""
    if not table.is_file():
        return "is missing"
    if open_pairs(table).metadata.num_rows != len(index.arrays.scores):
        return "is no longer the table that this system was made from"
    return None


def _export_system(path: Path, folder: Path, threads: int) -> None:
    system = System.load(path)
    current_corrections(path, trained_on(path, system))
    if system.rerankers:
        log.warning("Moses cannot rerank, so the export is without %s.", " and ".join(system.rerankers))
    decoder = system.models(with_memory=False).decoder
    if complaint := table_complaint(system.table, decoder.index):
        raise UserError(f"{complaint}. Make the system again with `phraseloom run`.", system.table)
    model = decoder.language_model
    files = _export_tables(system.table, folder, decoder.extras, model.words)
    files[LANGUAGE_MODEL] = folder / "lm.arpa.gz"
    words = escape_words(model.words, table_words(system.table, "target"))
    write_arpa(model.ngrams, words, files[LANGUAGE_MODEL], threads)
    weights = decoder.layout.named(decoder.layout.vector(system.tuning.weights))
    for column in decoder.extras:
        weights[TRANSLATION] += weights.pop(column)
    if REORDERING not in files:
        del weights[REORDERING]
    write_ini(folder / "moses.ini", files, weights, system.settings, model.order)


def export(path: PathLike, folder: PathLike, threads: int = 1) -> None:
    """Write a Parquet table as Moses's two tables, or a system as those, an ARPA model and `moses.ini`."""
    if Path(path).is_dir():
        _export_system(find_system(path), Path(folder), threads)
    else:
        _export_tables(path, Path(folder))
