"""Checking a configuration against the schema, and filling in the preset and the defaults."""

import re
from collections.abc import Mapping
from functools import cache
from typing import Any

import yaml

from phraseloom.home import PRESETS
from phraseloom.planning.config.read import Config
from phraseloom.planning.schema import config_schema, sections
from phraseloom.scorers import all_scorers
from phraseloom.settings import Schema, validate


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
    validate(values, schema, *within)
    return values


def _filled(values: Config, preset: Config, schema: Schema) -> Config:
    return {
        key: _filled(values.get(key, {}), preset.get(key, {}), part)
        if "properties" in part
        else values.get(key, preset.get(key, part["default"]))
        for key, part in schema["properties"].items()
    }


@cache
def _presets() -> Config:
    return yaml.safe_load(PRESETS.read_bytes())


def resolve(values: Mapping[str, Any]) -> Config:
    """The whole configuration: the user's `values`, else the preset's, else the defaults."""
    schema = config_schema()
    given = _checked(dict(values), schema)
    presets = _presets()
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
