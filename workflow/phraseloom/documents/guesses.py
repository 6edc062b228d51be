"""The fuzzy entries that msgmerge has filled with the translation of a similar message."""

from collections import defaultdict
from collections.abc import Sequence

from phraseloom.documents.catalogues import Catalogue
from phraseloom.documents.targets import Target
from phraseloom.formats.bilingual.catalog import Catalog, notes_of
from phraseloom.formats.document import Entry
from phraseloom.formats.record import digest
from phraseloom.memory.matches import Memory


def _suspects(target: Catalogue) -> list[Entry]:
    """The fuzzy entries that are new to the record. One that it had for the same source is no guess."""
    verdicts = target.review.verdicts
    return [
        entry
        for entry in target.document.entries
        if entry.is_marked
        and verdicts[entry]
        and all(v.is_stale or not v.is_known for v in verdicts[entry].values())
    ]


def find_guesses(targets: Sequence[Target], memory: Memory | None = None) -> None:
    """Only `msgmerge --previous` says which they are, so look for the message that the text came from."""
    catalogs = [
        (target, target.document, _suspects(target))
        for target in targets
        if isinstance(target, Catalogue) and isinstance(target.document, Catalog)
    ]
    texts = {entry.translations[0] for *_, suspects in catalogs for entry in suspects}
    remembered: dict[str, set[str]] = defaultdict(set)
    for source, text in memory.sources_of(texts) if memory and texts else ():
        remembered[text].add(source)
    for target, catalog, suspects in catalogs:
        doubtful = set(suspects)
        standing = {tuple(entry.translations) for entry in catalog.entries if entry not in doubtful}
        recorded = {fact.text.hash for fact in target.review.record.facts}
        for entry in suspects:
            text, sources = entry.translations[0], remembered[entry.translations[0]]
            is_copy = tuple(entry.translations) in standing
            has_trace = entry.place.comments_of("#|") or (recorded and notes_of(entry.place))
            is_remembered = sources and entry.segments[0].text not in sources
            is_unfit = any(target.review.fault(entry, at) for at in target.review.verdicts[entry])
            if is_copy or has_trace or is_remembered or is_unfit or digest(text) in recorded:
                is_ours = all(verdict.fact.is_ours for verdict in target.review.verdicts[entry].values())
                catalog.guesses[entry] = not (is_copy or is_ours)
