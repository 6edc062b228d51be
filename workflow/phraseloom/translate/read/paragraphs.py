"""A text of several sentences, cut around those that the user has corrected."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from phraseloom.memory.matches import Memory
from phraseloom.text.pipeline import TextPipeline
from phraseloom.text.segment import Segment

LONGEST_RUN = 4  # sentences of one correction
_WIDE_STOPS = ("。", "！", "？")  # no space follows these
_GAP = re.compile(
    r"""(?:[.!?…؟।]["'”’»)]?|[。！？]」?(?=\S))(?P<gap>\s*+)(?<![.!?…؟।"'”’»)])|(?P<blank>\n\n+)"""
)


class Paragraph(NamedTuple):
    parts: list[Segment]
    gaps: list[str]  # the white space between them

    def joined(self, translations: Sequence[str]) -> str:
        text = translations[0]
        for gap, translation in zip(self.gaps, translations[1:], strict=True):
            space = gap if "\n" in gap else "" if text.endswith(_WIDE_STOPS) else gap or " "
            text += space + translation
        return text


def _sentences(text: str) -> list[tuple[int, int]]:
    """A sentence does not start in lower case, as the word after "e.g." does."""
    spans, start = [], 0
    for found in _GAP.finditer(text.rstrip()):
        end, after = found.span(found.lastgroup or 0)
        if text[start:end].strip() and after < len(text) and not text[after].islower():
            spans.append((start, end))
            start = after
    return [*spans, (start, len(text))]


def around_corrections(segment: Segment, memory: Memory, pipeline: TextPipeline) -> Paragraph | None:
    """None if no sentence has a correction, or if a cut would part two marks, such as `<b>` and `</b>`."""
    if not memory.corrections.pairs or len(spans := _sentences(segment.text)) < 2:
        return None

    def part(first: int, last: int) -> Segment:
        return segment._replace(text=segment.text[spans[first][0] : spans[last - 1][1]])

    def is_corrected(first: int, last: int) -> bool:
        found = memory.exact(part(first, last))
        return found is not None and found.corrected

    cuts, first = {0, len(spans)}, 0
    while first < len(spans):
        ends = range(min(first + LONGEST_RUN, len(spans)), first, -1)
        last = next((end for end in ends if is_corrected(first, end)), None)
        cuts |= {first, last} if last else set()
        first = last or first + 1
    if len(places := sorted(cuts)) == 2:
        return None
    parts = list(map(part, places, places[1:]))
    if any(pipeline.parse(one.text).unpaired for one in parts):
        return None
    return Paragraph(parts, [segment.text[spans[at - 1][1] : spans[at][0]] for at in places[1:-1]])
