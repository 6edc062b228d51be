"""What a network learns from: its examples, the part held out, and the order they are drawn in."""

import hashlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from phraseloom.arrays import Floats, Ints
from phraseloom.neural.data.vocabulary import Vocabulary
from phraseloom.neural.sequences import Sequences

Examples = tuple[Sequences, ...]  # parallel columns, such as (sources, targets)

# Independent random streams under one seed.
_HOLD_OUT, _DRAWS, _BATCH_ORDER, _SHARD_ORDER = range(4)


def take(examples: Examples, rows: Ints | slice) -> Examples:
    return tuple(column.take(rows) for column in examples)


class LoadedShard(NamedTuple):
    """As many training examples as are held in memory at once."""

    examples: Examples
    weights: Floats | None


class DatasetSummary(NamedTuple):
    """What one pass over a dataset's shards finds."""

    sizes: list[int]
    masses: list[float]  # each shard's summed weight, or its size
    digest: str  # differs between any two datasets that would train differently


@dataclass(frozen=True)
class Dataset:
    """Examples whose last column holds the symbols that the network predicts. `train` is the first shard."""

    vocabularies: Mapping[str, Vocabulary]
    train: Examples
    valid: Examples
    unknown_words: int  # distinct target words that the unknown symbol stands for
    weights: Floats | None = None  # how often to draw each training example; None for equally
    further: Sequence[Callable[[], LoadedShard]] = ()  # each loads one more shard

    def shard(self, number: int) -> LoadedShard:
        return self.further[number - 1]() if number else LoadedShard(self.train, self.weights)

    @cached_property
    def summary(self) -> DatasetSummary:
        digest = hashlib.sha256(repr([len(each) for each in self.vocabularies.values()]).encode())
        sizes, masses = [], []
        for examples, weights in map(self.shard, range(len(self.further) + 1)):
            arrays = [array for column in (*examples, *self.valid) for array in column]
            for array in arrays if weights is None else [*arrays, weights]:
                digest.update(np.ascontiguousarray(array).data)
            sizes.append(examples[0].size)
            masses.append(float(sizes[-1] if weights is None else weights.sum()))
            del examples, arrays
        return DatasetSummary(sizes, masses, digest.hexdigest())


def hold_out(group_sizes: Ints, wanted: int, seed: int) -> np.ndarray:
    """Which groups of examples to validate on: about `wanted` examples, and at most a tenth of all.

    At least one group is held out. Groups large enough to dominate the validation loss are taken last.
    """
    quota = min(wanted, int(group_sizes.sum()) // 10)
    order = np.random.default_rng([seed, _HOLD_OUT]).permutation(len(group_sizes))
    large = max(quota // 10, int(np.median(group_sizes)))
    order = order[np.argsort(group_sizes[order] > large, kind="stable")]
    fitting = np.searchsorted(np.cumsum(group_sizes[order]), quota, side="right")
    held = np.zeros(len(group_sizes), bool)
    held[order[: max(int(fitting), 1)]] = True
    return held


class Draws:
    """The training rows of each step, as a function of the seed and the step alone.

    Epochs follow one another without a break, so every batch is full.
    """

    def __init__(self, dataset: Dataset, batch: int, seed: int, sorted_batches: int = 1) -> None:
        self.size, self.weights, self.seed = dataset.train[0].size, dataset.weights, seed
        self.batch = min(batch, self.size)
        self.lengths = dataset.train[-1].lengths
        self.pool = max(min(sorted_batches, self.size // self.batch), 1)
        self._epoch = lru_cache(maxsize=2)(self._draw_epoch)

    def _draw_epoch(self, epoch: int) -> Ints:
        random = np.random.default_rng([self.seed, _DRAWS, epoch])
        if self.weights is None:
            return random.permutation(self.size)
        return random.choice(self.size, self.size, p=self.weights / self.weights.sum())

    def rows(self, step: int) -> Ints:
        if self.pool == 1:
            return self._drawn(step)
        pool, turn = divmod(step, self.pool)
        rows = np.concatenate([self._drawn(pool * self.pool + number) for number in range(self.pool)])
        batches = rows[np.argsort(self.lengths[rows], kind="stable")].reshape(self.pool, -1)
        random = np.random.default_rng([self.seed, _BATCH_ORDER, pool])
        return random.permutation(batches[random.permutation(self.pool)[turn]])

    def _drawn(self, step: int) -> Ints:
        epoch, start = divmod(step * self.batch, self.size)
        rows = self._epoch(epoch)[start : start + self.batch]
        if len(rows) < self.batch:
            rows = np.concatenate([rows, self._epoch(epoch + 1)[: self.batch - len(rows)]])
        return rows


class Stream:
    """The shard and the rows of each step. An epoch visits the shards in a random order."""

    def __init__(self, dataset: Dataset, batch: int, seed: int, sorted_batches: int = 1) -> None:
        sizes, masses, _ = dataset.summary
        self.dataset, self.seed, self.sorted_batches = dataset, seed, sorted_batches
        self.size = sum(sizes)
        self.batch = min(batch, self.size)
        self.turns = np.ceil(np.array(masses) / sum(masses) * self.size / self.batch).astype(np.int64)
        self._loaded = 0
        self.examples, self._draws = dataset.train, Draws(dataset, batch, seed, sorted_batches)

    def _load(self, shard: int) -> None:
        del self.examples, self._draws
        self._loaded, (self.examples, weights) = shard, self.dataset.shard(shard)
        own = replace(self.dataset, train=self.examples, weights=weights)
        self._draws = Draws(own, self.batch, self.seed + shard, self.sorted_batches)

    def rows(self, step: int) -> Ints:
        """The rows of `step`, in what `examples` holds once this returns."""
        epoch, within = divmod(step, int(self.turns.sum()))
        order = np.random.default_rng([self.seed, _SHARD_ORDER, epoch]).permutation(len(self.turns))
        ends = np.cumsum(self.turns[order])
        place = int(np.searchsorted(ends, within, side="right"))
        if (shard := int(order[place])) != self._loaded:
            self._load(shard)
        return self._draws.rows(int((epoch + 1) * self.turns[shard] + within - ends[place]))
