"""JSON through the standard parser, with the place of each string, object and list in the text."""

import json
import json.decoder
import json.scanner
from typing import Any

from phraseloom.errors import UserError
from phraseloom.formats.document import TextFile

MAX_DEPTH = 100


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
