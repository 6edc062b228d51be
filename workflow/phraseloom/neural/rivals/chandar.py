"""After Chandar et al. (2014): the target's bag of words, predicted from the source's."""

from torch import Tensor, nn

from phraseloom.neural.data.pairs import Vocabularies
from phraseloom.neural.layers import Dropout, bag_of_words
from phraseloom.neural.models.prefixes import distinct_runs
from phraseloom.neural.models.softmax import output_layer
from phraseloom.neural.network import Network
from phraseloom.neural.settings import PhraseScorerSettings


class Chandar(Network):
    """`sum_j log p(target[j] | source's words)`, with one distribution for all positions and the end."""

    def __init__(self, settings: PhraseScorerSettings, vocabularies: Vocabularies) -> None:
        super().__init__(settings, vocabularies)
        self.embedding = nn.Embedding(len(vocabularies["source"]), settings.hidden)
        self.layers = nn.Sequential(
            nn.Tanh(), Dropout(settings.dropout), nn.Linear(settings.hidden, settings.embedding)
        )
        self.softmax = output_layer(settings, len(vocabularies["target"]))

    def forward(self, columns: tuple[Tensor, ...], fixed_shapes: bool = False) -> Tensor:
        source, target = columns
        sources, which = distinct_runs(source, fixed_shapes)
        features = self.layers(bag_of_words(self.embedding, sources))
        return self.softmax.sequences(features, which[:, None].expand_as(target), target, fixed_shapes)
