"""HTML: the runs of text and inline tags between block tags, and the attributes that a reader sees."""

import html
import re
from collections import Counter, defaultdict, deque
from collections.abc import Hashable, Iterator, Sequence
from functools import partial
from html.parser import HTMLParser
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

from phraseloom.formats.base import Request
from phraseloom.formats.codes import Code, Coded
from phraseloom.formats.document import Edit, TextFile
from phraseloom.formats.prose.document import Passage, Prose, has_words
from phraseloom.text.languages import direction, standard_tag

_LANG = re.compile(r"""\blang=["']?([\w-]+)""")
_DIR = re.compile(r"""(?<=\s)dir\s*=\s*["']?(\w+)""", re.IGNORECASE)
_VERBATIM_INLINE = {"code", "kbd", "samp", "var", "tt", "math", "svg"}
_VERBATIM = {*_VERBATIM_INLINE, "script", "style", "pre", "textarea"}
_INLINE = _VERBATIM_INLINE | {
    *("a", "abbr", "b", "bdi", "bdo", "big", "br", "cite", "data", "del", "dfn", "em", "font", "i", "img"),
    *("input", "ins", "mark", "q", "s", "small", "span", "strike", "strong", "sub", "sup", "time", "u"),
    "wbr",
}
_VOID = {"area", "base", "br", "col", "embed", "hr", "img", "input", "link", "meta", "source", "track", "wbr"}
_END_IS_OPTIONAL = {"p", "li", "dt", "dd", "td", "th", "tr", "option"}
_MOST_UNWRAPPED = 20  # levels of inline elements around a text
_SEEN = {"alt", "title", "placeholder", "aria-label", "label"}
_SEEN_META = re.compile(r"((og|twitter):)?(description|title)|keywords")
_ATTRIBUTE = re.compile(r"""(?<=[\s"'])([^\s=<>"']+)\s*=\s*("[^"]*"|'[^']*'|[^\s>]+)""")
_BARE_SIGN = re.compile(r"<|&(?!#?\w+;)|(?<=\]\])>")
_TAG_START = re.compile("<(?=[A-Za-z/!?])")


class _Token(NamedTuple):
    start: int
    kind: str  # "text", "open", "close", "single", or "other" for a comment or a declaration
    tag: str = ""
    attributes: Sequence[tuple[str, str | None]] = ()
    end: int = 0


class _Tokenizer(HTMLParser):
    def __init__(self, text: str) -> None:
        super().__init__()
        self._lines = [0, *accumulate(len(line) + 1 for line in text.split("\n"))]
        self._found: list[_Token] = []
        self.feed(text)
        self.close()
        ends = [*(token.start for token in self._found[1:]), len(text)]
        self.tokens = [token._replace(end=end) for token, end in zip(self._found, ends, strict=False)]

    def _add(self, kind: str, tag: str = "", attributes: Sequence[tuple[str, str | None]] = ()) -> None:
        line, column = self.getpos()
        if not (kind == "text" and self._found and self._found[-1].kind == "text"):
            self._found.append(_Token(self._lines[line - 1] + column, kind, tag, attributes))

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self._add("single" if tag in _VOID else "open", tag, attrs)

    def handle_startendtag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self._add("single", tag, attrs)

    def handle_endtag(self, tag: str) -> None:
        self._add("close", tag)

    def handle_data(self, data: str) -> None:
        self._add("text")

    def handle_comment(self, data: str) -> None:
        self._add("other")

    handle_decl = handle_pi = unknown_decl = handle_comment  # type: ignore[assignment]


def _is_verbatim(token: _Token) -> bool:
    attributes = dict(token.attributes)
    classes = (attributes.get("class") or "").split()
    return token.tag in _VERBATIM or attributes.get("translate") == "no" or "notranslate" in classes


def _tokens(text: str) -> Iterator[_Token]:
    """The tokens, with each element that is not to be translated as a single one."""
    opened: _Token | None = None
    inside: Counter[str] = Counter()
    for token in _Tokenizer(text).tokens:
        if opened:
            closes_outer = token.kind == "close" and not inside[token.tag]
            is_sibling = token.kind == "open" and token.tag == opened.tag and token.tag in _END_IS_OPTIONAL
            is_own_end = closes_outer and token.tag == opened.tag
            if closes_outer or (is_sibling and not any(inside[tag] for tag in ("ul", "ol", "table"))):
                yield _Token(opened.start, "single", opened.tag, (), token.end if is_own_end else token.start)
                opened = None
            else:
                inside[token.tag] += {"open": 1, "close": -1}.get(token.kind, 0)
            if opened or is_own_end:
                continue
        if token.kind == "open" and _is_verbatim(token) and token.tag != "html":
            opened, inside = token, Counter()
        else:
            yield token._replace(attributes=()) if _is_verbatim(token) else token


def _coded(pieces: Sequence[str | Code]) -> Coded:
    """Entities are translated as written, so a translation keeps them.

    Its other `&` and `<` are escaped, as XHTML needs. If the source has such bare signs, as in `&copy 2020`,
    only what would start a tag is.
    """
    is_lax = any(isinstance(piece, str) and _BARE_SIGN.search(piece) for piece in pieces)
    return Coded(
        pieces, partial((_TAG_START if is_lax else _BARE_SIGN).sub, lambda sign: html.escape(sign[0]))
    )


def tag_identity(raw: str) -> Hashable:
    """What a tag has in common with its translation, in which the attributes that one reads may differ."""
    token, *others = _Tokenizer(raw).tokens
    if others or not token.tag:
        return raw
    attributes = frozenset((name, None if name in _SEEN else value) for name, value in token.attributes)
    return token.tag, token.kind == "close", attributes


