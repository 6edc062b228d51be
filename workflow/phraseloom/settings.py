"""Frozen settings objects: how their fields are declared and checked, and how plain data becomes one.

A stage declares its settings once, as a dataclass of `setting` fields. The configuration's schema and its
reference page are generated from those declarations. jsonschema judges every value by them, whether it
comes from the configuration, from `--settings` or from a program.
"""

import dataclasses
import difflib
import numbers
import reprlib
import types
import typing
from collections.abc import Iterable, Iterator, Mapping
from functools import cache, partial
from typing import Any, TypeVar

from phraseloom.errors import UserError
from phraseloom.progress import log

T = TypeVar("T")
Schema = dict[str, Any]

LARGEST = 10**15  # of a number with no maximum of its own, so that it is exact in any 64-bit type
LARGEST_SEED = 2**32 - 1
_NO_NULL = r"^[^\x00]*$"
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
_REMEDIES = {  # by the keyword of JSON Schema that a value breaks
    "minimum": "Make it at least {:,}.",
    "exclusiveMinimum": "Make it above {:,}.",
    "maximum": "Make it at most {:,}.",
    "exclusiveMaximum": "Make it below {:,}.",
    "minLength": "It must not be empty.",
    "maxLength": "Its length must be at most {}.",
    "minItems": "Fill it, or remove it.",
    "required": "Add the key '{0[0]}'.",
}


class ConfigError(UserError):
    """A mistake in the value of one key. `key` is its path, such as `["rnn", "hidden"]`."""

    def __init__(self, message: str, *key: object) -> None:
        super().__init__(message)
        self.key = [str(part) for part in key]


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


def _is_type(kind: str, _checker: Any, value: Any) -> bool:
    """NumPy's numbers are numbers. NaN and `True` are not, and 3.0 is no integer."""
    if kind == "number" and isinstance(value, numbers.Real) and value != value:
        return False
    return isinstance(value, _TYPES[kind][0]) and isinstance(value, bool) == (kind == "boolean")


@cache
def _validator_class() -> Any:
    from jsonschema import Draft202012Validator as Base
    from jsonschema import TypeChecker, validators

    def typed(validator: Any, kinds: Any, value: Any, schema: Schema) -> Iterator[Any]:
        """The keyword `type`, with limits that hold for every setting."""
        yield from Base.VALIDATORS["type"](validator, kinds, value, schema)
        limits = {"minimum": schema.get("minimum", -LARGEST), "maximum": schema.get("maximum", LARGEST)}
        yield from validator.descend(value, limits | {"pattern": _NO_NULL})

    checker = TypeChecker().redefine_many({kind: partial(_is_type, kind) for kind in _TYPES})
    return validators.extend(Base, {"type": typed}, type_checker=checker)


def _remedy(keyword: str, limit: Any, value: Any) -> str:
    if keyword == "type":
        kinds = [limit] if isinstance(limit, str) else limit
        if "string" in kinds and isinstance(value, bool | int | float):
            return "Put it in quotes."  # `target: no` is false in YAML
        return f"Make it {' or '.join(_TYPES[kind][1] for kind in kinds)}."
    if keyword == "enum":
        return suggestion(reprlib.repr(value).strip("'"), limit, "Make it one of")
    if keyword == "pattern":
        return "Remove the null character." if limit == _NO_NULL else "Use only letters, digits, - and _."
    return _REMEDIES.get(keyword, f"It must satisfy `{keyword}: {{}}`.").format(limit)


def validate(values: Mapping[str, Any], schema: Schema, *within: str) -> None:
    """Raise a `ConfigError` for the first mistake in `values`, which stand under the keys `within`."""
    for error in _validator_class()(schema).iter_errors(values):
        key, value = [*within, *(part for part in error.path if not isinstance(part, int))], error.instance
        if error.validator == "additionalProperties":
            known = error.schema["properties"]
            key.append(next(str(name) for name in value if name not in known))
            raise ConfigError(f"unknown key '{'.'.join(key)}'. {suggestion(key[-1], known)}", *key)
        is_part = isinstance(error.path[-1], int) or "propertyNames" in error.schema_path
        problem = f"'{'.'.join(key)}' cannot {'hold' if is_part else 'be'} {reprlib.repr(value)}."
        raise ConfigError(f"{problem} {_remedy(error.validator, error.validator_value, value)}", *key)


def _check(settings: Any) -> None:
    """Refuse a settings object that breaks its own constraints.

    Defaults are not checked, which spares most commands the import of jsonschema. Training also runs from a
    bare checkout on a machine that lacks it.
    """
    fields = [
        one for one in dataclasses.fields(settings) if repr(getattr(settings, one.name)) != repr(one.default)
    ]
    try:
        if fields:
            validate(vars(settings), {"properties": {field.name: field_schema(field) for field in fields}})
    except ModuleNotFoundError:
        log.info("jsonschema is not installed, so the settings' values go unchecked.")
    except ConfigError as error:
        raise UserError(f"the setting {error}") from None


@dataclasses.dataclass(frozen=True)
class Checked:
    """Settings that enforce their constraints however they are made."""

    def __post_init__(self) -> None:
        _check(self)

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
        _check(settings)
    return settings
