"""The continuous-space language model (Schwenk 2007): a feed-forward network over n-grams of the target."""

from collections.abc import Callable, Mapping

import numpy as np
import pyarrow as pa
import torch
from numpy.lib.stride_tricks import sliding_window_view
from torch import Tensor, nn

from phraseloom.arrays import Floats, Ints, float_sums, ranges, starts_of
from phraseloom.neural.data.dataset import Examples
from phraseloom.neural.data.pairs import Vocabularies
from phraseloom.neural.data.vocabulary import Vocabulary
from phraseloom.neural.layers import Dropout, embed
from phraseloom.neural.models.softmax import FactoredSoftmax
from phraseloom.neural.network import Network, initialise_matrices, initialise_scaled
from phraseloom.neural.sequences import END, Sequences
from phraseloom.neural.settings import CslmSettings


def _with_margins(sentences: Sequences, order: int) -> tuple[Ints, Ints]:
    """The sentences end to end, each after `order - 1` END symbols; and where each symbol's n-gram starts."""
    starts = ranges(starts_of(sentences.lengths + order - 1), sentences.lengths)
    ids = np.full(len(starts) + sentences.size * (order - 1), END, np.int32)
    ids[starts + order - 1] = sentences.flat()
    return ids, starts


def _examples(ids: Ints, starts: Ints, order: int) -> Examples:
    """The n-grams at `starts` as two columns: the context, and the predicted symbol."""
    ones = np.ones(len(starts), np.int32)
    return Sequences(ids, starts, ones * (order - 1)), Sequences(ids, starts + order - 1, ones)


def _distinct_rows(matrix: Ints) -> tuple[Ints, Ints]:
    """The distinct rows of `matrix`, and which of them each row is. Hashes, where NumPy would sort."""
    row = pa.binary(matrix.shape[1] * matrix.itemsize)
    encoded = pa.Array.from_buffers(row, len(matrix), [None, pa.py_buffer(matrix)]).dictionary_encode()
    values = np.frombuffer(
        encoded.dictionary.buffers()[1], matrix.dtype, len(encoded.dictionary) * matrix.shape[1]
    )
    return values.reshape(-1, matrix.shape[1]), encoded.indices.to_numpy()


class Cslm(Network):
    """`log p(word | the words before it)`. A sentence's score sums that over its words and its end."""

    @staticmethod
    def examples(rows: pa.Table, vocabularies: Vocabularies, settings: CslmSettings) -> Examples:
        sentences = vocabularies["target"].encode(rows["target"])
        return _examples(*_with_margins(sentences, settings.order), settings.order)

    def __init__(self, settings: CslmSettings, vocabularies: Mapping[str, Vocabulary]) -> None:
        super().__init__(settings, vocabularies)
        words, size = len(vocabularies["target"]), settings.embedding
        self.embedding = nn.Embedding(words, size)
        self.layers = nn.Sequential(
            Dropout(settings.embedding_dropout),
            nn.Linear((settings.order - 1) * size, settings.first_layer),
            nn.ReLU(inplace=True),
            Dropout(settings.dropout),
            nn.Linear(settings.first_layer, settings.second_layer),
            nn.ReLU(inplace=True),
            Dropout(settings.dropout),
        )
        if settings.tied:
            self.layers.append(nn.Linear(settings.second_layer, size, bias=False))
            self.softmax = FactoredSoftmax(words, size, settings.head_words, self.embedding)
        else:
            self.softmax = FactoredSoftmax(words, settings.second_layer, settings.head_words)

    def initialise(self) -> None:
        if self.settings.initialisation == "paper":
            initialise_matrices(self, lambda matrix: matrix.uniform_(-0.01, 0.01))
        else:
            initialise_scaled(self)

    def forward(self, columns: tuple[Tensor, ...], fixed_shapes: bool = False) -> Tensor:
        context, word = columns  # [B, order - 1], [B, 1]
        embedded = embed(self.embedding, context.flatten()).view(len(context), -1)
        rows = torch.arange(len(context), device=context.device)
        return self.softmax(self.layers(embedded), rows, word[:, 0], fixed_shapes)

    def score_texts(self, sources: pa.Array, targets: pa.Array, run: Callable[[Examples], Floats]) -> Floats:
        """Hypotheses of one sentence differ in a few words, so each distinct n-gram is scored once."""
        vocabulary, order = self.vocabularies["target"], self.settings.order
        sentences = vocabulary.encode(targets)
        if not sentences.size:
            return np.zeros(0)
        ids, starts = _with_margins(sentences, order)
        narrow = ids.astype(np.min_scalar_type(len(vocabulary)))
        ngrams, which = _distinct_rows(sliding_window_view(narrow, order)[starts])
        scores = run(_examples(ngrams.astype(np.int32).ravel(), np.arange(len(ngrams)) * order, order))
        return float_sums(scores[which], sentences.lengths)
