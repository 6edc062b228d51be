"""The comments above an entry, and our note among them, in the formats that are written line by line."""

import re
from collections.abc import Iterator

from phraseloom.formats.document import SIGNATURE, Edit, with_note

_COMMENT = r"(?:#+|//|!)([^\n]*)|/\*((?:(?!\*/).)*)\*/|<!--((?:(?!-->).)*)-->"
_LAST_COMMENTS = re.compile(rf"^(?:[ \t]*(?:{_COMMENT})[ \t\r]*\n)++\Z", re.MULTILINE | re.DOTALL)
_LONGEST_COMMENT = 12  # lines


def comments_above(lines: list[str], line: int) -> list[str]:
    """The texts of the comments that stand right above the line of this number, in any format's style."""
    above = "".join(f"{text}\n" for text in lines[max(line - 1 - _LONGEST_COMMENT, 0) : line - 1])
    found = _LAST_COMMENTS.search(above)
    return list(map("".join, re.findall(_COMMENT, found[0], re.DOTALL))) if found else []


def whole_lines(text: str, start: int, end: int) -> Edit:
    """The edit that removes `start:end`, and its lines unless they hold more, such as a person's comment."""
    first, last = text.rfind("\n", 0, start) + 1, text.find("\n", end) + 1 or len(text)
    return Edit(start, end, "") if (text[first:start] + text[end:last]).strip() else Edit(first, last, "")


def note_above(text: str, start: int, sign: str = "#") -> re.Match[str] | None:
    """Among the comments right above the entry at `start`, the one with our note. Group 1 is its text."""
    comment = re.compile(rf"[ \t]*{sign} ?([^\r\n]*)\r?\n")
    end = text.rfind("\n", 0, start) + 1
    while end and not text[end:start].strip(" \t"):
        start = text.rfind("\n", 0, end - 1) + 1
        if not (found := comment.fullmatch(text, start, end)) or SIGNATURE in found[1]:
            return found
        end = start
    return None


def note_edits(text: str, start: int, note: str | None, sign: str = "#") -> Iterator[Edit]:
    """Put `note` above the entry at `start`, if that starts its line. "" removes ours, and None leaves it."""
    first = text.rfind("\n", 0, start) + 1
    if note is not None and (old := note_above(text, start, sign)):
        comment = with_note(old[1], note, " ")
        yield Edit(*old.span(1), comment) if comment else Edit(*old.span(), "")
    elif note and not text[first:start].strip():
        yield Edit(first, first, f"{text[first:start]}{sign} {note}\n")


def appended(text: str, lines: list[str]) -> Edit:
    gap = "\n" if lines and text and not text.endswith("\n") else ""
    return Edit(len(text), len(text), gap + "".join(f"{line}\n" for line in lines))
