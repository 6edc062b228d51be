"""Reading a configuration, checking it against the schema, and filling in defaults and the preset."""

import difflib
import re
from collections.abc import Iterable, Mapping
from typing import Any

import yaml
from jsonschema import Draft202012Validator, ValidationError

from phraseloom.errors import UserError
from phraseloom.files import PathLike
from phraseloom.home import PRESETS
from phraseloom.planning.schema import Schema, config_schema, sections
from phraseloom.scorers import all_scorers
from phraseloom.text.lines import read_chunks

Config = dict[str, Any]

_KINDS = {
    "string": "text",
    "integer": "a whole number",
    "number": "a number",
    "boolean": "true or false",
    "array": "a list",
    "object": "a mapping of keys",
    "null": "empty",
}


def read_config(path: PathLike) -> Config:
    try:
        content = yaml.safe_load("".join(read_chunks(path)))
    except yaml.YAMLError as error:
        mark, problem = getattr(error, "problem_mark", None), getattr(error, "problem", None) or error
        raise UserError(
            f"this is not valid YAML ({problem}). Check the indentation and the quotes.",
            path,
            mark and mark.line + 1,
        ) from None
    if not isinstance(content, dict):
        raise UserError("is not a configuration. Write one with `phraseloom init`.", path)
    return content


def suggestion(word: str, known: Iterable[str]) -> str:
    choices = list(known)
    close = difflib.get_close_matches(str(word), choices, 1)
    return f"Did you mean '{close[0]}'?" if close else f"The choices are: {', '.join(choices)}."


class ConfigError(UserError):
    """A mistake in the value of one key."""

    def __init__(self, message: str, *key: object) -> None:
        super().__init__(message)
        self.key = [str(part) for part in key]

    def located(self, path: PathLike) -> UserError:
        """The same error with the file, and the line on which the key stands there."""
        node, line = yaml.compose("".join(read_chunks(path))), None
        for part in self.key:
            pairs = node.value if isinstance(node, yaml.MappingNode) else []
            for name, value in pairs:
                if name.value == part:
                    node, line = value, name.start_mark.line + 1
        return UserError(str(self), path, line)


def _explain(error: ValidationError, within: tuple[str, ...]) -> ConfigError:
    key, schema = [*within, *map(str, error.absolute_path)], error.schema
    assert isinstance(schema, Mapping)
    if error.validator == "additionalProperties":
        unknown = next(name for name in error.instance if name not in schema["properties"])  # type: ignore[union-attr]
        name = ".".join([*key, str(unknown)])
        return ConfigError(
            f"unknown key '{name}'. {suggestion(unknown, schema['properties'])}", *key, unknown
        )
    if error.validator == "type":
        kinds = [schema["type"]] if isinstance(schema["type"], str) else schema["type"]
        remedy = f"Make it {' or '.join(_KINDS[kind] for kind in kinds)}."
        if "string" in kinds and isinstance(error.instance, bool | int | float):
            remedy = "Put it in quotes."  # `target: no` is false in YAML
    elif error.validator == "enum":
        remedy = suggestion(str(error.instance), schema["enum"])
    elif error.validator == "pattern":
        return ConfigError(
            f"'{error.instance}' cannot be a name under '{'.'.join(key)}'. Use letters, digits, - and _.",
            *key,
        )
    else:
        remedy = f"Change it: {error.message}."
    return ConfigError(f"'{'.'.join(key)}' cannot be {error.instance!r}. {remedy}", *key)


def _as_meant(value: Any, schema: Schema) -> Any:
    """Undo what YAML does to people's writing: an empty section is null, and `1e-3` is text."""
    if "properties" in schema and isinstance(value, dict | None):
        return {
            key: _as_meant(part, schema["properties"].get(key, {})) for key, part in (value or {}).items()
        }
    if (
        schema.get("type") == "number"
        and isinstance(value, str)
        and re.fullmatch(r"[\d.]+[eE][-+]?\d+", value)
    ):
        return float(value)
    return value


def _checked(values: Any, schema: Schema, *within: str) -> Config:
    values = _as_meant(values, schema)
    for error in Draft202012Validator(schema).iter_errors(values):
        raise _explain(error, within)
    return values


def _filled(values: Config, preset: Config, schema: Schema) -> Config:
    return {
        key: _filled(values.get(key, {}), preset.get(key, {}), part)
        if "properties" in part
        else values.get(key, preset.get(key, part["default"]))
        for key, part in schema["properties"].items()
    }


def resolve(values: Mapping[str, Any]) -> Config:
    """The whole configuration: the user's `values`, else the preset's, else the defaults."""
    schema = config_schema()
    given = _checked(dict(values), schema)
    presets = yaml.safe_load(PRESETS.read_bytes())
    preset = presets[given.get("preset", schema["properties"]["preset"]["default"])]
    others = {
        name: preset.get(f"other {scorer.kind} scorers", {})
        for name, scorer in all_scorers().items()
        if sections().get(name) is scorer.settings
    }
    config = _filled(given, others | preset, schema)
    variants = {}
    for name, variant in config["scorers"].items():
        kind = variant["type"]
        own = {key: value for key, value in variant.items() if key != "type"}
        variants[name] = (
            {"type": kind} | config[kind] | _checked(own, schema["properties"][kind], "scorers", name)
        )
    return config | {"scorers": variants}
