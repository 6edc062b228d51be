"""Markdown and MDX: headings, paragraphs, list items, table cells and the titles of boxes."""

import re
from collections.abc import Callable, Collection, Iterator
from functools import partial
from itertools import accumulate
from pathlib import Path
from typing import Any

from markdown_it.common.utils import normalizeReference
from markdown_it.token import Token

from phraseloom.formats.base import NoPairs, Request, Unit
from phraseloom.formats.document import TextFile
from phraseloom.formats.prose import webpage
from phraseloom.formats.prose.document import Passage, Prose, has_words
from phraseloom.formats.prose.markdown_anchors import Anchors
from phraseloom.formats.prose.markdown_inline import masked
from phraseloom.formats.prose.markdown_parser import block_parser, with_tabs_as_boxes
from phraseloom.formats.prose.markdown_text import Surroundings, is_html_block
from phraseloom.formats.prose.page_pairs import block_pairs
from phraseloom.formats.record import WHOLE_FILE, Record, TextInFile, read_facts
from phraseloom.formats.review import DRAFT, STALE

_FRONT_MATTER = re.compile(r"\A(---|\+\+\+)[ \t]*\r?\n(?=\S).*?\n(\1|\.\.\.)[ \t]*(?=\r?\n|\Z)", re.DOTALL)
_LEAD = re.compile(r"\[[ xX]\] +|\[![A-Za-z]+\][-+]?\s*")  # a task's box, or an alert's kind
_TRAIL = re.compile(r"(?: |(?<![\])`*]))\{ ?(?:[#:.]|/\*)[^{}]*\}\Z")  # attributes, such as a heading's id
_LINE_BREAK = re.compile(r"(?<![ \t])[ \t]*[\r\n][ \t\r\n]*")
_SHORT_LINK = re.compile(r"(`+).*?\1|(?<![\]\\])\[([^\[\]]+)\](?:\[\]|(?![(\[]))")
_TITLE = re.compile(
    r'(?:!!!|\?\?\?)[^"\n]*"(.+)"|:::+ *[\w-]+\[(.+)\]|:::+ *[\w-]+ +([^{\s].*?)(?: \{[^{}]*\})?[ \t]*\r?$'
    r"|/// [\w-]+ *\| *(.*\S)",
    re.MULTILINE,
)
_SEEN_PROPERTY = re.compile(r'(?<=\s)(?:title|label|alt|summary|description|placeholder)="([^"\n]+)"')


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


def _then(first: Callable[[str], str], second: Callable[[str], str]) -> Callable[[str], str]:
    return lambda text: second(first(text))


