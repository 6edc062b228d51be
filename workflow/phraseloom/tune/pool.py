"""The hypotheses that the weights are fitted to: n-best lists, merged over rounds."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from phraseloom.arrays import Floats, Ints, best_of, offsets_of, owners
from phraseloom.decode.features import model_scores
from phraseloom.decode.index import hash_rows
from phraseloom.tune.metric import quality


class Pool(NamedTuple):
    lists: Ints  # sentence `n` has hypotheses lists[n]:lists[n + 1], and at least one
    features: Floats  # [hypothesis, tunable feature], single precision
    statistics: Ints  # [hypothesis, BLEU statistic]


def merge(old: Pool, new: Pool) -> Pool:
    """Both pools' hypotheses, without those that tuning could not tell apart."""
    sentences = np.concatenate([owners(old.lists), owners(new.lists)]).astype(np.int32)
    hashes = [
        hash_rows(owners(p.lists).astype(np.int32)[:, None], p.features, p.statistics) for p in (old, new)
    ]
    _, kept = np.unique(np.concatenate(hashes), return_index=True)
    kept = kept[np.lexsort((kept, sentences[kept]))]
    features, statistics = (
        _take(old.features, new.features, kept),
        _take(old.statistics, new.statistics, kept),
    )
    return Pool(offsets_of(np.bincount(sentences[kept])), features, statistics)


def _take(first: NDArray[Any], second: NDArray[Any], rows: Ints) -> NDArray[Any]:
    """`np.concatenate([first, second])[rows]`, without that copy of the large `first`."""
    taken, later = first.take(rows, axis=0, mode="clip"), rows >= len(first)
    taken[later] = second[rows[later] - len(first)]
    return taken


def pool_score(pool: Pool, weights: Floats) -> float:
    """Corpus BLEU, or whichever metric the statistics are for, of the hypotheses that `weights` prefer."""
    return float(
        quality(pool.statistics[best_of(model_scores(pool.features, weights), pool.lists)].sum(axis=0))
    )
