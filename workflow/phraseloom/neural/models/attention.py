"""A sentence-level GRU encoder-decoder with attention (after Bahdanau et al. 2015), on subwords.

A decoder layer's attention does not feed that layer's own recurrence, only the next layer's. So attention is
one product over all positions, and hypotheses with a common prefix share all their work.

Shapes: B pairs, S distinct sources of at most L symbols, N decoder states, E the size of every layer.
"""

from collections import Counter
from collections.abc import Mapping
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import torch
from torch import Tensor, nn

from phraseloom.neural.data.dataset import Examples
from phraseloom.neural.data.pairs import Counts, Vocabularies, both_sides
from phraseloom.neural.data.subword_dropout import SubwordDropout
from phraseloom.neural.data.vocabulary import Vocabulary
from phraseloom.neural.layers import Dropout
from phraseloom.neural.models.pointer import Pointed, Pointer
from phraseloom.neural.models.prefixes import Prefixes, distinct_runs, prefixes_of, shifted
from phraseloom.neural.models.recurrence import scan
from phraseloom.neural.models.softmax import output_layer
from phraseloom.neural.models.units import GatedUnit
from phraseloom.neural.network import Network
from phraseloom.neural.sequences import END, PAD
from phraseloom.neural.settings import AttentionSettings


class KeysAndValues(NamedTuple):
    """What one layer's attention reads. The pointer's has one head, and the source's symbols as values."""

    keys: Tensor  # [S, heads, L, E / heads]
    values: Tensor  # the same shape
    mask: Tensor  # [S, 1, 1, L]: minus infinity at padding

    def take(self, sources: Tensor) -> "KeysAndValues":
        return KeysAndValues(*(field[sources] for field in self))


class RowsBySource(NamedTuple):
    """Lays N rows out as [S, width], each source's rows together."""

    places: Tensor  # [N], into the flattened grid
    sources: int
    width: int

    def spread(self, rows: Tensor) -> Tensor:
        grid = rows.new_zeros(self.sources * self.width, rows.shape[1])
        return grid.index_copy_(0, self.places, rows).view(self.sources, self.width, -1)

    def collect(self, grid: Tensor) -> Tensor:
        return grid.flatten(0, 1).index_select(0, self.places)


def _by_source(source: Tensor, sources: int, fixed_shapes: bool) -> RowsBySource:
    """The grid for rows that belong to `source` [N]. With fixed shapes, each source has equally many."""
    order = source.argsort(stable=True)
    grouped = source[order]
    rank = torch.arange(len(source), device=source.device) - torch.searchsorted(grouped, grouped)
    width = len(source) // sources if fixed_shapes else int(rank.max()) + 1
    return RowsBySource(torch.empty_like(order).index_copy_(0, order, grouped * width + rank), sources, width)


