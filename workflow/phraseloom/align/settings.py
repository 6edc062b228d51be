"""Settings of word alignment."""

from dataclasses import dataclass

from phraseloom.settings import setting


@dataclass(frozen=True)
class AlignSettings:
    iterations: int = setting(5, "Passes over the text; the last one picks the links.", minimum=1)
    null_probability: float = setting(
        0.08, "Prior probability that a word translates nothing.", minimum=0, exclusiveMaximum=1
    )
    tension: float = setting(4.0, "How strongly the prior favours the diagonal, at first.", minimum=0)
    alpha: float = setting(0.01, "Dirichlet prior on word translations.", exclusiveMinimum=0)
