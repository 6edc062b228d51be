"""markdown-it, with what documentation sites add to Markdown, and with the place of each piece of markup."""

import re
from collections.abc import Callable, Mapping
from functools import cache
from typing import Any, NamedTuple

import regex
from markdown_it import MarkdownIt
from markdown_it.helpers import parseLinkLabel
from markdown_it.rules_block import StateBlock
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token
from mdit_py_plugins.admon import admon_plugin
from mdit_py_plugins.amsmath import amsmath_plugin
from mdit_py_plugins.deflist import deflist_plugin
from mdit_py_plugins.dollarmath import dollarmath_plugin
from mdit_py_plugins.footnote import footnote_plugin

from phraseloom.text.placeholders import nested

_Rule = Callable[[StateInline, bool], bool]

_BRACES = nested("{", "}")
_SHORTCODE = r"\{\{[<%](?s:.{1,2000}?)[>%]\}\}|\{%(?s:.{1,2000}?)%\}"  # Hugo's and Liquid's
_JSX = rf"""</?(?:[A-Za-z][\w.:-]*+(?:[^<>{{}}"']++|"[^"]*+"|'[^']*+'|{_BRACES}){{0,200}}+)?>"""
_CODE = "highlight|code|mermaid|katex|math"  # shortcodes whose content is no prose
_REST = r"[ \t]*+\r?$"
# Lines that a site's generator reads. Only a title in them is prose.
_DIRECTIVES = (
    r":::+ *[\w.]+[ \t]*\r?(?:\n[ \t]+\w+:.*(?:\n[ \t]+\S.*)*)"  # mkdocstrings, with its options
    r"|(?::::|/// |///$|<<< |-+8<-+|\*\[[^\]\n]+\]:).*"  # containers, included files and abbreviations
    rf"|(?:(?i:\[\[?_?toc_?\]\]?)|\{{[:.#][^{{}}\n]*\}}|\([\w-]+\)=|\\\[\r?\n(?s:.{{1,5000}}?)\\\]){_REST}"
    rf"|\{{[{{%][<%-]? *(?P<code>{_CODE})\b(?s:.{{1,20000}}?)(?:/ *|end)(?P=code)\b.*"
    rf"|(?:(?:{_SHORTCODE})[ \t]*)++{_REST}"
)
_JSX_LINES = rf"|(?!<(?:script|style|pre|code)\b)(?:(?:{_JSX}|{_BRACES})[ \t]*)++{_REST}"
_IMPORT = r"""import\s+(?:["'{*]|[\w$]+(?:\s*,\s*[{*]|\s+from\s+["']))"""
_EXPORT = (
    r"export\s+(?:[{*]|default\s|(?:const|let|var)\s+(?:[{\[]|[\w$]+\s*=)|(?:async )?function [\w$]+ ?\()"
)
# MDX's JavaScript runs to a blank line outside braces.
_MODULE = regex.compile(rf"(?m)(?={_IMPORT}|{_EXPORT})(?:{_BRACES}|[^\n]|\n(?![ \t\r]*$))*+")
# Within a line: shortcodes, attributes and expressions, wiki links, mathematics, keys and components.
_OPAQUE = regex.compile(
    rf"(?:{_SHORTCODE}|{_BRACES}|\[\[[^\[\]\n]{{1,200}}\]\](?![(\[])"
    rf"|\\\((?=[^\n)]{{0,200}}[\\^_=]).{{1,500}}?\\\)|\+\+[\w+-]{{1,60}}\+\+|(?=<[A-Z][^<>]*?[{{@.]){_JSX})"
)


class Mark(NamedTuple):
    """What one of the parser's rules took from a passage."""

    start: int
    end: int
    tokens: list[Token]
    label_end: int = 0  # of a link or an image: where its `]` stands


def _opaque(state: StateInline, silent: bool) -> bool:
    found = _OPAQUE.match(state.src, state.pos, state.posMax) if state.src[state.pos] in "{[\\+<" else None
    if found and not silent:
        state.push("opaque", "", 0).content = found[0]
    state.pos = found.end() if found else state.pos
    return bool(found)


def _noting(name: str, rule: _Rule) -> _Rule:
    """`rule`, wrapped to record the span that it matched, which markdown-it's tokens lack."""

    def noted(state: StateInline, silent: bool) -> bool:
        start, known = state.pos, len(state.tokens)
        found = rule(state, silent)
        if found and not silent and state.tokens is state.env["tokens"]:  # else it is in an image's alt text
            label_end = parseLinkLabel(state, start + (name == "image")) if name in ("link", "image") else 0
            state.env["marks"].append(Mark(start, state.pos, state.tokens[known:], label_end))
        return found

    return noted


def _directive_rule(is_mdx: bool) -> Callable[[StateBlock, int, int, bool], bool]:
    """The containers' plug-in would not do: it takes one name, and an unclosed box swallows the page."""
    pattern = regex.compile(f"(?:{_DIRECTIVES}{_JSX_LINES * is_mdx})", regex.MULTILINE)

    def directive(state: StateBlock, line: int, last: int, silent: bool) -> bool:
        start, end = state.bMarks[line] + state.tShift[line], state.eMarks[last - 1]
        module = None if silent or state.level else _MODULE.match(state.src, start, end)
        if state.is_code_block(line) or not (found := module or pattern.match(state.src, start, end)):
            return False
        if not silent:
            state.line = line + 1 + found[0].count("\n")
            state.push("module" if module else "directive", "", 0).map = [line, state.line]
        return True

    return directive


def _parser() -> MarkdownIt:
    parser = MarkdownIt("commonmark").enable(["table", "strikethrough"])
    # An address that markdown-it refuses, such as javascript:, is a link to other parsers.
    parser.validateLink = lambda url: True  # type: ignore[method-assign]
    parser.use(admon_plugin).use(amsmath_plugin).use(deflist_plugin)
    parser.use(dollarmath_plugin, allow_space=False, allow_digits=False, double_inline=True)
    parser.use(footnote_plugin, inline=False, move_to_end=False, always_match_refs=True)
    parser.inline.ruler.before("text", "opaque", _opaque)
    return parser


@cache
def block_parser(is_mdx: bool = False) -> MarkdownIt:
    """MDX has no indented code, so that the text inside its components can be indented."""
    parser = _parser().disable(["code"] * is_mdx)
    interrupted = ["paragraph", "reference", "blockquote", "list"]
    parser.block.ruler.before("table", "directive", _directive_rule(is_mdx), {"alt": interrupted})
    return parser


@cache
def _noting_parser() -> MarkdownIt:
    parser = _parser()
    ruler = parser.inline.ruler
    for name, rule in list(zip(ruler.get_active_rules(), ruler.getRules(""), strict=True)):
        if name not in ("text", "entity"):
            ruler.at(name, _noting(name, rule))
    return parser


def inline_marks(text: str, references: Mapping[str, Any]) -> list[Mark]:
    """The markup of a passage, inner before outer. `references` are the page's link definitions."""
    found: dict[str, Any] = {"references": references, "tokens": [], "marks": []}
    _noting_parser().inline.parse(text, _noting_parser(), found, found["tokens"])
    return found["marks"]


def with_tabs_as_boxes(text: str) -> str:
    """MkDocs's `=== "Title"` holds its text as `!!! "Title"` does, and that has a plug-in."""
    return re.sub(
        r'(?m)^([ \t>]*)===[!+]?(?= +")', lambda found: found[0].replace("=", "?").replace("!", "+"), text
    )
