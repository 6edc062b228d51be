"""After Devlin et al. (2014): a target word from the three before it and the source around its aligned word.

The paper takes a hypothesis's links from its decoder. This scorer aligns its training text, keeps each target
word's likeliest source words, and links any sentence pair by those. So it can score any hypothesis.
"""

import numpy as np
import torch
from torch import Tensor, nn

from phraseloom.arrays import offsets_of, owners
from phraseloom.neural.data.dataset import Examples
from phraseloom.neural.data.pairs import Vocabularies
from phraseloom.neural.layers import Dropout, embed
from phraseloom.neural.models.softmax import output_layer
from phraseloom.neural.network import Network
from phraseloom.neural.sequences import END, PAD
from phraseloom.neural.settings import SentenceScorerSettings

HISTORY, SIDE = 3, 5  # target words before, and source words on each side of the aligned one
CANDIDATES = 6  # source words kept for a target word
TENSION = 4.0  # of the preference for the diagonal


class Devlin(Network):
    scoring_batch = 512
    translations: Tensor
    probabilities: Tensor

    def __init__(self, settings: SentenceScorerSettings, vocabularies: Vocabularies) -> None:
        super().__init__(settings, vocabularies)
        self.words, size = len(vocabularies["target"]), settings.embedding
        self.embedding = nn.Embedding(self.words + len(vocabularies["source"]), size)  # the target's first
        self.layers = nn.Sequential(
            nn.Linear((HISTORY + 2 * SIDE + 1) * size, settings.hidden),
            nn.ReLU(inplace=True),
            Dropout(settings.dropout),
            nn.Linear(settings.hidden, size),
        )
        self.softmax = output_layer(settings, self.words)
        self.register_buffer("translations", torch.full((self.words, CANDIDATES), END))
        self.register_buffer("probabilities", torch.zeros(self.words, CANDIDATES))

    def observe(self, examples: Examples) -> None:
        from phraseloom.align.block import align_text
        from phraseloom.align.settings import AlignSettings
        from phraseloom.ids.vocabulary import Text

        source, target = (
            Text(
                [f"{side[0]}{n}" for n in range(len(self.vocabularies[side]))],
                c.flat(),
                offsets_of(c.lengths),
            )
            for side, c in zip(("source", "target"), examples, strict=True)
        )
        links = align_text(source, target, AlignSettings(stem=0))
        sentence = owners(links.offsets)
        ends = (
            target.words[target.offsets[sentence] + links.target],
            source.words[source.offsets[sentence] + links.source],
        )
        (word, translation), counts = np.unique(ends, axis=1, return_counts=True)
        order = np.lexsort((-counts, word))
        rank = np.arange(len(order)) - np.searchsorted(word, word)
        best, rank = order[rank < CANDIDATES], rank[rank < CANDIDATES]
        shares = counts / np.bincount(word, counts)[word]
        self.translations.numpy()[word[best], rank] = translation[best]
        self.probabilities.numpy()[word[best], rank] = shares[best]

    def affiliations(self, source: Tensor, target: Tensor) -> Tensor:
        """The source position [B, T] of each target word; on the diagonal if it has no translation there."""
        words = target.clamp(min=END)
        found = self.translations[words][..., None] == source[:, None, None]
        lexical = (found * self.probabilities[words][..., None]).sum(dim=2) + 1e-4
        here, there = (
            (side != PAD).cumsum(dim=1) / (side != PAD).sum(dim=1, keepdim=True) for side in (target, source)
        )
        weights = lexical.log() - TENSION * (here[:, :, None] - there[:, None]).abs()
        return weights.masked_fill((source == PAD)[:, None], -torch.inf).argmax(dim=2)

    def contexts(self, source: Tensor, target: Tensor) -> Tensor:
        """The symbols [B, T, HISTORY + 2 SIDE + 1] that predict each target word."""
        history = nn.functional.pad(target[:, :-1], (HISTORY, 0)).clamp(min=END).unfold(1, HISTORY, 1)
        windows = nn.functional.pad(source, (SIDE, SIDE)).clamp(min=END).unfold(1, 2 * SIDE + 1, 1)
        chosen = windows.take_along_dim(self.affiliations(source, target)[..., None], dim=1)
        return torch.cat([history, chosen + self.words], dim=2) * (target != PAD)[..., None]

    def forward(self, columns: tuple[Tensor, ...], fixed_shapes: bool = False) -> Tensor:
        source, target = columns
        contexts = self.contexts(source, target).flatten(0, 1)
        rows = torch.arange(len(contexts), device=contexts.device)
        if not fixed_shapes:  # hypotheses of one sentence have most contexts in common
            mixers = torch.randint(1 << 62, contexts.shape[1:], generator=torch.Generator().manual_seed(0))
            distinct, which = (contexts * mixers.to(contexts.device)).sum(dim=1).unique(return_inverse=True)
            contexts, rows = contexts[torch.empty_like(distinct).scatter_(0, which, rows)], which
        embedded = embed(self.embedding, contexts.flatten()).view(len(contexts), -1)
        return self.softmax.sequences(self.layers(embedded), rows.view(target.shape), target, fixed_shapes)
