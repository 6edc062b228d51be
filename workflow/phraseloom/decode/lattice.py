"""The memory of one sentence's search, and how hypotheses are grouped and recombined in it."""

from typing import NamedTuple

import numpy as np

from phraseloom.arrays import Floats, Ints, Record, Records, table_size
from phraseloom.decode.chart import NONE, Rules
from phraseloom.decode.heap import ENTRY
from phraseloom.kernels import inline, scramble

ROOT = 0  # the empty hypothesis

HYPOTHESIS = np.dtype(
    [
        ("score", np.float64),
        ("next", np.float32, 3),  # what its last phrase scores for each orientation of the next
        ("parent", np.int32),
        ("option", np.int32),
        ("start", np.int32),  # of its last source span
        ("end", np.int32),
        ("state", np.int32),  # of the language model
        ("swap_at", np.int32),  # `start` if a later phrase can end there, or NONE
        ("next_class", np.int32),
        ("group", np.int32),
        ("worse", np.int32),  # the next hypothesis of its group
        ("rival", np.int32),  # the next hypothesis that was recombined with it
        ("last_rival", np.int32),
    ]
)
# Hypotheses with the same coverage and last position. All can be extended by the same spans.
GROUP = np.dtype(
    [("window", np.int64), ("gap", np.int32), ("end", np.int32), ("best", np.int32), ("worst", np.int32)]
)
# A group and a span: one face of the cube, with the group's hypotheses down and the span's options across.
EDGE = np.dtype(
    [
        ("distortion", np.float64),  # weighted
        ("outlook", np.float64),
        ("window", np.int64),  # the coverage that results
        ("gap", np.int32),
        ("start", np.int32),
        ("end", np.int32),
        ("swap_at", np.int32),
        ("first_option", np.int32),
        ("end_option", np.int32),
        ("group", np.int32),  # that results; NONE until it is needed
        ("likely_turn", np.int32),  # the orientation that the next phrase will probably have
    ]
)
CANDIDATE = np.dtype(
    [
        ("score", np.float64),
        ("edge", np.int32),
        ("parent", np.int32),
        ("option", np.int32),
        ("state", np.int32),
    ]
)


class Lattice(NamedTuple):
    hypotheses: Records
    groups: Records
    first_groups: Ints  # of each stack
    edges: Records  # these and the rest serve one stack at a time
    candidates: Records
    queue: Records  # candidates not yet taken
    taken: Records
    group_slots: Ints  # open-addressed
    hypothesis_slots: Ints
    future: Floats


def make_lattice(words: int, longest: int, rules: Rules) -> Lattice:
    """Room for sentences of up to `words` words. Pages that the search never reaches cost nothing."""
    hypotheses = words * rules.pop_limit + 1
    edges = rules.pop_limit * min(longest, words) * min(rules.distortion_limit + 1, words)
    candidates = edges + 2 * rules.pop_limit
    return Lattice(
        np.empty(hypotheses, HYPOTHESIS),
        np.empty(hypotheses, GROUP),
        np.empty(words + 2, np.int64),
        np.empty(edges, EDGE),
        np.empty(candidates, CANDIDATE),
        np.empty(candidates, ENTRY),
        np.empty(rules.pop_limit, ENTRY),
        np.empty(table_size(2 * rules.pop_limit), np.int32),
        np.empty(table_size(2 * rules.pop_limit), np.int32),
        np.empty((words + 1, rules.distortion_limit + 2)),
    )


@inline
def find_group(lattice: Lattice, edge: Record, mask: int, groups: int) -> int:
    """Set the group that `edge` leads to, opening it if it is new. Returns the number of groups."""
    slot = scramble(edge.window, edge.gap << 20 | edge.end) & mask
    while lattice.group_slots[slot] != NONE:
        group = lattice.groups[lattice.group_slots[slot]]
        if group.window == edge.window and group.gap == edge.gap and group.end == edge.end:
            edge.group = lattice.group_slots[slot]
            return groups
        slot = (slot + 1) & mask
    edge.group = lattice.group_slots[slot] = groups
    group = lattice.groups[groups]
    group.window, group.gap, group.end, group.best = edge.window, edge.gap, edge.end, NONE
    return groups + 1


@inline
def _same_future(one: Record, other: Record) -> bool:
    return (
        one.state == other.state
        and one.group == other.group
        and one.swap_at == other.swap_at
        and one.next_class == other.next_class
    )


@inline
def file_hypothesis(lattice: Lattice, index: int, mask: int) -> None:
    """Put a hypothesis last in its group, or behind an equivalent one. The best must come first."""
    new = lattice.hypotheses[index]
    new.worse = new.rival = NONE
    slot = scramble(new.state << 20 ^ new.group, new.next_class << 20 ^ new.swap_at) & mask
    while lattice.hypothesis_slots[slot] != NONE:
        winner = lattice.hypotheses[lattice.hypothesis_slots[slot]]
        if _same_future(winner, new):
            lattice.hypotheses[winner.last_rival].rival = index
            winner.last_rival = index
            return
        slot = (slot + 1) & mask
    lattice.hypothesis_slots[slot] = new.last_rival = index
    group = lattice.groups[new.group]
    if group.best == NONE:
        group.best = index
    else:
        lattice.hypotheses[group.worst].worse = index
    group.worst = index
