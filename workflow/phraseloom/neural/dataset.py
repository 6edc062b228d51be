"""What a network learns from: its examples, the part held out, and the order they are drawn in."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from phraseloom.arrays import Floats, Ints
from phraseloom.neural.sequences import UNKNOWN, Sequences
from phraseloom.neural.vocabulary import Vocabulary

Examples = tuple[Sequences, ...]  # parallel columns, such as (sources, targets)

# Independent random streams under one seed.
_HOLD_OUT, _DRAWS = 0, 1


def take(examples: Examples, rows: Ints | slice) -> Examples:
    return tuple(column.take(rows) for column in examples)


@dataclass(frozen=True)
class Dataset:
    """Examples whose last column holds the symbols that the network predicts."""

    vocabularies: Mapping[str, Vocabulary]
    train: Examples
    valid: Examples
    unknown_words: int  # distinct target words that the unknown symbol stands for
    weights: Floats | None = None  # how often to draw each training example; None for equally

    def valid_unknown(self) -> int:
        return int((self.valid[-1].flat() == UNKNOWN).sum())

    def digest(self) -> str:
        """Differs between any two datasets that would train differently."""
        arrays = [array for column in (*self.train, *self.valid) for array in column]
        digest = hashlib.sha256(repr([len(each) for each in self.vocabularies.values()]).encode())
        for array in arrays if self.weights is None else [*arrays, self.weights]:
            digest.update(np.ascontiguousarray(array).data)
        return digest.hexdigest()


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

    def __init__(self, dataset: Dataset, batch: int, seed: int) -> None:
        self.size, self.weights, self.seed = dataset.train[0].size, dataset.weights, seed
        self.batch = min(batch, self.size)
        self._epoch = lru_cache(maxsize=2)(self._draw_epoch)

    def _draw_epoch(self, epoch: int) -> Ints:
        random = np.random.default_rng([self.seed, _DRAWS, epoch])
        if self.weights is None:
            return random.permutation(self.size)
        return random.choice(self.size, self.size, p=self.weights / self.weights.sum())

    def rows(self, step: int) -> Ints:
        epoch, start = divmod(step * self.batch, self.size)
        rows = self._epoch(epoch)[start : start + self.batch]
        if len(rows) < self.batch:
            rows = np.concatenate([rows, self._epoch(epoch + 1)[: self.batch - len(rows)]])
        return rows
