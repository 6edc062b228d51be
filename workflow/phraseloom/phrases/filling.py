"""Filling the gaps of the user's table from the table of a background corpus."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from phraseloom.files import PathLike, check_output
from phraseloom.phrases.table import PAIR_ORDER, open_pairs, read_blocks, write_blocks
from phraseloom.progress import log
from phraseloom.text.marks import is_word


def _source_words(table: PathLike) -> set[str]:
    words: set[str] = set()
    for block in read_blocks(table, ["source"]):
        words.update(pc.split_pattern(block["source"], " ").flatten().unique().to_pylist())
    return words


def _gaps(table: PathLike, background: PathLike) -> pa.Table:
    """The background's rows whose source has nothing but words that `table` has nowhere, in any case."""
    known = {word.casefold() for word in _source_words(table)}
    new = [word for word in _source_words(background) if is_word(word) and word.casefold() not in known]
    wanted, kept = pa.array(new, pa.string()), []
    for block in read_blocks(background):
        words = pc.split_pattern(block["source"], " ")
        is_new = pc.is_in(words.flatten(), wanted).to_numpy(zero_copy_only=False)
        kept.append(block.filter(np.logical_and.reduceat(is_new, words.offsets.to_numpy()[:-1])))
    return pa.Table.from_batches(kept, open_pairs(background).schema_arrow)


def _merged(table: PathLike, gaps: pa.Table) -> Iterator[pa.Table]:
    """The rows of both in order. Each is sorted, and they share no source."""
    for block in read_blocks(table):
        before = pc.sum(pc.less(gaps["source"], block["source"][-1])).as_py() or 0
        yield pa.concat_tables([pa.table(block), gaps[:before]]).sort_by(PAIR_ORDER)
        gaps = gaps[before:]
    yield gaps


def fill_table(table: PathLike, background: PathLike, output: PathLike) -> None:
    """Write `table`, unchanged, with the background's translations of the words that it lacks.

    No added row holds a word that the user's table has, so none can compete with the user's own translation.
    """
    check_output(output, inputs=[table, background])
    gaps = _gaps(table, background)
    write_blocks(_merged(table, gaps), open_pairs(table).schema_arrow, output)
    phrases = len(gaps["source"].unique())
    log.info("The background adds %s pairs, for %s phrases.", f"{len(gaps):,}", f"{phrases:,}")
