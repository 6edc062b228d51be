"""The hypotheses that the weights are fitted to: n-best lists, merged over rounds."""

from typing import NamedTuple

import numpy as np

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
    features = np.concatenate([old.features, new.features])
    statistics = np.concatenate([old.statistics, new.statistics])
    _, kept = np.unique(hash_rows(sentences[:, None], features, statistics), return_index=True)
    kept = kept[np.argsort(sentences[kept].astype(np.int64) * len(sentences) + kept)]
    return Pool(offsets_of(np.bincount(sentences[kept])), features[kept], statistics[kept])


def pool_bleu(pool: Pool, weights: Floats) -> float:
    """Corpus BLEU, or whichever metric the statistics are for, of the hypotheses that `weights` prefer."""
    return float(
        quality(pool.statistics[best_of(model_scores(pool.features, weights), pool.lists)].sum(axis=0))
    )
