"""After Socher et al. (2011): a recursive autoencoder for each language, and a linear map between the two.

An autoencoder merges the two neighbours that it reconstructs best, until one vector is left. Training lowers
that error, and brings a mapped source nearer to its own target than to the others in the batch.
"""

import torch
from torch import Tensor, nn

from phraseloom.neural.data.pairs import Vocabularies
from phraseloom.neural.layers import closeness, embed, matching, tanh
from phraseloom.neural.models.prefixes import distinct_runs
from phraseloom.neural.network import Network
from phraseloom.neural.sequences import END
from phraseloom.neural.settings import PhraseScorerSettings

RECONSTRUCTION = 0.1  # its weight in the objective
LEFTMOST = 1e-4  # decides between equal neighbours, as rounding otherwise would


class Autoencoder(nn.Module):
    """B phrases of at most L words; vectors of size E and of length one."""

    def __init__(self, words: int, size: int) -> None:
        super().__init__()
        self.embedding = nn.Embedding(words, size)
        self.compose, self.rebuild = nn.Linear(2 * size, size), nn.Linear(size, 2 * size)

    def _merge(self, children: Tensor) -> tuple[Tensor, Tensor]:
        """The parent [N, E] of two `children` [N, 2E], and the error [N] of rebuilding them from it."""
        parent = nn.functional.normalize(tanh(self.compose(children)), dim=1)
        return parent, (self.rebuild(parent) - children).square().sum(dim=1)

    @torch.no_grad()
    def _easiest(self, nodes: Tensor, left: Tensor, fixed_shapes: bool) -> Tensor:
        """Where each row of `nodes` [B, L, E], of which `left` [B] are in use, is best merged."""
        usable = torch.arange(1, nodes.shape[1], device=nodes.device) < left[:, None]
        if fixed_shapes:
            errors = self._merge(torch.cat([nodes[:, :-1], nodes[:, 1:]], dim=2).flatten(0, 1))[1]
            errors = errors.view(usable.shape).masked_fill(~usable, torch.inf)
        else:
            errors = self._merge(torch.cat([nodes[:, :-1][usable], nodes[:, 1:][usable]], dim=1))[1]
            errors = errors.new_full(usable.shape, torch.inf).masked_scatter(usable, errors)
        return (errors + LEFTMOST * usable.cumsum(dim=1)).argmin(dim=1)

    def forward(self, phrases: Tensor, fixed_shapes: bool) -> tuple[Tensor, Tensor]:
        """Each phrase's vector [B, E], and the summed error [B] of its merges."""
        phrases, which = distinct_runs(phrases, fixed_shapes)
        words = phrases[:, : max(phrases.shape[1] - 1, 1)]  # the last column holds no word
        vectors = nn.functional.normalize(embed(self.embedding, words.clamp(min=END).flatten()), dim=1)
        # Where each row's nodes are in `vectors`.
        places = torch.arange(words.numel(), device=words.device).view(words.shape)
        left, total = (words > END).sum(dim=1), vectors.new_zeros(len(words))
        rows = torch.arange(len(words), device=words.device)
        while places.shape[1] > 1:
            at = self._easiest(vectors.detach()[places], left, fixed_shapes)[:, None]
            children = vectors.index_select(0, places.gather(1, torch.cat([at, at + 1], dim=1)).flatten())
            parents, errors = self._merge(children.view(len(words), -1))
            column = torch.arange(places.shape[1] - 1, device=words.device)
            closed = torch.where(column < at, places[:, :-1], places[:, 1:])
            merged = torch.where(column == at, len(vectors) + rows[:, None], closed)
            places = torch.where(left[:, None] > 1, merged, places[:, :-1])
            vectors, total, left = torch.cat([vectors, parents]), total + errors * (left > 1), left - 1
        return vectors.index_select(0, places[which, 0]), total.index_select(0, which)


class Socher(Network):
    def __init__(self, settings: PhraseScorerSettings, vocabularies: Vocabularies) -> None:
        super().__init__(settings, vocabularies)
        self.source = Autoencoder(len(vocabularies["source"]), settings.embedding)
        self.target = Autoencoder(len(vocabularies["target"]), settings.embedding)
        self.map = nn.Linear(settings.embedding, settings.embedding)

    def forward(self, columns: tuple[Tensor, ...], fixed_shapes: bool = False) -> Tensor:
        source, source_error = self.source(columns[0], fixed_shapes)
        target, target_error = self.target(columns[1], fixed_shapes)
        return matching(self.map(source), target) - RECONSTRUCTION * (source_error + target_error)

    def score(self, columns: tuple[Tensor, ...]) -> Tensor:
        return closeness(self.map(self.source(columns[0], False)[0]), self.target(columns[1], False)[0])
