"""Fisher's exact test on phrase co-occurrence (Johnson et al. 2007)."""

from math import lgamma, log


def _log_choose(n: int, k: int) -> float:
    return lgamma(n + 1) - lgamma(k + 1) - lgamma(n - k + 1)


def significance(both: int, source: int, target: int, total: int) -> float:
    """-ln p, where p is the chance that independent phrases occur together at least `both` times.

    Of `total` segments, `source` have the source phrase and `target` the target phrase. A pair that is
    no commoner than chance gets 0.
    """
    if both * total <= source * target:
        return 0.0
    first = (
        _log_choose(source, both) + _log_choose(total - source, target - both) - _log_choose(total, target)
    )
    tail = term = 1.0  # relative to the first term
    for k in range(both, min(source, target)):
        term *= (source - k) * (target - k) / ((k + 1) * (total - source - target + k + 1))
        tail += term
        if term < 1e-12 * tail:
            break
    return -first - log(tail)
