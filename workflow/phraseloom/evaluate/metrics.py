"""sacrebleu's metrics as they suit a language, and the paired bootstrap over them."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from sacrebleu.metrics import BLEU
from sacrebleu.significance import PairedTest

from phraseloom.arrays import Floats
from phraseloom.text.languages import primary

RESAMPLES = 1000
_UNSPACED = {"ja", "th", "lo", "km", "my", "bo", "dz", "ko"}


def bleu_tokenizer(language: str, references: Sequence[str], tokenized: bool) -> str:
    """`13a` splits off only ASCII punctuation, so other scripts get `intl`, or characters."""
    code = primary(language)
    if tokenized:
        return "none"
    if code in ("zh", "yue"):
        return "zh"
    if code in _UNSPACED:
        return "char"
    letters = [character for line in references for character in line if character.isalpha()]
    european = sum(letter <= "\u052f" or "\u1e00" <= letter <= "\u1fff" for letter in letters)
    return "13a" if 2 * european >= len(letters) else "intl"


class Compared(NamedTuple):
    bleu: float
    ci: float  # half the width of the 95% interval
    p_value: float | None  # None for the baseline


def paired_bootstrap(metric: BLEU, outputs: Sequence[Sequence[str]]) -> tuple[list[Compared], str]:
    """Each output's BLEU, tested against the first's (Koehn 2004), and the signature."""
    named = [(str(number), lines) for number, lines in enumerate(outputs)]
    signatures, results = PairedTest(named, {"BLEU": metric}, None, test_type="bs", n_samples=RESAMPLES)()
    scores: list[Any] = results["BLEU"]
    compared = []
    for number, score in enumerate(scores):
        # sacrebleu counts the resamples that exceed the real difference, so it finds a tie significant.
        tied = number and score.score == scores[0].score
        compared.append(Compared(score.score, float(score.ci), 1.0 if tied else score.p_value))
    return compared, str(signatures["BLEU"])


def resampled_means(metric: BLEU, runs: Sequence[Sequence[str]]) -> Floats:
    """The runs' mean BLEU on the whole set, and then on each resample; the resamples are always the same."""
    sentences = len(runs[0])
    draws = np.random.default_rng(0).multinomial(sentences, np.full(sentences, 1 / sentences), RESAMPLES)
    weights = np.vstack([np.ones(sentences, int), draws])
    totals = [weights @ np.array(metric._extract_corpus_statistics(lines, None)) for lines in runs]
    return np.mean(
        [[metric._compute_score_from_stats(row).score for row in run.tolist()] for run in totals], axis=0
    )


def p_value_of_means(system: Floats, baseline: Floats) -> float:
    """Two-sided, for the difference between two results of `resampled_means` (Clark et al. 2011)."""
    real, resampled = (system - baseline)[0], (system - baseline)[1:]
    return float(
        (1 + np.count_nonzero(np.abs(resampled - np.mean(resampled)) >= abs(real))) / (1 + RESAMPLES)
    )


def gain_of_means(system: Floats, baseline: Floats) -> tuple[float, float, float]:
    """The difference between two results of `resampled_means`, and the ends of its 95% interval."""
    gains = system - baseline
    low, high = np.percentile(gains[1:], [2.5, 97.5])
    return float(gains[0]), float(low), float(high)
