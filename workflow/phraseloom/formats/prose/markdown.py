"""Markdown: headings, paragraphs, list items and table cells. Code and front matter stay as they are."""

import re
from collections.abc import Collection, Iterator
from functools import partial
from itertools import accumulate
from pathlib import Path
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.common.utils import normalizeReference

from phraseloom.formats.base import Request
from phraseloom.formats.codes import Coded
from phraseloom.formats.document import Document, TextFile
from phraseloom.formats.prose import webpage
from phraseloom.formats.prose.document import Passage, has_words
from phraseloom.formats.prose.markdown_text import Surroundings, is_html_block

_FRONT_MATTER = re.compile(r"\A(---|\+\+\+)[ \t]*\r?\n(?=\S).*?\n(\1|\.\.\.)[ \t]*(?=\r?\n|\Z)", re.DOTALL)
# A task's box, a footnote's label, an alert's kind, or the first line of an admonition.
_LEAD = re.compile(r"\[[ xX]\] +|\[\^[^\]]+\]: +|\[![A-Z]+\]\s*|(:::|!!!).*\n?")
_TRAIL = re.compile(r"( \{[#:.][^{}]*\}|\n:::+)\Z")  # a heading's id, or the last line of an admonition
_LINE_BREAK = re.compile(r"(?<![ \t])[ \t]*[\r\n][ \t\r\n]*")
_SHORT_LINK = re.compile(r"(`+).*?\1|(?<![\]\\])\[([^\[\]]+)\](?:\[\]|(?![(\[]))")


def _in_html_block(passage: Passage, place: Surroundings, translation: str) -> str:
    """`translation` with only such line breaks as the source has, since another could end the block.

    A block may start with the passage's own first tag. If that has moved, the passage is a paragraph.
    """
    own = set(_LINE_BREAK.findall(place.source.replace("\r\n", "\n")))
    text = _LINE_BREAK.sub(
        lambda found: found[0] if found[0].replace("\r\n", "\n") in own else " ",
        passage.finish(translation.strip()),
    )
    return place.spelt(text) if place.starts_line and not is_html_block(text) else text


def _with_labels(text: str, references: Collection[str]) -> str:
    """`[guide]` as `[guide][guide]`, so that the link outlasts the translation of its text."""

    def full(found: re.Match[str]) -> str:
        label = found[2] or ""
        is_translated = has_words(re.sub("`.*?`", "", label))
        return (
            f"[{label}][{label}]" if is_translated and normalizeReference(label) in references else found[0]
        )

    return _SHORT_LINK.sub(full, text) if references else text


def _passages(text: str) -> Iterator[Passage]:
    # markdown-it would also end a line at a lone CR, and replace NUL.
    plain = _FRONT_MATTER.sub(
        lambda found: re.sub(r"[^\n]", " ", found[0]), re.sub(r"\r(?!\n)|\0", " ", text)
    )
    starts = [0, *accumulate(len(line) + 1 for line in plain.split("\n"))]
    found: dict[str, Any] = {}
    tokens = MarkdownIt("commonmark").enable("table").parse(plain, found)
    references, position = found.get("references", {}), 0
    for before, token in zip([None, *tokens], tokens, strict=False):
        if token.type == "html_block" and token.map:
            start, end = (starts[line] for line in token.map)
            margin = plain[start:end].partition("<")[0]
            if not margin.strip(" \t") or token.map[1] - token.map[0] == 1:  # else ">" would be read as text
                start += len(margin)
                for passage in webpage.passages(plain[start:end]):
                    left, right = start + passage.start, start + passage.end
                    place = Surroundings(plain[left:right], references, [], "paragraph", left == start)
                    yield Passage(left, right, passage.coded, partial(_in_html_block, passage, place))
        if token.type != "inline" or not token.map or before is None:
            continue
        in_table = before.type in ("th_open", "td_open")
        content = token.content[lead.end() :] if (lead := _LEAD.match(token.content)) else token.content
        first = token.map[0] + token.content[: len(token.content) - len(content)].count("\n")
        lines = [line.lstrip(" \t") for line in _TRAIL.sub("", content).split("\n")]
        spans = []
        for number, line in enumerate(lines, first):
            written = line.replace("|", "\\|") if in_table else line
            if in_table:
                at = plain.find(written, max(position, starts[number]), starts[number + 1])
            else:
                at = plain.rfind(written, starts[number], starts[number + 1])
            spans.append((at, at + len(written)))
            position = max(position, at + len(written)) if at >= 0 else position
        words = (child.content for child in token.children or () if child.type in ("text", "image"))
        if any(map(has_words, words)) and has_words("".join(lines)) and min(spans)[0] >= 0:
            margins = [plain[starts[number] : at] for number, (at, _) in enumerate(spans[1:], first + 1)]
            source = _with_labels("\n".join(lines), references)
            kind = "cell" if in_table else "heading" if before.markup.startswith("#") else "paragraph"
            starts_line = kind == "paragraph" or (
                in_table and plain.find("|", starts[first], spans[0][0]) < 0
            )
            place = Surroundings(source, references, margins, kind, starts_line)
            yield Passage(spans[0][0], spans[-1][1], Coded([source], str), place.spelt)


def load(path: Path, request: Request) -> Document:
    file = TextFile(path, request)
    return webpage.TaggedProse(file, _passages(file.text))
