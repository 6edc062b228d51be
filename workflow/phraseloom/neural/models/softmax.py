"""An exactly normalised softmax that costs little for frequent words.

The first level chooses among the most frequent words and a few classes of rarer ones, each class twice the
size of the one before. A second softmax chooses within the class, and is computed only where it is needed:
`p(word) = p(class) p(word | class)`. With no classes this is the plain softmax.
"""

from collections.abc import Iterator
from typing import NamedTuple

import torch
from torch import Tensor, nn

from phraseloom.neural.sequences import END, PAD, RESERVED
from phraseloom.neural.settings import NetworkSettings


class Level(NamedTuple):
    """One softmax, over the words from `start` on (and, in the first level, the classes after them)."""

    start: int
    weight: Tensor
    bias: Tensor

    def log_probabilities(self, features: Tensor) -> Tensor:
        return nn.functional.linear(features, self.weight, self.bias).float().log_softmax(dim=1)


class Entries(NamedTuple):
    """Some entries of a matrix of scores with a column for each word."""

    rows: Tensor
    words: Tensor
    scores: Tensor


def class_starts(words: int, head: int) -> list[int]:
    """The first word of each class. The last class takes the remainder, unless that is worth a class."""
    starts = []
    while 0 < head * 1.25 < words:
        starts.append(head)
        head *= 2
    return starts


class FactoredSoftmax(nn.Module):
    """Predicts a word from `features` [N, F]. Its word vectors [V, F] may be another layer's."""

    starts_tensor: Tensor

    def __init__(self, words: int, features: int, head: int, vectors: nn.Embedding | None = None) -> None:
        super().__init__()
        self.starts = class_starts(words, head and max(head, RESERVED))
        self.sizes = [
            end - start for start, end in zip([0, *self.starts], [*self.starts, words], strict=True)
        ]
        self.vectors = vectors or nn.Embedding(words, features)
        self.bias = nn.Parameter(torch.zeros(words))
        self.class_vectors = nn.Parameter(torch.zeros(len(self.starts), features))
        self.class_bias = nn.Parameter(torch.zeros(len(self.starts)))
        self.register_buffer("starts_tensor", torch.tensor(self.starts, dtype=torch.int64), persistent=False)

    def _by_frequency(self) -> list[Level]:
        """The frequent words, and then each class, as views of the weights."""
        parts = zip(
            [0, *self.starts], self.vectors.weight.split(self.sizes), self.bias.split(self.sizes), strict=True
        )
        return [Level(*part) for part in parts]

    def classes(self) -> list[Level]:
        """The levels after the first, which alone needs its weights copied."""
        return self._by_frequency()[1:]

    def levels(self) -> list[Level]:
        """The first level, and then each class."""
        head, *classes = self._by_frequency()
        first = Level(
            0, torch.cat([head.weight, self.class_vectors]), torch.cat([head.bias, self.class_bias])
        )
        return [first, *classes]

    def distribution(self, features: Tensor) -> Tensor:
        """The log-probability of every word: [N, V]."""
        first, *classes = (level.log_probabilities(features) for level in self.levels())
        if not classes:
            return first
        head, *priors = first.split([self.sizes[0]] + [1] * len(classes), dim=1)
        return torch.cat(
            [head, *(prior + within for prior, within in zip(priors, classes, strict=True))], dim=1
        )

    def forward(self, features: Tensor, rows: Tensor, words: Tensor, fixed_shapes: bool = False) -> Tensor:
        """The log-probability [M] of each of `words` [M], given the features in its row of `rows` [M]."""
        if fixed_shapes or not self.starts:
            return _pick(self.distribution(features), rows, words)
        first, *classes = self.levels()
        level = torch.bucketize(words, self.starts_tensor, right=True)
        choice = torch.where(level == 0, words, self.sizes[0] + level - 1)
        scores = _pick(first.log_probabilities(features), rows, choice)

        frequent, *counts = level.bincount(minlength=len(self.sizes)).tolist()
        rare = level.argsort(stable=True)[frequent:]
        # Sequences with a common prefix ask the same row, so a class is computed once for each row.
        asked, places = zip(
            *(some.unique(return_inverse=True) for some in rows[rare].split(counts)), strict=True
        )
        inputs = features.index_select(0, torch.cat(asked)).split([len(some) for some in asked])
        within = [
            _pick(each.log_probabilities(some), place, members - each.start)
            for each, some, place, members in zip(
                classes, inputs, places, words[rare].split(counts), strict=True
            )
        ]
        return scores.index_add(0, rare, torch.cat(within))

    def sequences(self, features: Tensor, rows: Tensor, target: Tensor, fixed_shapes: bool = False) -> Tensor:
        """The log-probability [B] of each row of `target` [B, L], whose symbols read the `rows` [B, L]."""
        # Padding asks for END at some row, which is a look-up in the first level and is then discarded.
        scores = self(features, rows.flatten(), target.clamp(min=END).flatten(), fixed_shapes)
        return (scores.view(target.shape) * (target != PAD)).sum(dim=1)

    def first_level(self, features: Tensor) -> tuple[Tensor, Tensor]:
        """The log-probabilities of the frequent words [N, head], and of the classes [N, classes]."""
        first = self.levels()[0].log_probabilities(features)
        return first[:, : self.sizes[0]], first[:, self.sizes[0] :]

    def rare_words_above(self, features: Tensor, priors: Tensor, floor: Tensor) -> Iterator[Entries]:
        """The words in classes whose log-probability, plus any offset in `priors`, reaches `floor` [N].

        No word is likelier than its class, so most classes need not be opened.
        """
        for level, prior in zip(self.classes(), priors.unbind(dim=1), strict=True):
            opened = (prior >= floor).nonzero()[:, 0]
            scores = level.log_probabilities(features[opened]) + prior[opened, None]
            found = entries_above(scores, floor[opened])
            yield Entries(opened[found.rows], found.words + level.start, found.scores)


def entries_above(scores: Tensor, floor: Tensor) -> Entries:
    """The entries of `scores` [N, V] that reach their row's `floor` [N]."""
    rows, words = (scores >= floor[:, None]).nonzero().unbind(dim=1)
    return Entries(rows, words, scores[rows, words])


def _pick(matrix: Tensor, rows: Tensor, columns: Tensor) -> Tensor:
    """`matrix[rows, columns]`, whose gradient torch would sum in an order that varies between runs."""
    return matrix.flatten().gather(0, rows * matrix.shape[1] + columns)


def output_layer(
    settings: NetworkSettings, words: int, inputs: nn.Embedding | None = None
) -> FactoredSoftmax:
    """The softmax that `settings` describe, over features of an embedding's size. It may share `inputs`."""
    return FactoredSoftmax(words, settings.embedding, settings.head_words, inputs if settings.tied else None)
