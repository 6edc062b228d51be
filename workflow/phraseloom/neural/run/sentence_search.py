"""Beam search with the attention model, for many sentences at once."""

import math

import torch
from torch import Tensor

from phraseloom.neural.models.attention import Attention
from phraseloom.neural.sequences import END, PAD, UNKNOWN

Found = list[tuple[float, list[int]]]  # log-probabilities and symbols, without the end symbol
MARGIN = 8.0  # a sentence is done when nothing in its beam is within this of its best translation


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
        words = network.distribution(features, symbols[:, -1], memories)
        words[:, [UNKNOWN] if symbols.shape[1] > 1 else [END, UNKNOWN]] = -math.inf
        scores, places = (words + scores.view(-1, 1)).view(len(live), -1).topk(width)
        rows = places // words.shape[1] + torch.arange(len(live), device=live.device)[:, None] * width
        following = places % words.shape[1]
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
