"""Stack search with cube pruning (Koehn et al. 2003; Huang and Chiang 2007).

Stack `n` holds hypotheses that cover `n` source words. It is filled from every edge that leads to it,
best first, where a candidate is ranked by its score and by the outlook for what it leaves uncovered.
"""

import numpy as np

from phraseloom.arrays import Record
from phraseloom.decode.chart import (
    DISCONTINUOUS,
    MONOTONE,
    NONE,
    SWAP,
    Options,
    Rules,
    Sentence,
    continue_with,
    orientation,
)
from phraseloom.decode.coverage import cover, fill_future, is_covered, outlook
from phraseloom.decode.heap import pop, push
from phraseloom.decode.lattice import ROOT, Lattice, file_hypothesis, find_group
from phraseloom.decode.zones import respects_zones
from phraseloom.kernels import inline, kernel
from phraseloom.lm.ngrams import END
from phraseloom.lm.query import Automaton, advance, first_state

FINISHED = -1  # as the likely turn of an edge that completes the sentence


@inline
def _may_extend(group: Record, sentence: Sentence, start: int, end: int, limit: int) -> bool:
    """Whether the span has options, is free, leaves the first gap within reach, and keeps tags in order."""
    if sentence.spans[start, end - start - 1] == NONE or (start > group.gap and end - group.gap > limit):
        return False
    overlap = group.window >> (start - group.gap) & ((1 << min(end - start, 62)) - 1)
    if start and sentence.last_ordered[end - 1] >= start:
        return not overlap and is_covered(group.gap, group.window, sentence.last_ordered[start - 1])
    return not overlap


@inline
def _describe(edge: Record, group: Record, lattice: Lattice, length: int, rules: Rules) -> None:
    """Work out what all extensions of `group` by the edge's span share."""
    gap, window = cover(group.gap, group.window, edge.start, edge.end)
    estimate, jumps = outlook(lattice.future, length, gap, window, edge.end)
    edge.gap, edge.window, edge.group = gap, window, NONE
    edge.distortion = -rules.distortion_weight * abs(edge.start - group.end)
    edge.outlook = estimate - rules.distortion_weight * jumps
    edge.swap_at = NONE if is_covered(gap, window, edge.start - 1) else edge.start
    if gap == length:
        edge.likely_turn = FINISHED
    elif gap == edge.end:
        edge.likely_turn = MONOTONE
    else:
        edge.likely_turn = DISCONTINUOUS if edge.swap_at == NONE else SWAP


@inline
def _open_edges(lattice: Lattice, sentence: Sentence, options: Options, rules: Rules, covered: int) -> int:
    """List the edges into stack `covered`, and return their number."""
    length, longest = sentence.spans.shape
    limit, edges = rules.distortion_limit, 0
    for width in range(1, min(longest, covered) + 1):
        for index in range(lattice.first_groups[covered - width], lattice.first_groups[covered - width + 1]):
            group = lattice.groups[index]
            last_start = min(length - width, group.end + limit, max(group.gap, group.gap + limit - width))
            for start in range(max(group.gap, group.end - limit), last_start + 1):
                if not _may_extend(group, sentence, start, start + width, limit):
                    continue
                if not respects_zones(group, sentence.zones, start, start + width, limit):
                    continue
                edge, choices = lattice.edges[edges], sentence.spans[start, width - 1]
                edge.start, edge.end = start, start + width
                edge.first_option, edge.end_option = options.lists[choices], options.lists[choices + 1]
                _describe(edge, group, lattice, length, rules)
                if edge.outlook > -np.inf:
                    corner = lattice.candidates[edges]
                    corner.edge, corner.parent, corner.option = edges, group.best, edge.first_option
                    edges += 1
    return edges


@inline
def _evaluate(candidate: Record, lattice: Lattice, options: Options, model: Automaton, rules: Rules) -> float:
    """Set a candidate's score and language-model state, and return its priority."""
    edge, parent = lattice.edges[candidate.edge], lattice.hypotheses[candidate.parent]
    option = options.options[candidate.option]
    language, state = continue_with(model, options.words, parent.state, option)
    ahead = edge.outlook
    if edge.likely_turn == FINISHED:
        language += advance(model, state, END)[0]
    else:
        ahead += option.next[edge.likely_turn]
    turn = orientation(parent.start, parent.end, edge.start, edge.end)
    reordering = option.previous[turn] + parent.next[turn]
    candidate.score = parent.score + option.score + edge.distortion + reordering + rules.lm_weight * language
    candidate.state = state
    return candidate.score + ahead


