"""The paper's open question: a table extended with, or replaced by, the pairs that the network generates."""

from pathlib import Path
from typing import Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from phraseloom.neural.generation import best_targets
from phraseloom.neural.pairs import PAIR_ORDER, read_scored_table
from phraseloom.neural.proposal_columns import complete, pair_keys
from phraseloom.neural.scoring import TrainedScorer
from phraseloom.neural.sequences import UNKNOWN
from phraseloom.neural.settings import ProposalSettings
from phraseloom.neural.sources import source_phrases
from phraseloom.neural.vocabulary import count_words
from phraseloom.phrases.table import write_table
from phraseloom.progress import log

GENERATED = "generated"


def choose_sources(table: pa.Table, settings: ProposalSettings) -> list[str]:
    """Every source word, even one that the table has only within phrases, and the most frequent phrases."""
    phrases = source_phrases(table)
    words = phrases["words"].to_numpy()
    frequent = phrases["source"].filter((words > 1) & (words <= settings.max_source_words))
    return sorted([*count_words(phrases["source"]), *frequent[: settings.max_sources].to_pylist()])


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
    old = read_scored_table(table, name)
    old = old.drop_columns([GENERATED]) if GENERATED in old.column_names else old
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
    old_keys, keys = (pair_keys(each["source"], each["target"]) for each in (old, proposed))
    new = complete(proposed.filter(pc.invert(pc.is_in(keys, old_keys))), old, name)
    kept = old if mode == "extend" else old.filter(pc.is_in(old_keys, keys))
    write_table(pa.concat_tables([_flagged(kept, 0), _flagged(new, 1)]).sort_by(PAIR_ORDER), output)
    log.info(
        "Generated %d pairs for %d source phrases; the table lacked %d.",
        len(proposed),
        len(sources),
        len(new),
    )
