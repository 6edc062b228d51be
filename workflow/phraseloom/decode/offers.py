"""Translation options from outside the table: a term's other forms, and phrases that were learnt."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from phraseloom.arrays import Floats, offsets_of
from phraseloom.decode.batch import Batch, appended
from phraseloom.decode.chart import NONE
from phraseloom.decode.features import PHRASES_AT, WORDS_AT


class Offer(NamedTuple):
    target: Sequence[str]
    features: Floats  # as a row of `Batch.features`
    origin: int  # in place of a table row


Offers = Mapping[tuple[int, int, int], Sequence[Offer]]  # by sentence, start and end


def blank_features(target: Sequence[str], width: int) -> Floats:
    """An offer's features, with its words and its one phrase counted, and no score yet."""
    features = np.zeros(width, np.float32)
    features[WORDS_AT], features[PHRASES_AT] = -len(target), 1
    return features


def with_offers(batch: Batch, offers: Offers) -> Batch:
    """`batch` where each of these spans has its offers beside the choices that it had.

    Spans that had one list, and get the same object as their offers, still share one list.
    """
    if not offers:
        return batch
    longest = max(end - start for _, start, end in offers)
    spans = np.pad(batch.spans, ((0, 0), (0, max(longest - batch.spans.shape[1], 0))), constant_values=NONE)
    shared: dict[tuple[int, int], int] = defaultdict(lambda: len(batch.lists) - 1 + len(shared))
    added: list[Offer] = []
    choices: list[int] = []
    sizes: list[int] = []
    for (sentence, start, end), offered in offers.items():
        place = batch.source.offsets[sentence] + start, end - start - 1
        old = int(spans[place])
        spans[place] = shared[old, id(offered)]
        if len(shared) > len(sizes):
            kept = range(*batch.lists[old : old + 2]) if old != NONE else range(0)
            choices += [
                *kept,
                *range(len(batch.rows) + len(added), len(batch.rows) + len(added) + len(offered)),
            ]
            sizes.append(len(kept) + len(offered))
            added += offered
    order = np.append(np.arange(len(batch.rows)), np.array(choices, int))
    return replace(
        batch,
        spans=spans,
        lists=offsets_of(np.append(np.diff(batch.lists), sizes)),
        rows=np.append(batch.rows, np.array([offer.origin for offer in added], int))[order],
        targets=appended(batch.targets, [offer.target for offer in added]).take(order),
        features=np.vstack([batch.features, *(offer.features for offer in added)], dtype=np.float32)[order],
    )
