"""The configuration's JSON Schema, made from the stages' settings classes.

`python -m phraseloom.planning.schema` rewrites the copy that editors read, and the reference page.
"""

import dataclasses
import json
import math
from collections.abc import Iterator
from functools import partial
from typing import Any

import yaml

from phraseloom.align.settings import AlignSettings
from phraseloom.corpus.settings import CleanSettings, TokenizeSettings
from phraseloom.decode.settings import DecodeSettings
from phraseloom.formats.settings import ReadSettings
from phraseloom.glossary.settings import GlossarySettings
from phraseloom.home import HOME
from phraseloom.lm.settings import LanguageModelSettings, SelectSettings
from phraseloom.neural.settings import NetworkSettings, ProposalSettings
from phraseloom.phrases.settings import ExtractSettings, PruneSettings
from phraseloom.pretrained.settings import PretrainedSettings
from phraseloom.scorers import SCORERS, all_scorers
from phraseloom.settings import LARGEST_SEED, Checked, Schema, field_schema
from phraseloom.shards import MEMORY_MB, MOST_MEMORY_MB
from phraseloom.tune.settings import TuneSettings

SECTIONS: dict[str, type[Checked]] = {
    "read": ReadSettings,
    "clean": CleanSettings,
    "tokenize": TokenizeSettings,
    "select": SelectSettings,
    "align": AlignSettings,
    "extract": ExtractSettings,
    "lm": LanguageModelSettings,
    **{name: scorer.settings for name, scorer in SCORERS.items()},
    "pretrained": PretrainedSettings,
    "propose": ProposalSettings,
    "prune": PruneSettings,
    "decode": DecodeSettings,
    "tune": TuneSettings,
    "glossary": GlossarySettings,
}
PRESET_NAMES = ["tiny", "demo", "cpu", "gpu", "paper"]
NAME = r"^[A-Za-z0-9][A-Za-z0-9_-]*$(?!\n)"  # of a system or a scorer
LANGUAGE = r"^[A-Za-z]{2,3}([-_+@][A-Za-z0-9]+)*$(?!\n)"


def _key(kind: str | list[str], default: Any, description: str, **more: Any) -> Schema:
    return {"type": kind, "default": default, "description": description, **more}


def _count(default: int, least: int, most: int, description: str) -> Schema:
    return _key("integer", default, description, minimum=least, maximum=most)


def _mapping(properties: dict[str, Schema]) -> Schema:
    return {"type": "object", "additionalProperties": False, "properties": properties}


_TEXT = {"type": "string", "minLength": 1}
_PATHS = {"type": ["string", "array"], "items": _TEXT, "minLength": 1, "minItems": 1}
_NAMED = {"propertyNames": {"type": "string", "pattern": NAME}}
_DEFINITIONS = _NAMED | {"additionalProperties": {"type": ["array", "null"], "items": _TEXT}}
_corpus = partial(_key, ["string", "array", "null"], items=_TEXT)
_CORPUS = {
    "train": _corpus(None, "A prefix, file, folder or glob, a list of those, or builtin:demo."),
    "dev": _corpus(None, "The pairs to tune on. Held out of train when absent."),
    "test": _corpus(None, "One corpus, named test, or a mapping of names to corpora. Held out when absent.")
    | {"type": ["string", "array", "null", "object"], "additionalProperties": _PATHS},
    "monolingual": _corpus([], "More target text for the language models."),
    "background": _corpus(
        None, "Other parallel text, to learn the language from: builtin:apps, or as train."
    ),
    "background_without": _key("array", [], "Packages of builtin:apps to leave out.", items=_TEXT),
    "tokenized": _key("boolean", False, "Split on spaces, change nothing, and score BLEU likewise."),
}
_GIVEN = {
    "links": "Word links for every line of corpus.train, which must be tokenized.",
    "phrase_table": "A Moses phrase table, in place of alignment and extraction.",
    "reordering_table": "Its lexicalised reordering table.",
    "language_model": "An ARPA model, in place of estimation.",
    "moses_ini": "A moses.ini that names the two tables and the language model.",
}
_TOP = {
    "source": _key("string", "en", "The language to translate from.", minLength=1),
    "target": _key("string", "fr", "The language to translate into.", minLength=1),
    "targets": _key(
        "array",
        [],
        "Several languages, in place of `target`. Each gets a folder of its own under `output`.",
        items={"type": "string", "pattern": LANGUAGE},
        minItems=1,
    ),
    "output": _key("string", "results", "The folder for everything that the run makes.", minLength=1),
    "preset": _key("string", "cpu", "The size of the networks and of their training.", enum=PRESET_NAMES),
    "systems": _key(
        ["array", "object"],
        ["baseline", "rnn"],
        "Names of systems, or a mapping of new names to lists of features.",
        items={"type": ["string", "object"], **_DEFINITIONS},
        **_DEFINITIONS,
    ),
    "scorers": _key(
        "object", {}, "Further networks by name, each with a `type` and any of that type's settings."
    ),
    "memory": _key(
        "boolean", True, "Answer from exact and close matches in raw training text, and allow `learn`."
    ),
    "seed": _count(1, 0, LARGEST_SEED, "Seeds the held-out sets, the networks and the first tuning run."),
    "shards": _count(
        0, 0, 10_000, "Jobs that share each large stage. 0: one for every 100 MB of training text."
    ),
    "memory_mb": _count(
        MEMORY_MB,
        1000,
        MOST_MEMORY_MB,
        "Memory of each job that can use much. What does not fit goes to disk.",
    ),
    "gpus": _count(1, 0, 1024, "GPUs for training a network; 0 asks a cluster for none."),
    "gpu_partition": _key(
        ["string", "null"], None, "The SLURM partition of every job that asks for a GPU.", minLength=1
    ),
    "corpus": _mapping(_CORPUS),
    "given": _mapping({name: _key(["string", "null"], None, words) for name, words in _GIVEN.items()}),
}


