"""A format's inline codes as the tags and placeholders that a translator keeps, and back again."""

import re
from bisect import bisect_right
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import count
from typing import NamedTuple


class Code(NamedTuple):
    raw: str  # as the file has it
    shown: str = ""  # what it stands for, if a translator would know that: "%s" or "<b>"
    opens: str = ""  # the name that an opening code shares with its closing one
    closes: str = ""


def _identity(code: Code) -> str:
    """What a code has in common with itself in a translation, where a tool may have rewritten its tag."""
    found = re.match(r"""<[^<>]*?\sid=["']([^"']*)""", code.raw)
    return found[1] if found else code.raw


def _partners(codes: Sequence[Code]) -> dict[int, int]:
    """For each closing code that ends a well-nested pair, the position of the opening one."""
    partners: dict[int, int] = {}
    stack: list[int] = []
    waiting: Counter[str] = Counter()
    for at, code in enumerate(codes):
        if code.opens:
            stack.append(at)
            waiting[code.opens] += 1
        while waiting[code.closes] and at not in partners:
            opening = stack.pop()
            waiting[codes[opening].opens] -= 1
            if codes[opening].opens == code.closes:
                partners[at] = opening
    return partners


def _occurrences(names: Iterable[str], text: str) -> Iterator[tuple[int, list[str]]]:
    """Each position in `text` at which some of `names` stand, and those, shortest first.

    A regular expression would try every name at every position, and a paragraph may have thousands.
    """
    known = set(names) - {""}
    ordered, lengths = sorted(known), sorted(set(map(len, known)))
    initials = "|".join(map(re.escape, sorted({name[0] for name in known})))
    for initial in re.finditer(initials, text) if known else ():
        start, found = initial.start(), []
        for length in lengths:
            if start + length > len(text):
                break
            if (piece := text[start : start + length]) in known:
                found.append(piece)
            longer = bisect_right(ordered, piece)
            if longer == len(ordered) or not ordered[longer].startswith(piece):
                break
        if found:
            yield start, found


def _split(names: Iterable[str], text: str) -> list[str]:
    """`text` as words and names by turns, with words at both ends."""
    parts: list[str] = []
    position = 0
    for start, found in _occurrences(names, text):
        if start >= position:
            parts += text[position:start], found[-1]
            position = start + len(found[-1])
    return [*parts, text[position:]]


class Coded:
    """A text with codes. In `text` a pair of codes is `<g1>` and `</g1>`, and a single one is `<x2/>`.

    `escape` writes plain text as the format needs it, such as `&amp;` for `&`.
    """

    has_branches = False  # as a plural has. A translation may add one, and so repeat a code.

    def __init__(self, pieces: Sequence[str | Code], escape: Callable[[str], str]) -> None:
        self._pieces, self._escape = pieces, escape
        self._codes = [piece for piece in pieces if isinstance(piece, Code)]
        self._partners = _partners(self._codes)
        self._closers = {opening: closing for closing, opening in self._partners.items()}
        self._names = self._choose_names("".join(piece for piece in pieces if isinstance(piece, str)))
        names = iter(self._names)
        self.text = "".join(piece if isinstance(piece, str) else next(names) for piece in pieces)

    def _choose_names(self, words: str) -> list[str]:
        taken = set(re.findall(r"</?[gx](\d+)/?>", words))
        numbers = (number for number in map(str, count(1)) if number not in taken)
        shown = {code.shown for code in self._codes} - {""}
        distinct = shown - {name for _, found in _occurrences(shown, words) for name in found}
        names: dict[int, str] = {}
        for at, code in enumerate(self._codes):
            if at in self._closers:
                pair = code.shown, self._codes[self._closers[at]].shown
                if not distinct.issuperset(pair):
                    number = next(numbers)
                    pair = f"<g{number}>", f"</g{number}>"
                names[at], names[self._closers[at]] = pair
            elif at not in names:
                usable = code.shown in distinct and not (code.opens or code.closes)
                names[at] = code.shown if usable else f"<x{next(numbers)}/>"
        return [names[at] for at in range(len(names))]

    def _by_name(self, names: Iterable[str]) -> dict[str, deque[int]]:
        """The positions of the codes, given a name for each. A closing code is found by its partner."""
        positions: dict[str, deque[int]] = defaultdict(deque)
        for at, name in enumerate(names):
            if at not in self._partners:
                positions[name].append(at)
        return positions

    def named(self, translation: "Coded") -> str:
        """The text of `translation`, with its codes named as they are here, whatever their order."""
        unused = self._by_name(map(_identity, self._codes))
        ours: dict[int, int] = {}
        for at, code in enumerate(translation._codes):
            if at not in translation._partners and (same := unused[_identity(code)]):
                ours[at] = same.popleft()
            elif (opening := ours.get(translation._partners.get(at, -1))) in self._closers:
                ours[at] = self._closers[opening]
        names = (self._names[ours[at]] if at in ours else own for at, own in enumerate(translation._names))
        return "".join(piece if isinstance(piece, str) else next(names) for piece in translation._pieces)

    def restore(self, translation: str) -> tuple[str, bool]:
        """`translation` as the file must have it, and whether its codes came back whole.

        If they did not, the codes that open the source go first and the others last, which is well formed.
        """
        if not self._codes:
            return self._escape(translation), True
        parts = _split(self._names, translation)
        if self.has_branches and set(parts[1::2]) == set(self._names):
            by_name = {name: code.raw for name, code in zip(self._names, self._codes, strict=True)}
            return "".join(
                by_name[part] if at % 2 else self._escape(part) for at, part in enumerate(parts)
            ), True
        order = self._order(parts[1::2])
        if order is None:
            leading = next(
                (at for at, piece in enumerate(self._pieces) if isinstance(piece, str) and piece), 0
            )
            leading = sum(isinstance(piece, Code) for piece in self._pieces[:leading])
            raws = [code.raw for code in self._codes]
            return "".join([*raws[:leading], self._escape("".join(parts[::2])), *raws[leading:]]), False
        parts[::2] = map(self._escape, parts[::2])
        parts[1::2] = (self._codes[at].raw for at in order)
        return "".join(parts), True

    def _order(self, names: list[str]) -> list[int] | None:
        """Which code each of `names` stands for; None unless each comes once, and pairs are nested."""
        if Counter(names) != Counter(self._names):
            return None
        unused = self._by_name(self._names)
        order: list[int] = []
        expected: list[int] = []
        for name in names:
            if expected and self._names[expected[-1]] == name:
                order.append(expected.pop())
            elif unused[name]:
                order.append(unused[name].popleft())
                if order[-1] in self._closers:
                    expected.append(self._closers[order[-1]])
            else:
                return None
        return order
