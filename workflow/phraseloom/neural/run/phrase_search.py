"""Beam search and sampling with the decoder, for many source phrases at once.

Neither gives an empty target, or one with the unknown symbol. Scores are the model's, not renormalised.
"""

import math
from typing import NamedTuple

import torch
from torch import Tensor, nn

from phraseloom.neural.models.encoder_decoder import PhraseDecoder
from phraseloom.neural.models.softmax import Entries, FactoredSoftmax, entries_above
from phraseloom.neural.sequences import END, RESERVED, UNKNOWN

_LOWEST = torch.finfo(torch.float32).min  # a floor that admits everything but minus infinity


class Beam(NamedTuple):
    """N targets, finished or not."""

    source: Tensor  # [N] which source each translates
    score: Tensor  # [N]
    symbols: Tensor  # [N, longest], filled out with END

    def take(self, rows: Tensor) -> "Beam":
        return Beam(*(field[rows] for field in self))


def _best_of_each(source: Tensor, score: Tensor, count: int) -> tuple[Tensor, Tensor]:
    """The rows of each source's `count` highest scores, by source and then best first; and their ranks."""
    order = score.argsort(descending=True, stable=True)
    order = order[source[order].argsort(stable=True)]
    grouped = source[order]
    rank = torch.arange(len(order), device=order.device) - torch.searchsorted(grouped, grouped)
    return order[rank < count], rank[rank < count]


def _extensions(
    softmax: FactoredSoftmax, features: Tensor, live: Beam, floor: Tensor, width: int
) -> tuple[Tensor, Entries]:
    """Each hypothesis's score if it ends here [N]; and each source's best extensions above `floor` [S]."""
    head, priors = (part + live.score[:, None] for part in softmax.first_level(features))
    ended = head[:, END].clone()
    head[:, :RESERVED] = -math.inf
    if head.shape[1] >= width:  # a source's last place in the beam is no worse than any one row's
        floor = floor.scatter_reduce(0, live.source, head.topk(width).values[:, -1], "amax")
    floor = floor[live.source]
    parts = [entries_above(head, floor), *softmax.rare_words_above(features, priors, floor)]
    rows, words, scores = (torch.cat(field) for field in zip(*parts, strict=True))
    best, _ = _best_of_each(live.source[rows], scores, width)
    return ended, Entries(rows[best], words[best], scores[best])


def beam_search(
    decoder: PhraseDecoder, c: Tensor, width: int, longest: int, margin: float = math.inf
) -> Beam:
    """Up to `width` targets for each summary in `c` [S, H], within `margin` of its best; best first."""
    sources = torch.arange(len(c), device=c.device)
    live = Beam(sources, c.new_zeros(len(c), dtype=torch.float32), sources.new_full((len(c), longest), END))
    finished, floor = live.take(sources[:0]), torch.full_like(live.score, _LOWEST)
    summary, state = decoder.project_summary(c), decoder.unit.start(decoder.first(c))
    previous = live.symbols[:, 0]
    for length in range(longest + 1):
        state, features = decoder.step(state, previous, summary.take(live.source))
        ended, extensions = _extensions(decoder.softmax, features, live, floor, width)
        if length:
            finished = Beam(*map(torch.cat, zip(finished, live._replace(score=ended), strict=True)))
            best, rank = _best_of_each(finished.source, finished.score, width)
            finished = finished.take(best)
            # Scores only fall, so what is below a source's last place, or its margin, can be dropped.
            bound = torch.where(rank == width - 1, finished.score, finished.score - margin)
            floor = floor.scatter_reduce(0, finished.source, bound, "amax")
        hopeful = extensions.scores >= floor[live.source[extensions.rows]]
        rows, previous, scores = (field[hopeful] for field in extensions)
        if length == longest or not len(rows):
            break
        live, state = live.take(rows)._replace(score=scores), state[rows]
        live.symbols[:, length] = previous
    return finished.take(finished.score >= floor[finished.source])


def sample(
    decoder: PhraseDecoder, c: Tensor, longest: int, temperature: float, random: torch.Generator
) -> Beam:
    """One draw for each summary in `c` [S, H], without those that had not ended after `longest` symbols."""
    source = torch.arange(len(c), device=c.device)
    summary, state = decoder.project_summary(c), decoder.unit.start(decoder.first(c))
    previous, score = torch.full_like(source, END), c.new_zeros(len(c), dtype=torch.float32)
    drawn: list[Tensor] = []
    going = torch.ones_like(source, dtype=torch.bool)
    while len(drawn) <= longest and going.any():
        state, features = decoder.step(state, previous, summary)
        scores = decoder.softmax.distribution(features)
        scores[:, [UNKNOWN] if drawn else [END, UNKNOWN]] = -math.inf
        previous = torch.multinomial((scores / temperature).softmax(dim=1), 1, generator=random)[:, 0]
        score += scores.gather(1, previous[:, None])[:, 0] * going
        going &= previous != END
        drawn.append(torch.where(going, previous, END))
    symbols = nn.functional.pad(torch.stack(drawn, dim=1), (0, longest - len(drawn)), value=END)
    return Beam(source, score, symbols).take(~going)
