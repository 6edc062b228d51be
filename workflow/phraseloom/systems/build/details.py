"""Describing each translated line of a set, for the report."""

from collections.abc import Iterator, Sequence

from phraseloom.evaluate.details import Detail
from phraseloom.memory.matches import Memory
from phraseloom.text.segment import Segment
from phraseloom.translate.write.confidence import Confidence
from phraseloom.translate.write.finishing import Translation


def describe(
    segments: Sequence[Segment],
    translations: Sequence[Translation],
    memory: Memory | None,
    confidence: Confidence | None,
) -> Iterator[Detail]:
    """`translations` were made before `confidence` was fitted on them."""
    nearest: Sequence[str | None] = [None] * len(segments)
    if memory:
        nearest = [matches[0].pair.target if matches else "" for _, matches in memory.close(segments, 0.0)]
    for one, target in zip(translations, nearest, strict=True):
        sureness = confidence(one.quality_features) if confidence and one.quality_features else one.confidence
        yield Detail(one.origin, one.match, sureness, one.flags, target)
