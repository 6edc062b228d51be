"""Choosing the pairs to hold out of training as dev and test sets."""

from collections.abc import Mapping, Sequence
from hashlib import blake2b

import numpy as np

MIN_SOURCES = 20
TOO_SMALL = "the corpus is too small"


def source_hash(source: str, seed: int) -> int:
    """A seeded hash that decides whether `source` is held out. All its copies share it."""
    return int.from_bytes(blake2b(f"{seed} {source.casefold()}".encode(), digest_size=8).digest())


def held_out_size(wanted: int, available: int) -> int:
    """At most a twentieth of the corpus, or a tenth while that is under 100 pairs."""
    return min(wanted, max(available // 20, min(available // 10, 100)))


def choose(
    hashes: Sequence[int], sizes: Mapping[str, int], unfit: Sequence[int] = ()
) -> dict[int, str] | None:
    """The set that each chosen `source_hash` goes to; None if too few are left without the `unfit`.

    Sources that occur once go first: holding out a repeated one takes all its copies from training.
    """
    distinct, counts = np.unique(np.asarray(hashes, np.uint64), return_counts=True)
    names = [name for name, size in sizes.items() for _ in range(held_out_size(size, len(distinct)))]
    order = distinct[np.argsort(counts > 1, kind="stable")]
    order = order[~np.isin(order, np.asarray(unfit, np.uint64))]
    if len(order) < max(MIN_SOURCES, len(names)):
        return None
    return dict(zip(order[: len(names)].tolist(), names, strict=True))
