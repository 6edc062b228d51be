"""Reading a configuration's YAML, with a line number for each mistake."""

from itertools import islice
from typing import Any

import yaml

from phraseloom.errors import UserError
from phraseloom.files import PathLike
from phraseloom.settings import ConfigError
from phraseloom.text.lines import read_chunks

Config = dict[str, Any]

MOST_VALUES, DEEPEST = 100_000, 20  # of a configuration, with its aliases written out


class _Loader(yaml.SafeLoader):
    """Refuses a repeated key, of which YAML's usual readers silently keep the last."""

    def compose_mapping_node(self, anchor: Any) -> yaml.MappingNode:
        node, seen = super().compose_mapping_node(anchor), set()
        for key in (key for key, _ in node.value if isinstance(key, yaml.ScalarNode)):
            if key.value in seen:
                message = f"the key '{key.value}' is repeated. Join the two, or remove one."
                raise UserError(message, self.name, key.start_mark.line + 1)
            seen.add(key.value)
        return node


def _is_small(document: yaml.Node) -> bool:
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
        loader.name = str(path)
        if (document := loader.get_single_node()) and not _is_small(document):
            raise too_much
        content = document and loader.construct_document(document)
    except RecursionError:
        raise too_much from None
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


def located(error: ConfigError, path: PathLike) -> UserError:
    """The same error with the file, and the line on which its key stands there."""
    node, line = yaml.compose("".join(read_chunks(path))), None
    for part in error.key:
        for name, value in node.value if isinstance(node, yaml.MappingNode) else []:
            if name.value == part:
                node, line = value, name.start_mark.line + 1
    return UserError(str(error), path, line)
