"""Minimum risk (Smith and Eisner 2006): the weights that maximise a smooth BLEU of the expected statistics.

It starts from zero on features of equal spread. So a new feature is at no disadvantage beside those that the
decoder's tuning has already weighted, which suits reranking.
"""

import numpy as np

from phraseloom.arrays import Floats, owners
from phraseloom.tune.bleu import MATCHES, ORDER, REFERENCE_LENGTH, TOTALS, WIDTH
from phraseloom.tune.chrf import WIDTH as CHRF_WIDTH
from phraseloom.tune.metric import character_quality
from phraseloom.tune.pool import Pool
from phraseloom.tune.settings import TuneSettings

PENALTY = 5e-5  # on squared weights; it keeps the distribution over each list soft
ENOUGH_LISTS = 1_000  # with fewer, the penalty grows, as a prior does beside less evidence
CORNER = 400  # how sharply the brevity penalty sets in
ITERATIONS = 80


def log_bleu(totals: Floats) -> tuple[float, Floats]:
    """Of summed statistics, with the brevity penalty's corner rounded; and its gradient."""
    totals, gradient = totals + 1e-3, np.zeros(WIDTH)
    matches, ngrams = totals[MATCHES : MATCHES + ORDER], totals[TOTALS : TOTALS + ORDER]
    gradient[MATCHES : MATCHES + ORDER], gradient[TOTALS : TOTALS + ORDER] = (
        1 / (ORDER * matches),
        -1 / (ORDER * ngrams),
    )
    shortfall = totals[REFERENCE_LENGTH] / totals[TOTALS] - 1
    slope = (1 + np.tanh(CORNER * shortfall / 2)) / 2
    gradient[REFERENCE_LENGTH] -= slope / totals[TOTALS]
    gradient[TOTALS] += slope * totals[REFERENCE_LENGTH] / totals[TOTALS] ** 2
    return float(np.log(matches / ngrams).mean() - np.logaddexp(0, CORNER * shortfall) / CORNER), gradient


def log_quality(totals: Floats) -> tuple[float, Floats]:
    """The same for any metric. chrF's share of the gradient is taken numerically."""
    if len(totals) == WIDTH:
        return log_bleu(totals)
    value, slopes = log_bleu(totals[:WIDTH]) if len(totals) > CHRF_WIDTH else (-np.inf, np.zeros(0))
    words, letters = 100 * np.exp(value), totals[-CHRF_WIDTH:]
    rises = [
        character_quality(letters + step) - character_quality(letters - step)
        for step in np.eye(CHRF_WIDTH) / 2
    ]
    total = words + character_quality(letters) + 1e-9
    return float(np.log(total)), np.append(words * slopes, rises) / total


def risk(weights: Floats, features: Floats, pool: Pool) -> tuple[float, Floats]:
    """What is minimised, and its gradient. Sums avoid BLAS, whose rounding depends on its threads."""
    starts, sentence = pool.lists[:-1], owners(pool.lists)
    scores = np.einsum("hf,f->h", features, weights)
    shares = np.exp(scores - np.maximum.reduceat(scores, starts)[sentence])
    shares /= np.add.reduceat(shares, starts)[sentence]
    value, slopes = log_quality(np.einsum("h,hs->s", shares, pool.statistics))
    gains = np.einsum("hs,s->h", pool.statistics, slopes)
    gains = shares * (gains - np.add.reduceat(shares * gains, starts)[sentence])
    penalty, slope = PENALTY * max(ENOUGH_LISTS / len(starts), 1), np.einsum("h,hf->f", gains, features)
    return penalty * float(weights @ weights) - value, 2 * penalty * weights - slope


def minimum_risk(
    pool: Pool,
    weights: Floats,
    random: np.random.Generator,
    settings: TuneSettings,
    threads: int,
    priors: Floats | float = 1.0,
) -> Floats:
    """The best weights by L-BFGS; `weights` themselves if no feature tells any hypotheses apart by BLEU.

    `priors` say how large each weight may grow, beside the usual.
    """
    from scipy.optimize import minimize

    features = pool.features.astype(float)
    features -= features[pool.lists[:-1]][owners(pool.lists)]
    features -= (np.add.reduceat(features, pool.lists[:-1]) / np.diff(pool.lists)[:, None])[
        owners(pool.lists)
    ]
    spread = features.std(axis=0)
    spread[spread < 1e-6] = np.inf
    spread /= priors
    floats = pool._replace(statistics=pool.statistics.astype(float))
    options = {"maxiter": ITERATIONS, "gtol": 1e-7}
    found = minimize(
        risk, np.zeros(len(weights)), (features / spread, floats), "L-BFGS-B", True, options=options
    ).x
    return found / spread if found.any() else weights
