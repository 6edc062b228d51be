"""Records with named fields, as JSON and Parquet have them."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from phraseloom.errors import UserError
from phraseloom.formats.base import Request, Unit
from phraseloom.formats.tables.columns import find_columns, unknown_columns
from phraseloom.formats.tables.labels import Labels


def flatten(record: dict[str, Any]) -> dict[str, Any]:
    """A record with the keys of an inner one, as in {"translation": {"en": ..., "fr": ...}}."""
    flat: dict[str, Any] = {}
    for key, value in record.items():
        flat.update(value if isinstance(value, dict) else {key: value})
    return flat


def _texts(value: Any) -> list[str]:
    """NaN, the one value that differs from itself, is how pandas writes a missing one."""
    values = value if isinstance(value, list) and value else [value]
    return [
        "" if item is None or item != item else item.decode() if isinstance(item, bytes) else str(item)
        for item in values
    ]


def record_units(
    records: Iterable[tuple[int, dict[str, Any]]], request: Request, path: Path
) -> Iterator[Unit]:
    """The units of numbered records. A list of targets is several references."""
    layouts: dict[tuple[str, ...], list[int] | None] = {}
    labels: dict[tuple[str, ...], Labels] = {}
    for line, nested in records:
        record = flatten(nested)
        keys, values = tuple(record), list(record.values())
        if keys not in layouts:
            layouts[keys] = find_columns(keys, request, path, line)
        columns = layouts[keys]
        if columns is None:
            request.skipped["one language missing"] += 1
            continue
        source = _texts(values[columns[0]])
        if len(source) > 1:
            raise UserError(f"'{keys[columns[0]]}' is a list, but the source must be one text.", path, line)
        if keys not in labels:
            labels[keys] = Labels.by_heading(request, keys, columns)
        unit = Unit(source[0], tuple(text for at in columns[1:] for text in _texts(values[at])), path, line)
        cells = ["" if value is None else str(value) for value in values] if labels[keys].positions else []
        yield from labels[keys].screen(unit, cells)
    if labels and all(one.present and not one.found for one in labels.values()):
        raise request.no_pairs(path, [code for one in labels.values() for code in one.present])
    if layouts and not any(layouts.values()):
        raise unknown_columns(next(iter(layouts)), request, path, None)
