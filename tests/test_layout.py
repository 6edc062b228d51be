"""A package imports only those before it, and no modules import each other in a circle."""

import ast
from graphlib import TopologicalSorter
from pathlib import Path

import phraseloom
from phraseloom import moved

PACKAGE = Path(phraseloom.__file__).parent
ORDER = [
    *("text", "ids", "formats", "corpus", "align", "lm", "phrases", "decode", "tune", "evaluate"),
    *("glossary", "memory", "neural", "pretrained", "scorers", "analysis", "moses", "rescoring"),
    *("systems", "documents", "server", "planning", "report", "cli", "__main__"),
]
FILES = {
    ".".join(path.relative_to(PACKAGE).with_suffix("").parts).removesuffix(".__init__"): path
    for path in PACKAGE.rglob("*.py")
    if path != PACKAGE / "__init__.py"
}


def imports(module):
    """Those inside functions and for type checking count too."""
    for node in ast.walk(ast.parse(FILES[module].read_bytes())):
        if isinstance(node, ast.ImportFrom) and node.module.startswith("phraseloom."):
            home = node.module.removeprefix("phraseloom.")
            yield from (f"{home}.{one.name}" if f"{home}.{one.name}" in FILES else home for one in node.names)


def rank(module):
    """The single modules at the top, such as `files`, come before every package."""
    package = module.partition(".")[0]
    return ORDER.index(package) if package in ORDER or (PACKAGE / package).is_dir() else -1


def test_imports_point_one_way():
    assert not [(one, other) for one in FILES for other in imports(one) if rank(other) > rank(one)]


def test_no_circle():
    assert set(TopologicalSorter({module: set(imports(module)) for module in FILES}).static_order()) == set(
        FILES
    )


def test_the_table_of_moves_leads_from_old_names_to_present_ones():
    assert not moved.MODULES.keys() & FILES.keys()
    assert set(moved.MODULES.values()) <= FILES.keys()