def _even_grid(rows: Tensor, memories: list[KeysAndValues]) -> RowsBySource:
    sources = len(memories[0].keys)
    return RowsBySource(torch.arange(len(rows), device=rows.device), sources, len(rows) // sources)


class Recurrent(nn.Module):
    """A gated unit with its input matrix."""

    def __init__(self, size: int) -> None:
        super().__init__()
        self.w, self.unit = nn.Linear(size, 3 * size), GatedUnit(size)


class DecoderLayer(nn.Module):
    """Adds a recurrent state to its input, and then what it attends to in the source."""

    def __init__(self, settings: AttentionSettings) -> None:
        super().__init__()
        size, self.heads = settings.embedding, settings.heads
        self.recurrent, self.dropout = Recurrent(size), Dropout(settings.dropout)
        self.before_unit, self.before_attention = nn.LayerNorm(size), nn.LayerNorm(size)
        self.query, self.output = nn.Linear(size, size), nn.Linear(size, size, bias=False)
        self.keys_and_values = nn.Linear(size, 2 * size, bias=False)

    def _split(self, grid: Tensor) -> Tensor:
        return grid.unflatten(2, (self.heads, -1)).transpose(1, 2)

    def memory(self, annotations: Tensor, grid: RowsBySource, mask: Tensor) -> KeysAndValues:
        keys, values = grid.spread(self.keys_and_values(annotations)).chunk(2, dim=2)
        return KeysAndValues(self._split(keys).contiguous(), self._split(values).contiguous(), mask)

    def unit_inputs(self, y: Tensor) -> Tensor:
        return self.recurrent.w(self.before_unit(y))

    def forward(self, y: Tensor, h: Tensor, memory: KeysAndValues, grid: RowsBySource) -> Tensor:
        """The layer's output [N, E], from its input `y` and its unit's states `h`."""
        y = y + self.dropout(h)
        queries = self.query(self.before_attention(y)) * memory.keys.shape[3] ** -0.5
        weights = (self._split(grid.spread(queries)) @ memory.keys.mT + memory.mask).softmax(dim=3)
        context = grid.collect((weights @ memory.values).transpose(1, 2).flatten(2))
        return y + self.dropout(self.output(context))


class Attention(Network):
    """`log p(target | source)` for whole sentences. Both languages share one set of embeddings."""

    scoring_batch = 128
    sorted_batches = 16

    def __init__(self, settings: AttentionSettings, vocabularies: Mapping[str, Vocabulary]) -> None:
        super().__init__(settings, vocabularies)
        symbols, size = len(vocabularies["target"]), settings.embedding
        self.embedding = nn.Embedding(symbols, size)
        self.dropout, self.word_dropout = Dropout(settings.dropout), Dropout(settings.word_dropout)
        self.rightwards, self.leftwards = Recurrent(size), Recurrent(size)
        self.merge, self.after_encoder = nn.Linear(2 * size, size), nn.LayerNorm(size)
        self.layers = [DecoderLayer(settings) for _ in range(settings.layers)]
        self.decoder = nn.ModuleList(self.layers)
        self.deep_output = nn.Sequential(
            nn.LayerNorm(size),
            nn.Linear(size, 2 * size),
            nn.ReLU(inplace=True),
            nn.Linear(2 * size, size),
            self.dropout,
        )
        self.after_decoder = nn.LayerNorm(size)
        self.softmax = output_layer(settings, symbols, self.embedding)
        self.pointer = Pointer(size) if settings.copy else None

    @staticmethod
    def make_vocabularies(counts: Counts, settings: AttentionSettings) -> Vocabularies:
        """One vocabulary, so that names and code are spelt alike on both sides and can be copied."""
        both = Counter(counts["source"]) + Counter(counts["target"])
        predicted = counts["source" if settings.reverse else "target"]
        return dict.fromkeys(
            counts, Vocabulary.subwords(both, settings.merges, predicted, settings.min_count)
        )

    @staticmethod
    def examples(rows: pa.Table, vocabularies: Vocabularies, settings: AttentionSettings) -> Examples:
        return both_sides(rows, vocabularies, settings)[:: -1 if settings.reverse else 1]

    def initialise(self) -> None:
        super().initialise()
        self.embedding.weight.data *= 0.5

    @cached_property
    def _subword_dropout(self) -> SubwordDropout:
        return SubwordDropout(self.vocabularies["target"])

    def varied(self, batch: Examples, random: np.random.Generator) -> Examples:
        return tuple(self._subword_dropout(column, self.settings.subword_dropout, random) for column in batch)

    def _embedded(self, symbols: Tensor) -> Tensor:
        e = self.embedding.weight.index_select(0, symbols)
        return e * self.word_dropout(e.new_full((len(e), 1), e.shape[1] ** 0.5))

    def _read(self, direction: Recurrent, source: Tensor, fixed_shapes: bool) -> tuple[Tensor, Tensor]:
        """One direction's states, and which of them stands at each position of `source`."""
        prefixes = prefixes_of(source, source.new_zeros(len(source)), fixed_shapes)
        inputs = direction.w(self.dropout(self._embedded(prefixes.symbols)))
        return scan(direction.unit, prefixes, inputs.index_select(0, prefixes.symbol)), prefixes.node

    def encode(self, source: Tensor, fixed_shapes: bool = False) -> list[KeysAndValues]:
        """Each decoder layer's view of `source` [S, L], and then the pointer's."""
        real, positions = source != PAD, torch.arange(source.shape[1], device=source.device)
        mirrored = torch.where(real, real.sum(dim=1, keepdim=True) - 1 - positions, positions)
        right, right_node = self._read(self.rightwards, source, fixed_shapes)
        left, left_node = self._read(self.leftwards, source.gather(1, mirrored), fixed_shapes)
        every = torch.arange(source.numel(), device=source.device)
        grid = RowsBySource(every if fixed_shapes else every[real.flatten()], *source.shape)
        states = [
            right.index_select(0, grid.collect(right_node)),
            left.index_select(0, grid.collect(left_node.gather(1, mirrored))),
        ]
        words = self._embedded(grid.collect(source).clamp(min=END))
        annotations = self.after_encoder(self.dropout(words + self.merge(torch.cat(states, dim=1))))
        mask = torch.where(real, 0.0, -torch.inf)[:, None, None]
        memories = [layer.memory(annotations, grid, mask) for layer in self.layers]
        if self.pointer:
            memories.append(KeysAndValues(grid.spread(self.pointer.keys(annotations))[:, None], source, mask))
        return memories

    def _point(
        self, features: Tensor, previous: Tensor, memory: KeysAndValues, grid: RowsBySource
    ) -> Pointed:
        """For N states, from their `features` and the symbols [N] that they last read."""
        assert self.pointer
        states, read = grid.spread(features), grid.spread(previous[:, None])
        pointed = self.pointer(states, read, memory.keys[:, 0], memory.values, memory.mask[:, 0])
        return Pointed(*map(grid.collect, pointed))

    def _features(self, y: Tensor) -> Tensor:
        return self.after_decoder(y + self.deep_output(y))

    def _decode(self, prefixes: Prefixes, memories: list[KeysAndValues], grid: RowsBySource) -> Tensor:
        words = self.dropout(self._embedded(prefixes.symbols))
        y = words.index_select(0, prefixes.symbol)
        for depth, (layer, memory) in enumerate(zip(self.layers, memories, strict=False)):
            # The first layer's inputs depend on the symbol alone, so they are computed once for each.
            inputs = (
                layer.unit_inputs(y) if depth else layer.unit_inputs(words).index_select(0, prefixes.symbol)
            )
            y = layer(y, scan(layer.recurrent.unit, prefixes, inputs), memory, grid)
        return self._features(y)

    def step(self, states: Tensor, previous: Tensor, memories: list[KeysAndValues]) -> tuple[Tensor, Tensor]:
        """For N hypotheses, equally many a source: their next states [N, layers, E], and their features."""
        grid, y, after = _even_grid(previous, memories), self._embedded(previous), []
        for layer, memory, state in zip(self.layers, memories, states.unbind(dim=1), strict=False):
            after.append(layer.recurrent.unit(layer.unit_inputs(y), state))
            y = layer(y, after[-1], memory, grid)
        return torch.stack(after, dim=1), self._features(y)

    def copying(
        self, features: Tensor, previous: Tensor, memories: list[KeysAndValues]
    ) -> tuple[Pointed, Tensor]:
        """For the `features` that `step` gave: where they point, and their sources' symbols [N, L]."""
        if not self.pointer:
            never = torch.zeros(len(features), 1, device=features.device)
            return Pointed(never, never), never.long()
        grid = _even_grid(previous, memories)
        symbols = memories[-1].values.repeat_interleave(grid.width, dim=0)
        return self._point(features, previous, memories[-1], grid), symbols

    def forward(self, columns: tuple[Tensor, ...], fixed_shapes: bool = False) -> Tensor:
        source, target = columns
        sources, which = distinct_runs(source, fixed_shapes)
        prefixes = prefixes_of(shifted(target), which, fixed_shapes)
        grid = _by_source(prefixes.root, len(sources), fixed_shapes)
        memories = self.encode(sources, fixed_shapes)
        features = self._decode(prefixes, memories, grid)
        if not self.pointer:
            return self.softmax.sequences(features, prefixes.node, target, fixed_shapes)
        nodes = prefixes.node.flatten()
        written = self.softmax(features, nodes, target.clamp(min=END).flatten(), fixed_shapes)
        pointed = self._point(features, prefixes.symbols[prefixes.symbol], memories[-1], grid)
        pointed = Pointed(*(part.index_select(0, nodes).unflatten(0, target.shape) for part in pointed))
        copied = (pointed.copied * (source[:, None] == target[:, :, None])).sum(dim=2, keepdim=True)
        return (pointed.of(written.view_as(copied), copied)[:, :, 0] * (target != PAD)).sum(dim=1)