@inline
def _add_neighbours(lattice: Lattice, candidate: Record, count: int) -> int:
    """List the cells after `candidate`. Only the first column leads down, so no cell comes twice."""
    edge, worse = lattice.edges[candidate.edge], lattice.hypotheses[candidate.parent].worse
    if candidate.option + 1 < edge.end_option:
        across = lattice.candidates[count]
        across.edge, across.parent, across.option = candidate.edge, candidate.parent, candidate.option + 1
        count += 1
    if candidate.option == edge.first_option and worse != NONE:
        down = lattice.candidates[count]
        down.edge, down.parent, down.option = candidate.edge, worse, candidate.option
        count += 1
    return count


@inline
def _take_best(lattice: Lattice, options: Options, model: Automaton, rules: Rules, listed: int) -> int:
    """Move the best candidates to `lattice.taken`, starting from the `listed` corners. Returns how many."""
    evaluated = queued = taken = 0
    floor = -np.inf
    while taken < rules.pop_limit:
        while evaluated < listed:
            priority = _evaluate(lattice.candidates[evaluated], lattice, options, model, rules)
            floor = max(floor, priority - rules.beam)
            if priority >= floor:
                queued = push(lattice.queue, queued, priority, evaluated)
            evaluated += 1
        if not queued or lattice.queue[0].priority < floor:
            break
        best = lattice.queue[0].number
        taken = push(lattice.taken, taken, lattice.queue[0].priority, best)
        queued = pop(lattice.queue, queued)
        listed = _add_neighbours(lattice, lattice.candidates[best], listed)
    return taken


@inline
def _realise(new: Record, candidate: Record, edge: Record, option: Record) -> None:
    new.score, new.parent, new.option = candidate.score, candidate.parent, candidate.option
    new.start, new.end, new.group = edge.start, edge.end, edge.group
    new.state, new.swap_at, new.next_class = candidate.state, edge.swap_at, option.next_class
    for turn in range(3):
        new.next[turn] = option.next[turn]


@inline
def _fill_stack(lattice: Lattice, options: Options, covered: int, taken: int, count: int) -> int:
    """Make hypotheses `count:count + taken` of the taken candidates, best first."""
    mask, groups = 1, lattice.first_groups[covered]
    while mask < 2 * taken:
        mask = 2 * mask + 1
    lattice.group_slots[: mask + 1] = NONE
    lattice.hypothesis_slots[: mask + 1] = NONE
    while taken:
        candidate = lattice.candidates[lattice.taken[0].number]
        taken = pop(lattice.taken, taken)
        edge = lattice.edges[candidate.edge]
        if edge.group == NONE:
            groups = find_group(lattice, edge, mask, groups)
        _realise(lattice.hypotheses[count], candidate, edge, options.options[candidate.option])
        file_hypothesis(lattice, count, mask)
        count += 1
    lattice.first_groups[covered + 1] = groups
    return count


@inline
def _start(lattice: Lattice, model: Automaton) -> None:
    root, group = lattice.hypotheses[ROOT], lattice.groups[0]
    root.score, root.start, root.end, root.state, root.worse = 0.0, NONE, 0, first_state(model), NONE
    root.next[:] = 0
    group.window, group.gap, group.end, group.best = 0, 0, 0, ROOT
    lattice.first_groups[0], lattice.first_groups[1] = 0, 1


@kernel
def search(lattice: Lattice, sentence: Sentence, options: Options, model: Automaton, rules: Rules) -> int:
    """Fill the lattice. Returns the best complete hypothesis, whose rivals are the other complete ones.

    Returns NONE if the zones left no way to the end.
    """
    fill_future(lattice.future, sentence, options)
    _start(lattice, model)
    best, count = ROOT, 1
    for covered in range(1, len(sentence.spans) + 1):
        corners = _open_edges(lattice, sentence, options, rules, covered)
        taken = _take_best(lattice, options, model, rules, corners)
        best, count = count, _fill_stack(lattice, options, covered, taken, count)
    for index in range(best, count):
        lattice.hypotheses[index].rival = index + 1 if index + 1 < count else NONE
    return best if best < count else NONE
