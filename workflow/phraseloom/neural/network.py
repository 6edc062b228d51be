"""What a network must provide to be trained by the one loop, stored, and used as a scorer."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from torch import Tensor, nn

from phraseloom.arrays import Floats, Ints
from phraseloom.neural.data.dataset import Dataset, Examples, take
from phraseloom.neural.data.pairs import (
    PAIR_ORDER,
    Counts,
    Vocabularies,
    both_sides,
    pair_dataset,
    shortlists,
)
from phraseloom.neural.data.vocabulary import Vocabulary
from phraseloom.neural.models.units import RecurrentUnit


class Network(nn.Module, ABC):
    """A model of `p(last column | other columns)`."""

    scoring_batch = 1024  # examples that a CPU thread scores at a time; a GPU takes more
    sorted_batches = 1  # so many training batches are drawn at once, and regrouped by length

    def __init__(self, settings: Any, vocabularies: Mapping[str, Vocabulary]) -> None:
        super().__init__()
        self.settings, self.vocabularies = settings, vocabularies

    @staticmethod
    def make_vocabularies(counts: Counts, settings: Any) -> Vocabularies:
        """The symbols of each side, from the counts of its words."""
        return shortlists(counts, settings)

    @staticmethod
    def examples(rows: pa.Table, vocabularies: Vocabularies, settings: Any) -> Examples:
        """The columns that `forward` takes, from rows of `source` and `target`."""
        return both_sides(rows, vocabularies, settings)

    @classmethod
    def read(cls, path: Path, settings: Any, seed: int) -> Dataset:
        """The training data, from a file or a folder of shards."""
        return pair_dataset(path, settings, seed, cls.make_vocabularies, cls.examples)

    def initialise(self) -> None:
        """Draw the first weights."""
        initialise_scaled(self)
        for module in self.modules():
            if isinstance(module, RecurrentUnit):
                module.initialise()

    def observe(self, examples: Examples) -> None:
        """Fill any buffers that are counted rather than trained, from the first shard."""

    def varied(self, batch: Examples, random: np.random.Generator) -> Examples:
        """`batch` with any noise added, such as subword dropout."""
        return batch

    @abstractmethod
    def forward(self, columns: tuple[Tensor, ...], fixed_shapes: bool = False) -> Tensor:
        """The log-probability [B] of each example. Each column is [B, width], filled out with `PAD`.

        With `fixed_shapes`, no shape may depend on the columns' values, and nothing may wait for the device.
        """

    def score(self, columns: tuple[Tensor, ...]) -> Tensor:
        """The feature [B], where it is not what training maximises. No row may depend on another."""
        return self(columns)

    def trie_sizes(self, columns: tuple[Ints, ...]) -> Any:
        """Sizes that are counted on the host, because counting them on a GPU would mean waiting for it."""

    def score_on_gpu(self, columns: tuple[Tensor, ...], trie_sizes: Any) -> Tensor:
        """The same as `score`, given what `trie_sizes` returned."""
        return self.score(columns)

    def score_texts(self, sources: pa.Array, targets: pa.Array, run: Callable[[Examples], Floats]) -> Floats:
        """Score parallel texts, given a function that runs `score` over any number of examples."""
        rows = pa.table({"source": sources, "target": targets})
        if _in_order(sources, targets):
            return run(self.examples(rows, self.vocabularies, self.settings))
        # Sorted, so that texts with a common beginning meet in a batch.
        order = pc.sort_indices(rows, PAIR_ORDER).to_numpy()
        scores = np.empty(len(order), np.float32)
        scores[order] = run(take(self.examples(rows, self.vocabularies, self.settings), order))
        return scores


def _in_order(sources: pa.Array, targets: pa.Array) -> bool:
    rising, level = pc.less(sources[:-1], sources[1:]), pc.equal(sources[:-1], sources[1:])
    return bool(pc.all(pc.or_(rising, pc.and_(level, pc.less_equal(targets[:-1], targets[1:])))).as_py())


def initialise_scaled(network: nn.Module) -> None:
    """Glorot's weights, zero biases, and embeddings of about unit length."""
    for module in network.modules():
        if isinstance(module, nn.Embedding):
            nn.init.normal_(module.weight, std=module.embedding_dim**-0.5)
        elif isinstance(module, nn.Linear):
            nn.init.xavier_uniform_(module.weight)
            if module.bias is not None:
                nn.init.zeros_(module.bias)


def initialise_matrices(network: nn.Module, draw: Callable[[Tensor], object]) -> None:
    """Fill every matrix by `draw`, and every bias with zeros."""
    for parameter in network.parameters():
        (draw if parameter.dim() > 1 else Tensor.zero_)(parameter.data)
