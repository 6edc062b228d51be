"""Filling documents from a translator, and counting what became of their entries."""

import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from phraseloom.documents.confidence import is_unsure
from phraseloom.documents.targets import Finding, Target
from phraseloom.formats.base import describe_counts
from phraseloom.formats.document import Draft
from phraseloom.results import Obstacle
from phraseloom.text.segment import Segment
from phraseloom.translator import Translation

Translate = Callable[[Iterable[Segment]], Iterator[Translation]]
_MOST_LISTED = 20  # of the stale entries


def _listed(lines: Sequence[object], most: int | None = _MOST_LISTED) -> list[str]:
    here = os.path.join(Path.cwd(), "")  # noqa: PTH118
    shown = [f"  {str(line).removeprefix(here)}" for line in lines[:most]]
    return shown + [f"  and {len(lines) - len(shown):,} more"] * (len(shown) < len(lines))


@dataclass
class Summary:
    """Counts of entries. An entry with plural forms counts once."""

    filled: int = 0
    kept: int = 0  # had a translation already
    flagged: int = 0  # of those filled
    unsure: int = 0  # left empty, being below the least confidence
    flags: Counter[str] = field(default_factory=Counter)
    written: list[Path] = field(default_factory=list)
    passed_over: list[str] = field(default_factory=list)  # why, for each file of a folder that was left out
    stale: list[Finding] = field(default_factory=list)  # of those kept: stale or broken
    records: list[Path] = field(default_factory=list)  # written beside the files
    caveats: list[str] = field(default_factory=list)  # about drafts that would ship
    dry_run: bool = False
    languages: dict[str, "Summary"] = field(default_factory=dict)  # of a run with `targets`: those filled,
    obstacles: dict[str, Obstacle] = field(default_factory=dict)  # and why each other was not

    def add(self, language: str, part: "Summary") -> None:
        for name in "filled", "kept", "flagged", "unsure", "flags", "stale":
            setattr(self, name, getattr(self, name) + getattr(part, name))
        for name in "written", "records", "caveats":
            setattr(self, name, list(dict.fromkeys(getattr(self, name) + getattr(part, name))))
        self.languages[language], self.dry_run = part, part.dry_run

    def _table(self) -> Iterator[str]:
        columns = "filled", "kept", "flagged"
        if self.languages:
            yield f"{'language':<12}" + "".join(f"{name:>9}" for name in columns)
        for code, part in self.languages.items():
            yield f"{code:<12}" + "".join(f"{getattr(part, name):>9,}" for name in columns)

    def __str__(self) -> str:
        flags = f" ({describe_counts(self.flags)})" if self.flags else ""
        entries = "entry" if self.filled == 1 else "entries"
        text = f"Filled {self.filled:,} {entries}, kept {self.kept:,}, flagged {self.flagged:,}{flags}."
        if self.unsure:
            text += f" Left {self.unsure:,} empty for low confidence."
        wrote = "Would write" if self.dry_run else "Wrote"
        if len(self.written) == 1:
            lines = [f"{text} {wrote} {_listed(self.written)[0].strip()}."]
        else:
            lines = [f"{text} {wrote} {len(self.written):,} files.", *_listed(self.written, None)]
        if self.records:
            lines.append(
                f"{wrote} {len(self.records):,} hidden record(s) of the drafts and sources, such as "
                f"{self.records[0].name}. Commit and copy each with its file."
            )
        if self.stale:
            lines += [f"Kept {len(self.stale):,} stale or broken. Edit or accept them:", *_listed(self.stale)]
        if self.passed_over:
            lines += [f"Passed over {len(self.passed_over):,} file(s):", *_listed(self.passed_over, 5)]
        left = (f"{code} was not filled: {obstacle.reason}" for code, obstacle in self.obstacles.items())
        return "\n".join([*self._table(), *lines, *self.caveats, *left])


def _draft(translations: dict[int, Translation]) -> Draft:
    """An entry is as good as its weakest form."""
    weakest = min(translations.values(), key=lambda one: (one.confidence or 0, one.match))
    flags = list(dict.fromkeys(flag for one in translations.values() for flag in one.flags))
    texts = {at: one.text for at, one in translations.items()}
    return Draft(texts, flags, weakest.origin, weakest.match, weakest.confidence)


def fill(targets: Sequence[Target], translate: Translate, min_confidence: float | None) -> Summary:
    """Give each of the documents its drafts. A segment that comes again is translated once."""
    summary = Summary()
    work = [(target, entry, target.wanted(entry)) for target in targets for entry in target.document.entries]
    segments = list(dict.fromkeys(entry.segments[at] for _, entry, wanted in work for at in wanted))
    translations = dict(zip(segments, translate(segments), strict=True))
    drafts = {
        entry: _draft({at: translations[entry.segments[at]] for at in wanted})
        for _, entry, wanted in work
        if wanted
    }
    unsure = {
        (target, entry.group or entry)
        for target, entry, wanted in work
        if wanted and is_unsure(drafts[entry].confidence, min_confidence)
    }
    for target, entry, wanted in work:
        if not wanted:
            summary.kept += target.is_translated(entry)
        elif (target, entry.group or entry) not in unsure:
            target.document.fill(entry, drafts[entry])
            summary.filled += 1
            summary.flagged += bool(drafts[entry].flags)
            summary.flags.update(drafts[entry].flags)
        elif all(entry.translations) and target.is_translated(entry):
            summary.kept += 1
        else:
            target.give_up(entry)
            summary.unsure += 1
    return summary
