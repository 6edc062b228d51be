"""The `serve` command."""

from pathlib import Path
from typing import Any

import click

from phraseloom.cli.options import EXISTING, settings_option, threads_option
from phraseloom.formats.settings import ReadSettings


@click.command()
@click.argument("systems", metavar="SYSTEM...", nargs=-1, required=True, type=EXISTING)
@click.option("--host", default="127.0.0.1", show_default=True, help="Any but loopback needs a key.")
@click.option("--port", type=click.IntRange(0, 65535), default=5000, show_default=True, help="0 for any.")
@click.option(
    "--key",
    "--api-key",
    default="",
    envvar="PHRASELOOM_API_KEY",
    show_envvar=True,
    help="What clients must send as api_key.",
)
@click.option("--glossary", type=EXISTING, multiple=True, help="Terms to follow; once for each system.")
@click.option(
    "--files",
    metavar="FILE_OR_FOLDER",
    type=EXISTING,
    multiple=True,
    help="Catalogues to review in the page, which saves to them. May be repeated.",
)
@settings_option(ReadSettings, "--read")
@click.option(
    "--weblate-secret",
    default="",
    envvar="PHRASELOOM_WEBLATE_SECRET",
    show_envvar=True,
    help="The secret of Weblate's webhook add-on, whose saved translations are then learnt.",
)
@threads_option
def serve(key: str, glossary: tuple[Path, ...], **arguments: Any) -> None:
    """Review catalogues in a browser, and translate for Weblate and LibreTranslate clients.

    Give one SYSTEM for each pair of languages, or the results of a run with `targets`.
    Corrections from the page or from /suggest are learnt.
    """
    from phraseloom.server.run import serve

    serve(key=key.strip(), glossaries=glossary, **arguments)
