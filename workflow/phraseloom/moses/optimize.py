"""Fitting weights to an n-best list in Moses's format, from any decoder."""

from collections.abc import Sequence

import numpy as np

from phraseloom.arrays import offsets_of
from phraseloom.decode.features import Layout
from phraseloom.errors import UserError
from phraseloom.files import PathLike
from phraseloom.ids.vocabulary import Text, check_line_counts
from phraseloom.moses.nbest import read_nbest
from phraseloom.text.escape import escape
from phraseloom.text.lines import read_lines
from phraseloom.tune.loop import OPTIMIZERS
from phraseloom.tune.metric import references_for
from phraseloom.tune.pool import Pool, pool_score
from phraseloom.tune.settings import TuneSettings


def optimize(
    nbest: PathLike, references: Sequence[PathLike], settings: TuneSettings, seed: int = 1, threads: int = 1
) -> tuple[dict[str, list[float]], float]:
    """The weights that choose best from the lists, and their BLEU against tokenised `references`."""
    entries = sorted(read_nbest(nbest), key=lambda entry: entry.sentence)
    lines = [[escape(line) for line in read_lines(path)] for path in references]
    for path, other in zip(references, lines, strict=True):
        check_line_counts(references[0], len(lines[0]), path, len(other))
    if not entries or {entry.sentence for entry in entries} != set(range(len(lines[0]))):
        raise UserError(
            f"needs a list for each of the {len(lines[0]):,} lines of {references[0]}, from 0.", nbest
        )
    shapes = {(name, len(values)): None for entry in entries for name, values in entry.features.items()}
    layout = Layout(dict(list(shapes)))
    if len(layout.sizes) != len(shapes) or not shapes:
        raise UserError("a feature must have the same number of values on every line.", nbest)
    lists = offsets_of(np.bincount([entry.sentence for entry in entries]))
    statistics = references_for(lines, settings.metric, tokenized=True).statistics(
        Text.from_lines(entry.translation for entry in entries), lists
    )
    pool = Pool(lists, np.array([layout.vector(entry.features) for entry in entries], np.float32), statistics)
    weights = OPTIMIZERS[settings.optimizer](
        pool, layout.first_weights(), np.random.default_rng(seed), settings, threads
    )
    return layout.named(weights), pool_score(pool, weights)
