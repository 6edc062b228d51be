"""Zones: source spans that are translated in one go, so that their translations stand together.

A phrase may reach over a zone's edge, since the words there often translate as one. A zone that starts at
`FROM_THE_START` is open before the search begins, so all of it comes before anything after it.
"""

from phraseloom.arrays import Ints, Record
from phraseloom.decode.coverage import is_covered
from phraseloom.kernels import inline

FROM_THE_START = -1


@inline
def _covered_in(group: Record, start: int, end: int) -> int:
    count = max(min(end, group.gap) - start, 0)
    for position in range(max(start, group.gap), min(end, group.gap + 63)):
        count += is_covered(group.gap, group.window, position)
    return count


@inline
def respects_zones(group: Record, zones: Ints, start: int, end: int, limit: int) -> bool:
    """Whether the span `start:end` may come next, and leaves a way to finish every zone that it enters."""
    for zone in range(len(zones)):
        first, last = zones[zone, 0], zones[zone, 1]
        if last <= group.gap or first > max(end, group.gap + limit):
            continue
        done, added = _covered_in(group, first, last), max(min(end, last) - max(start, first), 0)
        if done + added == last - first or not done + added:
            continue
        if end > last or (done and start < first) or not added:
            return False
        if group.gap < min(first, start) and last - group.gap > limit:
            return False
    return True
