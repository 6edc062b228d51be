"""Filling documents from a translator, and counting what became of their entries."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from phraseloom.documents.confidence import is_unsure
from phraseloom.formats import describe_counts
from phraseloom.formats.document import LOCKED, OBSOLETE, Document, Draft, Entry
from phraseloom.systems.translator import Translation
from phraseloom.text.segment import Segment

Translate = Callable[[Iterable[Segment]], Iterator[Translation]]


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

    def __str__(self) -> str:
        flags = f" ({describe_counts(self.flags)})" if self.flags else ""
        entries = "entry" if self.filled == 1 else "entries"
        text = f"Filled {self.filled:,} {entries}, kept {self.kept:,}, flagged {self.flagged:,}{flags}."
        if self.unsure:
            text += f" Left {self.unsure:,} empty for low confidence."
        text += (
            f" Wrote {self.written[0]}." if len(self.written) == 1 else f" Wrote {len(self.written):,} files."
        )
        if self.passed_over:
            text += f"\nPassed over {len(self.passed_over):,} file(s). The first is {self.passed_over[0]}"
        return text


def _wanted(entry: Entry, overwrite: bool) -> list[int]:
    """The positions of the segments to translate."""
    pairs = enumerate(zip(entry.segments, entry.translations, strict=True))
    return [at for at, (segment, old) in pairs if segment.text.strip() and (overwrite or not old.strip())]


def _draft(translations: dict[int, Translation]) -> Draft:
    """An entry is as good as its weakest form."""
    weakest = min(translations.values(), key=lambda one: (one.confidence or 0, one.match))
    flags = list(dict.fromkeys(flag for one in translations.values() for flag in one.flags))
    texts = {at: one.text for at, one in translations.items()}
    return Draft(texts, flags, weakest.origin, weakest.match, weakest.confidence)


def fill(
    documents: Sequence[Document], translate: Translate, overwrite: bool, min_confidence: float | None
) -> Summary:
    """Give each of the documents its drafts. A segment that comes again is translated once."""
    summary = Summary()
    work = [
        (document, entry, _wanted(entry, overwrite))
        for document in documents
        for entry in document.entries
        if entry.status not in (LOCKED, OBSOLETE)
    ]
    segments = list(dict.fromkeys(entry.segments[at] for _, entry, wanted in work for at in wanted))
    translations = dict(zip(segments, translate(segments), strict=True))
    for document, entry, wanted in work:
        if not wanted:
            summary.kept += any(entry.translations)
            continue
        draft = _draft({at: translations[entry.segments[at]] for at in wanted})
        if not is_unsure(draft.confidence, min_confidence):
            document.fill(entry, draft)
            summary.filled += 1
            summary.flagged += bool(draft.flags)
            summary.flags.update(draft.flags)
        elif all(entry.translations):
            summary.kept += 1
        else:
            summary.unsure += 1
    return summary
