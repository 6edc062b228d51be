"""A batch of sequences as the recurrent states that must be computed for it.

A state depends only on where its sequence started and on the symbols read so far. So sequences with a common
prefix share states, and padding needs none: the states are the nodes of a trie, computed a level at a time.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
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


def _changes(ids: Tensor) -> Tensor:
    """[B, L]: whether a row has differed from the row before, at this position or an earlier one."""
    return torch.nn.functional.pad((ids[1:] != ids[:-1]).cumsum(dim=1) > 0, (0, 0, 1, 0), value=True)


def first_places(running: Tensor, count: int) -> Tensor:
    """Where each of `count` things stands, from their `running` total. `nonzero` would wait for a GPU."""
    return torch.searchsorted(running, torch.arange(1, count + 1, device=running.device))


def adjacent_prefixes(ids: Tensor, roots: Tensor, levels: Sequence[int] | None = None) -> Prefixes:
    """A trie in which a row shares nodes only with its neighbours, which for sorted rows is all it can share.

    Given the number of nodes at each depth, `levels`, nothing here waits for the device.
    """
    rows, real = len(ids), ids != PAD
    new = (_changes(torch.cat([roots[:, None], ids], dim=1))[:, 1:] & real).T
    sizes = [size for size in levels or new.sum(dim=1).tolist() if size]
    running = new.flatten().cumsum(0)  # level by level, which is the order of the nodes
    places = first_places(running, sum(sizes))
    node = (running - 1).view(-1, rows)
    # A level's first node follows the last node of the level before.
    within = node - torch.nn.functional.pad(node[:-1, -1:] + 1, (0, 0, 1, 0))
    parents = torch.cat([roots[None], within[:-1]]).flatten()[places].split(sizes)
    symbol = torch.arange(len(places), device=ids.device)
    return Prefixes(ids.T.flatten()[places], symbol, roots[places % rows], parents, node.T)


def shared_prefixes(ids: Tensor, roots: Tensor) -> Prefixes:
    """The trie of `ids` [B, L], whose rows start from the states numbered `roots` [B]."""
    keys = torch.cat([roots[:, None], ids], dim=1).cpu().numpy()
    order = torch.as_tensor(np.lexsort(keys.T[::-1]), device=ids.device)
    trie = adjacent_prefixes(ids[order], roots[order])
    symbols, symbol = trie.symbols.unique(return_inverse=True)
    return trie._replace(
        symbols=symbols, symbol=symbol, node=torch.empty_like(ids).index_copy_(0, order, trie.node)
    )


def padded_prefixes(ids: Tensor, roots: Tensor) -> Prefixes:
    """A node for every position, so that no shape depends on the data, as a CUDA graph requires.

    All nodes that read one symbol point to the same entry of `symbols`, as they do in a trie. So dropout on
    embeddings has one mask for each word type, on any device.
    """
    rows, width = ids.shape
    nodes = torch.arange(rows * width, device=ids.device)
    parents = (roots, *[nodes[:rows]] * (width - 1))
    read = ids.T.flatten().clamp(min=END)
    symbols = read.sort().values
    return Prefixes(
        symbols, torch.searchsorted(symbols, read), roots.repeat(width), parents, nodes.view(width, rows).T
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
