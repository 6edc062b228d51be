"""JSON Lines with an object for each pair, or a JSON list of such objects."""

import json
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from phraseloom.errors import UserError
from phraseloom.formats.base import NoPairs, Request, Unit
from phraseloom.formats.columns import record_units
from phraseloom.text.lines import read_chunks

# Numbers stay as they were written, and a raw tab inside a string is let through.
_decode = json.JSONDecoder(parse_int=str, parse_float=str, strict=False).decode
_DOCUMENT = re.compile(r"\s*(\[\s*[{\[\]]|\{\s*\n)")
_find_surrogate = re.compile("[\ud800-\udfff]").search


def read(files: Sequence[Path], request: Request) -> Iterator[Unit]:
    (path,) = files
    for unit in record_units(_records(path, request), request, path):
        if any(map(_find_surrogate, (unit.source, *unit.targets))):
            raise UserError("has half of a character, such as \\ud83d. Remove it.", path, unit.line)
        yield unit


def _parse(text: str, path: Path, line: int) -> Any:
    try:
        return _decode(text)
    except json.JSONDecodeError as error:
        message = (
            f"this is not valid JSON ({error.msg}, column {error.colno}). Write one object on each line."
        )
        raise UserError(message, path, line + error.lineno - 1) from None
    except RecursionError:
        raise UserError("is nested too deeply. Write one flat object on each line.", path, line) from None


def _values(path: Path, request: Request) -> Iterator[tuple[int, Any]]:
    """Each line's value, or each item of a file that is one JSON document."""
    if _DOCUMENT.match(next(read_chunks(path, request.settings.encoding), "")):
        document = _parse("".join(read_chunks(path, request.settings.encoding)), path, 1)
        yield from enumerate(document if isinstance(document, list) else [document], 1)
        return
    for number, line in enumerate(request.lines(path), 1):
        if line.strip():
            yield number, _parse(line.lstrip("\ufeff"), path, number)


def _records(path: Path, request: Request) -> Iterator[tuple[int, dict[str, Any]]]:
    for number, value in _values(path, request):
        if isinstance(value, list) and len(value) == 2 and all(isinstance(text, str) for text in value):
            value = dict(zip(("source", "target"), value, strict=True))
        if not isinstance(value, dict):
            example = json.dumps({request.source: "...", request.target: "..."})
            raise NoPairs(f"this is not a pair. Write an object such as {example}.", path, number)
        yield number, value
