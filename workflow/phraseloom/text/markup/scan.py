"""Finding the markup in a text, and which of its marks belong together."""

import re
from dataclasses import dataclass
from typing import Literal

import regex

from phraseloom.text.markup.patterns import BRACKETS, DOUBLE_QUOTES, KINDS, LEADING, TRAILING, scanner
from phraseloom.text.scripts import is_unspaced

DEEPEST = 50  # marks that are open at once; a further one counts as unpaired
LONGEST_TRAIL = 64  # characters of emoji

# slot: an opaque span. wall: a break that no word may cross. gap: white space other than one space.
Role = Literal["text", "slot", "wall", "gap", "open", "close"]

_BLOCK_NAMES = (
    "address article aside blockquote body br button caption dd details dialog div dl dt fieldset "
    "figcaption figure footer form h1 h2 h3 h4 h5 h6 head header hr html legend li main nav ol optgroup "
    "option p section select summary table tbody td textarea tfoot th thead title tr ul"
)
_VOID_NAMES = "area base col embed img input link meta source track wbr"
_BLOCKS, _VOID = frozenset(_BLOCK_NAMES.split()), frozenset(_VOID_NAMES.split())
ELEMENTS = _BLOCKS | _VOID | {"audio", "iframe", "label", "script", "span", "video"}
_tag_name = re.compile(r"</?([^\s/>]+)").match
_closing_tags = re.compile(r"</([^\s/<>]+)").findall
_leading = regex.compile(LEADING, regex.V1).match
_trailing = regex.compile(TRAILING, regex.V1).search
# Placeholders that stand for tags, such as %(link_start)s and {end_link}.
_TAG_LIKE = re.compile(r"(?i)(?<![a-z])(?:(start|begin|open)|end|close)(?![a-z])")
_NAMES_A_TAG = re.compile(r"(?i)(?<![a-z])(link|tag|bold|strong|em|span|a|b|url|anchor)(?![a-z])")
_NAMED = re.compile(r"%\(\w+\)s|[$%]?\{+\w+\}")
_BEFORE_SINGLE_QUOTE = '([{<>"“„«*_~—–/:=：，'


def _as_tag(placeholder: str) -> re.Match[str] | None:
    """The word that makes it stand for a tag, if it does. Group 1 is set where it opens one."""
    return _TAG_LIKE.search(placeholder) if _NAMES_A_TAG.search(placeholder) else None


@dataclass(eq=False)
class Mark:
    """A stretch of markup. `kind` is a key of `KINDS`, or "own" for a pattern of the user's."""

    start: int
    end: int
    kind: str
    role: Role = "slot"
    family: str = ""  # what an opening mark shares with the one that closes it
    partner: "Mark | None" = None


def _is_letter(character: str) -> bool:
    return character.isalnum() and not is_unspaced(character)


