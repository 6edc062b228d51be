"""The score that best tells a true pair from one that misaligned sentences produced."""

import numpy as np

from phraseloom.arrays import Floats, Ints


def plausibility(
    source_words: Ints, target_words: Ints, lexical: Floats | None, network: Floats | None
) -> Floats:
    """The sum of the log scores that there are, each per word that it predicts.

    `lexical` has two rows, lex(source | target) and lex(target | source).
    The network also predicts the target's end.
    """
    total = np.zeros(len(source_words))
    if lexical is not None:
        total += (
            np.log(np.maximum(lexical[0], 1e-37)) / source_words
            + np.log(np.maximum(lexical[1], 1e-37)) / target_words
        )
    return total if network is None else total + network / (target_words + 1)
