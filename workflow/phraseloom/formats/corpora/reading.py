"""Parallel text in the formats that people have it in, as one stream of pairs."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from phraseloom.errors import UserError
from phraseloom.formats.base import NoPairs, Request, Unit, describe_counts
from phraseloom.formats.corpora.sources import FileGroup, Spec, corpus_groups
from phraseloom.formats.settings import ReadSettings
from phraseloom.progress import log


class Pair(NamedTuple):
    source: str
    target: str


def read_units(corpus: Spec, request: Request) -> Iterator[Unit]:
    """Every unit of every file of `corpus`, in order. Finding none is an error.

    A corpus is read in one script: the usual one of each language, or failing that the first one found.
    """
    groups = corpus_groups(corpus, request.source, request.target)
    before, found = request.skipped.copy(), False
    try:
        for unit in read_groups(groups, request):
            found = True
            yield unit
    except NoPairs:
        others = {code: other for code, other in request.other_scripts.items() if code.isalpha()}
        if found or not others:
            raise
        for code, other in others.items():
            log.warning("The corpus has no %s in its usual script, so %s is read.", code, other)
        request.skipped.clear()
        request.skipped.update(before)
        source, target = (others.get(code, code) for code in (request.source, request.target))
        yield from read_groups(groups, replace(request, source=source, target=target))


def read_groups(groups: Sequence[FileGroup], request: Request) -> Iterator[Unit]:
    passed_over: list[NoPairs] = []
    found = False
    for group in groups:
        is_ours = not group.may_be_stray
        try:
            if group.needs_header and not group.format.stated_languages(group.files[0], request):
                raise NoPairs("has no header that names the languages. Add one, or name it.", group.files[0])
            for unit in group.format.read(group.files, request):
                found = is_ours = True
                yield unit
        except UserError as error:
            if is_ours and not (group.optional and isinstance(error, NoPairs)):
                raise
            passed_over.append(NoPairs(error.message, error.path, error.line))
    if not found:
        if passed_over:  # of their errors, one that lists the languages present helps most
            raise next((error for error in passed_over if "present are" in str(error)), passed_over[0])
        skipped = f" (skipped: {describe_counts(request.skipped)})" if request.skipped else ""
        raise NoPairs(f"is empty: it holds no pairs{skipped}. Check the file.", groups[0].files[0])
    if passed_over:
        request.skipped["file without these languages"] += len(passed_over)
        log.warning(
            "Passed over %d of %d files. The first is %s", len(passed_over), len(groups), passed_over[0]
        )


def tidy(text: str) -> str:
    """`text` in NFC, without the spaces around it, which formats do not agree on."""
    from phraseloom.text.scripts import nfc  # here, so that `--help` does not wait for `regex`

    return nfc(text).strip(" \t\r\n\ufeff")


def read_pairs(
    corpus: Spec, source: str, target: str, settings: ReadSettings | None = None
) -> Iterator[Pair]:
    """The pairs of a prefix, file, folder or glob, before cleaning. Each reference gives a pair."""
    for unit in read_units(corpus, Request(source, target, settings or ReadSettings())):
        for text in unit.targets:
            yield Pair(tidy(unit.source), tidy(text))
