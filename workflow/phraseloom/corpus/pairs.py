"""From a file's units to the pairs that are judged and learnt from."""

from collections.abc import Iterator

from phraseloom.corpus.folder import Written
from phraseloom.formats.base import Unit
from phraseloom.text.markup import icu
from phraseloom.text.pipeline import TextPipeline
from phraseloom.text.segment import Segment


def written_pairs(unit: Unit) -> list[Written]:
    """A pair for each reference."""
    source = unit.source.lstrip("\ufeff")
    return [Written(source, target.lstrip("\ufeff"), unit.context, unit.form) for target in unit.targets]


def sentence_pairs(pair: Written, pipeline: TextPipeline) -> Iterator[Written]:
    """`pair` itself, or a pair for each branch if it is an ICU message."""
    matched = icu.branch_pairs(Segment(pair.source, pair.context), pair.target) if pipeline.style else []
    for source, target in matched:
        yield Written(source.text, target, source.context, source.form)
    if not matched:
        yield pair
