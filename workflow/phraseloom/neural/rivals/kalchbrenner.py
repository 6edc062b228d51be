"""After Kalchbrenner and Blunsom (2013): convolutions over the source's n-grams, and a recurrent decoder.

This is their first model, with one vector for the whole source. The decoder's unit is the gated one.
"""

import torch
from torch import Tensor, nn

from phraseloom.neural.data.pairs import Vocabularies
from phraseloom.neural.layers import embed, tanh
from phraseloom.neural.models.conditioned import ConditionedDecoder
from phraseloom.neural.models.prefixes import distinct_runs
from phraseloom.neural.network import Network
from phraseloom.neural.sequences import END, PAD
from phraseloom.neural.settings import PhraseScorerSettings

LEVELS = 3  # each pairs neighbours and halves the width, so the top one spans 7 words and the end


class Kalchbrenner(Network):
    def __init__(self, settings: PhraseScorerSettings, vocabularies: Vocabularies) -> None:
        super().__init__(settings, vocabularies)
        sizes = [settings.embedding, *[settings.hidden] * LEVELS]
        self.embedding = nn.Embedding(len(vocabularies["source"]), settings.embedding)
        self.kernels = nn.ModuleList(nn.Linear(2 * sizes[n], sizes[n + 1]) for n in range(LEVELS))
        self.decoder = ConditionedDecoder(settings, len(vocabularies["target"]))

    def encode(self, source: Tensor) -> Tensor:
        """[S, L] -> [S, H]. A longer phrase has several vectors at the top, which are summed."""
        source = nn.functional.pad(source, (0, -source.shape[1] % 2**LEVELS), value=PAD)
        real = (source != PAD)[..., None]
        x = embed(self.embedding, source.clamp(min=END).flatten()).view(*source.shape, -1)
        x = x * real * x.shape[2] ** 0.5
        for kernel in self.kernels:
            real = real[:, ::2]
            x = tanh(kernel(x.reshape(len(x), real.shape[1], -1))) * real
        return torch.sum(x, dim=1)

    def forward(self, columns: tuple[Tensor, ...], fixed_shapes: bool = False) -> Tensor:
        sources, which = distinct_runs(columns[0], fixed_shapes)
        return self.decoder(self.encode(sources), which, columns[1], fixed_shapes)
