"""The RNN encoder-decoder of Cho et al. (2014).

Shapes: B pairs, S distinct sources, N recurrent states, H hidden units, E embedding size, M maxout units.
"""

from collections.abc import Mapping
from typing import NamedTuple

import torch
from torch import Tensor, nn

from phraseloom.arrays import Ints
from phraseloom.neural.data.trie_sizes import TrieSizes, trie_sizes_of
from phraseloom.neural.data.vocabulary import Vocabulary
from phraseloom.neural.layers import Dropout, embed, maxout, tanh
from phraseloom.neural.models.prefixes import (
    Prefixes,
    adjacent_prefixes,
    first_places,
    prefixes_of,
    shifted,
    unroll,
)
from phraseloom.neural.models.softmax import output_layer
from phraseloom.neural.models.units import UNITS
from phraseloom.neural.network import Network, initialise_matrices, initialise_scaled
from phraseloom.neural.sequences import END, PAD
from phraseloom.neural.settings import RnnSettings


class Projections(NamedTuple):
    """A summary or a previous word, multiplied by the decoder's matrices. Neither depends on the state."""

    unit: Tensor  # [., blocks * H], to the gates and the candidate
    output: Tensor  # [., 2M], to the maxout layer

    def take(self, rows: Tensor) -> "Projections":
        return Projections(self.unit.index_select(0, rows), self.output.index_select(0, rows))

    def add_(self, other: "Projections") -> "Projections":
        return Projections(self.unit.add_(other.unit), self.output.add_(other.output))


def _last_nodes(prefixes: Prefixes, source: Tensor) -> Tensor:
    return prefixes.node.gather(1, (source != PAD).sum(dim=1, keepdim=True) - 1)[:, 0]


class PhraseEncoder(nn.Module):
    """Reads a source phrase and its end symbol into the summary `c = tanh(V h_last)`."""

    def __init__(self, settings: RnnSettings, symbols: int) -> None:
        super().__init__()
        self.embedding = nn.Embedding(symbols, settings.embedding)
        self.unit = UNITS[settings.unit](settings.hidden)
        self.w = nn.Linear(settings.embedding, self.unit.blocks * settings.hidden)
        self.v = nn.Linear(settings.hidden, settings.hidden)
        self.dropout = Dropout(settings.dropout)

    def inputs(self, symbols: Tensor) -> Tensor:
        """`W e(x) + b`: [D] -> [D, blocks * H]."""
        return self.w(self.dropout(embed(self.embedding, symbols)))

    def forward(self, source: Tensor, fixed_shapes: bool = False) -> tuple[Tensor, Tensor]:
        """The summaries [S, H] of `source` [B, width], and which of them each row has [B]."""
        prefixes = prefixes_of(source, source.new_zeros(len(source)), fixed_shapes)
        last = _last_nodes(prefixes, source)
        if fixed_shapes:
            summary = torch.arange(len(source), device=source.device)
        else:
            last, summary = last.unique(return_inverse=True)
        return self.summarise(prefixes, last), summary

    def summarise(self, prefixes: Prefixes, last: Tensor) -> Tensor:
        """The summaries [S, H] of the sources that end at the nodes `last` [S]."""
        inputs = self.inputs(prefixes.symbols).index_select(0, prefixes.symbol)
        h = unroll(self.unit, prefixes, inputs, inputs.new_zeros(1, self.unit.size))
        return tanh(self.v(h.index_select(0, last)))


