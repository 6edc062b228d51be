"""Writing a translation's tokens out inside the structure of its source."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

from phraseloom.text.marks import is_word
from phraseloom.text.markup.keys import place_key
from phraseloom.text.markup.parse import Parsed, token_spans
from phraseloom.text.markup.stand_ins import OPEN_ENDED
from phraseloom.text.markup.style import Style
from phraseloom.text.scripts import is_unspaced

Span = tuple[int, int]
_joins_on = re.compile(r"-?[^\W_]").match


class Placement(NamedTuple):
    """Where the parts of a `Parsed` go among the target's tokens."""

    slots: dict[int, int]  # the source token behind a target token
    pairs: list[Span]  # in the order of `Parsed.pairs`
    walls: dict[int, int]  # the target token before which a source's wall stands


def _is_spaced_letter(text: str) -> bool:
    return bool(_joins_on(text)) and not is_unspaced(text[-1])


def _gaps(source: Parsed, spaces: list[str], placement: Placement) -> None:
    """Put line breaks and the like at spaces about as far into the target as they were in the source."""
    walled = set(placement.walls.values())
    free = [at for at, space in enumerate(spaces) if space == " " and at not in walled]
    for position, written in source.gaps.items():
        wanted = max(round(position * (len(spaces) - 1) / len(source.tokens)), 1)
        if free:
            spaces[free.pop(min(bisect_left(free, wanted), len(free) - 1))] = written
        elif written.strip() or wanted < len(spaces) - 1:  # an entity is never lost
            spaces[min(wanted, len(spaces) - 1)] += written


def _fill_slots(source: Parsed, words: list[str], spaces: list[str], placement: Placement) -> None:
    for at, origin in placement.slots.items():
        words[at] = source.slots[origin].text
    for at, origin in placement.slots.items():
        slot = source.slots[origin]
        if slot.kind not in OPEN_ENDED or "￭" in source.tokens[origin]:
            continue
        if at and not spaces[at] and _is_spaced_letter(words[at - 1][-1:]):
            spaces[at] = " "
        following = "".join(
            word + space for word, space in zip(words[at + 1 : at + 3], spaces[at + 2 :], strict=False)
        )
        if not spaces[at + 1] and _is_spaced_letter(following[:2].rstrip()):
            if words[at + 1] == "-":  # in `example.com-Seite`, the compound would lengthen the address
                words[at + 1] = ""
            spaces[at + 1] = " "


def restore(source: Parsed, tokens: Sequence[str], joined: str, placement: Placement, style: Style) -> str:
    """The final text. `joined` is the text of `tokens` alone."""
    spans = token_spans(tokens, joined)
    words = [joined[start:end] for start, end in spans]
    edges = [0, *(edge for span in spans for edge in span), len(joined)]
    # What stands before each token, and after the last.
    spaces = [joined[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True)]
    _fill_slots(source, words, spaces, placement)
    _gaps(source, spaces, placement)
    for position, at in placement.walls.items():
        if at < len(words) and not words[at] and spaces[at + 1] == " ":  # a word that was dropped
            spaces[at + 1] = ""
        spaces[at] = source.gaps.get(position, "") + source.walls[position]
    if source.key:
        usable = [is_word(token) and at not in placement.slots for at, token in enumerate(tokens)]
        _mark_key(source, words, spaces, usable)
    quotes = [span for pair, span in zip(source.pairs, placement.pairs, strict=True) if pair.kind == "quote"]
    for pair, (start, end) in reversed(list(zip(source.pairs, placement.pairs, strict=True))):  # inner first
        if pair.kind == "quote":
            quotes.pop()
        if pair.kind != "bracket":
            inside_quote = any(first <= start and end <= last for first, last in quotes[-8:])
            opening, closing = style.marks(pair, inside_quote)
            words[start] = opening + words[start]
            words[end - 1] += closing
    return "".join(space + word for space, word in zip(spaces, [*words, ""], strict=True))


def _mark_key(source: Parsed, words: list[str], spaces: list[str], usable: list[bool]) -> None:
    assert source.key
    if not words:
        spaces[0] += source.key.sign + source.key.letter
        return
    starts = [0, *accumulate(map(len, words))]
    spans = [(starts[at], starts[at + 1]) for at, good in enumerate(usable) if good]
    offset, sign = place_key(source.key, "".join(words), spans)
    # A sign alone goes before its letter; a letter in brackets goes after the last word.
    at = max(bisect_left(starts, offset + (len(sign) == 1)) - 1, 0)
    words[at] = words[at][: offset - starts[at]] + sign + words[at][offset - starts[at] :]
