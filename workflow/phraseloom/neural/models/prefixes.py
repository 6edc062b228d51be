"""A batch of sequences as the recurrent states that must be computed for it.

A state depends only on where its sequence started and on the symbols read so far. So sequences with a common
prefix share states, and padding needs none: the states are the nodes of a trie, computed a level at a time.
"""

from typing import NamedTuple

import torch
from torch import Tensor

from phraseloom.neural.models.units import RecurrentUnit
from phraseloom.neural.sequences import END, PAD


class Prefixes(NamedTuple):
    """N nodes in order of depth, for B sequences of at most L symbols."""

    symbols: Tensor  # [D] the symbols that are read
    symbol: Tensor  # [N] what each node reads, as an index into `symbols`
    root: Tensor  # [N] the first state that each node descends from
    parents: tuple[Tensor, ...]  # for each level, its nodes' parents among the level before, or the roots
    node: Tensor  # [B, L] the node at each position; at padding, any node


def shared_prefixes(ids: Tensor, roots: Tensor) -> Prefixes:
    """The trie of `ids` [B, L], whose rows start from the states numbered `roots` [B]."""
    symbols, numbered = ids.clamp(min=END).unique(return_inverse=True)
    node = torch.zeros_like(ids)
    at, nodes = roots.clone(), 0  # each row's place in the latest level; the nodes so far
    parents, read = [], []
    for depth, column in enumerate(ids.unbind(dim=1)):
        rows = (column != PAD).nonzero()[:, 0]
        if not len(rows):
            break
        edges, place = (at[rows] * len(symbols) + numbered[rows, depth]).unique(return_inverse=True)
        parents.append(edges // len(symbols))
        read.append(edges % len(symbols))
        at[rows], node[rows, depth] = place, place + nodes
        nodes += len(edges)
    root = [parents[0]]
    for level in parents[1:]:
        root.append(root[-1][level])
    return Prefixes(symbols, torch.cat(read), torch.cat(root), tuple(parents), node)


def padded_prefixes(ids: Tensor, roots: Tensor) -> Prefixes:
    """A node for every position, so that no shape depends on the data, as a CUDA graph requires."""
    rows, width = ids.shape
    nodes = torch.arange(rows * width, device=ids.device)
    parents = (roots, *[nodes[:rows]] * (width - 1))
    return Prefixes(
        ids.T.flatten().clamp(min=END), nodes, roots.repeat(width), parents, nodes.view(width, rows).T
    )


def prefixes_of(ids: Tensor, roots: Tensor, fixed_shapes: bool) -> Prefixes:
    return (padded_prefixes if fixed_shapes else shared_prefixes)(ids, roots)


def shifted(target: Tensor) -> Tensor:
    """The symbol before each of `target` [B, L]; `END` before the first."""
    return torch.nn.functional.pad(target[:, :-1], (1, 0), value=END).masked_fill(target == PAD, PAD)


def distinct_runs(ids: Tensor, fixed_shapes: bool) -> tuple[Tensor, Tensor]:
    """The rows of `ids` [B, L] that differ from the row before, and which of them each row is."""
    if fixed_shapes:
        return ids, torch.arange(len(ids), device=ids.device)
    new = torch.nn.functional.pad((ids[1:] != ids[:-1]).any(dim=1), (1, 0), value=True)
    return ids[new], new.cumsum(0) - 1


def unroll(unit: RecurrentUnit, prefixes: Prefixes, inputs: Tensor, first: Tensor) -> Tensor:
    """The unit's output [N, H] at every node, from the nodes' `inputs` and the roots' `first` outputs."""
    state, outputs = unit.start(first), []
    levels = inputs.split([len(parents) for parents in prefixes.parents])
    for parents, level in zip(prefixes.parents, levels, strict=True):
        state = unit(level, state.index_select(0, parents))
        outputs.append(unit.output(state))
    return torch.cat(outputs)
