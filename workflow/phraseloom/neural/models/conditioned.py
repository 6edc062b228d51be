"""A recurrent language model that reads one more vector at every step: a decoder for any encoder."""

from torch import Tensor, nn

from phraseloom.neural.layers import Dropout, embed
from phraseloom.neural.models.prefixes import prefixes_of, shifted
from phraseloom.neural.models.recurrence import scan
from phraseloom.neural.models.softmax import output_layer
from phraseloom.neural.models.units import GatedUnit
from phraseloom.neural.settings import PhraseScorerSettings, SentenceScorerSettings


class ConditionedDecoder(nn.Module):
    def __init__(self, settings: PhraseScorerSettings | SentenceScorerSettings, words: int) -> None:
        super().__init__()
        size, hidden = settings.embedding, settings.hidden
        self.embedding, self.unit = nn.Embedding(words, size), GatedUnit(hidden)
        self.w, self.c = nn.Linear(size, 3 * hidden), nn.Linear(hidden, 3 * hidden + size, bias=False)
        self.output, self.dropout = nn.Linear(hidden, size), Dropout(settings.dropout)
        self.softmax = output_layer(settings, words, self.embedding)

    def forward(self, vectors: Tensor, which: Tensor, target: Tensor, fixed_shapes: bool = False) -> Tensor:
        """`log p` [B] of each row of `target` [B, L], given the row `which` [B] of `vectors` [S, H]."""
        prefixes, size = prefixes_of(shifted(target), which, fixed_shapes), self.embedding.embedding_dim
        words = self.w(self.dropout(embed(self.embedding, prefixes.symbols) * size**0.5))
        to_unit, to_output = (
            self.c(self.dropout(vectors)).index_select(0, prefixes.root).split(words.shape[1], dim=1)
        )
        h = scan(self.unit, prefixes, words.index_select(0, prefixes.symbol) + to_unit)
        features = self.output(self.dropout(h)) + to_output
        return self.softmax.sequences(features, prefixes.node, target, fixed_shapes)
