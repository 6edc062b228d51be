"""A back-off language model as a trie, which is what estimation gives and an ARPA file holds."""

from typing import NamedTuple

from phraseloom.arrays import Floats, Ints

# The first three ids are reserved. A word of the text that is spelt like one has an id of its own.
RESERVED = ("<unk>", "<s>", "</s>")
UNKNOWN, BEGIN, END = range(3)
ROOT = 0


class Ngrams(NamedTuple):
    """Node 0 is the empty n-gram, node `1 + w` is word `w`, and the higher orders follow in turn."""

    context: Ints  # the node without its last word
    word: Ints
    log10_probability: Floats  # NaN for a context that a pruned model does not list
    log10_backoff: Floats
    offsets: Ints  # order n is nodes offsets[n - 1]:offsets[n]
