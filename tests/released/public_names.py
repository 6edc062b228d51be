"""What a release offers to programs. Run it under a release to record that release:

python tests/released/public_names.py > tests/released/version-N.names.json
"""

import ast
import inspect
import json
import pkgutil
import re
from importlib import import_module
from pathlib import Path

import phraseloom

HOME = Path(phraseloom.__file__).parents[2]


def parameters(function):
    """Names in order, marked `*` if only a keyword can give them, and `=` if they have a default."""
    try:
        found = inspect.signature(function).parameters.values()
    except ValueError:  # an exception with no constructor of its own
        return []
    return [
        "*" * (one.kind is one.KEYWORD_ONLY) + one.name + "=" * (one.default is not one.empty)
        for one in found
        if one.kind not in (one.VAR_POSITIONAL, one.VAR_KEYWORD)
    ]


def _defined(module):
    nodes = ast.parse(inspect.getsource(module)).body
    names = [node.name for node in nodes if isinstance(node, ast.FunctionDef | ast.ClassDef)]
    return {name: parameters(getattr(module, name)) for name in names if not name.startswith("_")}


def _methods(kind):
    return {name: parameters(one) for name, one in inspect.getmembers(kind, callable) if name[0] != "_"}


def commands():
    group = import_module("phraseloom.cli").cli
    return {
        name: sorted(flag for one in command.params for flag in one.opts if flag.startswith("-"))
        for name, command in group.commands.items()
    }


def config_keys():
    keys = import_module("phraseloom.pipeline.schema").config_schema(plugged_in=False)["properties"]
    return {name: sorted(part.get("properties", ())) for name, part in keys.items()}


def rules():
    text = "".join(path.read_text() for path in (HOME / "Snakefile", *HOME.glob("rules/*.smk")))
    return sorted(re.findall(r"^\s*rule (\w+):", text, re.MULTILINE))


def record():
    modules = [one.name for one in pkgutil.walk_packages(phraseloom.__path__, "phraseloom.")]
    return {
        "top": phraseloom.__all__,
        "methods": {name: _methods(getattr(phraseloom, name)) for name in ("PhraseModel", "Translator")},
        # The command line's modules offer commands, which are listed as such.
        "modules": {
            name: {} if name.startswith("phraseloom.cli") else _defined(import_module(name))
            for name in modules
            if not name.endswith("__main__")
        },
        "commands": commands(),
        "config": config_keys(),
        "rules": rules(),
    }


if __name__ == "__main__":
    parts = []
    for name, part in record().items():  # a line for each module, command or section
        rows = [json.dumps({key: part[key]})[1:-1] for key in part] if isinstance(part, dict) else None
        parts.append(f'"{name}": ' + ("{\n " + ",\n ".join(rows) + "\n}" if rows else json.dumps(part)))
    print("{\n" + ",\n".join(parts) + "\n}")