def _attribute_passages(token: _Token, text: str) -> Iterator[Passage]:
    attributes = {name: value or "" for name, value in token.attributes}
    seen = set(_SEEN)
    if token.tag == "meta" and _SEEN_META.fullmatch(attributes.get("name") or attributes.get("property", "")):
        seen.add("content")
    if token.tag == "input" and attributes.get("type") in ("submit", "button", "reset"):
        seen.add("value")
    for found in _ATTRIBUTE.finditer(text, token.start, token.end) if seen & attributes.keys() else ():
        quote = found[2][0] if found[2][0] in "\"'" else ""
        if found[1].lower() in seen and has_words(value := found[2].strip(quote)):

            def quoted(translation: str, mark: str = quote or '"') -> str:
                return mark + translation.replace(mark, html.escape(mark)) + mark

            yield Passage(*found.span(2), _coded([value]), quoted)


def _piece(token: _Token, text: str) -> str | Code:
    raw = text[token.start : token.end]
    if token.kind == "text":
        return raw.replace("\r\n", "\n")
    shown = raw if re.fullmatch(r"<[^<>\n]*>", raw) and token.tag else ""
    return Code(raw, shown, token.tag * (token.kind == "open"), token.tag * (token.kind == "close"))


def _run_passages(run: list[_Token], text: str, level: int = 0) -> Iterator[Passage]:
    """A run of text and inline tags as one passage. Links with no words between them are one each."""
    depth, loose = 0, False
    for token in run:
        depth += {"open": 1, "close": -1}.get(token.kind, 0)
        loose |= (
            token.kind == "text" and depth <= 0 and has_words(html.unescape(text[token.start : token.end]))
        )
    if not loose and level < _MOST_UNWRAPPED:
        for part in _insides(run):
            yield from _run_passages(part, text, level + 1)
    elif run:
        whole = text[run[0].start : run[-1].end]
        start, end = run[0].start + len(whole) - len(whole.lstrip()), run[0].start + len(whole.rstrip())
        cut = (token._replace(start=max(token.start, start), end=min(token.end, end)) for token in run)
        yield Passage(start, end, _coded([_piece(token, text) for token in cut]))


def _insides(run: list[_Token]) -> list[list[_Token]]:
    """What stands inside each of the run's outermost elements."""
    parts: list[list[_Token]] = []
    depth = 0
    for token in run:
        depth = max(depth - (token.kind == "close"), 0)
        if depth:
            parts[-1].append(token)
        elif token.kind == "open":
            parts.append([])
        depth += token.kind == "open"
    return parts


def passages(text: str) -> Iterator[Passage]:
    """An attribute's passage may lie inside a run's."""
    run: list[_Token] = []
    for token in _tokens(text):
        yield from _attribute_passages(token, text)
        if token.kind in ("text", "other") or token.tag in _INLINE:
            run.append(token)
        else:
            yield from _run_passages(run, text)
            run = []
    yield from _run_passages(run, text)


class TaggedProse(Prose):
    """Prose whose passages may hold tags with passages of their own."""

    def edits(self) -> Sequence[Edit]:
        groups: list[tuple[Edit, deque[Edit]]] = []
        for edit in sorted(super().edits()):
            if groups and edit.start < groups[-1][0].end:
                groups[-1][1].append(edit)
            else:
                groups.append((edit, deque()))
        return [self._with_attributes(run, attributes) if attributes else run for run, attributes in groups]

    def _with_attributes(self, run: Edit, attributes: deque[Edit]) -> Edit:
        """The edit of a run, with the edits of `attributes` made in the tags that its translation kept."""
        tags: dict[str, deque[str]] = defaultdict(deque)
        for token in _Tokenizer(self.file.text[run.start : run.end]).tokens:
            start, end, inside = run.start + token.start, run.start + token.end, []
            while attributes and attributes[0].start < end:
                inside.append(attributes.popleft())
            if token.tag:
                tags[self.file.text[start:end]].append(self.file.spliced(inside, start, end))
        pieces = (run.text[token.start : token.end] for token in _Tokenizer(run.text).tokens)
        return run._replace(
            text="".join(tags[piece].popleft() if tags.get(piece) else piece for piece in pieces)
        )


class HtmlPage(TaggedProse):
    def __init__(self, path: Path, request: Request) -> None:
        file, self.language = TextFile(path, request), standard_tag(request.target)
        super().__init__(file, passages(file.text))
        root = re.search(r"<html\b[^<>]*>", file.text, re.IGNORECASE)
        self._stated = list(_LANG.finditer(file.text, *root.span())) if root else []
        self.source_language = self._stated[0][1] if self._stated else ""
        self._turns = direction(request.source) != direction(request.target)

    def _direction_edits(self) -> Iterator[Edit]:
        """The page's own direction is set. One on an inner element is there for its content."""
        roots = [
            one for name in ("html", "body") if (one := re.search(rf"(?i)<{name}\b[^<>]*>", self.file.text))
        ]
        stated = [found for root in roots for found in _DIR.finditer(self.file.text, *root.span())]
        wanted = direction(self.language)
        yield from (Edit(*found.span(1), wanted) for found in stated if found[1].lower() != "auto")
        if roots and not stated and wanted == "rtl":
            yield Edit(roots[0].end() - 1, roots[0].end() - 1, ' dir="rtl"')

    def content(self) -> bytes:
        if edits := list(self.edits()):
            edits += (Edit(*found.span(1), self.language) for found in self._stated)
            edits += self._direction_edits() if self._turns else ()
        return self.file.encoded(self.file.spliced(edits), "xmlcharrefreplace")


load = HtmlPage
