"""Frozen settings objects: how their fields are declared and checked, and how plain data becomes one.

A stage declares its settings once, as a dataclass of `setting` fields. The configuration's schema and its
reference page are generated from those declarations. `remedy` judges every value, whether it comes from the
configuration, from `--settings` or from a program.
"""

import dataclasses
import difflib
import numbers
import operator
import reprlib
import types
import typing
from collections.abc import Iterable, Mapping
from typing import Any, TypeVar

from phraseloom.errors import UserError
from phraseloom.progress import log

T = TypeVar("T")
Schema = dict[str, Any]

LARGEST = 10**15  # of a number with no maximum of its own, so that it is exact in any 64-bit type
LARGEST_SEED = 2**32 - 1
_JSON_TYPES = {bool: "boolean", int: "integer", float: "number", str: "string", type(None): "null"}
_TYPES: dict[str, tuple[Any, str]] = {
    "string": (str, "text"),
    "integer": (numbers.Integral, "a whole number"),
    "number": (numbers.Real, "a number"),
    "boolean": (bool, "true or false"),
    "array": (list | tuple, "a list"),
    "object": (Mapping, "a mapping of keys"),
    "null": (type(None), "empty"),
}
_BOUNDS = {
    "minimum": (operator.ge, "at least"),
    "exclusiveMinimum": (operator.gt, "above"),
    "maximum": (operator.le, "at most"),
    "exclusiveMaximum": (operator.lt, "below"),
}


def setting(default: T, description: str, **constraints: Any) -> T:
    """A dataclass field. `constraints` are JSON Schema keywords, such as `minimum` or `enum`."""
    return dataclasses.field(default=default, metadata={"description": description, **constraints})


def field_schema(field: dataclasses.Field[Any]) -> Schema:
    """A field as JSON Schema. Where its annotation is of no use, its default gives the type."""
    if isinstance(field.default, tuple):
        texts = {"items": {"type": "string"}} if field.type == tuple[str, ...] else {}
        return {"type": "array", **texts, "default": list(field.default), **field.metadata}
    options = typing.get_args(field.type) if isinstance(field.type, types.UnionType) else [field.type]
    if not all(option in _JSON_TYPES for option in options):
        options = [] if field.default is None else [type(field.default)]
    kinds = [_JSON_TYPES[option] for option in options if option in _JSON_TYPES]
    typed = {"type": kinds[0] if len(kinds) == 1 else kinds} if kinds else {}
    return {**typed, "default": field.default, **field.metadata}


def suggestion(word: str, known: Iterable[str], otherwise: str = "The choices are:") -> str:
    choices = list(map(str, known))
    close = difflib.get_close_matches(str(word), choices, 1)
    return f"Did you mean '{close[0]}'?" if close else f"{otherwise} {', '.join(choices)}."


def _is(value: Any, kind: str) -> bool:
    return isinstance(value, _TYPES[kind][0]) and isinstance(value, bool) == (kind == "boolean")


def _out_of_bounds(schema: Schema, value: Any) -> str | None:
    if _is(value, "number"):
        # Each bound must hold, rather than not be broken, so NaN fails too.
        for bounds in schema, {"minimum": -LARGEST, "maximum": schema.get("maximum", LARGEST)}:
            for keyword, (holds, wording) in _BOUNDS.items():
                if keyword in bounds and not holds(value, bounds[keyword]):
                    return f"Make it {wording} {bounds[keyword]:,}."
    elif isinstance(value, str):
        if len(value) < schema.get("minLength", 0):
            return "It must not be empty."
        if len(value) > schema.get("maxLength", len(value)):
            return f"Its length must be at most {schema['maxLength']}."
        if "\0" in value:
            return "Remove the null character."
    return None


def remedy(schema: Schema, value: Any) -> str | None:
    """What to do about a value that does not suit its `schema`. None if it does."""
    kinds = schema.get("type", [])
    kinds = [kinds] if isinstance(kinds, str) else kinds
    if kinds and not any(_is(value, kind) for kind in kinds):
        if "string" in kinds and isinstance(value, bool | int | float):
            return "Put it in quotes."  # `target: no` is false in YAML
        return f"Make it {' or '.join(_TYPES[kind][1] for kind in kinds)}."
    if "enum" in schema and value not in schema["enum"]:
        return suggestion(reprlib.repr(value).strip("'"), schema["enum"], "Make it one of")
    if _is(value, "array") and "items" in schema:
        faults = ((item, remedy(schema["items"], item)) for item in value)
        return next((f"It holds {reprlib.repr(item)}. {fault}" for item, fault in faults if fault), None)
    return _out_of_bounds(schema, value)


def complaint(name: str, schema: Schema, value: Any) -> str | None:
    """The whole message about a value that does not suit its `schema`."""
    advice = remedy(schema, value)
    return advice and f"'{name}' cannot be {reprlib.repr(value)}. {advice}"


def check(settings: Any) -> None:
    """Refuse a settings object that breaks its own constraints."""
    for field in dataclasses.fields(settings):
        if message := complaint(field.name, field_schema(field), getattr(settings, field.name)):
            raise UserError(f"the setting {message}")


@dataclasses.dataclass(frozen=True)
class Checked:
    """Settings that enforce their constraints however they are made."""

    def __post_init__(self) -> None:
        check(self)

    def idle(self) -> dict[str, str]:
        """The settings that have no effect given the others, each with the circumstance."""
        return {}


def idle_warnings(
    values: Mapping[str, Any], kind: type, idle: Mapping[str, str], within: str = ""
) -> list[str]:
    """A message for each of `values` that was changed from its default although it is `idle`."""
    return [
        f"'{within}{name}' does not apply {idle[name]}, and is ignored."
        for name, value in values.items()
        if name in idle and value != getattr(kind, name, None)
    ]


def warn_of_idle(settings: Checked, idle: Mapping[str, str] | None = None) -> None:
    for message in idle_warnings(vars(settings), type(settings), settings.idle() if idle is None else idle):
        log.warning("warning: %s", message)


def build(kind: type[T], values: Mapping[str, Any]) -> T:
    """An instance of the settings class `kind`, with `values` in place of its defaults."""
    known = [field.name for field in dataclasses.fields(kind)]  # type: ignore[arg-type]
    for key in values:
        if key not in known:
            raise UserError(f"unknown setting '{key}'. {suggestion(key, known)}")
    settings = kind(
        **{key: tuple(value) if isinstance(value, list) else value for key, value in values.items()}
    )
    if not isinstance(settings, Checked):
        check(settings)
    return settings
