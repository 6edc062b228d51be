"""Whether a stored language model's arrays belong together. The kernels index them unchecked."""

from collections.abc import Iterator

import numpy as np

from phraseloom.arrays import Finding, has_blank_stretch, is_array, sample, sampling_step, table_size, within
from phraseloom.lm.ngrams import RESERVED, Ngrams
from phraseloom.lm.query import ARC, EMPTY, STATE, Automaton


def shapes(ngrams: Ngrams, automaton: Automaton, words: int) -> Iterator[Finding]:
    offsets, unigrams = ngrams.offsets, len(RESERVED) + words
    yield "offsets", is_array(offsets, "i", None) and len(offsets) > 1 and (np.diff(offsets) >= 0).all()
    yield "offsets", offsets[:2].tolist() == [1, 1 + unigrams]
    nodes = int(offsets[-1])
    for name, kind in ("context", "i"), ("word", "i"), ("log10_probability", "f"), ("log10_backoff", "f"):
        yield name, is_array(getattr(ngrams, name), kind, nodes)
    yield "unigrams", automaton.unigrams.dtype == ARC and automaton.unigrams.shape == (unigrams,)
    yield "arcs", automaton.arcs.dtype == ARC and automaton.arcs.shape == (table_size(nodes - unigrams),)
    yield "states", automaton.states.dtype == STATE and automaton.states.ndim == 1


def contents(ngrams: Ngrams, automaton: Automaton, thorough: bool) -> Iterator[Finding]:
    """What is true of every model, for those that were stored without checksums."""
    unigrams, states, nodes = automaton.unigrams, len(automaton.states), len(ngrams.word)
    yield "unigrams", (unigrams["word"] == np.arange(len(unigrams))).all()
    yield "states", within(unigrams["next"], states)
    later = sample(automaton.states[1:], thorough)
    before = np.arange(0, states - 1, sampling_step(automaton.states[1:], thorough))
    # Backing off must lead to an earlier state, or a query would never end.
    yield "states", within(later["shorter"], states) and (later["shorter"] <= before).all()
    yield "states", ((later["followers"] != 0) | (later["backoff"] != 0)).all()
    arcs = sample(automaton.arcs, thorough)
    yield "arcs", within(arcs["next"], states) and within(arcs["state"], states)
    if len(arcs) == len(automaton.arcs):
        yield "arcs", np.count_nonzero(arcs["state"] != EMPTY) == nodes - 1 - len(unigrams)
        yield "states", max(arcs["next"].max(), unigrams["next"].max()) == states - 1
    else:
        yield "arcs", all(piece["state"].any() for piece in np.array_split(arcs, 16))
    yield "context", within(sample(ngrams.context[1 + len(unigrams) :], thorough), nodes, lowest=1)
    words = sample(ngrams.word[1:], thorough)
    yield "word", within(words, len(unigrams)) and not has_blank_stretch(words)
    yield "log10_probability", not has_blank_stretch(sample(ngrams.log10_probability, thorough))
