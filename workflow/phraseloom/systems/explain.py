"""A translation phrase by phrase."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from phraseloom.arrays import Floats
from phraseloom.decode.batch import COPIED, FORCED, NETWORK
from phraseloom.decode.decoder import NBest
from phraseloom.decode.features import COLUMNS_AT

_ORIGINS = {COPIED: "copied", FORCED: "glossary", NETWORK: "network"}
_USUAL_SCORES = "p(s|t)", "lex(s|t)", "p(t|s)", "lex(t|s)"


@dataclass(frozen=True)
class Phrase:
    """One step of a translation."""

    source: str  # tokens
    target: str
    start: int  # of the source span, in tokens
    end: int
    origin: str  # "table", "glossary", "copied", or "network" for a word that has no counterpart
    scores: dict[str, float]  # the table's columns, as natural logs; empty for other origins


def score_names(translation_scores: int, columns: Sequence[str]) -> list[str]:
    numbered = (
        _USUAL_SCORES[n] if n < 4 <= translation_scores else f"score {n}" for n in range(translation_scores)
    )
    return [*numbered, *columns]


def phrases_of(
    found: NBest, sentence: int, hypothesis: int, names: Sequence[str], shift: int = 0
) -> list[Phrase]:
    """The phrases of a hypothesis in target order, with source positions moved by `shift`.

    In a network's own translation, source words that no phrase covers come last.
    """
    batch, phrases = found.batch, []
    words = batch.source.tokens(sentence)
    for choice, start, end in found.steps[slice(*found.step_offsets[hypothesis : hypothesis + 2])].tolist():
        origin = _ORIGINS.get(int(batch.rows[choice]), "table")
        values: Floats = np.round(batch.features[choice, COLUMNS_AT:].astype(float), 4)
        scores = dict(zip(names, values.tolist(), strict=True)) if origin == "table" else {}
        source, target = " ".join(words[start:end]), " ".join(batch.targets.tokens(choice))
        phrases.append(Phrase(source, target, start + shift, end + shift, origin, scores))
    covered = {position - shift for phrase in phrases for position in range(phrase.start, phrase.end)}
    left = (position for position in range(len(words)) if position not in covered)
    return phrases + [Phrase(words[at], "", at + shift, at + shift + 1, _ORIGINS[NETWORK], {}) for at in left]