class _Page:
    def __init__(self, file: TextFile, request: Request) -> None:
        # markdown-it would also end a line at a lone CR, and replace NUL.
        text = re.sub(r"\r(?!\n)|\0", " ", file.text)
        self.text = with_tabs_as_boxes(_FRONT_MATTER.sub(lambda found: re.sub(r"[^\n]", " ", found[0]), text))
        self.starts = [0, *accumulate(len(line) + 1 for line in self.text.split("\n"))]
        is_mdx = file.path.suffix.lower() == ".mdx"
        self.tokens = block_parser(is_mdx).parse(self.text, found := dict[str, Any]())
        if not is_mdx and (is_mdx := any(token.type == "module" for token in self.tokens)):
            self.tokens = block_parser(is_mdx).parse(self.text, found := {})
        self.references, self.anchors = found.get("references", {}), Anchors(text, request.pages, is_mdx)
        self._position = 0  # where the last table cell ended

    def passages(self) -> Iterator[Passage]:
        for before, token in zip([None, *self.tokens], self.tokens, strict=False):
            start, end = (self.starts[line] for line in token.map or (0, 0))
            if token.type == "html_block":
                yield from self._in_html(start, end)
            elif token.type in ("directive", "admonition_open"):
                yield from self._titles(
                    start, end if token.type == "directive" else self.text.find("\n", start)
                )
            elif token.type == "inline" and token.map and before and before.type != "admonition_title_open":
                yield from self._inline(before, token, token.map[0])

    def _in_html(self, start: int, end: int) -> Iterator[Passage]:
        margin, block = self.text[start:end].partition("<")[0], self.text[start:end]
        if not margin.strip(" \t") or "\n" not in block[:-1]:  # else ">" would be read as text
            start += len(margin)
            for passage in webpage.passages(self.text[start:end]):
                left, right = start + passage.start, start + passage.end
                place = Surroundings(self.text[left:right], self.references, [], "paragraph", left == start)
                yield Passage(left, right, passage.coded, partial(_in_html_block, passage, place), "html")

    def _titles(self, start: int, end: int) -> Iterator[Passage]:
        """That of a box, or those among a component's properties."""
        end = len(self.text) if end < 0 else end
        is_component = self.text[start:end].lstrip(" \t>").startswith("<")
        for found in (_SEEN_PROPERTY if is_component else _TITLE).finditer(self.text, start, end):
            title, (left, right) = found[found.lastindex or 0], found.span(found.lastindex or 0)
            place = Surroundings(title, self.references, [], "title", starts_line=False)
            closer = self.text[right : right + 1] if self.text[right : right + 1] in ('"', "]") else "\n"
            inert = partial(re.sub, re.escape(closer), closer if closer in title else f"&#{ord(closer)};")
            if has_words(title):
                yield Passage(left, right, masked(title, self.references), _then(place.spelt, inert), "title")

    def _inline(self, before: Token, token: Token, first: int) -> Iterator[Passage]:
        text, starts, in_table = self.text, self.starts, before.type in ("th_open", "td_open")
        content = token.content[lead.end() :] if (lead := _LEAD.match(token.content)) else token.content
        first += token.content[: len(token.content) - len(content)].count("\n")
        body = _TRAIL.sub("", content)
        lines = [line.lstrip(" \t") for line in body.split("\n")]
        spans, last, trail = [], first + len(lines) - 1, len(content) - len(body)
        for number, line in enumerate(lines, first):
            written = line.replace("|", "\\|") if in_table else line
            if in_table:
                at = text.find(written, max(self._position, starts[number]), starts[number + 1])
            else:
                at = text.rfind(written, starts[number], starts[number + 1] - trail * (number == last))
            spans.append((at, at + len(written)))
            self._position = max(self._position, at + len(written)) if at >= 0 else self._position
        children = token.children or []
        keep_address: Callable[[str], str] = str
        if before.type == "heading_open" and not trail:
            shown = (child.content for child in children if child.type in ("text", "code_inline"))
            keep_address = self.anchors.keeper("".join(shown))
        words = (child.content for child in children if child.type in ("text", "image"))
        if any(map(has_words, words)) and has_words("".join(lines)) and min(spans)[0] >= 0:
            margins = [text[starts[number] : at] for number, (at, _) in enumerate(spans[1:], first + 1)]
            source = _with_labels("\n".join(lines), self.references)
            kind = "cell" if in_table else "heading" if before.markup.startswith("#") else "paragraph"
            starts_line = kind == "paragraph" or (in_table and text.find("|", starts[first], spans[0][0]) < 0)
            place = Surroundings(source, self.references, margins, kind, starts_line)
            finish, coded = _then(place.spelt, keep_address), masked(source, self.references)
            yield Passage(spans[0][0], spans[-1][1], coded, finish, f"{before.tag} {before.level}")


def load(path: Path, request: Request) -> Prose:
    file = TextFile(path, request)
    return webpage.TaggedProse(file, _Page(file, request).passages())


def _state(page: Path, original: Path, source: str, target: str) -> str:
    """Why the record of `page`, as a translation of `original`, says not to learn from it; or ""."""
    if not (facts := read_facts(page)):
        return ""
    text = TextInFile(WHOLE_FILE, original.read_bytes(), page.read_bytes())
    verdict = Record(facts, source, target).judge([text])[0]
    return DRAFT if verdict.fact.is_ours else STALE if verdict.is_stale else ""


def read(source: Path, request: Request, target: Path | None = None) -> Iterator[Unit]:
    """The blocks that a page and its translation both have."""
    if not target:
        message = f"holds one language. Give the folder with the {request.source} and {request.target} pages."
        raise NoPairs(message, source)
    languages = request.source, request.target
    if state := _state(target, source, *languages) or _state(source, target, *languages[::-1]):
        request.skipped[f"{state} page"] += 1
        return
    ours, theirs = (load(path, request).entries for path in (source, target))
    pairs = list(block_pairs([entry.place for entry in ours], [entry.place for entry in theirs]))
    if unpaired := len(ours) - len(pairs):
        request.skipped["block without a translation"] += unpaired
    for row, column in pairs:
        coded = ours[row].coded[0]
        yield Unit(coded.text, (coded.named(theirs[column].coded[0]),), source, ours[row].line)
