"""Beam search with the attention model, for many sentences at once."""

import math

import torch
from torch import Tensor

from phraseloom.neural.models.attention import Attention
from phraseloom.neural.models.pointer import Pointed
from phraseloom.neural.models.softmax import FactoredSoftmax
from phraseloom.neural.sequences import END, PAD, UNKNOWN

Found = list[tuple[float, list[int]]]  # log-probabilities and symbols, without the end symbol
MARGIN = 8.0  # a sentence is done when nothing in its beam is within this of its best translation


def _with_copies(written: Tensor, copied: Tensor, columns: Tensor) -> Tensor:
    """Probabilities [N, M], from the logarithms `written`, and what is `copied` to `columns` [N, L]."""
    size = written.shape[1]
    padded = torch.nn.functional.pad(written.exp(), (1, 1))  # the margins take copies to other columns
    return padded.scatter_add_(1, columns.clamp(-1, size) + 1, copied)[:, 1:-1]


def extensions(
    softmax: FactoredSoftmax,
    features: Tensor,
    pointed: Pointed,
    copyable: Tensor,
    scores: Tensor,
    banned: list[int],
) -> tuple[Tensor, Tensor, Tensor]:
    """The best ways to go on from hypotheses with `scores` [S, W]: W new scores, rows and symbols a source.

    No symbol is likelier than its class and the copies into it, so most classes need not be opened.
    """
    (sources, width), before = scores.shape, scores.view(-1, 1)
    head, priors = (part + pointed.written for part in softmax.first_level(features))
    head = _with_copies(head, pointed.copied, copyable)
    head[:, banned] = 0
    chances, symbols = head.topk(min(width, head.shape[1]))
    last_place = (before + chances.log()).view(sources, -1).topk(width).values[:, -1:]
    level_of = torch.bucketize(copyable, softmax.starts_tensor, right=True)
    bounds = before + _with_copies(priors, pointed.copied, level_of - 1).log()
    hopeful = bounds > last_place.repeat_interleave(width, dim=0)
    for level, prior, wanted in zip(softmax.classes(), priors.T, hopeful.T, strict=True):
        rows = wanted.nonzero()[:, 0]
        within = level.log_probabilities(features[rows]) + prior[rows, None]
        within = _with_copies(within, pointed.copied[rows], copyable[rows] - level.start)
        top = within.topk(min(width, within.shape[1]))
        chances = torch.cat([chances, _spread(top.values, rows, len(features))], dim=1)
        symbols = torch.cat([symbols, _spread(top.indices + level.start, rows, len(features))], dim=1)
    scores, places = (before + chances.log()).view(sources, -1).topk(width)
    places += torch.arange(sources, device=places.device)[:, None] * width * chances.shape[1]
    return scores, places // chances.shape[1], symbols.take(places)


def _spread(some: Tensor, rows: Tensor, count: int) -> Tensor:
    """A matrix of `count` rows, with `some` at `rows` and zeros elsewhere."""
    return some.new_zeros(count, some.shape[1]).index_copy_(0, rows, some)


def best_translations(network: Attention, source: Tensor, width: int) -> list[Found]:
    """Up to `width` translations of each row of `source` [S, L], by falling log-probability per symbol.

    None is empty, holds the unknown symbol, or is more than twice as long as its source plus ten.
    """
    memories, found = network.encode(source), [Found() for _ in source]
    live, longest = torch.arange(len(source), device=source.device), 2 * (source != PAD).sum(dim=1) + 10
    scores = torch.full((len(source), width), -math.inf, device=source.device)
    scores[:, 0] = 0
    best, ended = torch.full_like(scores[:, 0], -math.inf), torch.zeros_like(live)
    states = memories[0].keys.new_zeros(scores.numel(), len(network.layers), network.settings.embedding)
    symbols = source.new_full((scores.numel(), 1), END)
    while len(live):
        states, features = network.step(states, symbols[:, -1], memories)
        pointed, copyable = network.copying(features, symbols[:, -1], memories)
        banned = [UNKNOWN] if symbols.shape[1] > 1 else [END, UNKNOWN]
        scores, rows, following = extensions(network.softmax, features, pointed, copyable, scores, banned)
        ends = (following == END) & scores.isfinite()
        finished = live[ends.nonzero()[:, 0]], scores[ends], symbols[rows[ends], 1:]
        for sentence, score, spelled in zip(*(part.tolist() for part in finished), strict=True):
            found[sentence].append((score, spelled))
        best, ended = best.maximum(scores.masked_fill(~ends, -math.inf).amax(dim=1)), ended + ends.sum(dim=1)
        scores = scores.masked_fill(ends, -math.inf)
        hope = scores.amax(dim=1) - torch.where(ended < width, best - MARGIN, best)
        going = (hope > 0) & (longest[live] > symbols.shape[1])
        if not going.all():
            memories = [memory.take(going) for memory in memories]
            live, scores, best, ended = live[going], scores[going], best[going], ended[going]
        rows = rows[going].flatten()
        states, symbols = states[rows], torch.cat([symbols[rows], following[going].view(-1, 1)], dim=1)
    return [sorted(each, key=lambda one: -one[0] / (len(one[1]) + 1))[:width] for each in found]
