"""Settings of the search."""

import math
from dataclasses import dataclass

from phraseloom.settings import Checked, setting

WIDEST_DISTORTION = 62  # coverage beyond the first gap is one machine word
MOST_POPS = 100_000


@dataclass(frozen=True)
class DecodeSettings(Checked):
    pop_limit: int = setting(
        400, "Most hypotheses that cube pruning puts on a stack.", minimum=1, maximum=MOST_POPS
    )
    beam: float = setting(
        2.0,
        "How far a hypothesis may lie below its stack's best, with the weights scaled to sum to one.",
        exclusiveMinimum=0,
        maximum=math.inf,
    )
    distortion_limit: int = setting(
        6, "Widest jump between source phrases; 0 is monotone.", minimum=0, maximum=WIDEST_DISTORTION
    )
    table_limit: int = setting(20, "Targets kept for a source phrase; 0 keeps all.", minimum=0)
    rerank_size: int = setting(
        300, "Length of the n-best lists that sentence scorers rerank.", minimum=1, maximum=100_000
    )
    attention_size: int = setting(
        40, "The same for a system with an attention model, which costs more.", minimum=1, maximum=100_000
    )
    own_size: int = setting(
        8, "Translations of its own that the attention model adds to a list.", minimum=1, maximum=1_000
    )
    table_only: bool = setting(False, "Add only those that the table's phrase pairs explain, word for word.")
    cuts: bool = setting(False, "With own translations: gain speed by not scoring what is far behind.")