class PhraseDecoder(nn.Module):
    """Predicts each target symbol from its state, the previous symbol and the summary."""

    def __init__(self, settings: RnnSettings, symbols: int) -> None:
        super().__init__()
        hidden, embedding = settings.hidden, settings.embedding
        self.embedding = nn.Embedding(symbols, embedding)
        self.unit = UNITS[settings.unit](hidden)
        self.v = nn.Linear(hidden, hidden)
        self.w = nn.Linear(embedding, self.unit.blocks * hidden, bias=False)
        self.c = nn.Linear(hidden, self.unit.blocks * hidden)
        self.o_h = nn.Linear(hidden, 2 * settings.maxout, bias=False)
        self.o_y = nn.Linear(embedding, 2 * settings.maxout, bias=False)
        self.o_c = nn.Linear(hidden, 2 * settings.maxout)
        self.reduce = nn.Linear(settings.maxout, embedding, bias=False)
        self.softmax = output_layer(settings, symbols, self.embedding)
        self.dropout = Dropout(settings.dropout)

    def first(self, c: Tensor) -> Tensor:
        """The first state's output, `tanh(V' c)`: [S, H]."""
        return tanh(self.v(c))

    def project_summary(self, c: Tensor) -> Projections:
        return Projections(self.c(c), self.o_c(c))

    def project_words(self, previous: Tensor) -> Projections:
        """`END` as the `previous` symbol marks the start, where the embedding is zeros."""
        e = self.dropout(embed(self.embedding, previous)) * (previous != END)[:, None]
        return Projections(self.w(e), self.o_y(e))

    def features(self, h: Tensor, projections: Projections) -> Tensor:
        """What the softmax reads, `G maxout(O_h h + O_y e + O_c c)`: [N, E]."""
        return self.reduce(self.dropout(maxout(torch.addmm(projections.output, h, self.o_h.weight.T))))

    def forward(self, c: Tensor, prefixes: Prefixes) -> Tensor:
        """The features [N, E] that predict the symbol after each prefix."""
        projections = self.project_words(prefixes.symbols).take(prefixes.symbol)
        projections = projections.add_(self.project_summary(c).take(prefixes.root))
        return self.features(unroll(self.unit, prefixes, projections.unit, self.first(c)), projections)

    def step(self, state: Tensor, previous: Tensor, summary: Projections) -> tuple[Tensor, Tensor]:
        """The next states of N hypotheses that each read a symbol, and their features [N, E]."""
        symbols, symbol = previous.unique(return_inverse=True)
        projections = self.project_words(symbols).take(symbol).add_(summary)
        state = self.unit(projections.unit, state)
        return state, self.features(self.unit.output(state), projections)


class EncoderDecoder(Network):
    """`log p(target | source)`, summed over the target's symbols and its end."""

    def __init__(self, settings: RnnSettings, vocabularies: Mapping[str, Vocabulary]) -> None:
        super().__init__(settings, vocabularies)
        self.encoder = PhraseEncoder(settings, len(vocabularies["source"]))
        self.decoder = PhraseDecoder(settings, len(vocabularies["target"]))

    def initialise(self) -> None:
        if self.settings.initialisation == "paper":
            initialise_matrices(self, lambda matrix: matrix.normal_(std=0.01))
        else:
            initialise_scaled(self)
            for layer in (self.encoder.w, self.decoder.w, self.decoder.o_y):
                layer.weight.data *= 3  # embeddings start small, to serve as output vectors too
        self.encoder.unit.initialise()
        self.decoder.unit.initialise()

    def summaries(self, source: Tensor) -> Tensor:
        """The summary `c` of each row of `source`: [B, H]."""
        c, summary = self.encoder(source)
        return c[summary]

    def forward(self, columns: tuple[Tensor, ...], fixed_shapes: bool = False) -> Tensor:
        source, target = columns
        c, summary = self.encoder(source, fixed_shapes)
        prefixes = prefixes_of(shifted(target), summary, fixed_shapes)
        return self.decoder.softmax.sequences(self.decoder(c, prefixes), prefixes.node, target, fixed_shapes)

    def trie_sizes(self, columns: tuple[Ints, ...]) -> TrieSizes:
        return trie_sizes_of(*columns)

    def score_on_gpu(self, columns: tuple[Tensor, ...], trie_sizes: TrieSizes) -> Tensor:
        source, target = columns
        read = adjacent_prefixes(source, source.new_zeros(len(source)), trie_sizes.source_levels)
        last = _last_nodes(read, source)
        running = (last.diff(prepend=last[:1] - 1) != 0).cumsum(0)  # of the runs of one source
        c = self.encoder.summarise(read, last[first_places(running, trie_sizes.sources)])
        prefixes = adjacent_prefixes(shifted(target), running - 1, trie_sizes.target_levels)
        return self.decoder.softmax.sequences(
            self.decoder(c, prefixes), prefixes.node, target, fixed_shapes=True
        )
