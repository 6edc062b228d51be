"""After Zou et al. (2013): the distance between two phrases' mean word embeddings, in a bilingual space.

The paper ties the two languages by word links. Here the phrase pairs tie them: each must lie closer together
than its phrases do to the others in the batch.
"""

from torch import Tensor, nn

from phraseloom.neural.data.pairs import Vocabularies
from phraseloom.neural.layers import bag_of_words, closeness, matching
from phraseloom.neural.network import Network
from phraseloom.neural.settings import PhraseScorerSettings
from phraseloom.phrases.table import SIDES


class Zou(Network):
    def __init__(self, settings: PhraseScorerSettings, vocabularies: Vocabularies) -> None:
        super().__init__(settings, vocabularies)
        self.embeddings = nn.ModuleList(
            nn.Embedding(len(vocabularies[side]), settings.embedding) for side in SIDES
        )

    def _vectors(self, columns: tuple[Tensor, ...]) -> list[Tensor]:
        return [bag_of_words(*side) for side in zip(self.embeddings, columns, strict=True)]  # type: ignore[arg-type]

    def forward(self, columns: tuple[Tensor, ...], fixed_shapes: bool = False) -> Tensor:
        return matching(*self._vectors(columns))

    def score(self, columns: tuple[Tensor, ...]) -> Tensor:
        return closeness(*self._vectors(columns))
