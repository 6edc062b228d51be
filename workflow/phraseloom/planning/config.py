"""Reading a configuration, checking it against the schema, and filling in defaults and the preset."""

import re
from collections.abc import Mapping
from itertools import islice
from typing import Any

import yaml

from phraseloom.errors import UserError
from phraseloom.files import PathLike
from phraseloom.home import PRESETS
from phraseloom.planning.schema import config_schema, sections
from phraseloom.scorers import all_scorers
from phraseloom.settings import Schema, complaint, suggestion
from phraseloom.text.lines import read_chunks

Config = dict[str, Any]

MOST_VALUES, DEEPEST = 100_000, 20  # of a configuration, with its aliases written out


class _Loader(yaml.SafeLoader):
    """Refuses a repeated key, of which YAML's usual readers silently keep the last."""

    def compose_mapping_node(self, anchor: Any) -> yaml.MappingNode:
        node, seen = super().compose_mapping_node(anchor), set()
        for key in (key for key, _ in node.value if isinstance(key, yaml.ScalarNode)):
            if key.value in seen:
                raise _RepeatedKey(key.value, key.start_mark.line + 1)
            seen.add(key.value)
        return node


class _RepeatedKey(Exception):
    pass


def _is_modest(document: yaml.Node) -> bool:
    """Whether it is shallow and small. A few lines of aliases can stand for a loop, or for gigabytes."""
    level = [document]
    for _ in range(DEEPEST):
        groups = (node.value for node in level if isinstance(node, yaml.CollectionNode))
        inner = (n for group in groups for one in group for n in (one if isinstance(one, tuple) else [one]))
        if len(level := list(islice(inner, MOST_VALUES))) == MOST_VALUES:
            return False
    return not level


def read_config(path: PathLike) -> Config:
    too_much = UserError(
        f"is nested more than {DEEPEST} deep, or has over {MOST_VALUES:,} values. Simplify it.", path
    )
    try:
        loader = _Loader("".join(read_chunks(path)))
        if (document := loader.get_single_node()) and not _is_modest(document):
            raise too_much
        content = document and loader.construct_document(document)
    except RecursionError:
        raise too_much from None
    except _RepeatedKey as error:
        key, line = error.args
        raise UserError(f"the key '{key}' is repeated. Join the two, or remove one.", path, line) from None
    except UserError:
        raise
    except (yaml.YAMLError, ValueError) as error:  # a ValueError is from a date such as 2024-13-45
        mark, problem = getattr(error, "problem_mark", None), getattr(error, "problem", None) or error
        raise UserError(
            f"this is not valid YAML ({problem}). Check the indentation and the quotes.",
            path,
            mark and mark.line + 1,
        ) from None
    if not isinstance(content, dict):
        raise UserError("is not a configuration. Write one with `phraseloom init`.", path)
    return content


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


def _part_schema(schema: Schema, name: Any, key: tuple[str, ...]) -> Schema:
    """The schema for the value of `name` in a mapping, if that name is allowed there."""
    known, others = schema.get("properties", {}), schema.get("additionalProperties", {})
    if name in known:
        return known[name]
    if others is False:
        whole = ".".join([*key, str(name)])
        raise ConfigError(f"unknown key '{whole}'. {suggestion(name, known)}", *key, name)
    pattern = schema.get("propertyNames", {}).get("pattern")
    if pattern and not (isinstance(name, str) and re.fullmatch(pattern, name)):
        raise ConfigError(
            f"'{name}' cannot be a name under '{'.'.join(key)}'. Use letters, digits, - and _, in quotes.",
            *key,
        )
    return others


def _check(value: Any, schema: Schema, key: tuple[str, ...]) -> None:
    """Walk the configuration. Each value is judged as a settings object would judge it."""
    name = ".".join(key)
    if message := complaint(name, schema, value):
        raise ConfigError(message, *key)
    if isinstance(value, Mapping):
        for required in schema.get("required", ()):
            if required not in value:
                raise ConfigError(f"'{name}' has no '{required}'. Add it.", *key)
        for part, content in value.items():
            _check(content, _part_schema(schema, part, key), (*key, str(part)))
    elif isinstance(value, list):
        if len(value) < schema.get("minItems", 0):
            raise ConfigError(f"'{name}' is an empty list. Fill it, or remove it.", *key)
        for item in value:
            _check(item, schema.get("items", {}), key)


def _as_meant(value: Any, schema: Schema) -> Any:
    """Undo what YAML does to people's writing: an empty section is null, and `1e-3` is text."""
    if "properties" in schema and isinstance(value, dict | None):
        return {
            key: _as_meant(part, schema["properties"].get(key, {})) for key, part in (value or {}).items()
        }
    if (
        schema.get("type") == "number"
        and isinstance(value, str)
        and re.fullmatch(r"(\d+\.?\d*|\.\d+)[eE][-+]?\d+", value)
    ):
        return float(value)
    return value


def _checked(values: Any, schema: Schema, *within: str) -> Config:
    values = _as_meant(values, schema)
    _check(values, schema, within)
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
    raw = {} if given.get("corpus", {}).get("tokenized") else presets["raw text"]
    config = _filled(given, raw | others | preset, schema)
    variants = {}
    for name, variant in config["scorers"].items():
        kind = variant["type"]
        own = {key: value for key, value in variant.items() if key != "type"}
        variants[name] = (
            {"type": kind} | config[kind] | _checked(own, schema["properties"][kind], "scorers", name)
        )
    return config | {"scorers": variants}
