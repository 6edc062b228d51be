"""JSON Lines with an object for each pair, or one JSON document that holds a table."""

import json
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from phraseloom.errors import UserError
from phraseloom.formats.base import NoPairs, Request, Unit
from phraseloom.formats.tables.columns import find_columns
from phraseloom.formats.tables.records import flatten, record_units
from phraseloom.text.lines import peek_text, read_chunks

# Numbers stay as they were written, and a raw tab inside a string is let through.
_decode = json.JSONDecoder(parse_int=str, parse_float=str, strict=False).decode
_DOCUMENT = re.compile(r"\s*(\[\s*[{\[\]]|\{\s*\n|\{[^\n]*[,\[{:] *\r?\n(?![{\n]))")
_find_surrogate = re.compile("[\ud800-\udfff]").search


def read(path: Path, request: Request) -> Iterator[Unit]:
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
    if _DOCUMENT.match(peek_text(path, request.settings.encoding)):
        document = _parse("".join(read_chunks(path, request.settings.encoding)), path, 1)
        yield from enumerate(_rows(document, path, request), 1)
        return
    for number, line in enumerate(request.lines(path), 1):
        if line.strip():
            value = _parse(line.lstrip("\ufeff"), path, number)
            for row in _rows(value, path, request) if number == 1 and isinstance(value, dict) else [value]:
                yield number, row


def _rows(document: Any, path: Path, request: Request) -> Iterable[Any]:
    """The records of a value, in any of the shapes that pandas and data sets give a table."""
    if not isinstance(document, dict):
        return document if isinstance(document, list) else [document]
    tables = {key: value for key, value in document.items() if isinstance(value, list | dict)}
    if not tables or "translation" in tables:
        return [document]
    if isinstance(tables.get("columns"), list) and isinstance(tables.get("data"), list):
        labels = list(map(str, tables["columns"]))
        return [
            dict(zip(labels, row, strict=False)) if isinstance(row, list) else row for row in tables["data"]
        ]
    if _names_both(tuple(tables), path, request):
        return _transposed(tables, path, request)
    if _names_both(tuple(document), path, request):
        return [document]
    records: list[Any] = list(tables.values())
    lists = [value for value in records if isinstance(value, list)]
    if len(lists) == 1:  # {"data": [...]}, perhaps with a description beside it
        records = lists[0]
    elif len(records) < len(document):
        return [document]
    is_table = records and all(isinstance(record, dict) for record in records)
    return records if is_table and _names_both(tuple(flatten(records[0])), path, request) else [document]


def _names_both(keys: tuple[str, ...], path: Path, request: Request) -> bool:
    return len(keys) > 1 and find_columns(keys, request, path, None) is not None


def _leaves(value: Any, steps: tuple[Any, ...] = ()) -> Iterator[tuple[tuple[Any, ...], Any]]:
    if not isinstance(value, dict):
        yield steps, value
        return
    for key, inner in value.items():
        yield from _leaves(inner, (*steps, key))


def _transposed(tables: dict[str, Any], path: Path, request: Request) -> list[dict[str, Any]]:
    """The rows of `{"en": [...], "fr": [...]}`, or of `{"en": {key: text}, "fr": {key: text}}`."""
    columns = {
        label: dict(_leaves(column) if isinstance(column, dict) else enumerate(column))
        for label, column in tables.items()
    }
    source, *targets = (list(tables)[at] for at in find_columns(list(tables), request, path, None) or ())
    for target in targets:
        if isinstance(tables[source], list) and len(tables[source]) != len(tables[target]):
            sizes = f"'{source}' has {len(tables[source])} texts but '{target}' has {len(tables[target])}"
            raise UserError(f"{sizes}. Each must be the translation of the one in the same place.", path)
    return [{label: column.get(key) for label, column in columns.items()} for key in columns[source]]


def _records(path: Path, request: Request) -> Iterator[tuple[int, dict[str, Any]]]:
    for number, value in _values(path, request):
        if isinstance(value, list) and len(value) == 2 and all(isinstance(text, str) for text in value):
            value = dict(zip(("source", "target"), value, strict=True))
        if not isinstance(value, dict):
            example = json.dumps({request.source: "...", request.target: "..."})
            raise NoPairs(f"this is not a pair. Write an object such as {example}.", path, number)
        yield number, value
