"""Frozen settings objects: how their fields are declared, and how they are built from plain data.

A stage declares its settings once, as a dataclass of `setting` fields. The configuration's schema
and its reference page are generated from those declarations.
"""

import dataclasses
from collections.abc import Mapping
from typing import Any, TypeVar

from phraseloom.errors import UserError

T = TypeVar("T")


def setting(default: T, description: str, **constraints: Any) -> T:
    """A dataclass field. `constraints` are JSON Schema keywords, such as `minimum` or `enum`."""
    return dataclasses.field(default=default, metadata={"description": description, **constraints})


def build(kind: type[T], values: Mapping[str, Any]) -> T:
    """An instance of the settings class `kind`, with `values` in place of its defaults."""
    known = [field.name for field in dataclasses.fields(kind)]  # type: ignore[arg-type]
    for key in values:
        if key not in known:
            raise UserError(f"unknown setting '{key}'. The settings here are: {', '.join(known)}.")
    return kind(**{key: tuple(value) if isinstance(value, list) else value for key, value in values.items()})
