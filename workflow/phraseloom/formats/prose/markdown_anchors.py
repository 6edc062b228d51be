"""Keeping a heading's address when its text is translated, so that links to it still find it."""

import html
import re
from collections import Counter
from collections.abc import Callable, Iterable
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import unquote

from phraseloom.formats.base import Pages
from phraseloom.text.languages import fold

_FRAGMENT = re.compile(
    r"""(?:\]\(<?|\]:[ \t]*<?|\b(?:href|to)=["'])(?![a-z]+:)[^\s()#"'<>]*#([^\s()"'<>]+)"""
)
_EXPLICIT_ID = re.compile(r"(?m)^#{1,6} .*\{:? ?#[\w-]+[^{}\n]*\}[ \t]*\r?$")


class _Site(NamedTuple):
    fragments: dict[str, set[str]]  # those that links end in, by `_key`
    writes_ids: bool  # as `## Title {#id}`


def _key(text: str) -> str:
    """What a heading and its address have in common, whichever generator made one from the other."""
    return re.sub(r"[\W_]", "", fold(text))


def _slug(text: str) -> str:
    """As GitHub makes it."""
    return re.sub(r"[^\w -]", "", text.strip().lower()).replace(" ", "-")


def _site(texts: Iterable[str]) -> _Site:
    fragments: dict[str, set[str]] = {}
    writes_ids = False
    for text in texts:
        writes_ids = writes_ids or bool(_EXPLICIT_ID.search(re.sub(r"(?ms)^(`{3,}).*?^\1", "", text)))
        for fragment in map(unquote, _FRAGMENT.findall(text)):
            fragments.setdefault(_key(fragment), set()).add(fragment)
    return _Site(fragments, writes_ids)


@lru_cache(maxsize=1)
def _site_of(pages: Pages) -> _Site:
    return _site(path.read_text(encoding="utf-8", errors="replace") for path in pages.paths)


class Anchors:
    """The addresses of one page's headings, in order.

    A site that writes `{#id}` gets that on every heading. Others would show it, so there a heading gets an
    HTML anchor, and only if one of the pages links to it.
    """

    def __init__(self, text: str, pages: Pages, is_mdx: bool) -> None:
        self._own, self._all, self._seen = _site([text]), _site_of(pages), Counter[str]()
        self._writes_ids = self._own.writes_ids or (
            self._all.writes_ids and not is_mdx
        )  # MDX may refuse them

    def keeper(self, heading: str) -> Callable[[str], str]:
        """What gives a translation of the next `heading` the address that the heading has."""
        repeats, self._seen[_key(heading)] = self._seen[_key(heading)], self._seen[_key(heading)] + 1
        slug = _slug(heading) + (f"-{repeats}" if repeats else "")
        linked = sorted(
            self._own.fragments.get(_key(slug), set()) | self._all.fragments.get(_key(slug), set())
        )
        names = sorted(linked, key=lambda name: name != slug) or [slug] * (self._writes_ids and bool(slug))

        def kept(translation: str) -> str:
            lost = [name for name in names if name != _slug(translation)]
            written = (
                f" {{#{lost.pop(0)}}}"
                if lost and self._writes_ids and re.fullmatch(r"[\w-]+", lost[0])
                else ""
            )
            return "".join(f'<a id="{html.escape(name)}"></a>' for name in lost) + translation + written

        return kept
