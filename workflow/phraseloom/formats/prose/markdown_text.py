"""Escaping a translation, so that the only Markdown in it is the markup that its source has."""

import re
from collections import Counter
from collections.abc import Hashable, Iterator, Mapping
from itertools import chain, repeat
from typing import Any, NamedTuple

from markdown_it import MarkdownIt
from markdown_it.common.html_re import HTML_TAG_RE

from phraseloom.formats.prose.markdown_inline import with_emphasis_set_off
from phraseloom.formats.prose.markdown_parser import Mark, inline_marks
from phraseloom.formats.prose.webpage import tag_identity

_BLOCK_MARK = re.compile(
    r"([-+*]|#{1,6}|\d{1,9}[.)])([ \t]|$)|>|`{3,}(?=[^`]*$)|~~~"
    r"|[-=*_+][-=*_+ \t]*$|(?=.*-)[-:| \t]{2,}$"  # a rule, an underline, or the line below a table's header
    r"|:::|!!!|\[(\^[^\]]+\]:|![A-Z]+\]|[ xX]\] )"  # an admonition, a footnote, an alert or a task
)
_EMPHASES = {f"{name}_{end}" for name in ("em", "strong", "s") for end in ("open", "close")}
_STYLES = _EMPHASES | {"code_inline", "hardbreak"}  # markup with no address, known by its token's type alone
_MAY_BE_MARKUP = re.compile(r"[<\[*_`~{$]|[ \\]\n|://|www\.")
# GitHub and others link these, though CommonMark does not. The group is the sign to escape.
_BARE_LINK = re.compile(
    r"(?<![A-Za-z\d])(?:(?:https?|ftp)(:)//|www(\.))(?:(?![<>\]])[!-~])*[A-Za-z\d]|(\[)\^[^\[\]\s]+\]"
)
_SCRIPT = re.compile(r"<(script|style)\b.*?(</\1|\Z)", re.IGNORECASE | re.DOTALL)
_ROUNDS = 5  # of escaping: once the first `<` of <a title="<b>"> is escaped, <b> is a tag too


_BLOCKS = MarkdownIt("commonmark").disable("inline")
_BLOCKS.validateLink = lambda url: True  # type: ignore[method-assign]


def _markup(text: str, references: Mapping[str, Any]) -> Iterator[tuple[Hashable, Mark]]:
    """Each piece of inline markup, with what it must share with the source's: a style's name, or more."""
    for mark in inline_marks(text, references):
        token = next((token for token in mark.tokens if not token.type.startswith("text")), None)
        if token is None or token.type == "softbreak":
            continue
        if token.type == "html_inline":
            script = _SCRIPT.match(text, mark.start)
            yield ("tag", script[0] if script else tag_identity(token.content)), mark
        elif token.type in _STYLES:
            yield from ((style, mark) for style in {token.type for token in mark.tokens} & _STYLES)
        else:
            yield (
                (token.type, token.attrGet("href") or token.attrGet("src") or text[mark.start : mark.end]),
                mark,
            )


def _foreign(text: str, source: str, held: Counter[Hashable], references: Mapping[str, Any]) -> set[int]:
    """The positions of the signs that start markup which is not the source's."""
    left, positions, covered = held.copy(), set[int](), bytearray(len(text))
    for key, (start, end, *_) in _markup(text, references):
        covered[start:end] = b"\1" * (end - start)
        if left[key] > 0:
            left[key] -= key not in _STYLES  # a translation may split an emphasis in two
        elif text[start] == "\n":
            positions.add(start)
        elif text[start] in "*_~`":
            positions.update(range(start, end - len(text[start:end].lstrip(text[start]))))
        else:
            positions.add(start + (text[start] == "!"))
    addresses = {found[0] for found in _BARE_LINK.finditer(source)}
    for found in _BARE_LINK.finditer(text):
        at = found.start(found.lastindex or 0)
        if not (covered[at] or text[at - 1 : at] == "\\" or found[0] in addresses or found[0] in source):
            positions.add(at)
    return positions


def _escaped(sign: str) -> str:
    """Some parsers know no backslash before `<`. A space is what is left of a hard line break."""
    return {"<": "&lt;", "\n": "&#32;\n"}.get(sign, "\\" + sign)


class Surroundings(NamedTuple):
    """Where a passage stands in a page, which decides what its translation must escape."""

    source: str
    references: Mapping[str, Any]  # the page's link definitions
    margins: list[str]  # what stands before each line but the first
    kind: str  # "paragraph", "heading" (behind #), "cell" or "title"
    starts_line: bool = True

    def spelt(self, translation: str) -> str:
        lines = [line.lstrip(" \t") for line in re.split(r"[\r\n]", translation) if line.strip(" \t")]
        text = self._inline(("\n" if self.kind == "paragraph" else " ").join(lines))
        if self.starts_line and (inert := self._blocks(text)) != text:
            text = self._inline(inert)
        if self.kind == "heading":
            return re.sub(r"(?<!\S)(?=#+[ \t]*\Z)", r"\\", text)
        if self.kind == "cell":
            return text.replace("|", "\\|") + " " * text.endswith("\\")
        margins = chain([""], self.margins, repeat(self.margins[-1] if self.margins else ""))
        return "\n".join(margin + line for margin, line in zip(margins, text.split("\n"), strict=False))

    def _inline(self, text: str) -> str:
        if text == self.source or not _MAY_BE_MARKUP.search(text):
            return text
        held = Counter(key for key, _ in _markup(self.source, self.references))
        text = with_emphasis_set_off(text) if held.keys() & _EMPHASES else text
        for _ in range(_ROUNDS):
            if not (positions := _foreign(text, self.source, held, self.references)):
                return text
            text = "".join(_escaped(sign) if at in positions else sign for at, sign in enumerate(text))
        return re.sub(r"\\[^<]|([<\[*_`~])", lambda found: _escaped(found[1]) if found[1] else found[0], text)

    def _blocks(self, text: str) -> str:
        """`text` with no line that starts a block, unless the source's line starts in the same way."""
        lines, old = text.split("\n"), chain(self.source.split("\n"), repeat(""))
        for number, (line, own) in enumerate(zip(lines, old, strict=False)):
            mark, own_mark = _BLOCK_MARK.match(line), _BLOCK_MARK.match(own)
            if mark and not (own_mark and own_mark[0] == mark[0]):
                at = len(line) - len(line.lstrip("0123456789"))
                lines[number] = f"{line[:at]}\\{line[at:]}"
            elif line.startswith("<") and line != own and is_html_block("a\n" * bool(number) + line):
                lines[number] = f"&#32;{line}" if HTML_TAG_RE.match(line) else f"&lt;{line[1:]}"
        text, found = "\n".join(lines), dict[str, Any]()
        if text.startswith("[") and "]:" in text:
            _BLOCKS.parse(text, found)
        return f"\\{text}" if found.get("references") else text


def is_html_block(text: str) -> bool:
    """Whether `text` ends in a block of HTML, in which Markdown looks for no markup."""
    return [token.type for token in _BLOCKS.parse(text)[-1:]] == ["html_block"]
