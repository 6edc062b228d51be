"""After Schwenk (2012): a feed-forward network from a padded source phrase to each target position alone."""

import torch
from torch import Tensor, nn

from phraseloom.neural.data.pairs import Vocabularies
from phraseloom.neural.layers import Dropout, embed
from phraseloom.neural.models.prefixes import distinct_runs
from phraseloom.neural.models.softmax import output_layer
from phraseloom.neural.network import Network
from phraseloom.neural.sequences import END
from phraseloom.neural.settings import PhraseScorerSettings

WORDS = 7  # of a longer phrase, the source is cut and the target's last positions share an output


class Schwenk(Network):
    """`sum_j log p(target[j] | source)`. The end symbol counts, at its position, and padding does not."""

    def __init__(self, settings: PhraseScorerSettings, vocabularies: Vocabularies) -> None:
        super().__init__(settings, vocabularies)
        size, hidden = settings.embedding, settings.hidden
        self.embedding = nn.Embedding(len(vocabularies["source"]), size)
        self.layers = nn.Sequential(
            nn.Linear(WORDS * size, 2 * hidden),
            nn.Tanh(),
            Dropout(settings.dropout),
            nn.Linear(2 * hidden, (WORDS + 1) * size),
        )
        self.softmax = output_layer(settings, len(vocabularies["target"]))

    def forward(self, columns: tuple[Tensor, ...], fixed_shapes: bool = False) -> Tensor:
        source, target = columns
        sources, which = distinct_runs(source, fixed_shapes)
        padded = nn.functional.pad(sources, (0, WORDS - sources.shape[1])).clamp(min=END)
        embedded = embed(self.embedding, padded.flatten()).view(len(sources), -1)
        features = self.layers(embedded * self.settings.embedding**0.5).view(len(sources) * (WORDS + 1), -1)
        positions = torch.arange(target.shape[1], device=target.device).clamp(max=WORDS)
        return self.softmax.sequences(
            features, which[:, None] * (WORDS + 1) + positions, target, fixed_shapes
        )
