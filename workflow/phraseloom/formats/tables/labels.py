"""Columns that describe each row: its languages, its context, and whether its translation is finished."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from pathlib import Path

from phraseloom.formats.base import Request, Unit
from phraseloom.text.languages import fold, is_code, is_language, primary, stated_language

_LANGUAGE = r"[ _-]?(lang|language|locale)([ _-]?(code|id))?"
_HEADINGS = {
    "source": re.compile(rf"(source|src|from){_LANGUAGE}|sl|lang(uage)?[ _-]?(1|src|source|from)"),
    "target": re.compile(rf"(target|tgt|trg|to|dest){_LANGUAGE}|tl|lang(uage)?[ _-]?(2|tgt|target|to)"),
    "either": re.compile(_LANGUAGE),
    "pair": re.compile(r"lp|direction|(lang|language)?[ _-]?pair"),
    "fuzzy": re.compile("fuzzy"),
    "status": re.compile("state|status"),
    "context": re.compile("context|msgctxt|key"),
}
_UNFINISHED = re.compile(
    r"fuzzy|untranslated|not.translated|unfinished|draft|needs.(translation|review|edit|work).*"
)


@lru_cache(maxsize=4096)
def cell_language(cell: str, source: str, target: str) -> str:
    """The language that `cell` states. Wordfast has codes such as `FR-01`."""
    return stated_language(re.sub(r"-0\d$", "", cell.strip()), (source, target))


class Labels:
    """Reads the describing columns, given by position, of one table's rows."""

    def __init__(self, request: Request, positions: dict[str, int]) -> None:
        self.request, self.positions = request, positions
        self.present: set[str] = set()
        self.found = False
        self._direction = lru_cache(maxsize=1024)(self._judge)

    @classmethod
    def by_heading(cls, request: Request, headings: Sequence[str], texts: Sequence[int]) -> "Labels":
        """Where the `texts` columns are headed by their languages, no other column can overrule that."""
        positions = {
            role: at
            for at, heading in reversed(list(enumerate(headings)))
            for role, pattern in _HEADINGS.items()
            if at not in texts and pattern.fullmatch(fold(heading))
        }
        if stated_language(headings[texts[1]], (request.source, request.target)):
            positions = {role: at for role, at in positions.items() if role in ("fuzzy", "status", "context")}
        return cls(request, positions)

    def cell(self, role: str, cells: Sequence[str]) -> str:
        at = self.positions.get(role, len(cells))
        return cells[at].strip() if at < len(cells) else ""

    def _judge(self, source: str, target: str, either: str, pair: str) -> int:
        request = self.request
        first, _, second = either.replace("_", "-").partition("-")
        if (
            second.islower()
            and is_language(second)
            and primary(request.source) in map(primary, (first, second))
        ):
            either, pair = "", either  # "en-de" is two languages
        if halves := re.fullmatch(r"([a-z]{2,3}(?:[_-][A-Z]\w+)?)\s*(?:-?>|[-_|2])\s*(\S+)", pair):
            source, target = source or halves[1], target or halves[2]
        source, target = (
            cell if is_code(cell) else cell_language(cell, request.source, request.target)
            for cell in (source, target)
        )
        either = cell_language(either, request.source, request.target)
        self.present |= {source, target, either}
        return request.direction(source, target) if not either or any(request.positions([either])) else 0

    def direction(self, cells: Sequence[str]) -> int:
        """As `Request.direction`, for the languages that the row states."""
        return self._direction(*(self.cell(role, cells) for role in ("source", "target", "either", "pair")))

    def states_languages(self, cells: Sequence[str]) -> bool:
        spoken = self.request.source, self.request.target
        return all(cell_language(self.cell(role, cells), *spoken) for role in self.positions)

    def when_finished(self, cells: Sequence[str]) -> dict[int, str]:
        """The cells that call the row unfinished, by position, with what they say once it is finished."""
        changes = {}
        if self.cell("fuzzy", cells).lower() in ("true", "yes", "1", "x", "fuzzy"):
            changes[self.positions["fuzzy"]] = "False"
        if _UNFINISHED.fullmatch(self.cell("status", cells).lower()):
            changes[self.positions["status"]] = "translated"
        return changes

    def is_fuzzy(self, cells: Sequence[str]) -> bool:
        return bool(self.when_finished(cells))

    def screen(self, unit: Unit, cells: Sequence[str]) -> Iterator[Unit]:
        """`unit` the right way round, unless its row's `cells` rule it out."""
        if not self.positions:
            yield unit
        elif not (direction := self.direction(cells)):
            self.request.skipped["other language"] += 1
        elif self.is_fuzzy(cells):
            self.found = True
            self.request.skipped["fuzzy"] += 1
        else:
            self.found = True
            unit = unit._replace(context=self.cell("context", cells))
            yield unit if direction > 0 else unit._replace(source=unit.targets[0], targets=(unit.source,))

    def check_found(self, path: Path) -> None:
        if self.present and not self.found:
            raise self.request.no_pairs(path, self.present)
