"""A translation phrase by phrase."""

from collections.abc import Sequence
from dataclasses import dataclass

from phraseloom.decode.batch import Origin
from phraseloom.decode.chart import NONE
from phraseloom.decode.decoder import Decoder
from phraseloom.decode.features import score_names
from phraseloom.decode.hypotheses import Hypothesis


@dataclass(frozen=True)
class Phrase:
    """One step of a translation."""

    source: str  # tokens
    target: str
    start: int  # of the source span, in tokens
    end: int
    origin: str  # "table", "background", "glossary", "copied", "guessed", "learnt", "memory" or "network"
    scores: dict[str, float]  # the table's columns, as natural logs; empty for other origins


def _table_scores(row: int, decoder: Decoder) -> dict[str, float]:
    scores = decoder.index.arrays.scores[row]
    named = dict(zip(score_names(len(scores)), scores, strict=True))
    named |= {name: decoder.index.columns[name][row] for name in decoder.extras}
    return {name: round(float(value), 4) for name, value in named.items()}


def explained(words: Sequence[str], found: Hypothesis, decoder: Decoder, is_networks: bool) -> list[Phrase]:
    """The phrases of a translation of `words`, in target order, then the words that none covers."""
    phrases = [
        Phrase(
            " ".join(words[step.start : step.end]),
            " ".join(found.tokens[first : first + step.length]),
            step.start,
            step.end,
            Origin(step.origin).name.lower(),
            _table_scores(step.row, decoder) if step.row != NONE else {},
        )
        for step, first in found.spans()
    ]
    covered = {at for step in found.steps for at in range(step.start, step.end)}
    origin = "network" if is_networks else "memory"
    left = (at for at in range(len(words)) if at not in covered)
    return phrases + [Phrase(words[at], "", at, at + 1, origin, {}) for at in left]
