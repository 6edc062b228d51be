"""What the docs name exists: their links, Python names, commands and options."""

import pkgutil
import re
from pathlib import Path

import pytest

from phraseloom.cli import cli

ROOT = Path(__file__).parents[1]
PAGES = [
    ROOT / "README.md",
    ROOT / "CHANGELOG.md",
    ROOT / "config/README.md",
    *sorted(ROOT.glob("docs/*.md")),
]
every_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))


def without_code(page):
    return re.sub(r"(?s)```.*?```|``.*?``|`[^`\n]*`", "", page.read_text("utf-8"))


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", page.read_text("utf-8"))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@every_page
def test_links_lead_somewhere(page):
    for link in re.findall(r"\]\((?!https?:)([^)\s]+)\)", without_code(page)):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        assert target.exists() and (not anchor or anchor in anchors(target)), link


@every_page
def test_python_names_exist(page):
    text = page.read_text("utf-8")
    names = re.findall(r"(?<![\w./\"])phraseloom(?:\.\w+)+", text)
    for module, imported in re.findall(r"from (phraseloom[\w.]*) import ([\w, ]+)", text):
        names += [f"{module}.{name}" for name in imported.split(", ")]
    for name in names:
        assert pkgutil.resolve_name(name) is not None


@every_page
def test_commands_and_their_options_exist(page):
    blocks = re.findall(r"(?s)```(?!python|yaml|toml)(.*?)```", text := page.read_text("utf-8"))
    for code in *"\n".join(blocks).splitlines(), *re.findall(r"`([^`\n]+)`", text):
        for name, rest in re.findall(r"(?:^|\| |&& )phraseloom ([a-z][a-z-]*)([^#|&]*)", code):
            assert name in cli.commands, code
            options = {flag for one in cli.commands[name].params for flag in (*one.opts, *one.secondary_opts)}
            # `run` passes its options on to Snakemake.
            assert name == "run" or set(re.findall(r"(?<!\S)--?[a-z][\w-]*", rest)) <= {*options, "--help"}, (
                code
            )


def test_the_options_that_messages_about_documents_suggest_exist():
    commands = (cli.commands[name] for name in ("translate", "status", "accept"))
    options = {flag for command in commands for one in command.params for flag in one.opts}
    source = "".join(path.read_text("utf-8") for path in ROOT.glob("workflow/phraseloom/documents/*.py"))
    assert set(re.findall(r"(?<![\w-])--[a-z][\w-]*", source)) - options == {"--previous"}  # msgmerge's