def sections() -> dict[str, type[Checked]]:
    """`SECTIONS`, and one for each plugged-in scorer whose name is not a key already."""
    free = {name: one.settings for name, one in all_scorers().items() if name not in (*SECTIONS, *_TOP)}
    return SECTIONS | free


def section_schema(kind: type) -> Schema:
    return _mapping({field.name: field_schema(field) for field in dataclasses.fields(kind)})


def config_schema(plugged_in: bool = True) -> Schema:
    kinds = sections() if plugged_in else SECTIONS
    types = {"enum": [name for name in kinds if name in SCORERS or name not in SECTIONS]}
    scorer = {"type": "object", "required": ["type"], "properties": {"type": types}}
    top = _TOP | {"scorers": _TOP["scorers"] | {"additionalProperties": scorer} | _NAMED}
    parts = {name: section_schema(kind) for name, kind in kinds.items()}
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **_mapping(top | parts)}


def _reference_table(title: str, properties: dict[str, Schema]) -> str:
    rows = [f"\n## {title}\n", "| Key | Default | Meaning |", "| --- | --- | --- |"]
    for name, schema in properties.items():
        choices = (
            f" One of {', '.join(f'`{value}`' for value in schema['enum'])}." if "enum" in schema else ""
        )
        if schema.get("maximum", math.inf) < math.inf:
            choices += f" At most {schema['maximum']:,}."
        rows.append(f"| `{name}` | `{json.dumps(schema['default'])}` | {schema['description']}{choices} |")
    return "\n".join(rows) + "\n"


def _section_tables(parts: dict[str, dict[str, Schema]]) -> Iterator[str]:
    """What all networks share stands once, and scorers with the same settings stand together."""
    shared = section_schema(NetworkSettings)["properties"]
    for name, keys in parts.items():
        if name not in SCORERS:
            yield _reference_table(f"`{name}`", keys)
            continue
        if name == next(iter(SCORERS)):
            yield _reference_table("Every scorer's section", shared)
        alike = [other for other in SCORERS if parts[other] == keys]
        if name == alike[0]:
            own = {key: schema for key, schema in keys.items() if schema != shared.get(key)}
            yield _reference_table(", ".join(f"`{other}`" for other in alike), own)


def generated_files() -> dict[str, str]:
    """The text of each generated file, by its path in a checkout."""
    schema, note = config_schema(plugged_in=False), "Generated by `python -m phraseloom.planning.schema`."
    parts = {name: part["properties"] for name, part in schema["properties"].items() if "properties" in part}
    top = {name: part for name, part in schema["properties"].items() if name not in parts}
    tables = [_reference_table("Top level", top), *_section_tables(parts)]
    intro = "Every key of the [configuration](configuration.md), with its value in the `cpu` preset."
    plain = json.loads(json.dumps(schema))  # without shared objects, which YAML would write as anchors
    dumped = yaml.safe_dump(plain, sort_keys=False, width=110)
    return {
        "workflow/schemas/config.schema.yaml": f"# {note}\n{dumped}",
        "docs/settings.md": f"<!-- {note} -->\n# Settings\n\n{intro}\n{''.join(tables)}",
    }


if __name__ == "__main__":
    for path, content in generated_files().items():
        (HOME / path).write_text(content, encoding="utf-8")
