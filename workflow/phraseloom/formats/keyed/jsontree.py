"""JSON through the standard parser, with the place of each string, object and list in the text."""

import json
import json.decoder
import json.scanner
import re
from collections.abc import Container, Iterator
from itertools import zip_longest
from typing import Any

from phraseloom.errors import UserError
from phraseloom.formats.document import Edit, TextFile

MAX_DEPTH = 100
_BETWEEN = re.compile(r"[\s,:]*")


class Placed:
    start: int
    end: int


class String(Placed, str):
    pass


class Object(Placed, dict[str, Any]):
    pass


class Array(Placed, list[Any]):
    pass


def parse(file: TextFile) -> Any:
    depth = 0

    def placed(kind: Any, parse_value: Any) -> Any:
        def parse_placed(first: Any, *others: Any) -> tuple[Any, int]:
            nonlocal depth
            start = (others[0] if kind is String else first[1]) - 1
            depth += 1
            if depth > MAX_DEPTH:
                raise UserError(f"is nested more than {MAX_DEPTH} levels deep. Check the file.", file.path)
            value, end = parse_value(first, *others)
            depth -= 1
            value = kind(value)
            value.start, value.end = start, end
            return value, end

        return parse_placed

    decoder: Any = json.JSONDecoder(strict=False)
    decoder.parse_string = placed(String, decoder.parse_string)
    decoder.parse_object = placed(Object, decoder.parse_object)
    decoder.parse_array = placed(Array, decoder.parse_array)
    decoder.scan_once = json.scanner.py_make_scanner(decoder)  # type: ignore[attr-defined]
    try:
        return decoder.decode(file.text)
    except UserError:
        raise
    except ValueError as error:
        cause, line = getattr(error, "msg", "a number is too long"), getattr(error, "lineno", None)
        raise UserError(f"this is not valid JSON ({cause}). Mend it.", file.path, line) from None


def members(text: str, container: Object) -> Iterator[tuple[str, int, int]]:
    """Each key of an object, where it starts, and where its value ends."""
    decode, end = json.JSONDecoder(strict=False).raw_decode, container.start + 1

    def skipped(position: int) -> int:
        return _BETWEEN.match(text, position).end()  # type: ignore[union-attr]

    while text[start := skipped(end)] != "}":
        key, end = decode(text, start)
        end = decode(text, skipped(end))[1]
        yield key, start, end


def removals(text: str, container: Object, keys: Container[str]) -> Iterator[Edit]:
    """The edits that take `keys` out of an object, with their commas."""
    places, previous_end, is_first = list(members(text, container)), container.start + 1, True
    for (key, start, end), following in zip_longest(places, places[1:]):
        if key not in keys:
            is_first = False
        elif not is_first:
            yield Edit(previous_end, end, "")
        else:
            yield (
                Edit(start, following[1], "")
                if following
                else Edit(container.start + 1, container.end - 1, "")
            )
        previous_end = end