class Scan:
    """The marks of `text`, in order. Opening and closing marks are paired, and properly nested."""

    def __init__(self, text: str, own: tuple[str, ...] = (), ignored: str = "") -> None:
        """Quotation marks in `ignored` are letters of this text."""
        self.text, self.ignored = text, ignored
        self.marks: list[Mark] = []
        self.unpaired = False  # whether a tag or link lacks its other half
        self._open: list[Mark] = []
        self._closed_tags = set(_closing_tags(text)) if "</" in text else set()
        at, end, search = self._wall_from(0, 0), len(text.rstrip()), scanner(own).search
        if emoji := not text.isascii() and _trailing(text, max(end - LONGEST_TRAIL, at), end):
            end = emoji.start()
        while at < end and (found := search(text, at, end)):
            kind = found.lastgroup if found.lastgroup in KINDS else "own"
            at = max(self._take(Mark(*found.span(), kind)) if found[0] else 0, found.start() + 1)
        if max(at, end) < len(text):
            self.marks.append(Mark(max(at, end), len(text), "space", "wall"))
        while self._open:
            self._give_up(self._open.pop())

    def _wall_from(self, start: int, end: int) -> int:
        """Add a wall that takes in any bullet after `end`, and return where it ends."""
        end = found.end() if (found := _leading(self.text, end)) else end
        if end > start:
            self.marks.append(Mark(start, end, "space", "wall"))
        return end

    def _take(self, mark: Mark) -> int:
        """Give `mark` its role, and return where the scan goes on."""
        written = self.text[mark.start : mark.end]
        match mark.kind:
            case "space":
                return self._space(mark, written)
            case "tag":
                return self._tag(mark, written)
            case "emphasis":
                return self._emphasis(mark, written)
            case "bracket" | "link_end":
                return self._bracket(mark, written)
            case "divider":
                mark.role = "wall"
                self.marks.append(mark)
            case "ordered" if written.startswith("&lt;") and not written.endswith("/&gt;"):
                closes = written[4] == "/"
                name = written[4 + closes : -4].split()[0]
                self._pair(mark, f"&lt;{name}", opens=not closes, closes=closes)
            case "ordered" if written.startswith("[X"):
                self._mask(mark)
            case "quote":
                self._quote(mark, written)
            case "entity_quote":
                self._pair(mark, "&quot;", opens=True, closes=True)
            case "link_open" | "link_close":
                self._pair(mark, "`", opens=mark.kind == "link_open", closes=mark.kind == "link_close")
            case "named" if found := _as_tag(written):
                self._pair(mark, "placeholder", opens=bool(found[1]), closes=not found[1])
            case "address":  # it ends before `%(link_end)s`, as it does before a tag
                if tag := next((one for one in _NAMED.finditer(written) if _as_tag(one[0])), None):
                    mark.end = mark.start + tag.start()
                self.marks.append(mark)
            case _:
                self.marks.append(mark)
        return mark.end

    def _around(self, mark: Mark) -> tuple[str, str]:
        last = self.marks[-1] if self.marks else None
        if last and last.end == mark.start and (last.kind, last.role) == ("named", "open"):
            return ">", self.text[mark.end : mark.end + 1] or " "  # %(link_start)s ends as a tag does
        return self.text[max(mark.start - 1, 0) : mark.start] or " ", self.text[
            mark.end : mark.end + 1
        ] or " "

    def _space(self, mark: Mark, written: str) -> int:
        """A line break inside a sentence is a gap. Any other, and a tab, is a wall."""
        before, after = self._around(mark)
        bullet = (found := _leading(self.text, mark.end)) and found.end() > mark.end
        wrapped = written.count("\n") == 1 and not (bullet or before in ".:!?>。：！？" or after.isupper())
        is_hard = written.startswith(("\\", "  "))  # as Markdown marks a break that is meant
        if "\t" in written or ("\n" in written and (is_hard or not wrapped)):
            return self._wall_from(mark.start, mark.end)
        mark.role = "gap"
        self.marks.append(mark)
        return mark.end

    def _tag(self, mark: Mark, written: str) -> int:
        name = found[1] if (found := _tag_name(written)) else ""
        element, closes = name.lower(), written[1] == "/"
        has_bare_words = "=" not in written and len(written.rstrip("/> ").split()) > 1
        if has_bare_words and element not in ELEMENTS and name not in self._closed_tags:
            return mark.start + 1  # prose, as in <not set>
        in_sentence = (
            self.text[max(mark.start - 2, 0) : mark.start].endswith(" ") and name in self._closed_tags
        )
        in_sentence = in_sentence and self.text[mark.start - 2].isalpha()
        if element in _BLOCKS and not (self._find(f"<{element}") if closes else in_sentence):
            mark.role = "wall"
            self.marks.append(mark)
        elif written.endswith("/>") or (name not in self._closed_tags and element in _VOID):
            self.marks.append(mark)
        else:
            self._pair(mark, f"<{element}", opens=not closes, closes=closes)
        return mark.end

    def _mask(self, mark: Mark) -> None:
        """Masks that hug some words, as in `[X0X]the page[X9X]`, stand for a pair of tags."""
        before, after = self._around(mark)
        opens = _is_letter(after) and not _is_letter(before)
        is_innermost = bool(self._open) and self._open[-1].family == "mask"
        self._pair(mark, "mask", opens, closes=is_innermost and not (before.isspace() or _is_letter(after)))

    def _emphasis(self, mark: Mark, written: str) -> int:
        """Each character of `***` is a mark of its own, since they may close one at a time."""
        before, after = self._around(mark)
        size = 2 if written == "~~" else 1
        closing = not before.isspace() and (written[0] != "_" or not _is_letter(after))
        for start in range(mark.start, mark.end, size):
            one = Mark(start, start + size, "emphasis")
            closing = closing and self._find(written[:size]) is not None
            if closing and _is_letter(after) and not _is_letter(before) and before not in ".:!?":
                closing = False  # as the second star of *a (*b*)*
            opens = not after.isspace() and (len(written) > 1 or not _is_letter(before)) and len(written) < 7
            self._pair(one, written[:size], opens, closing)
        return mark.end

    def _bracket(self, mark: Mark, written: str) -> int:
        if mark.kind == "link_end" and not self._find("]"):
            mark.kind, mark.end = "bracket", mark.start + 1
        opens = written[-1] in BRACKETS and mark.kind == "bracket" and written[0] != "]"
        self._pair(mark, BRACKETS[written[-1]] if opens else written[0], opens, not opens)
        if mark.kind == "link_end" and mark.partner:
            mark.partner.kind = mark.kind
        elif mark.partner and mark.partner.end - mark.partner.start == 2:
            mark.partner.start += 1  # no image follows this "!"
        return mark.end

    def _quote(self, mark: Mark, written: str) -> None:
        if written in self.ignored:
            return
        before, after = self._around(mark)
        family = '"' if written in DOUBLE_QUOTES else "'"
        opener = self._find(family)
        spaced = opener is not None and self.text[opener.start] + written in ("«»", "‹›")
        closes = (spaced or not before.isspace()) and written not in "„‚「『"
        opens = (written in "«‹" or not after.isspace()) and not _is_letter(before) and written not in "」』"
        if family == "'":
            opens = opens and (
                before.isspace() or before in _BEFORE_SINGLE_QUOTE or bool(is_unspaced(before))
            )
            closes = closes and not _is_letter(after)
        elif opens and self.marks and self.marks[-1].role == "open" and self.marks[-1].end == mark.start:
            closes = closes and self.marks[-1] is opener  # as the second quote of "<b>"a"</b>"
        self._pair(mark, family, opens, closes)

    def _find(self, family: str) -> Mark | None:
        return next((mark for mark in reversed(self._open) if mark.family == family), None)

    def _pair(self, mark: Mark, family: str, opens: bool, closes: bool) -> None:
        mark.family = family
        self.marks.append(mark)
        opener = self._find(family) if closes else None
        if opener and mark.kind in ("quote", "emphasis", "bracket"):  # these do not cut through a tag
            inner = self._open[self._open.index(opener) + 1 :]
            opener = None if any(one.family[1:] in self._closed_tags for one in inner) else opener
        if opener:
            while (inner_mark := self._open.pop()) is not opener:
                self._give_up(inner_mark)
            mark.role, mark.partner, opener.partner = "close", opener, mark
        elif opens and len(self._open) < DEEPEST:
            mark.role = "open"
            self._open.append(mark)
        else:
            self._give_up(mark)

    def _give_up(self, mark: Mark) -> None:
        """A mark without a partner is punctuation, or else a span that keeps its place in the order."""
        mark.role = "text" if mark.kind in ("quote", "emphasis", "bracket") else "slot"
        self.unpaired |= mark.kind in ("tag", "link_open", "link_close") or mark.family in ("]", "}", "~~")
