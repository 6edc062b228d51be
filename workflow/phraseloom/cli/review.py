"""The `status` and `accept` commands."""

import sys
from pathlib import Path

import click

from phraseloom.cli.options import EXISTING, settings_option
from phraseloom.formats.settings import ReadSettings
from phraseloom.progress import log

_STATES = ("finished", "draft", "stale", "missing", "broken")
_paths = click.argument("paths", metavar="FILE_OR_FOLDER...", nargs=-1, required=True, type=EXISTING)
_source = click.option(
    "--source", metavar="CODE", required=True, help="The language that is translated from."
)
_target = click.option("--target", metavar="CODE", help="Only this language.")


@click.command()
@_paths
@_source
@_target
@click.option("--check", is_flag=True, help="End with status 1 if an entry is stale, missing or broken.")
@settings_option(ReadSettings, "--read")
def status(paths: tuple[Path, ...], source: str, target: str | None, check: bool, read: ReadSettings) -> None:
    """Count each language's finished, draft, stale, missing and broken entries.

    The stale and broken ones are listed, and with --target the missing ones too.
    """
    from phraseloom.documents.status import status

    languages = status(paths, source, target, settings=read)
    width = max(map(len, ["language", *languages]))
    print("language".ljust(width) + "".join(f"{state:>10}" for state in _STATES))
    for language, counts in languages.items():
        print(language.ljust(width) + "".join(f"{getattr(counts, state):>10}" for state in _STATES))
    problems = [problem for counts in languages.values() for problem in counts.problems]
    for problem in problems:
        if target or problem.state != "missing":
            print(problem)
    if check and problems:
        sys.exit(1)


@click.command()
@_paths
@_source
@_target
@click.option("--key", "keys", multiple=True, help="Only the entry with this key or source. May be repeated.")
@settings_option(ReadSettings, "--read")
def accept(
    paths: tuple[Path, ...], source: str, target: str | None, keys: tuple[str, ...], read: ReadSettings
) -> None:
    """Approve drafts and stale translations as they stand.

    They lose their marks, count as finished, and are learnt from. A broken entry, or one that a machine wrote
    for another source, is accepted only by its --key.
    """
    from phraseloom.documents.status import accept

    count = accept(paths, source, target, keys=keys, settings=read)
    log.info("Accepted %s.", "1 entry" if count == 1 else f"{count:,} entries")
