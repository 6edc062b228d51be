"""Settings of word alignment."""

from dataclasses import dataclass

from phraseloom.settings import Checked, setting

MB_PER_MILLION_CELLS = 40


@dataclass(frozen=True)
class AlignSettings(Checked):
    iterations: int = setting(
        5,
        "Passes over the text, of which the last picks the links. hmm first makes 4 of IBM model 1.",
        minimum=1,
        maximum=1_000,
    )
    null_probability: float = setting(
        0.08,
        "fast_align: the prior probability that a word translates nothing.",
        minimum=0,
        exclusiveMaximum=1,
    )
    tension: float = setting(
        4.0, "fast_align: how strongly the prior favours the diagonal, at first.", minimum=0, maximum=100
    )
    alpha: float = setting(
        0.01, "fast_align: the Dirichlet prior on word translations.", exclusiveMinimum=0, maximum=1_000
    )
    model: str = setting(
        "hmm",
        "Two HMMs trained to agree, or fast_align's model.",
        enum=["hmm", "fast_align"],
    )
    unlinked: float = setting(
        0.02,
        "hmm: the prior probability that a word translates nothing. More gives a larger table.",
        exclusiveMinimum=0,
        exclusiveMaximum=1,
    )
    stem: int = setting(
        4, "hmm: words that share this many first letters share evidence; 0 is off.", minimum=0, maximum=1_000
    )
    threshold: float = setting(
        0.5, "hmm: the least posterior at which a direction proposes a link.", exclusiveMinimum=0, maximum=1
    )
    block: float = setting(
        50.0,
        "Millions of cells (source words times target words) aligned together. A larger corpus is cut into "
        f"equal blocks, which share their counts. A million takes up to {MB_PER_MILLION_CELLS} MB.",
        exclusiveMinimum=0,
        maximum=2_000,
    )

    @property
    def memory_mb(self) -> int:
        return 500 + round(MB_PER_MILLION_CELLS * self.block)

    def idle(self) -> dict[str, str]:
        own = {
            "hmm": ["unlinked", "stem", "threshold"],
            "fast_align": ["null_probability", "tension", "alpha"],
        }
        others = (name for model, names in own.items() if model != self.model for name in names)
        return dict.fromkeys(others, f"to the model {self.model}")
