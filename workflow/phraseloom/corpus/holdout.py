"""Choosing the pairs to hold out of training as dev and test sets."""

from collections.abc import Container, Iterator, Mapping, Sequence
from hashlib import blake2b
from itertools import chain

import numpy as np

MIN_SOURCES = 20
RUN = 5  # neighbours in a catalogue that are held out together
TOO_SMALL = "the corpus is too small"


def source_hash(source: str, seed: int) -> int:
    """A seeded hash that decides whether `source` is held out. All its copies share it."""
    return int.from_bytes(blake2b(f"{seed} {source.casefold()}".encode(), digest_size=8).digest())


def held_out_size(wanted: int, available: int) -> int:
    """At most a twentieth of the corpus, or a tenth while that is under 100 pairs."""
    return min(wanted, max(available // 20, min(available // 10, 100)))


def _like_new_strings(hashes: Sequence[int], lengths: Sequence[int], free: Container[int]) -> Iterator[int]:
    """The `free` sources of a catalogue, in an order whose start resembles the strings of its next release.

    New strings come a feature at a time, so their neighbours cannot teach their words. They are also longer
    than the old ones, which have all the common labels. So runs of neighbours are drawn, with a chance in
    proportion to their length (Efraimidis and Spirakis 2006).
    """
    places = [at for at, number in enumerate(hashes) if number in free]
    own, sizes = [hashes[at] for at in places], [lengths[at] for at in places]
    # The low bits, since dev has the sources with the lowest hashes.
    keys = [-np.log((own[at] % 2**32 + 1) / 2**32) / sum(sizes[at : at + RUN]) for at in range(len(own))]
    return (number for at in np.argsort(keys, kind="stable") for number in own[at : at + RUN])


def choose(
    hashes: Sequence[int], sizes: Mapping[str, int], unfit: Sequence[int] = (), lengths: Sequence[int] = ()
) -> dict[int, str] | None:
    """The set that each chosen `source_hash` goes to; None if too few are left without the `unfit`.

    Sources that occur once go first: holding out a repeated one takes all its copies from training.
    For catalogues, give the `lengths` of the sources. The test set then stands for their next release.
    """
    distinct, counts = np.unique(np.asarray(hashes, np.uint64), return_counts=True)
    names = [name for name, size in sizes.items() for _ in range(held_out_size(size, len(distinct)))]
    order = distinct[np.argsort(counts > 1, kind="stable")]
    order = order[~np.isin(order, np.asarray(unfit, np.uint64))]
    if len(order) < max(MIN_SOURCES, len(names)):
        return None
    chosen = order[: len(names)].tolist()
    if lengths and "test" in names:
        first = names.index("test")
        free = set(order[first:].tolist()).intersection(distinct[counts == 1].tolist())
        chosen = list(dict.fromkeys(chain(chosen[:first], _like_new_strings(hashes, lengths, free), chosen)))
    return dict(zip(chosen, names, strict=False))
