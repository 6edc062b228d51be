"""The tokens that stand for opaque spans.

All placeholders share one token, so what is learnt with `%(name)s` serves for `{title}`. The count in a
plural stands as its category, such as `{few}`, so that the words around it agree with it.
"""

import re
from collections import defaultdict, deque

from phraseloom.text.markup.icu import COUNT
from phraseloom.text.markup.parse import Parsed, Slot
from phraseloom.text.markup.patterns import STAND_IN, find_positional

PLACEHOLDER, CODE, SIGN, TAG = "{x}", "{code}", "{sign}", "{tag}"
_BY_KIND = {"code": CODE, "address": CODE, "technical": CODE, "sign": SIGN, "entity_quote": SIGN, "tag": TAG}
PLACEHOLDERS = frozenset({"named", "variable", "positional"})
ORDERED = frozenset({"positional", "ordered", "tag", "sign", "entity_quote", "link_open", "link_close"})
OPEN_ENDED = frozenset({"address", "technical", "variable", "own"})  # a letter must not touch them

NAMES_A_COUNT = re.compile(r"(?i)count|num|total|amount|(?<![a-z])n(?![a-z])|^%.*[diu]$")


def count_slot(parsed: Parsed) -> Slot | None:
    """The placeholder that a plural's number goes into, as far as its name tells."""
    found = [slot for slot in parsed.slots.values() if slot.kind in PLACEHOLDERS]
    return min(
        found, key=lambda slot: (slot.text != COUNT, not NAMES_A_COUNT.search(slot.text)), default=None
    )


def is_ordered(slot: Slot) -> bool:
    """Whether it keeps its order among its like. So does `<code>%s</code>`, for the `%s` in it."""
    return slot.kind in ORDERED or (slot.kind in ("code", "address") and bool(find_positional(slot.text)))


def names(parsed: Parsed, form: str = "") -> dict[int, str]:
    """The name of each slot, for a translation in the plural category `form`."""
    count = count_slot(parsed) if form else None
    return {
        at: f"{{{form}}}" if slot == count else _BY_KIND.get(slot.kind, PLACEHOLDER)
        for at, slot in parsed.slots.items()
    }


def slot_links(source: Parsed, target: Parsed) -> dict[int, int]:
    """For each of the target's slots that has one, the source's slot with the same text."""
    waiting: dict[str, deque[int]] = defaultdict(deque)
    for at, slot in source.slots.items():
        waiting[slot.text].append(at)
    return {at: waiting[slot.text].popleft() for at, slot in target.slots.items() if waiting[slot.text]}


def tell_apart(
    source: Parsed, target: Parsed, source_names: dict[int, str], numbered: bool
) -> dict[int, str]:
    """The target's names for a training pair, changing `source_names` where the two sides disagree.

    Equal names within a phrase pair are filled in from left to right. So a slot that changes places with its
    like is `numbered`. That keeps the phrases around it out of use, as does having no counterpart.
    """
    links, latest = slot_links(source, target), dict[str, int]()
    target_names = dict.fromkeys(target.slots, "{added}")
    for at, origin in links.items():
        name = source_names[origin]
        if numbered and origin < latest.get(name, -1):
            source_names[origin] = f"{name[:-1]}2}}"
        else:
            latest[name] = origin
        target_names[at] = source_names[origin]
    source_names.update((at, "{dropped}") for at in source.slots.keys() - links.values())
    return target_names


def fill(parsed: Parsed, slot_names: dict[int, str]) -> None:
    for at, name in slot_names.items():
        parsed.tokens[at] = parsed.tokens[at].replace(STAND_IN, name)
