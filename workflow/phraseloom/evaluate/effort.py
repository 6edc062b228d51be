"""What a set's translations leave for a person to do."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import Levenshtein

from phraseloom.arrays import Bools, Ints
from phraseloom.evaluate.details import Detail

RESAMPLES = 1000


def translated_lines(system: Path, set_name: str) -> list[str]:
    return (system / f"{set_name}.txt").read_bytes().decode().split("\n")[:-1]


class Effort(NamedTuple):
    """A figure for each line."""

    exact: Bools  # whether it equals a reference, white space apart
    saved: Ints  # the characters of its reference that need not be typed
    size: Ints  # all those characters

    @property
    def percent_exact(self) -> float:
        return 100 * float(self.exact.mean())

    @property
    def percent_saved(self) -> float:
        return 100 * int(self.saved.sum()) / max(int(self.size.sum()), 1)

    def ranges(self) -> tuple[list[float], list[float]]:
        """The 95% bootstrap intervals of `percent_exact` and of `percent_saved`."""
        rng, count = np.random.default_rng(0), len(self.exact)
        draws = (rng.integers(count, size=count) for _ in range(RESAMPLES))
        samples = (Effort(*(column[lines] for column in self)) for lines in draws)
        figures = np.array([(one.percent_exact, one.percent_saved) for one in samples])
        exact, saved = np.percentile(figures, [2.5, 97.5], axis=0).T.tolist()
        return exact, saved


def _line(text: str, references: Sequence[str]) -> tuple[bool, int, int]:
    """Each character that is added, deleted or replaced is one keystroke. A text of which over half must
    change saves nothing: a translator would start again.
    """
    text, *wanted = (" ".join(one.split()) for one in (text, *references))
    edits, size = min(((Levenshtein.distance(text, one), len(one)) for one in wanted if one), default=(0, 0))
    return text in (list(filter(None, wanted)) or [""]), size - edits if 2 * edits <= size else 0, size


def effort(texts: Sequence[str], references: Sequence[Sequence[str]]) -> Effort:
    """`references` are as in a set: a list of lines for each."""
    rows = [_line(text, wanted) for text, *wanted in zip(texts, *references, strict=True)]
    return Effort(*map(np.array, zip(*rows, strict=True)))


def effort_columns(
    own: Effort, details: Sequence[Detail], references: Sequence[Sequence[str]]
) -> dict[str, str]:
    """As `scores.tsv` has them. Fuzzy matching has no figure without a memory."""
    nearest = [one.nearest for one in details if one.nearest is not None]
    fuzzy = f"{effort(nearest, references).percent_saved:.1f}" if nearest else ""
    return {
        "exact": f"{own.percent_exact:.1f}",
        "typing_saved": f"{own.percent_saved:.1f}",
        "typing_saved_fuzzy": fuzzy,
    }
