"""A package imports only those before it, and no modules import each other in a circle."""

import ast
from graphlib import TopologicalSorter
from pathlib import Path

import phraseloom

PACKAGE = Path(phraseloom.__file__).parent
ORDER = [
    *("text", "ids", "formats", "corpus", "align", "lm", "phrases", "decode", "tune", "evaluate"),
    *("glossary", "memory", "neural", "pretrained", "scorers", "analysis", "moses", "rescoring"),
    *("translate", "systems", "translator", "teaching", "documents", "server", "report", "planning"),
    *("cli", "__main__", "enter"),
]
FILES = {
    ".".join(path.relative_to(PACKAGE).with_suffix("").parts).removesuffix(".__init__"): path
    for path in PACKAGE.rglob("*.py")
    if path != PACKAGE / "__init__.py"
}


def imports(module):
    """Those inside functions and for type checking count too, and so do modules named in a string."""
    for node in ast.walk(ast.parse(FILES[module].read_bytes())):
        if isinstance(node, ast.ImportFrom) and node.module.startswith("phraseloom."):
            home = node.module.removeprefix("phraseloom.")
            yield from (f"{home}.{one.name}" if f"{home}.{one.name}" in FILES else home for one in node.names)
        elif isinstance(node, ast.Call):  # such as `import_module("phraseloom.cli")`, or a `Scorer`
            names = (str(one.value) for one in node.args if isinstance(one, ast.Constant))
            homes = (name.partition(":")[0] for name in names if name.startswith("phraseloom."))
            yield from FILES.keys() & {home.removeprefix("phraseloom.") for home in homes}


def rank(module):
    """The single modules at the top, such as `files`, come before every package."""
    package = module.partition(".")[0]
    return ORDER.index(package) if package in ORDER or (PACKAGE / package).is_dir() else -1


def test_imports_point_one_way():
    assert not [(one, other) for one in FILES for other in imports(one) if rank(other) > rank(one)]


def test_the_groups_of_formats_import_one_way():
    """The single modules of `formats`, such as `document`, come before every group."""
    groups = ["xml", "tables", "excel", "bilingual", "keyed", "prose", "corpora"]

    def level(module):
        package, name, *_ = [*module.split("."), ""]
        return (
            groups.index(name)
            if package == "formats" and name and (PACKAGE / package / name).is_dir()
            else -1
        )

    formats = [module for module in FILES if module.startswith("formats")]
    assert not [(one, other) for one in formats for other in imports(one) if level(other) > level(one)]


def test_only_the_registry_and_the_workers_import_by_a_computed_name():
    """`test_no_circle` cannot follow such an import."""
    computing = {
        module
        for module, path in FILES.items()
        for node in ast.walk(ast.parse(path.read_bytes()))
        if isinstance(node, ast.Call)
        and ast.unparse(node.func).endswith(("import_module", "__import__"))
        and not isinstance(node.args[0], ast.Constant)
    }
    assert computing == {"formats.registry", "planning.snakemake.workers"}


def test_no_circle():
    assert set(TopologicalSorter({module: set(imports(module)) for module in FILES}).static_order()) == set(
        FILES
    )
