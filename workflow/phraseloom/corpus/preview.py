"""The pairs of a corpus as JSON Lines, to check how it is read."""

import json
import shutil
import tempfile
from typing import IO, Any

from phraseloom.corpus.diagnosis import watch
from phraseloom.formats import describe_counts, read_units, tidy
from phraseloom.formats.base import Request
from phraseloom.formats.settings import ReadSettings
from phraseloom.formats.sources import Spec
from phraseloom.progress import log

# JSON allows these raw, but some tools would end the line there.
_SEPARATORS = {code: f"\\u{code:04x}" for code in (0x85, 0x2028, 0x2029)}


def print_pairs(corpus: Spec, source: str, target: str, settings: ReadSettings, output: IO[str]) -> None:
    """Write `source` and `target`, and `references` if there are several; nothing if reading fails."""
    request = Request(source, target, settings)
    warnings: list[str] = []
    with tempfile.TemporaryFile("w+", encoding="utf-8") as held:
        for unit in watch(read_units(corpus, request), source, target, warnings):
            record: dict[str, Any] = {"source": tidy(unit.source), "target": tidy(unit.targets[0])}
            if len(unit.targets) > 1:
                record["references"] = list(map(tidy, unit.targets))
            line = json.dumps(record, ensure_ascii=False)
            held.write((line if line.isprintable() else line.translate(_SEPARATORS)) + "\n")
        held.seek(0)
        shutil.copyfileobj(held, output)
    if request.skipped:
        log.info("Skipped: %s.", describe_counts(request.skipped))
    for warning in warnings:
        log.warning("warning: %s", warning)
