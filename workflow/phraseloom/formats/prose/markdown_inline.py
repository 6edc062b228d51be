"""A passage of Markdown as a translator is given it, and its emphasis as CommonMark needs it back."""

from collections.abc import Iterator, Mapping
from itertools import count
from typing import Any

from phraseloom.formats.codes import Code, Coded
from phraseloom.formats.prose.markdown_parser import inline_marks
from phraseloom.text.markup.scan import Scan

_NAMES = {"code_inline": "`code{}`", "autolink": "`link{}`", "html_inline": "<tag{}/>"}
_WORDS = {
    "softbreak",
    "hardbreak",
    "text",
    "em_open",
    "em_close",
    "strong_open",
    "strong_close",
    "s_open",
    "s_close",
}


def _opaque_spans(source: str, references: Mapping[str, Any]) -> Iterator[tuple[int, int, str]]:
    """What the parser finds that is no prose, each with the pattern of a name for it."""
    for start, end, tokens, label_end in inline_marks(source, references):
        kind = next((token.type for token in tokens if token.type not in _WORDS), None)
        if label_end:
            yield label_end + 1, end, "(link{})"
        elif kind and source[start:end] != "\\":
            yield start, end, _NAMES.get("autolink" if kind == "link_open" else kind, "{{part{}}}")


def masked(source: str, references: Mapping[str, Any]) -> Coded:
    """`source` with a code for each span that the translator's own patterns would cut up or translate."""
    spans = sorted(span for span in _opaque_spans(source, references) if span[0] < span[1])
    covered = [0] * len(source)  # by which of the translator's marks
    for number, mark in enumerate(Scan(source).marks if spans else (), 1):
        if mark.role != "text" and mark.kind not in ("bracket", "quote", "emphasis"):
            covered[mark.start : mark.end] = [number] * (mark.end - mark.start)
    pieces: list[str | Code] = []
    position, numbers = 0, count(1)
    for start, end, pattern in spans:
        if start >= position and not covered[start] == covered[end - 1] != 0:
            name = next(name for name in map(pattern.format, numbers) if name not in source)
            pieces += source[position:start], Code(source[start:end], name)
            position = end
    return Coded([*pieces, source[position:]], str)


def with_emphasis_set_off(text: str) -> str:
    """A space outside each emphasis that CommonMark would not see, as in `**注意：**此页` and `保存_页_`."""
    marks = [mark for mark in Scan(text).marks if mark.kind == "emphasis" and mark.role in ("open", "close")]
    places = set()
    for mark in marks:
        sign, opens = text[mark.start], mark.role == "open"
        before, after = text[: mark.start].rstrip(sign)[-1:], text[mark.end :].lstrip(sign)[:1]
        outer, inner = (before, after) if opens else (after, before)
        is_edge = (
            text[mark.start - 1 : mark.start] != sign if opens else text[mark.end : mark.end + 1] != sign
        )
        if is_edge and outer.isalnum() and (sign == "_" or not inner.isalnum()):
            places.add(mark.start if opens else mark.end)
    return "".join(" " * (at in places) + letter for at, letter in enumerate(text))
