"""A user's own glossary."""

from phraseloom.formats.base import Request
from phraseloom.formats.corpora.reading import read_units
from phraseloom.formats.corpora.sources import Spec
from phraseloom.formats.settings import ReadSettings
from phraseloom.text.scripts import normalize


def read_terms(
    path: Spec, source: str, target: str, settings: ReadSettings | None = None
) -> list[tuple[str, str]]:
    """The distinct pairs of a glossary in any corpus format, in order, without those that lack a side."""
    if source == target:  # a system that does not know its languages
        source, target = "source", "target"
    terms: dict[tuple[str, str], None] = {}
    for unit in read_units(path, Request(source, target, settings or ReadSettings(), terms=True)):
        # A no-break space in a term came with a paste, and is not meant to stop it from matching.
        term, translation = " ".join(normalize(unit.source).split()), normalize(unit.targets[0])
        if term and translation:
            terms[term, translation] = None
    return list(terms)
