"""Adding choices from outside the table to a batch."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from phraseloom.arrays import Floats, offsets_of
from phraseloom.decode.batch import Batch, appended
from phraseloom.decode.chart import NONE

BatchSpan = tuple[int, int, int]  # sentence, start and end


def with_choices(
    batch: Batch, targets: Sequence[Sequence[str]], origins: Sequence[int], features: Floats
) -> Batch:
    """`batch` with more choices at its end, each in a list of its own that no span has."""
    return replace(
        batch,
        lists=np.append(batch.lists, batch.lists[-1] + 1 + np.arange(len(targets))),
        origins=np.append(batch.origins, np.array(origins, np.int8)),
        rows=np.append(batch.rows, np.full(len(targets), NONE)),
        targets=appended(batch.targets, targets),
        features=np.vstack([batch.features, features]),
    )


def with_lists(batch: Batch, added: Mapping[BatchSpan, Sequence[int]], shared: bool = True) -> Batch:
    """`batch` where each of these spans has a new list: copies of its choices, and of those `added`.

    Spans whose new lists would be equal get the same one, unless `shared` is off.
    """
    if not added:
        return batch
    longest = max(end - start for _, start, end in added)
    spans = np.pad(batch.spans, ((0, 0), (0, max(longest - batch.spans.shape[1], 0))), constant_values=NONE)
    numbers: dict[object, int] = {}
    copies, sizes = [np.arange(len(batch.rows))], np.diff(batch.lists).tolist()
    for (sentence, start, end), choices in added.items():
        place = batch.source.offsets[sentence] + start, end - start - 1
        old = int(spans[place])
        if (key := (old, *choices) if shared else place) not in numbers:
            numbers[key] = len(sizes)
            kept = range(*batch.lists[old : old + 2]) if old != NONE else ()
            copies.append(np.array([*kept, *choices], int))
            sizes.append(len(copies[-1]))
        spans[place] = numbers[key]
    order = np.concatenate(copies)
    return replace(
        batch,
        spans=spans,
        lists=offsets_of(np.array(sizes)),
        origins=batch.origins[order],
        rows=batch.rows[order],
        targets=batch.targets.take(order),
        features=batch.features[order],
    )
