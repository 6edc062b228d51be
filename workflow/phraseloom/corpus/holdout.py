"""Choosing the pairs to hold out of training as dev and test sets."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from hashlib import blake2b
from itertools import chain

import numpy as np

MIN_SOURCES = 20
TOO_SMALL = "the corpus is too small"
_LEVELS = 4  # of novelty, above none
_stems = re.compile(r"(?<![\w{])([^\W\d_]{3,5})\w*").findall  # of tokens; `{code}` is no word


def source_hash(source: str, seed: int) -> int:
    """A seeded hash that decides whether `source` is held out. All its copies share it."""
    return int.from_bytes(blake2b(f"{seed} {source.casefold()}".encode(), digest_size=8).digest())


def held_out_size(wanted: int, available: int) -> int:
    """At most a twentieth of the corpus, or a tenth while that is under 100 pairs."""
    return min(wanted, max(available // 20, min(available // 10, 100)))


def _like_new_strings(free: Sequence[int], size: int, sources: Mapping[int, str]) -> list[int]:
    """`size` of the `free` sources, to stand for a catalogue's next release.

    A few dozen strings drawn at random score several points higher or lower by luck, much of it in how many
    of their words the rest lacks. So the sources are sorted by that and by length, and taken at even steps
    (systematic sampling). New strings are longer than old ones, so a long source takes up more of the way.
    """
    stems = {number: set(_stems(text.casefold())) for number, text in sources.items()}
    uses = Counter(stem for own in stems.values() for stem in own)

    def place(number: int) -> tuple[int, int]:
        novelty = round(_LEVELS * sum(uses[stem] == 1 for stem in stems[number]) / max(len(stems[number]), 1))
        length = len(sources[number])
        return novelty, -length if novelty % 2 else length  # up and down by turns, so neighbours are alike

    order = sorted(free, key=place)
    ends, start = np.cumsum(np.sqrt([len(sources[number]) for number in order])), free[0] % 1000 / 1000
    return [order[at] for at in ends.searchsorted((np.arange(size) + start) * ends[-1] / size)]


def choose(
    hashes: Sequence[int],
    sizes: Mapping[str, int],
    unfit: Sequence[int] = (),
    sources: Mapping[int, str] | None = None,
) -> dict[int, str] | None:
    """The set that each chosen `source_hash` goes to; None if too few are left without the `unfit`.

    Sources that occur once go first: holding out a repeated one takes all its copies from training.
    For catalogues, give the tokens of the `sources` by hash. The test set then stands for their next release.
    """
    distinct, counts = np.unique(np.asarray(hashes, np.uint64), return_counts=True)
    names = [name for name, size in sizes.items() for _ in range(held_out_size(size, len(distinct)))]
    order = distinct[np.argsort(counts > 1, kind="stable")]
    order = order[~np.isin(order, np.asarray(unfit, np.uint64))]
    if len(order) < max(MIN_SOURCES, len(names)):
        return None
    chosen = order[: len(names)].tolist()
    if sources and (size := names.count("test")):
        first = names.index("test")
        free = order[first:][np.isin(order[first:], distinct[counts == 1])].tolist()
        test = _like_new_strings(free, size, sources) if size < len(free) else []
        chosen = list(dict.fromkeys(chain(chosen[:first], test, chosen)))  # a very long one may come twice
    return dict(zip(chosen, names, strict=False))
