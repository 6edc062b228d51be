"""After Auli et al. (2013): a recurrent language model that is also given a vector for the source sentence.

The vector is a learned bag of words. The unit is the gated one, where the paper has a plain one.
"""

from torch import Tensor, nn

from phraseloom.neural.data.pairs import Vocabularies
from phraseloom.neural.layers import bag_of_words, tanh
from phraseloom.neural.models.conditioned import ConditionedDecoder
from phraseloom.neural.models.prefixes import distinct_runs
from phraseloom.neural.network import Network
from phraseloom.neural.settings import SentenceScorerSettings


class Auli(Network):
    scoring_batch = 512
    sorted_batches = 16

    def __init__(self, settings: SentenceScorerSettings, vocabularies: Vocabularies) -> None:
        super().__init__(settings, vocabularies)
        self.embedding = nn.Embedding(len(vocabularies["source"]), settings.hidden)
        self.decoder = ConditionedDecoder(settings, len(vocabularies["target"]))

    def forward(self, columns: tuple[Tensor, ...], fixed_shapes: bool = False) -> Tensor:
        sources, which = distinct_runs(columns[0], fixed_shapes)
        return self.decoder(tanh(bag_of_words(self.embedding, sources)), which, columns[1], fixed_shapes)
