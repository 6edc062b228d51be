"""A quick look at a small corpus's pairs, before any job reads them."""

import hashlib
import json
from typing import NamedTuple

from phraseloom.formats.base import NoPairs, Request
from phraseloom.formats.corpora.reading import read_units
from phraseloom.formats.corpora.sources import Spec
from phraseloom.progress import quietly


class Survey(NamedTuple):
    digest: str  # of all that training takes from the files. Drafts and untranslated strings leave it be.
    sources: int  # how many are distinct


def survey(corpus: Spec, request: Request) -> Survey:
    digest, sources = hashlib.sha256(), set()
    with quietly():
        try:
            for unit in read_units(corpus, request):
                digest.update(json.dumps([unit.source, unit.targets, unit.context, unit.form]).encode())
                sources.add(unit.source)
        except NoPairs:
            if sources:
                raise
    return Survey(digest.hexdigest(), len(sources))
