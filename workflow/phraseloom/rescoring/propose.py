"""The paper's open question: a table extended with, or replaced by, the pairs that the network generates."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from phraseloom.errors import UserError
from phraseloom.neural.data.pairs import open_scored_table
from phraseloom.neural.data.sources import frequent_sources, words_in
from phraseloom.neural.data.vocabulary import count_words
from phraseloom.neural.run.generation import best_targets
from phraseloom.neural.run.scoring import TrainedScorer
from phraseloom.neural.sequences import UNKNOWN
from phraseloom.neural.settings import ProposalSettings
from phraseloom.phrases.table import PAIR_ORDER, read_blocks, whole_runs, write_blocks
from phraseloom.progress import log
from phraseloom.rescoring.proposal_columns import complete, constants_of, pair_keys

GENERATED = "generated"
HELD_ROWS = 2_500_000  # a table of up to so many is read once, and need not be sorted


class _Table:
    """A sorted table that can be read again and again, in blocks that do not split a source."""

    def __init__(self, path: Path, name: str) -> None:
        file = open_scored_table(path, name)
        self.path, self.held = path, None
        fields = [field for field in file.schema_arrow if field.name != GENERATED]
        self.schema = pa.schema(fields, file.schema_arrow.metadata)
        if file.metadata.num_rows <= HELD_ROWS:
            self.held = pa.Table.from_batches(read_blocks(path, self.schema.names)).sort_by(PAIR_ORDER)

    def __iter__(self) -> Iterator[pa.Table]:
        last = ""
        blocks = [self.held] if self.held else whole_runs(read_blocks(self.path, self.schema.names), "source")
        for block in blocks:
            if pc.min(block["source"]).as_py() < last:
                raise UserError("is too large to sort here. Sort it by `source`.", self.path)
            last = pc.max(block["source"]).as_py()
            yield block


def choose_sources(blocks: Iterable[pa.Table], settings: ProposalSettings) -> list[str]:
    """Every source word, even one that the table has only within phrases, and the most frequent phrases."""
    words = {word for block in blocks for word in count_words(block["source"].unique())}
    return sorted([*words, *frequent_sources(blocks, settings.max_sources, 2, settings.max_source_words)])


def _relevant(old: _Table, proposed: pa.Table) -> pa.Table:
    """The rows of the proposals' sources, the one-word pairs, and a row for each proposed target."""
    sources, targets, parts = proposed["source"].unique(), proposed["target"].unique(), []
    for block in old:
        keep = pc.is_in(block["source"], sources).to_numpy() | (
            words_in(block["source"]) + words_in(block["target"]) == 2
        )
        rows = pc.index_in(targets, block["target"].combine_chunks())
        keep[rows.drop_null().to_numpy()] = True
        targets = targets.filter(rows.is_null())
        parts.append(block.filter(keep))
    return pa.concat_tables(parts)


def _merged(old: _Table, new: pa.Table, kept: pa.ChunkedArray | None) -> Iterator[pa.Table]:
    """The rows of `new` among those of `old`; of which, given the `kept` pairs' keys, only those stay."""
    new = _flagged(new.sort_by(PAIR_ORDER), 1)
    for block in old:
        due = pc.sum(pc.less_equal(new["source"], pc.max(block["source"]))).as_py() or 0
        if kept is not None:
            block = block.filter(pc.is_in(pair_keys(block["source"], block["target"]), kept))
        yield pa.concat_tables([_flagged(block, 0), new[:due]]).sort_by(PAIR_ORDER)
        new = new[due:]
    yield new


def _flagged(table: pa.Table, value: float) -> pa.Table:
    return table.append_column(GENERATED, pa.array(np.full(len(table), value, np.float32)))


def propose(
    table: Path,
    model: Path,
    output: Path,
    mode: Literal["extend", "replace"],
    settings: ProposalSettings | None = None,
    name: str = "rnn",
    threads: int | None = None,
    device: str = "auto",
) -> None:
    """Write a sorted table whose column `generated` is 1 for the pairs that `table` lacks.

    A generated pair that `table` has keeps its row. `extend` keeps the other rows too.
    """
    settings = settings or ProposalSettings()
    old = _Table(table, name)
    scorer = TrainedScorer(model, threads, device)
    sources = choose_sources(old, settings)
    if mode == "extend":  # the table's own rows serve better than guesses about an unknown word
        spell = scorer.encoder_decoder().vocabularies["source"].spell
        sources = [
            source for source in sources if all(UNKNOWN not in spell(word) for word in source.split(" "))
        ]
    found = best_targets(scorer, sources, settings.beam, settings.max_target_words, settings.margin)
    columns = {
        "source": [source for source, candidates in zip(sources, found, strict=True) for _ in candidates],
        "target": [candidate.target for candidates in found for candidate in candidates],
        name: [candidate.score for candidates in found for candidate in candidates],
    }
    proposed = pa.table(columns, pa.schema(map(old.schema.field, columns)))
    known = _relevant(old, proposed)
    old_keys, keys = (pair_keys(each["source"], each["target"]) for each in (known, proposed))
    new = complete(proposed.filter(pc.invert(pc.is_in(keys, old_keys))), known, name, constants_of(old))
    schema = old.schema.append(pa.field(GENERATED, pa.float32()))
    write_blocks(_merged(old, new, None if mode == "extend" else keys), schema, output)
    counts = len(proposed), len(sources), len(new)
    log.info("Generated %d pairs for %d source phrases; the table lacked %d.", *counts)
