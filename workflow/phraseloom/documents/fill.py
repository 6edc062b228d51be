"""Filling documents from a translator, and counting what became of their entries."""

import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from phraseloom.documents.confidence import is_unsure
from phraseloom.documents.targets import Finding, Target
from phraseloom.formats.base import describe_counts
from phraseloom.formats.document import Draft, Entry
from phraseloom.formats.settings import Syntax
from phraseloom.formats.syntax import Message
from phraseloom.results import Obstacle
from phraseloom.text.segment import Segment
from phraseloom.translator import Translation

Translate = Callable[[Iterable[Segment]], Iterator[Translation]]
Wanted = tuple[Segment, Syntax]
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


def in_syntax(wanted: Iterable[Wanted], translate: Translate) -> dict[Wanted, Translation]:
    """The translations. The memory knows a text as its file had it, so a masked one is asked for twice."""
    messages = {(segment, syntax): Message(segment.text, syntax) for segment, syntax in dict.fromkeys(wanted)}
    masked = {
        (segment, syntax): segment._replace(text=one.text) for (segment, syntax), one in messages.items()
    }
    segments = list(dict.fromkeys(one for (segment, _), plain in masked.items() for one in (plain, segment)))
    found, translations = dict(zip(segments, translate(segments), strict=True)), {}
    for key, plain in masked.items():
        stored, best = found[key[0]], found[plain]
        is_stored = stored is not best and stored.origin == "memory"
        translations[key] = stored if is_stored else replace(best, text=messages[key].written(best.text))
    return translations


def _drafts(
    work: Sequence[tuple[Target, Entry, list[int]]], translate: Translate, syntax: Syntax | None
) -> dict[Entry, Draft]:
    asked = {
        entry: {at: (entry.original(at), syntax or entry.syntax) for at in wanted}
        for _, entry, wanted in work
        if wanted
    }
    every = (
        one for entry, own in asked.items() if entry.syntax is not Syntax.VERBATIM for one in own.values()
    )
    translations = in_syntax(every, translate)
    return {
        entry: Draft({at: segment.text for at, (segment, _) in own.items()}, [], "source", 100, 1.0)
        if entry.syntax is Syntax.VERBATIM
        else _draft({at: translations[one] for at, one in own.items()})
        for entry, own in asked.items()
    }


def fill(
    targets: Sequence[Target],
    translate: Translate,
    min_confidence: float | None,
    syntax: Syntax | None = None,
) -> Summary:
    """Give each of the documents its drafts. A segment that comes again is translated once."""
    summary = Summary()
    work = [(target, entry, target.wanted(entry)) for target in targets for entry in target.document.entries]
    drafts = _drafts(work, translate, syntax)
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
