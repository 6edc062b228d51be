"""A translation phrase by phrase."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from phraseloom.decode.batch import COPIED, FORCED, GUESSED, KEPT, LEARNT, NETWORK
from phraseloom.decode.decoder import Decoder, NBest
from phraseloom.decode.features import COLUMNS_AT
from phraseloom.decode.hypotheses import Hypotheses, Hypothesis

_ORIGINS = {
    COPIED: "copied",
    FORCED: "glossary",
    NETWORK: "network",
    LEARNT: "learnt",
    KEPT: "memory",
    GUESSED: "guessed",
}
_USUAL_SCORES = "p(s|t)", "lex(s|t)", "p(t|s)", "lex(t|s)"


@dataclass(frozen=True)
class Phrase:
    """One step of a translation."""

    source: str  # tokens
    target: str
    start: int  # of the source span, in tokens
    end: int
    origin: str  # "table", "glossary", "copied", "guessed", "learnt", "memory" or "network"
    scores: dict[str, float]  # the table's columns, as natural logs; empty for other origins


def score_names(translation_scores: int, columns: Sequence[str]) -> list[str]:
    numbered = (
        _USUAL_SCORES[n] if n < 4 <= translation_scores else f"score {n}" for n in range(translation_scores)
    )
    return [*numbered, *columns]


def _phrases(
    words: Sequence[str], found: Hypothesis, scores: Callable[[int], dict[str, float]], shift: int = 0
) -> list[Phrase]:
    phrases = [
        Phrase(
            " ".join(words[step.start : step.end]),
            " ".join(found.tokens[first : first + step.length]),
            step.start + shift,
            step.end + shift,
            _ORIGINS.get(step.row, "table"),
            scores(step.row) if step.row >= 0 else {},
        )
        for step, first in found.spans()
    ]
    covered = {at for step in found.steps for at in range(step.start, step.end)}
    origin = _ORIGINS[KEPT if any(step.row == KEPT for step in found.steps) else NETWORK]
    left = (at for at in range(len(words)) if at not in covered)
    return phrases + [Phrase(words[at], "", at + shift, at + shift + 1, origin, {}) for at in left]


def _named(names: Sequence[str], values: Iterable[float]) -> dict[str, float]:
    return {name: round(float(value), 4) for name, value in zip(names, values, strict=True)}


def explained(words: Sequence[str], found: Hypothesis, decoder: Decoder) -> list[Phrase]:
    """The phrases of a translation of `words`, in target order, then the words that none covers."""
    index = decoder.index
    names = score_names(index.arrays.scores.shape[1], decoder.columns)

    def scores(row: int) -> dict[str, float]:
        return _named(
            names, [*index.arrays.scores[row], *(index.columns[name][row] for name in decoder.columns)]
        )

    return _phrases(words, found, scores)


def phrases_of(
    found: NBest, sentence: int, hypothesis: int, names: Sequence[str], shift: int = 0
) -> list[Phrase]:
    """The same for a hypothesis in the decoder's own lists, with source positions moved by `shift`."""

    def scores(row: int) -> dict[str, float]:
        return _named(names, found.batch.features[found.batch.rows == row][0, COLUMNS_AT:])

    return _phrases(found.batch.source.tokens(sentence), Hypotheses.of(found)[hypothesis], scores, shift)
