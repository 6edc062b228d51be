"""The pairs of a corpus as JSON Lines, to check how it is read."""

import shutil
import tempfile
from typing import IO, Any

from phraseloom.corpus.diagnosis import watch
from phraseloom.formats.base import Request, describe_counts
from phraseloom.formats.corpora.reading import read_units, tidy
from phraseloom.formats.corpora.sources import Spec
from phraseloom.formats.settings import ReadSettings
from phraseloom.formats.tables.cells import json_line
from phraseloom.progress import log


def print_pairs(corpus: Spec, source: str, target: str, settings: ReadSettings, output: IO[str]) -> None:
    """Write `source` and `target`, and `references` if there are several; nothing if reading fails."""
    request = Request(source, target, settings)
    warnings: list[str] = []
    with tempfile.TemporaryFile("w+", encoding="utf-8") as held:
        for unit in watch(read_units(corpus, request), source, target, warnings):
            record: dict[str, Any] = {"source": tidy(unit.source), "target": tidy(unit.targets[0])}
            if len(unit.targets) > 1:
                record["references"] = list(map(tidy, unit.targets))
            held.write(json_line(record))
        held.seek(0)
        shutil.copyfileobj(held, output)
    if request.skipped:
        log.info("Skipped: %s.", describe_counts(request.skipped))
    for warning in warnings:
        log.warning("warning: %s", warning)
