"""Frozen settings objects: how their fields are declared, and how they are built from plain data.

A stage declares its settings once, as a dataclass of `setting` fields. The configuration's schema
and its reference page are generated from those declarations.
"""

import dataclasses
import operator
from collections.abc import Mapping
from typing import Any, TypeVar

from phraseloom.errors import UserError

T = TypeVar("T")

_TYPE_NAMES = {bool: "true or false", int: "a whole number", float: "a number", str: "a word"}
_BOUNDS = {
    "minimum": (operator.ge, "at least"),
    "maximum": (operator.le, "at most"),
    "exclusiveMinimum": (operator.gt, "above"),
    "exclusiveMaximum": (operator.lt, "below"),
}


def setting(default: T, description: str, **constraints: Any) -> T:
    """A dataclass field. `constraints` are JSON Schema keywords, such as `minimum` or `enum`."""
    return dataclasses.field(default=default, metadata={"description": description, **constraints})


def _unmet(field: dataclasses.Field[Any], value: Any) -> str | None:
    """What `value` would have to be to suit `field`, if it does not."""
    kind, rules = type(field.default), field.metadata
    if "enum" in rules and value not in rules["enum"]:
        return "one of " + ", ".join(rules["enum"])
    if kind in _TYPE_NAMES and type(value) is not kind and (kind, type(value)) != (float, int):
        return _TYPE_NAMES[kind]
    for keyword, (holds, wording) in _BOUNDS.items():
        if keyword in rules and not holds(value, rules[keyword]):
            return f"{wording} {rules[keyword]}"
    return None


def check(settings: Any) -> None:
    """Refuse a settings object that breaks its own constraints. Commands run without the schema too."""
    for field in dataclasses.fields(settings):
        value = getattr(settings, field.name)
        if wanted := _unmet(field, value):
            raise UserError(f"the setting '{field.name}' is {value!r}. Make it {wanted}.")


def build(kind: type[T], values: Mapping[str, Any]) -> T:
    """An instance of the settings class `kind`, with `values` in place of its defaults."""
    known = [field.name for field in dataclasses.fields(kind)]  # type: ignore[arg-type]
    for key in values:
        if key not in known:
            raise UserError(f"unknown setting '{key}'. The settings here are: {', '.join(known)}.")
    settings = kind(
        **{key: tuple(value) if isinstance(value, list) else value for key, value in values.items()}
    )
    check(settings)
    return settings
